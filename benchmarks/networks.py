"""`network_coefficient`, beside known values, Hamiltonian sampling and devinterp."""

import copy
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

import rlct
from benchmarks.deep_linear import gibbs, limit, minibatch_loss, square, uneven
from benchmarks.measure import Row, peer
from rlct import Estimate
from rlct.sampling.langevin import minibatch_coefficient

torch = peer("torch")
N, BATCH = 1e6, 512
SECOND = Path(__file__).parent / ".peers" / "devinterp2"
DEFAULT_STEP = 1e-2  # of the SGLD optimiser, in both releases
STEPS = [DEFAULT_STEP, 1e-7, 3e-8, 1e-8]


def trained(network, x, y, steps):
    adam = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(steps):
        adam.zero_grad()
        logits = network(x).flatten(end_dim=-2)
        torch.nn.functional.cross_entropy(logits, y.flatten()).backward()
        adam.step()
    return network.eval(), x


def digits():
    from sklearn.datasets import load_digits

    torch.manual_seed(0)
    x, y = map(torch.tensor, load_digits(return_X_y=True))
    layers = torch.nn.Linear(64, 16), torch.nn.ReLU(), torch.nn.Linear(16, 10)
    return trained(torch.nn.Sequential(*layers), x.float() / 16, y, 200)


def transformer():
    """One block, which learns to predict the next step of a random walk on a ring."""
    torch.manual_seed(0)
    walks = (torch.randint(6, (256, 1)) + torch.randint(2, (256, 5)).cumsum(1)) % 6

    class Causal(torch.nn.TransformerEncoderLayer):
        def forward(self, x):
            return super().forward(x, torch.ones(4, 4).triu(1).bool())

    block = Causal(8, 2, 16, dropout=0, batch_first=True)
    network = torch.nn.Sequential(
        torch.nn.Embedding(6, 8), block, torch.nn.Linear(8, 6)
    )
    return trained(network, walks[:, :-1], walks[:, 1:], 100)


