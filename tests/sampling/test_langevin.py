import numpy as np
import pytest
from scipy import special

from benchmarks.deep_linear import gibbs, minibatch_loss, square, uneven
from rlct import CoefficientError, Estimate, deep_linear_threshold
from rlct.sampling.langevin import _extrapolated, minibatch_coefficient


def regression(scales, outputs, batch, seed=0, n=1e4, **options):
    """The estimate for a linear layer, and its exact value."""
    rng, d = np.random.default_rng(seed), len(scales)
    batches = rng.normal(size=(50, batch, d)) * scales
    order, rows = rng.integers(50, size=100_001), batches.reshape(-1, d)

    def loss(x, step):
        miss = batches[order[step]] @ x.reshape(d, outputs)
        slope = batches[order[step]].T @ miss / batch
        return np.vdot(miss, miss) / (2 * batch), slope.ravel()

    stiffness = np.linalg.eigvalsh(rows.T @ rows / len(rows)) * n / np.log(n)
    exact = outputs * np.sum(stiffness / (stiffness + 1)) / 2
    found = minibatch_coefficient(
        loss, lambda: rng.normal(size=d * outputs), n, **options
    )
    return found, exact


@pytest.mark.parametrize("batch", [8, 64])
def test_neither_the_batch_nor_weak_directions_bias_it(batch):
    found, exact = regression(np.geomspace(1, 1e-2, 30), 10, batch, precision=0.02)
    assert found.agrees_with(exact) and found.standard_error < 0.03 * exact
    assert found.gamma in found.stages and found.gradients < 1.1 * len(found.trace)


@pytest.mark.parametrize("repeats", [12, pytest.param(100, marks=pytest.mark.thorough)])
def test_error_bars_cover_the_truth(repeats):
    scales = np.geomspace(1, 0.03, 10)
    runs = [regression(scales, 4, 32, seed, precision=0.03) for seed in range(repeats)]
    scores = np.array([(e.value - exact) / e.standard_error for e, exact in runs])
    assert abs(scores.mean()) < 4.5 / np.sqrt(repeats)
    assert abs(scores.std() - 1) < 4.5 / np.sqrt(2 * repeats)


def test_a_product_of_zero_matrices_has_no_curvature_to_start_from():
    def loss(x, step):
        A, B = x.reshape(2, 8, 8)
        miss = B @ A
        return np.vdot(miss, miss) / 2, np.array([B.T @ miss, miss @ A.T]).ravel()

    rng, n = np.random.default_rng(0), 1e5
    found = minibatch_coefficient(loss, lambda: rng.normal(size=128), n, precision=0.02)
    assert found.agrees_with(float(deep_linear_threshold([8] * 3, 0).lam), slack=0.5)


def test_gibbs_sampling_gives_the_exact_value_of_a_cross():
    n, zero = 300, np.zeros((1, 1))
    z = np.log(n) / (4 * n)  # for the loss (ab)²/2
    found = gibbs([zero, zero], np.ones((1, 1)), n, 1500)
    assert found.agrees_with(0.5 - z * (special.k1e(z) / special.k0e(z) - 1))


@pytest.mark.parametrize(
    "width, depth", [(16, 6), pytest.param(30, 8, marks=pytest.mark.thorough)]
)
def test_a_deep_network_agrees_with_gibbs_sampling(width, depth):
    layers, inputs = square(width, depth, width // 4, rows=2048)
    chain = minibatch_loss(layers, inputs, 256, np.random.default_rng(0))
    found = minibatch_coefficient(*chain, 1e4, precision=0.02)
    assert found.agrees_with(gibbs(layers, inputs, 1e4, 40))
    assert found.standard_error < 0.05 * found.value


@pytest.mark.thorough
@pytest.mark.parametrize("depth", [8, 9, 10])
def test_a_narrow_network_of_many_layers_is_within_five_per_cent(depth):
    layers, inputs = uneven(round((12_000 / depth) ** 0.5), depth, 97 + depth)
    chain = minibatch_loss(layers, inputs, 512, np.random.default_rng(0))
    found = minibatch_coefficient(*chain, 1e6)
    assert min(found.stages) > 1 and found.standard_error < 0.04 * found.value
    assert found.agrees_with(gibbs(layers, inputs, 1e6, 200))


def test_directions_too_weak_to_reach_are_extrapolated():
    scales = np.r_[np.full(10, 300), np.full(40, 0.6)]
    found, exact = regression(scales, 80, 256, precision=0.03, budget=12_000)
    assert found.agrees_with(exact)
    assert not found.stages[min(found.stages)].agrees_with(exact)


@pytest.mark.parametrize(
    "curvatures",
    [
        np.full(1000, 500.0),
        np.repeat([200, 1e9], 500),
        np.geomspace(0.01, 1e8, 1000),
        1e6 * np.linspace(0, 1, 1000) ** 4,
        1e7 / np.arange(1, 1e5) ** 2,
    ],
)
@pytest.mark.parametrize("reached", [2, 4, 6])
def test_the_error_allows_for_the_shape_of_the_spectrum(curvatures, reached):
    def exact(gamma):
        return np.sum(curvatures / (curvatures + gamma)) / 2

    stages = {2.0**k: Estimate(exact(2**k), 0) for k in range(12, reached - 1, -1)}
    found = _extrapolated(stages, 1)
    refused = found.standard_error > 0.04 * found.value
    assert refused or abs(found.value - exact(1)) < 2.5 * found.standard_error
    assert not refused or stages[2**reached].value < 0.95 * exact(1)


def test_each_stage_samples_its_own_prior():
    curvatures = np.geomspace(1, 1e6, 4000)
    rng, n_beta = np.random.default_rng(0), 100 / np.log(100)
    found = minibatch_coefficient(
        lambda x, _: (curvatures @ x**2 / 2 / n_beta, curvatures * x / n_beta),
        lambda: rng.normal(size=4000),
        100,
        gamma=30,
    )
    assert len(found.stages) > 5
    for gamma, estimate in found.stages.items():
        exact = np.sum(curvatures / (curvatures + gamma)) / 2
        # A stage may end before its weakest directions, those below 4γ, have filled.
        lag = exact - np.sum(curvatures / (curvatures + 1.2 * gamma)) / 2
        assert estimate.agrees_with(exact, slack=lag)


def test_a_trace_that_still_rises_is_refused():
    with pytest.raises(CoefficientError, match="not settled") as caught:
        regression(np.geomspace(1e3, 1e-2, 30), 30, 64, budget=2000)
    assert len(caught.value.partial.trace) == 2000
    assert min(caught.value.partial.stages) > 1


def test_a_loss_that_is_not_finite_is_named():
    with pytest.raises(ValueError, match="not finite"):
        minibatch_coefficient(lambda x, i: (np.nan, x * np.nan), lambda: np.ones(2), 99)
