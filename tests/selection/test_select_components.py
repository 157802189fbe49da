import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.optimize import minimize
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from rlct import select_components, singular_bic
from rlct.models.modes import separation
from rlct.tables.bundled import bundled

PENGUINS = pd.read_csv(bundled("penguins")).dropna()
SIZES = PENGUINS.drop(columns="species")
GALAXIES = pd.read_csv(bundled("galaxies")).velocity / 1000


@pytest.fixture(scope="module")
def found():
    return select_components(SIZES, 4)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def labels(found):
    return found.memberships.argmax(axis=1)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_fits_match_scikit_learn(found, k):
    peer = GaussianMixture(k, tol=1e-7, n_init=5, random_state=0).fit(SIZES)
    assert found.log_likelihood[k - 1] == pytest.approx(
        342 * peer.score(SIZES), abs=0.01
    )


def test_the_penguins_fall_into_their_species(found):
    assert found.recommended == 3
    assert adjusted_rand_score(PENGUINS.species, labels(found)) > 0.9


@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_flowers_and_wines_fall_into_their_kinds(load):
    X, kinds = load(return_X_y=True)
    found = select_components(X, 4)
    assert found.recommended == 3 and adjusted_rand_score(kinds, labels(found)) > 0.85


def test_a_tight_group_beside_a_diffuse_one_is_found():
    table, benign = load_breast_cancer(return_X_y=True, as_frame=True)
    X = table[["worst area", "worst smoothness", "mean texture"]]
    found = select_components(X, 3)
    assert found.recommended == 2 and np.mean(labels(found) != benign) > 0.9


def test_the_galaxies_give_the_figures_of_drton_and_plummers_package():
    """As the vignette of R's sBIC prints them. Its EM stops up to 0.01 short."""
    found = select_components(GALAXIES, phi=1)
    fits = [-203.1792, -197.4621, -190.0724, -186.8674]
    assert_allclose(found.log_likelihood[2:], fits, atol=0.01, rtol=0)
    scores = [-220.8038, -219.0979, -216.4564, -216.2255]
    assert_allclose(found.sbic[2:], scores, atol=0.01, rtol=0)
    assert (found.bic_choice, found.sbic_choice) == (3, 6)


@pytest.mark.parametrize("rows", [321, 6001])
def test_the_valley_is_that_of_the_density_on_any_scale(rng, rows):
    x = rng.permutation(np.linspace(-7, 7, rows))
    mass = 1e6 * stats.norm.pdf(x, [[-2], [2]])
    line = stats.norm.pdf(np.linspace(0, 2, 999), [[-2], [2]]).sum(axis=0)
    for seen in (x, np.exp(x / 4)):
        dip, lead = separation(seen[:, None], mass)
        assert dip == pytest.approx(line[0] / line.max(), abs=0.03) and lead > 0


def test_a_handful_of_outliers_is_no_group(rng):
    X = rng.normal(size=(200, 4))
    X[:4] += 12
    assert select_components(X, 3).recommended == 1
    X[4:12] += 12
    assert select_components(X, 3).recommended == 2


@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize("blanks", [0, 0.03])
def test_a_slipped_decimal_point_changes_no_group(found, rng, column, blanks):
    X = SIZES.to_numpy(float)
    X[rng.random(X.shape) < blanks] = np.nan
    X[[20, 300], column] = SIZES.iloc[[20, 300], column] * [10, 1000]
    slipped = select_components(X, 3)
    assert slipped.lone == [20, 300] and found.lone == []
    assert adjusted_rand_score(labels(found), labels(slipped)) > 0.9


def test_a_lone_row_still_counts_in_the_likelihood(rng):
    x = np.r_[rng.normal([0, 6] * 50), 400]
    found = select_components(x, 2)
    assert (found.lone, found.recommended, found.n) == ([100], 2, 101)
    assert labels(found)[100] == labels(found)[1]
    one = stats.norm.logpdf(x, x.mean(), x.std()).sum()
    assert found.log_likelihood[0] == pytest.approx(one)