def divergence(logits, truth):
    return (truth.exp() * (truth - logits.log_softmax(-1))).sum() / len(truth)


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def devinterp(second):
    """Whether that release is installed. The two share a name, so forget the other."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    for name in [name for name in sys.modules if name.split(".")[0] == "devinterp"]:
        del sys.modules[name]
    sys.path[:] = [str(SECOND)] * second + [p for p in sys.path if p != str(SECOND)]
    return peer("devinterp.slt.llc" if second else "devinterp") is not None


def sgld_on_tokens(network, x, step, gradients, gamma, batch):
    """devinterp 2's estimate from one chain, with the first half as burn-in."""
    from devinterp.slt.llc import llc

    def by_token(model, tokens):
        with torch.no_grad():
            truth = network(tokens[:, :-1]).log_softmax(-1)
        return (truth.exp() * (truth - model(tokens[:, :-1]).log_softmax(-1))).sum(-1)

    # It expects a last token, which is only a target, and averages over positions.
    tokens = [{"input_ids": row} for row in torch.cat([x, x[:, :1]], 1)]
    n_beta = x.numel() / np.log(len(x))
    with tempfile.TemporaryDirectory() as folder:
        trace = llc(
            network,
            tokens,
            {},
            lr=step,
            n_beta=n_beta,
            localization=gamma,
            loss_fn=by_token,
            batch_size=batch,
            num_chains=1,
            num_draws=50,
            num_steps_bw_draws=gradients // 50,
            num_init_loss_batches=1,
            output_path=Path(folder) / "samples.zarr",
        ).loss_trace.values[0]
    return n_beta * trace[len(trace) // 2 :].mean()


def hamiltonian_row(make, gamma, batch, precision, steps=()) -> Row:
    (network, x), options = make(), {"gamma": gamma, "precision": precision}
    ours, seconds = timed(
        rlct.network_coefficient, network, x, "categorical", batch_size=batch, **options
    )
    data = x, network(x).log_softmax(-1).detach()
    exact, longer = timed(
        rlct.torch_learning_coefficient, network, divergence, data, **options
    )
    theirs = "".join(
        f", devinterp 2 at {step:g}: "
        f"{sgld_on_tokens(network, x, step, ours.gradients, gamma, batch):.2f}"
        for step in (steps if steps and devinterp(second=True) else ())
    )
    return Row(
        f"`network_coefficient`, {make.__name__}, γ = {gamma}, batches of {batch}",
        f"Hamiltonian sampling, {exact:.2f} in {longer:.0f} s{theirs}",
        f"{ours:.2f} in {seconds:.0f} s and {ours.gradients:,} gradients",
        "agreement",
        ours.agrees_with(exact),
    )


def sgld(network, x, step, gradients):
    """devinterp's estimate from one chain, with the first half as burn-in."""
    from devinterp.slt.sampler import estimate_learning_coeff_with_summary

    pairs = zip(x.split(BATCH), network(x).detach().split(BATCH), strict=True)

    def evaluate(model, batch):
        return ((model(batch[0][0]) - batch[1][0]) ** 2).sum() / (2 * BATCH)

    with warnings.catch_warnings(action="ignore"):
        try:
            return estimate_learning_coeff_with_summary(
                network,
                torch.utils.data.DataLoader(list(pairs), shuffle=True),
                evaluate=evaluate,
                optimizer_kwargs={
                    "lr": step,
                    "nbeta": N / np.log(N),
                    "localization": 1,
                },
                num_chains=1,
                num_burnin_steps=gradients // 2,
                num_draws=gradients // 2,
                init_loss=1e-30,  # it would take 0 for a missing value
                seed=0,
                verbose=False,
            )["llc/mean"]
        except RuntimeError as error:
            if "NaN" not in str(error):
                raise
            return np.inf


def beside_bare_passes(network, x, n):
    """Our estimate, its time, and the ratio of a gradient's time to a bare pass's.

    The bare passes run on a copy, between ours, so a slow spell falls on both.
    """
    twin, calls, bare = copy.deepcopy(network), [], []
    batches = list(zip(x.split(BATCH), network(x).detach().split(BATCH), strict=True))

    def passes():
        for inputs, targets in batches[:20]:
            twin.zero_grad()
            torch.nn.functional.mse_loss(twin(inputs), targets).backward()

    def now_and_then(*_):
        calls.append(None)
        if len(calls) % 500 == 0:
            bare.append(timed(passes)[1])

    with network.register_forward_pre_hook(now_and_then):
        ours, seconds = timed(rlct.network_coefficient, network, x, "gaussian", n=n)
    seconds -= sum(bare)
    return ours, seconds, seconds / ours.gradients / (np.mean(bare) / 20)


def at_finite_n(layers, inputs, n):
    sweeps = np.clip(2_000_000 // sum(layer.size for layer in layers), 12, 200)
    try:
        return gibbs(layers, inputs, n, sweeps)
    except np.linalg.LinAlgError:  # a long product of wide layers outgrows float64
        return Estimate(np.nan, np.nan)


def linear_row(layers, inputs, steps=(), n=N) -> Row:
    network, x = torch.nn.Sequential(), torch.tensor(inputs).float()
    for layer in layers:
        network.append(torch.nn.Linear(*layer.T.shape, bias=False))
        network[-1].weight.data = torch.tensor(layer).float()
    ours, seconds, ratio = beside_bare_passes(network, x, n)
    lam = limit(layers)
    theirs = {
        step: sgld(network, x, step, ours.gradients) / lam - 1
        for step in (steps if steps and devinterp(second=False) else ())
    }
    error, size = abs(ours.value / lam - 1), sum(layer.size for layer in layers)
    return Row(
        f"`network_coefficient`, {len(layers)} layers, {size:,} weights, n = {n:g}",
        ", ".join(f"SGLD at {s:g}: {miss:+.1%}" for s, miss in theirs.items()),
        f"{ours:.0f} for λ = {lam:g}, {ours.value / lam - 1:+.1%}, in {seconds:.0f} s "
        f"and {ours.gradients:,} gradients, each {ratio:.2f} times a bare pass",
        "within 5 %, no worse than SGLD's best, and 1.5 times a bare pass",
        error < 0.05
        and ratio < 1.5
        and not any(abs(m) < error for m in theirs.values()),
    )


def coverage_row(size, seeds) -> Row:
    """Networks of 2 to 10 layers and about `size` weights, in NumPy."""
    count = len(seeds)
    scores, misses, errors, cases = [], [], [], []
    for seed in seeds:
        depth, rng = 2 + seed % 9, np.random.default_rng(seed)
        layers, inputs = uneven(round((size / depth) ** 0.5), depth, seed)
        try:
            ours = minibatch_coefficient(*minibatch_loss(layers, inputs, BATCH, rng), N)
        except rlct.CoefficientError as error:
            cases.append(f"{depth} layers refused, at {error.partial:.0f}")
            continue
        # Past this size Gibbs sampling is too slow to settle, so λ stands in.
        small = size < 50_000
        exact = at_finite_n(layers, inputs, N) if small else Estimate(limit(layers), 0)
        scores.append((ours - exact).value / (ours - exact).standard_error)
        misses.append(ours.value / exact.value - 1)
        errors.append(ours.value / limit(layers) - 1)
        cases.append(
            f"{depth} layers, λ = {limit(layers):g}, {ours:.0f} in "
            f"{len(ours.trace):,} steps, {exact:.0f}"
        )
    covered, close = sum(np.abs(scores) < 2), sum(np.abs(errors) < 0.05)
    return Row(
        f"the sampler, on {count} deep linear networks of about {size:,} weights",
        "Gibbs sampling, and λ",
        f"{covered} within two standard errors, {np.nanmean(misses):+.1%} off "
        f"on average, scores of size {np.sqrt(np.nanmean(np.square(scores))):.2f}; "
        f"{close} within 5 % of λ; " + "; ".join(cases),
        "within 5 %, and four in five within two standard errors",
        close == count and covered >= 0.8 * count,
    )


def gap_row(layers, inputs) -> Row:
    """How far the quantity itself lies from λ, whatever samples it."""
    sizes, lam = (len(inputs), 1e5, 1e6), limit(layers)
    gaps = [at_finite_n(layers, inputs, n).value / lam - 1 for n in sizes]
    return Row(
        f"Gibbs, {len(layers)} layers, {sum(w.size for w in layers):,} weights",
        f"λ = {lam:g}",
        ", ".join(f"{g:+.1%} at n = {n:g}" for g, n in zip(gaps, sizes, strict=True)),
        "within 5 % at the last",
        abs(gaps[-1]) < 0.05,
    )


def rows():
    # The extrapolation's constants were chosen on seeds below 340.
    yield coverage_row(12_000, range(342, 360))
    yield coverage_row(110_000, range(342, 351))
    for case in (
        uneven(60, 3, 0),
        uneven(35, 10, 2),
        square(40, 6, 10),
        square(200, 3, 100),
    ):
        yield gap_row(*case)
    if torch is None:
        yield Row("`network_coefficient`", "PyTorch", "", "", None)
        return
    yield hamiltonian_row(digits, 1, 512, 0.015)
    yield hamiltonian_row(transformer, 10, 64, 0.04, [DEFAULT_STEP, 3e-4, 3e-5])
    yield linear_row(*uneven(60, 3, 0), STEPS)
    yield linear_row(*uneven(160, 4, 0), STEPS)
    yield linear_row(*uneven(500, 4, 0))
    yield linear_row(*square(40, 6, 10))
    yield linear_row(*square(200, 3, 100), n=20_480)
