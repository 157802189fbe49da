import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from rlct.reports.your_groups import report_groups
from rlct.tables.bundled import bundled
from rlct.tables.source import Source

PENGUINS = pd.read_csv(bundled("penguins")).dropna()


def kinds(notes):
    return [note.kind for note in notes]


def votes(n=300, items=6):
    rng = np.random.default_rng(0)
    yes = rng.random((n, items)) < np.where(np.arange(n)[:, None] < n / 3, 0.9, 0.15)
    return pd.DataFrame(np.where(yes, "yes", "no")).add_prefix("q")


def test_memberships_join_by_key_and_give_the_profiles_and_sizes():
    table = PENGUINS.assign(ring=[f"R{i}" for i in range(342)]).sample(
        frac=1, random_state=0
    )
    report = report_groups(Source(table, key="ring"), most=3)
    joined = table.merge(report.memberships, on="ring", validate="1:1")
    assert pd.crosstab(joined.species, joined.group).max().sum() > 0.95 * 342
    chances = joined["probability of 2"]
    mass = np.average(joined.body_mass_g, weights=chances)
    assert report.profiles.loc["body_mass_g", "group 2"] == pytest.approx(mass)
    assert report.sizes.loc["group 2", "observations"] == pytest.approx(chances.sum())
    assert "Adelie" not in str([report.notes, report.profiles, report.views])


def test_the_readers_own_size_is_described_and_the_answer_stands():
    report = report_groups(Source(PENGUINS), most=3, size=4)
    assert (report.size, report.selection.recommended) == (4, 3)
    assert kinds(report.answer) == ["groups_found", "own_size"]
    assert set(report.memberships.group) == {1, 2, 3, 4} and report.profiles.shape == (
        4,
        4,
    )


def test_a_size_that_no_fit_has_is_refused():
    with pytest.raises(ValueError, match="size must be smaller"):
        report_groups(Source(pd.DataFrame({"x": [1.5, 2.5, 4.5, 9.5] * 9})), size=4)


def test_scattered_blanks_lose_no_row_and_units_do_not_matter():
    table = PENGUINS.drop(columns="species") * [1e170, 1e-170, 1, 1]
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.08)
    report = report_groups(Source(table), most=3)
    assert (report.selection.n, report.size) == (342, 3)
    assert_allclose(report.profiles @ report.sizes.share, table.mean(), rtol=0.01)


def test_counted_patterns_give_the_report_of_their_rows():
    counted = votes().value_counts().reset_index()
    short = report_groups(Source(counted, weights="count"), most=3)
    long = report_groups(Source(votes()), most=3)
    assert (short.selection.n, short.size) == (300, 2)
    assert_allclose(short.profiles, long.profiles, atol=1e-3)
    assert_allclose(short.sizes, long.sizes, rtol=1e-3)


@pytest.mark.parametrize("measurements", [1, 2])
def test_one_more_question_never_changes_the_model_in_silence(measurements):
    heights = pd.DataFrame(np.random.default_rng(1).normal(size=(90, measurements)))
    found = []
    for items in range(2 * measurements + 2):
        table = heights.add_prefix("x").join(votes(90, items))
        try:
            found.append(report_groups(Source(table), most=2).kind)
        except ValueError as error:
            assert "Set kind" in str(error)
            assert report_groups(Source(table), kind="labels", most=2).kind == "labels"
            found.append("asked")
    m = measurements
    assert found == ["numbers"] * (m + 1) + ["asked"] * m + ["labels"]


def test_classes_that_slice_one_trait_are_doubted():
    rng = np.random.default_rng(0)
    scores = 1.5 * rng.normal(size=(600, 1)) + rng.normal(size=(600, 8))
    table = pd.DataFrame(np.digitize(scores, [-2, -0.7, 0.7, 2]) + 1).add_prefix("q")
    assert "groups_continuum" in kinds(report_groups(Source(table), most=4).doubts)
    scores = 3 * rng.choice([-0.5, 0.5], (600, 1)) + rng.normal(size=(600, 8))
    table[:] = np.digitize(scores, [-2, -0.7, 0.7, 2]) + 1
    assert not report_groups(Source(table), most=3).doubts


def test_a_skewed_population_is_told_why_the_evidence_takes_more():
    incomes = pd.DataFrame({"income": np.random.default_rng(0).lognormal(size=500)})
    report = report_groups(Source(incomes), most=3)
    assert kinds(report.answer) == ["groups_one"]
    assert "evidence_takes_more" in kinds(report.reasons)
    assert all(
        map(str, [*report.reasons, *report.advice, report.method, report.described])
    )


def test_a_slip_is_named_by_its_row_and_stays_out_of_the_profiles():
    table = PENGUINS.reset_index(drop=True)
    clean = report_groups(Source(table), most=3)
    table.loc[7, "body_mass_g"] *= 100
    report = report_groups(Source(table), most=3)
    doubt = report.doubts[-1]
    assert (doubt.kind, doubt.facts["rows"]) == ("groups_lone_rows", [9])
    assert_allclose(report.profiles, clean.profiles, rtol=0.01)
    assert len(report.memberships) == len(table)


def test_a_close_call_is_said_in_the_answer():
    report = report_groups(Source(bundled("galaxies")), most=4)
    assert report.answer[0].facts["rows"].kind == "groups_perhaps"
    assert "groups_close_call" in kinds(report.doubts)