def test_a_close_call_gives_its_range(found):
    galaxies = select_components(GALAXIES, 4)
    assert {2, 3} <= set(galaxies.plausible) and list(found.plausible) == [3]
    assert galaxies.notes[0].kind == "groups_close_call" and galaxies.notes[0].doubt


def with_bmi(rng):
    height = rng.normal(1.7, 0.09, 600)
    weight = rng.normal(25, 3.5, 600) * height**2
    return np.column_stack([height, weight, weight / height**2])


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.lognormal(size=(600, 2)),
        lambda rng: stats.multivariate_t.rvs(
            np.zeros(3), df=4, size=600, random_state=rng
        ),
        lambda rng: rng.lognormal(0, 2.5, size=(600, 1)),
        lambda rng: rng.random(600),
        with_bmi,
    ],
)
def test_one_population_of_another_shape_is_one_group(rng, draw):
    found = select_components(draw(rng), 4)
    assert found.recommended == 1 < found.evidence_choice
    assert "evidence_takes_more" in [note.kind for note in found.notes]
    assert_allclose(found.memberships, np.ones((600, 1)))


def test_two_skewed_populations_are_two_groups(rng):
    truth = rng.random(900) < 0.3
    found = select_components(rng.lognormal(0, 0.6, (900, 2)) + 4 * truth[:, None])
    assert found.recommended == 2 < found.evidence_choice
    assert np.mean(labels(found) == truth) > 0.97


def test_with_blanks_the_maximum_is_that_of_the_observed_values(rng):
    X = rng.normal(size=(150, 2)) @ [[1, 0.6], [0, 2]] + 5 * (
        rng.random((150, 1)) < 0.4
    )
    X[:25, 0] = X[25:50, 1] = np.nan

    def density(mean, root):
        S = np.array([[root[0], 0], root[1:]])
        S = S @ S.T
        alone = stats.norm.pdf(X[:50], mean, np.sqrt(np.diag(S)))
        return np.r_[
            np.nansum(alone, 1), stats.multivariate_normal.pdf(X[50:], mean, S)
        ]

    def misfit(w):
        first, second = density(w[:2], w[2:5]), density(w[5:7], w[7:10])
        return -np.log((first + np.exp(w[10]) * second) / (1 + np.exp(w[10]))).sum()

    one = minimize(lambda w: -np.log(density(w[:2], w[2:])).sum(), [2, 2, 3, 2, 2])
    two = minimize(misfit, [0, 0, 1, 0.6, 2, 5, 5, 1, 0.6, 2, 0])
    found = select_components(np.vstack([X, [np.nan, np.nan]]), 3)
    assert (found.n, found.recommended) == (150, 2)
    assert_allclose(found.log_likelihood[:2], [-one.fun, -two.fun], atol=0.005, rtol=0)


def test_blanks_in_nearly_every_row_leave_the_groups(rng):
    truth = rng.random(200) < 0.4
    X = rng.normal(size=(200, 12)) + 2 * truth[:, None]
    found = select_components(np.where(rng.random(X.shape) < 0.2, np.nan, X), 3)
    assert found.n == 200 and adjusted_rand_score(truth, labels(found)) > 0.9


def test_weights_stand_for_repeated_rows():
    values, counts = np.unique(SIZES.flipper_length_mm, return_counts=True)
    short = select_components(values, 2, weights=counts)
    long = select_components(SIZES.flipper_length_mm, 2)
    assert (short.n, short.recommended) == (342, 2)
    assert_allclose([short.sbic, short.score], [long.sbic, long.score], rtol=1e-6)


