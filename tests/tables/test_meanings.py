"""What a cell means, and what kind of column it makes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rlct.reports.intake import take_in
from rlct.tables.source import Source

INPUTS = Path(__file__).with_name("inputs")
ITEMS, STAFF = (pd.read_csv(INPUTS / f"{name}.csv") for name in ("items", "staff"))
N = len(STAFF)
rng = np.random.default_rng(0)
GAPS = rng.random(ITEMS.shape) < 0.04
SOME = np.arange(N) % 25 == 3


def kinds(intake):
    return [note.kind for note in intake.notes]


@pytest.mark.parametrize(
    "code",
    [-99, -9, -1, -77, 8, 9, 88, 98, 99, 999, 9999, "Don't know", "keine Angabe"]
    + [55, "Unable to rate"],
)
def test_codes_on_a_scale(taken, code):
    used = taken(ITEMS.astype(object).mask(GAPS, code))
    pd.testing.assert_frame_equal(used.frame, ITEMS.mask(GAPS).astype(float))
    (note,) = used.notes
    assert (note.facts["codes"], note.facts["count"]) == ([str(code)], GAPS.sum())


@pytest.mark.parametrize("share", [0.006, 0.05])
@pytest.mark.parametrize(
    "codes", [(7, 8, 9), (-8, -9), (97, 98, 99), (-9, 9), (7777, 9999), (90, 95)]
)
def test_several_codes_in_one_column(taken, codes, share):
    rng = np.random.default_rng(1)
    gaps = rng.random(ITEMS.shape) < share
    used = taken(ITEMS.mask(gaps, rng.choice(codes, ITEMS.shape)))
    assert (used.frame.isna() == gaps).all(axis=None)


@pytest.mark.parametrize("code", [0, 6, 10])
def test_a_code_next_to_the_scale_stops_until_it_is_settled(taken, code):
    data = ITEMS.mask(GAPS, code)
    with pytest.raises(ValueError, match=f"'Q1={code}' to missing"):
        taken(data)
    assert (taken(data, missing=[code]).frame.isna() == GAPS).all(axis=None)


def test_a_zero_far_below_the_measurements_stops_until_it_is_settled(taken):
    heights = np.random.default_rng(0).normal(170, 9, N).round()
    data = STAFF.assign(height=np.where(SOME, 0, heights))
    with pytest.raises(ValueError, match="'height=0' to missing"):
        taken(data)
    assert (taken(data, missing=["height=0"]).frame.height.isna() == SOME).all()
    assert (taken(data, missing=["height=none"]).frame.height == data.height).all()
    # Most people here have no overtime, and the amounts of rain run down to zero.
    rain = np.random.default_rng(0).exponential(5, N).round(1) * ~SOME
    assert not taken(STAFF.assign(overtime=heights * (heights > 172), rain=rain)).notes


@pytest.mark.parametrize(("low", "points"), [(0, 6), (1, 6), (1, 9), (0, 11)])
@pytest.mark.parametrize("shift", [-1, 1])
def test_a_scales_rare_end_is_no_code(taken, low, points, shift):
    """Some people like the ends of a scale, whichever way they lean."""
    rng = np.random.default_rng(points)
    leaning = 0.7 * rng.normal(size=(N, 1)) + 0.7 * rng.normal(size=(N, 12))
    leaning *= rng.lognormal(0, 0.4, (N, 1))
    answers = low + np.digitize(leaning + shift, np.linspace(-2, 2, points - 1))
    assert not taken(pd.DataFrame(answers, columns=ITEMS.columns)).notes


@pytest.mark.parametrize("form", ['="{}"', "'{}"])
def test_numbers_guarded_against_a_spreadsheet(taken, form):
    pd.testing.assert_frame_equal(taken(STAFF.map(form.format)).frame, STAFF + 0.0)


@pytest.mark.parametrize("least", [987, 1234])
def test_german_thousands_between_commas(taken, least):
    pay = [least, *range(42_191, 42_191 + 10 * (N - 1), 10)]
    data = STAFF[["age"]].assign(pay=[f"{x:,}".replace(",", ".") for x in pay])
    with pytest.raises(ValueError, match="'pay'.* set decimal"):
        taken(data)
    assert taken(data, decimal="comma").frame.pay.tolist() == pay


def test_a_code_that_one_item_has_only_once(taken):
    gaps = GAPS & (np.arange(12) > 0)
    gaps[7, 0] = True
    assert (taken(ITEMS.mask(gaps, 55)).frame.isna() == gaps).all(axis=None)


def test_codes_at_both_ends_of_two_answers(taken):
    votes = (ITEMS > 3).astype(int).mask(GAPS, np.resize([-99, 99, 99], (12, N)).T)
    assert (taken(votes).frame.isna() == GAPS).all(axis=None)


@pytest.mark.parametrize("code", [888.8, -9.99, -32768, 1e30])
def test_an_instruments_codes(taken, code):
    data = STAFF.assign(hours=STAFF.hours.mask(SOME, code))
    assert (taken(data).frame.hours.isna() == SOME).all()


@pytest.mark.parametrize("where", [SOME, np.arange(N) == 7])
@pytest.mark.parametrize("code", [999, -99, 9999, -999, 999.9])
def test_codes_among_measurements(taken, code, where):
    data = STAFF.assign(age=STAFF.age.mask(where, code))
    assert (taken(data).frame.age.isna() == where).all()
    for real in ("none", "AGE=none"):
        assert taken(data, missing=[real]).frame.age.tolist() == data.age.tolist()


def test_a_negative_code_among_large_amounts(taken):
    data = STAFF.assign(pay=np.where(SOME, -99, 1000 * (STAFF.age - STAFF.age.min())))
    assert (taken(data).frame.pay.isna() == SOME).all()


@pytest.mark.parametrize("code", [99, -200])
def test_a_doubtful_code_stops_until_it_is_settled(taken, code):
    data = STAFF.assign(age=STAFF.age.mask(SOME, code))
    with pytest.raises(ValueError, match=f"'age={code}' to missing"):
        taken(data)
    assert taken(data, missing=[f"age={code}"]).frame.age.isna().sum() == SOME.sum()
    assert taken(data, missing=["age=none"]).frame.age.notna().all()
    assert taken(data, leave_out=["age"]).n == taken(data, ["hours"]).n == N


def test_a_common_8_beside_0_and_1_may_be_real(taken):
    with pytest.raises(ValueError, match="'partners=8' to missing"):
        taken(STAFF.assign(partners=[0, 1, 1, 8, 8] * 60))


REAL = {
    "per cent": np.minimum(rng.integers(40, 110, N), 99),
    "prices": rng.choice([199, 249, 299, 349, 999], N),
    "a long tail": np.r_[rng.lognormal(3, 1.2, N - 1).round(), 888],
    "children": np.r_[np.minimum(rng.poisson(1, N - 1), 5), 9],
    "a signed scale": rng.integers(-3, 4, N),
    "a design": rng.choice([-1, 0, 1], N),
    "doses": rng.choice([1, 3, 9], N),
    "logarithms": np.log(rng.choice([0.5, *range(3, 40)], N)).round(3),
    "percentiles": np.where(SOME, 99, rng.integers(1, 92, N)),
    "many zeros": np.where(np.arange(N) % 3, STAFF.age, 0),
    "a wild value": np.where(np.arange(N) == 7, 412, STAFF.age),
}


@pytest.mark.parametrize("name", REAL)
def test_real_values_are_kept(taken, name):
    assert taken(STAFF.assign(x=REAL[name])).frame.x.tolist() == REAL[name].tolist()


def test_blanks_do_not_make_common_zeros_rare(taken):
    x = np.select(
        [np.arange(N) % 5 == 0, np.arange(N) % 5 == 1], [0, STAFF.age], np.nan
    )
    assert (taken(STAFF.assign(x=x), ["x"]).frame.x == 0).sum() == (x == 0).sum()


SCALES = """\
Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly Agree
Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly
Very dissatisfied|Somewhat dissatisfied|Neutral|Somewhat satisfied|Very satisfied
Extremely unlikely|Unlikely|Neutral|Likely|Extremely likely
StronglyDisagree|Disagree|Neutral|Agree|StronglyAgree
Never|Rarely|Sometimes|Often|Always
Never|Monthly|Weekly|Most days|Daily
Not at all important|Slightly important|Moderately important|Very important|Extremely important
Not at all|A little bit|Moderately|Quite a bit|Extremely
Poor|Fair|Good|Very good|Excellent
Much worse|Worse|About the same|Better|Much better
1 - Never|2|3|4|5 - Always
1 = glum|2 = flat|3 = steady|4 = keen|5 = elated
[1] glum|[2] flat|[3] steady|[4] keen|[5] elated
Never - 1|Rarely - 2|Sometimes - 3|Often - 4|Always - 5
strongly_disagree|disagree|neither|agree|strongly_agree
Strongly disagree|Disagree|Not sure|Agree|Strongly agree
Strongly disagree|Disagree|No opinion|Agree|Strongly agree
Far below average|Below average|Average|Above average|Far above average
None|Mild|Moderate|Severe|Extreme
Glum (1)|Flat (2)|Steady (3)|Keen (4)|Elated (5)
Stimme überhaupt nicht zu|Stimme eher nicht zu|Teils/teils|Stimme eher zu|Stimme voll und ganz zu
nie|selten|manchmal|oft|immer
Pas du tout d'accord|Plutôt pas d'accord|Ni d'accord ni pas d'accord|Plutôt d'accord|Tout à fait d'accord
Totalmente en desacuerdo|En desacuerdo|Ni de acuerdo ni en desacuerdo|De acuerdo|Totalmente de acuerdo
Helemaal oneens|Oneens|Neutraal|Eens|Helemaal eens
Discordo totalmente|Discordo|Neutro|Concordo|Concordo totalmente"""  # noqa: E501


@pytest.mark.parametrize("scale", SCALES.splitlines())
def test_worded_scales(taken, scale):
    words = dict(enumerate(scale.split("|"), 1))
    used = taken(ITEMS.map(words.get).mask(GAPS, "Prefer not to say"))
    pd.testing.assert_frame_equal(used.frame, ITEMS.mask(GAPS).astype(float))
    assert used.notes[-1].facts["order"] == list(words.values())


def test_no_refusal_advises_leaving_out_the_response(taken):
    with pytest.raises(ValueError, match="add it to missing$"):
        taken(STAFF.assign(score=[*STAFF.score[1:], "ask"]), responses=["score"])


def test_a_level_that_one_item_lacks_leaves_the_others_in_their_places(taken):
    data = ITEMS.assign(Q1=ITEMS.Q1.replace(2, 3))
    words = dict(enumerate(SCALES.splitlines()[0].split("|"), 1))
    pd.testing.assert_frame_equal(taken(data.map(words.get)).frame, data.astype(float))


def test_an_unknown_scale_takes_its_order_from_the_reader(taken):
    order = ["glum", "flat", "steady", "keen", "elated"]
    data = ITEMS.map(lambda answer: order[answer - 1])
    with pytest.raises(ValueError, match="list its answers in order"):
        taken(data, responses=["Q1"])
    pd.testing.assert_frame_equal(taken(data, order=order).frame, ITEMS.astype(float))


@pytest.mark.parametrize(
    "scale", ["Glum|2|3|4|Elated", "Hate|Dislike|Can't say|Like|Love"]
)
def test_order_settles_numbered_points_and_a_midpoint(taken, scale):
    order = scale.split("|")
    data = ITEMS.map(lambda answer: order[answer - 1]).mask(GAPS, "Don't know")
    expected = ITEMS.mask(GAPS).astype(float)
    pd.testing.assert_frame_equal(taken(data, order=order).frame, expected)


@pytest.mark.parametrize("blank", ["-", "?", "-99"])
def test_signs_for_no_answer_among_words(taken, blank):
    words = dict(enumerate(SCALES.splitlines()[0].split("|"), 1))
    used = taken(ITEMS.map(words.get).mask(GAPS, blank))
    pd.testing.assert_frame_equal(used.frame, ITEMS.mask(GAPS).astype(float))


def test_an_item_with_a_slip_is_not_dropped_from_its_scale():
    data = ITEMS.map(dict(enumerate(SCALES.splitlines()[0].split("|"), 1)).get)
    data.loc[7, "Q1"] = "Agre"
    with pytest.raises(ValueError, match="'Q1' have no known order.* missing"):
        take_in(Source(data), accepts=["ordered"])
    used = take_in(Source(data, missing=["Agre"]), accepts=["ordered"])
    assert list(used.columns) == list(ITEMS)


@pytest.mark.parametrize("form", ["CHF {:,.2f}", "₹{:.1f}", "R$ {:.1f}", "{:.1f} USD"])
def test_currencies(taken, form):
    used = taken(STAFF.assign(hours=STAFF.hours.map(form.format)))
    assert used.frame.hours.tolist() == STAFF.hours.tolist()


HOLDINGS = {
    "row numbers": (50001 + np.arange(N), "identifier", False),
    "shuffled, with gaps": (rng.permutation(3 * N)[:N], "identifier", False),
    "numbers and a letter": ([*range(N - 1), "A7"], "identifier", False),
    "remarks": ([f"it was number {i}" for i in range(N)], "text", False),
    "sparse serials": (np.cumsum(rng.integers(1, 900, N)), "number", True),
    "stores": (rng.choice([101, 205, 307], N), "number", True),
    "many zips": (rng.integers(10_000, 99_999, N), "number", True),
    "open-ended": (rng.choice(["1", "2", "3", "4", "5+"], N), "category", True),
    "years": (1801 + np.arange(N), "number", False),
    "heights": (rng.normal(172, 9, N).round(), "number", False),
    "doses": (rng.choice([100, 250, 500], N), "number", False),
    "prices": (100 * rng.integers(1500, 9000, N), "number", False),
    "ratings": (rng.integers(1, 6, N), "number", False),
    "towns": (rng.choice(["Bern", "Biel", "unknown"], N), "category", False),
    "numbered towns": (rng.choice(["1 Ely", "2 Rye", "3 Hay"], N), "category", False),
    "ticked options": (rng.choice(["1", "2", "1,2", "1,3"], N), "category", False),
    "many options": (rng.choice(["1", "2", "1", "1, 5, 8"], N), "category", False),
    "option ten": (rng.choice(["1", "2", "1,10", "3,12"], N), "category", False),
    "yes or blank, in two ways": (rng.choice(["yes", "Y", ""], N), "flag", False),
    "German months": ([f"3. Mai {1800 + i}" for i in range(N)], "date", False),
    "months": ([f"{1800 + i} Jan" for i in range(N)], "date", False),
    "decimal commas": (rng.choice(["1", "2", "1,5", "2,5"], N), "number", False),
    "yes or no": (rng.choice(["Ja", "nein"], N), "flag", False),
    "yes or blank": (np.where(SOME, "x", ""), "flag", False),
    "yes in two ways": (rng.choice(["yes", "Y", "no", "N"], N), "flag", False),
    "options as ticked": (rng.choice(["1", "2,1", "3,2", "3"], N), "category", False),
}


@pytest.mark.parametrize("name", HOLDINGS)
def test_kinds(taken, name):
    values, kind, doubted = HOLDINGS[name]
    used = taken(STAFF[["age", "score"]].mul(10).round().assign(x=values))
    assert used.every["x"].kind == kind and used.complete().n == N
    assert any(note.doubt for note in used.notes) == doubted


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d%b%Y", "%d/%m/%Y", "%m/%d/%y", "%d %B %Y", "%b %d, %Y", "%Y%m%d"],
)
def test_dates(taken, form):
    days = pd.date_range("2021-01-01", periods=N, freq="5D")
    years = taken(STAFF.assign(at=days.strftime(form))).frame["at"]
    assert years.tolist() == pytest.approx(2021 + 5 * np.arange(N) / 365.25, abs=0.003)


def test_an_unknown_date_is_a_blank(taken):
    days = pd.date_range("2021-01-01", periods=N).strftime("%Y-%m-%d")
    used = taken(STAFF.assign(at=np.where(SOME, "unknown", days)))
    assert (used.frame["at"].isna() == SOME).all()


def test_a_spreadsheets_day_numbers_are_no_identifier(taken):
    assert "Date" in taken(STAFF.assign(Date=44_000 + np.arange(N))).columns


@pytest.mark.filterwarnings("error")
def test_items_in_wild_units(taken):
    data = ITEMS * np.resize([1e170, 1e-170, 1], 12)
    assert list(taken(data, distinct=True).columns) == list(ITEMS)


def test_a_counter_is_a_quantity_if_it_is_asked_for_or_needed(taken):
    data = STAFF.assign(t=range(N))
    assert "t" in taken(data).why_unused
    assert (
        "t" in taken(data, ["t"]).columns and "t" in taken(data[["t", "age"]]).columns
    )


def test_labels_that_differ_in_case_are_one_unless_they_are_genotypes(taken):
    data = STAFF.assign(town=["Leeds", "leeds ", "York", "Leeds"] * 75)
    used = taken(data.assign(gene=["AA", "Aa", "aa"] * 100)).frame
    assert used.town.value_counts().to_dict() == {"Leeds": 225, "York": 75}
    assert used.gene.nunique() == 3


def test_options_beside_decimal_commas_are_the_readers_to_settle(taken):
    data = STAFF.assign(x=["1,2", "2,3", "1", "3"] * 75)
    text = data.to_csv(sep=";", decimal=",", index=False)
    with pytest.raises(ValueError, match="commas in 'x' are ambiguous"):
        taken(text)
    assert taken(text, categories=["x"]).frame.x[0] == "1,2"
    assert taken(text, decimal="comma").frame.x[0] == 1.2


def test_an_accountants_dash_is_zero(taken):
    data = STAFF.assign(a=[" $ -   ", " $ 1,200.00 ", " $ (35.50)"] * 100)
    used = taken(data.assign(b=["-", "2.5", "3"] * 100, c=[" -   ", " 4.50 "] * 150))
    expected = [[0, np.nan, 0], [1200, 2.5, 4.5], [-35.5, 3, 0]]
    np.testing.assert_equal(used.frame[["a", "b", "c"]][:3].to_numpy(), expected)


SCORES = {
    "a rounded mean": ITEMS.mean(axis=1).round(2),
    "a whole mean": ITEMS.mean(axis=1).round(),
    "a sum of four": ITEMS.iloc[:, 4:8].sum(axis=1),
    "with a reversed item": ITEMS.Q1 + ITEMS.Q2 + 6 - ITEMS.Q3,
    "out of 100": ((ITEMS.mean(axis=1) - 1) * 25).round(),
    "a reversed copy": 6 - ITEMS.Q5,
    "a dichotomy": ITEMS.Q5 > 3,
    "three levels of five": ITEMS.Q5.map(
        {1: "lo", 2: "lo", 3: "mid", 4: "hi", 5: "hi"}
    ),
    "no midpoint": ITEMS.Q5.map({1: 0, 2: 0, 4: 1, 5: 1}),
    "a weighted sum": 2 * ITEMS.Q1 - 3 * ITEMS.Q7,
    "a copy in words": ITEMS.Q5.map(dict(enumerate("uvwxyz"))),
}


@pytest.mark.parametrize("name", SCORES)
def test_a_derived_column_is_set_aside(taken, name):
    data = ITEMS.assign(extra=SCORES[name])
    assert list(taken(data, distinct=True).why_unused) == ["extra"]
    assert not taken(data, distinct=True, categories=["extra"]).why_unused


@pytest.mark.parametrize("unit", [1, 1e170, 1e-170])
def test_several_scores_in_front_of_items_with_blanks(taken, unit):
    items = ITEMS.mask(GAPS)
    scores = {f"s{j}": items.iloc[:, j : j + 4].mean(axis=1) for j in (0, 4, 8)}
    data = pd.DataFrame(scores | {"all": items.mean(axis=1)}).join(items)
    assert list(taken(data * unit, distinct=True).columns) == list(ITEMS)


def test_bands_are_a_recoding_but_groups_and_subjects_are_real(taken):
    group, subject = rng.integers(2, size=N), np.arange(N) // 5
    data = STAFF.assign(band=pd.cut(STAFF.score, 3), group=group, subject=subject)
    data = data.assign(size=rng.normal(12 * group), treated=subject < 30)
    assert list(taken(data, distinct=True).why_unused) == ["band"]


def test_close_relations_are_not_copies(taken):
    near = ITEMS.assign(
        noisy=ITEMS.mean(axis=1) + rng.normal(0, 0.05, N),
        retest=ITEMS.Q1.mask(SOME, 3),
        rare=np.arange(N) < 3,
        as_rare=np.arange(N) < 3,
    )
    assert not taken(near, distinct=True).why_unused


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"numbers": ["age"], "leave_out": ["AGE"]}, "'age' cannot be two of"),
        ({"responses": ["age"], "leave_out": ["age"]}, "'age' cannot be two of"),
        ({"categories": ["w"]}, "'w' is not a column"),
        ({"columns": ["7"]}, "-r keeps it as typed"),
        ({"numbers": ["rooms"]}, "row 3, column 'rooms': '5\\+' is not a number"),
        ({"leave_out": [*STAFF, "rooms", "u"]}, "no column is left"),
        ({"categories": ["u"]}, "'u' has over the limit of 200 labels"),
        ({"weights": "hours"}, "in row 2 'hours' is not a whole number"),
        ({"missing": ["w=9"]}, "missing 'w' is not a column"),
    ],
)
def test_refusals(taken, choices, message):
    data = STAFF.assign(rooms=["1", "5+", "2"] * 100, u=np.sin(np.arange(N)))
    with pytest.raises(ValueError, match=message):
        taken(data, **choices)