def test_the_penalties_follow_phi():
    found, k = select_components(GALAXIES, 4, phi=1), np.arange(1, 5)
    fits = found.log_likelihood
    assert (fits > np.array([-240.34, -220.25, -212.09, -199.26])).all()  # mclust's
    assert_allclose(found.bic, fits - (3 * k - 1) / 2 * np.log(82))
    assert_allclose(found.sbic, singular_bic(fits, lambda i, j: 1 + j + i / 2, 82))
    merged = singular_bic(fits, lambda i, j: 1 + i + j / 2, 82)
    assert_allclose([found.sbic_at(2), found.sbic_at(50)], [merged, merged])
    assert select_components(GALAXIES, 1).phi == 1.5


def test_units_and_the_order_of_rows_do_not_matter(found):
    units = np.array([1e-170, 1e170, 25.4, 1e-3])
    moved = select_components((SIZES[::-1] + 50) * units, 4)
    assert_allclose(
        moved.sbic + 342 * np.log(units).sum(), found.sbic, rtol=0, atol=1e-4
    )
    assert (labels(moved)[::-1] == labels(found)).all()


@pytest.mark.parametrize(("p", "k"), [(2, 2), (2, 4), (5, 3)])
def test_long_parallel_clusters_are_found(rng, p, k):
    truth = np.arange(120 * k) % k
    X = rng.normal(size=(120 * k, p)) * [1, *[40] * (p - 1)]
    X[:, 0] += 8 * truth
    found = select_components(X @ stats.ortho_group.rvs(p, random_state=rng), k + 1)
    assert adjusted_rand_score(truth, labels(found)) > 0.98


@pytest.mark.parametrize(("p", "copies"), [(1, 10), (1, 60), (2, 30), (4, 15)])
def test_repeated_rows_earn_no_component(rng, p, copies):
    X = rng.normal(size=(200, p))
    X[:copies] = 0.8
    found = select_components(X, 3)
    assert found.recommended == found.bic_choice == 1
    single = stats.multivariate_normal.logpdf(X, X.mean(axis=0), np.cov(X.T, ddof=0))
    assert found.log_likelihood[0] == pytest.approx(single.sum())


@pytest.mark.parametrize(("p", "k"), [(1, 1), (1, 2), (2, 1), (2, 2)])
def test_rounded_values_earn_no_component(rng, p, k):
    X = np.round(0.8 * rng.normal(size=(900, p)) + 6 * rng.integers(k, size=(900, 1)))
    found = select_components(X / 10, 4)
    assert found.recommended == found.bic_choice == k


@pytest.mark.parametrize(("n", "p", "k"), [(200, 15, 2), (60, 30, 1)])
def test_many_columns_neither_hide_groups_nor_invent_them(rng, n, p, k):
    X = rng.normal(size=(n, p)) + 2 * rng.integers(k, size=(n, 1))
    found = select_components(X, 3)
    assert (found.recommended, found.bic_choice) == (k, 1)


def test_a_long_table_is_fitted_on_all_its_rows(rng):
    x = np.sort(rng.normal(size=(6000, 1)) + 5 * (rng.random((6000, 1)) < 0.2), axis=0)
    peer = GaussianMixture(2, tol=1e-8, random_state=0).fit(x)
    found = select_components(x, 2)
    assert found.log_likelihood[1] == pytest.approx(6000 * peer.score(x), abs=0.05)


@pytest.mark.parametrize("x", [[1, 2, 4], [0, 1] * 20, [0] * 30 + [1]])
def test_too_few_distinct_values_leave_one_component(x):
    found = select_components(x)
    assert found.recommended == 1 and np.ptp(found.log_likelihood) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"most": 0}, "most must be at least 1"),
        ({"most": 21}, "most must be at most 20"),
        ({"phi": 0}, "phi must be positive"),
        ({"X": np.ones(9)}, r"X\[:, 0\] is constant"),
        ({"X": [1, np.inf, 3]}, "must be finite"),
        ({"weights": [1, 2]}, "weights must be 82 whole numbers"),
        (
            {"X": np.c_[GALAXIES, GALAXIES * np.nan]},
            r"too few rows with a value in X\[:, 1",
        ),
        ({"X": np.zeros((99, 51))}, "from 1 to 50 columns"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        select_components(**{"X": GALAXIES} | arguments)
