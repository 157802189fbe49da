"""A network's learning coefficient from minibatches, by relaxing the prior in stages.

The weaker the prior, the further the chain has to spread, and the steeper the loss that
it meets. So γ starts high and is halved in stages. If the last stages would take too
long, the answer is extrapolated from those before them.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rlct.checks import positive, whole
from rlct.notes import Note
from rlct.progress import progress
from rlct.sampling.local import CoefficientError, tempered
from rlct.sampling.underdamped import BLOCK, Chain
from rlct.values import Array, Estimate

STAGE = 2.0  # lasts at least this long, in units of 1/√γ, the time to cross the prior
POWER = 0.8  # 1/λ̂ is extrapolated along a line in this power of γ


@dataclass(frozen=True, repr=False)
class NetworkCoefficient(Estimate):
    """A `value` and its `standard_error`, at one `n` and `gamma`.

    `stages` has the estimate at each γ that was sampled. If `gamma` is not among them,
    the value is extrapolated. `trace` has nβL at every step, of one chain after
    another, and `gradients` counts the backward passes.
    """

    n: float
    gamma: float
    gradients: int
    stages: dict[float, Estimate] = field(compare=False)
    trace: Array = field(compare=False)


def minibatch_coefficient(
    loss: Callable[[Any, int], tuple[float, Any]],
    noise: Callable[[], Any],
    n: float,
    *,
    gamma: float = 1.0,
    precision: float = 0.01,
    budget: int = 100_000,
) -> NetworkCoefficient:
    """nβE[L], for a loss L that every minibatch minimises at x = 0, where it is 0.

    `loss(x, i)` gives L and its gradient at the displacement x, on the minibatch of
    step i. `noise()` gives a standard normal vector. The standard error aimed at is
    `precision` times the value. A long run settles for twice that, and an extrapolation
    for up to four times. If `budget` steps leave it above four times, the result is the
    `partial` of a `CoefficientError`.
    """
    n, precision = positive("n", n), positive("precision", precision)
    gamma = positive("gamma", gamma)
    blocks = whole("budget", budget, 20 * BLOCK) // BLOCK
    clock = progress(range(blocks), "hundreds of steps")
    chain = Chain(loss, noise, tempered(n), max(gamma, 1e4))
    # Level stages can hide weaker directions, so go on. Longer, if steps are quick.
    cheap = min(9e6 / len(chain.x), 160) / precision
    patience = max(cheap, 65 / precision)
    stages: dict[float, Estimate] = {}

    def within(multiple: float) -> bool:
        return found.standard_error <= multiple * precision * max(found.value, 3)

    halvings = int(math.log2(max(chain.gamma, chain.top / 1e3) / gamma))
    while gamma not in stages:
        # Units can be slow to saturate or to die, so the last stage is a long one.
        least = (2, 0) if halvings else (12, patience)
        if not (new := _stage(chain, gamma * 2**halvings, clock, *least)):
            break
        if stages and not halvings:  # if it is short, part of its rise is yet to come
            rise = new.level.value - stages[min(stages)].value
            new = new._replace(level=new.level - Estimate(0, abs(rise) / new.lasted))
        stage, stages[chain.gamma] = new, new.level
        found, steps = _extrapolated(stages, gamma), len(chain.trace)
        if steps >= patience and within(min(2 * math.sqrt(steps / cheap), 4)):
            break
        halvings = max(halvings - (3 if stage.lasted > 5 * STAGE else 1), 0)

    # The stages can strand a chain in one valley, so a longer one that skips them has
    # to agree. A large answer averages over many units, and hangs on no one's valley.
    trace, gradients, agreed = chain.trace, chain.gradients, found.value > 1000
    while gamma in stages and not (agreed and within(1 + (len(trace) >= patience))):
        if blocks - len(trace) // BLOCK < stage.blocks:
            break
        chain = Chain(loss, noise, tempered(n), max(gamma, 1e4))
        new = _stage(chain, gamma, clock, 2 * stage.blocks, 0)
        trace, gradients = trace + chain.trace, gradients + chain.gradients
        if new and new.lasted >= STAGE:
            stages[gamma] = found = _pooled(stage, new)
            stage, agreed = new, True
    run = n, gamma, gradients, stages, np.array(trace)
    result = NetworkCoefficient(found.value, found.standard_error, *run)
    if not within(4):
        why = "unsettled" if gamma in stages else "prior_unreached"
        raise CoefficientError(Note(why, reached=min(stages)), result)
    return result


class _Stage(NamedTuple):
    blocks: int
    lasted: float
    level: Estimate


def _stage(
    chain: Chain, gamma: float, clock: Iterator[int], least: int, patience: float
) -> _Stage | None:
    """Run for `least` blocks or more; None if the `clock` ran out far too soon.

    While the chain has taken under `patience` steps, it lasts eight times as long.
    """
    chain.gamma, count, lasted = gamma, 0, 0.0
    for count, _ in enumerate(clock, 1):
        with np.errstate(all="ignore"):  # a block that overflows is done again
            lasted += chain.advance() * math.sqrt(gamma)
        if count >= least and lasted >= STAGE * (1 + 7 * (len(chain.trace) < patience)):
            break
    if lasted < STAGE / 2 and count < len(chain.heats):
        return None
    kept = count - count // 3
    trace, heat = chain.trace[-kept * BLOCK :], float(np.mean(chain.heats[-kept:]))
    # Few batches give an unsteady error, and many a low one, so take the larger.
    means = [[*map(np.mean, np.array_split(trace, parts))] for parts in (6, 24)]
    error = max(Estimate.of_mean(batches).standard_error for batches in means)
    level = Estimate(float(np.mean(trace)) - heat, math.hypot(error, heat / 2))
    return _Stage(count, lasted, level)


def _pooled(*two: _Stage) -> Estimate:
    shares = np.array([stage.blocks for stage in two]) / sum(s.blocks for s in two)
    values, errors = np.transpose([astuple(stage.level) for stage in two])
    error = max(math.hypot(*shares * errors), np.ptp(values) / 2)
    return Estimate(float(shares @ values), float(error))


def _extrapolated(stages: dict[float, Estimate], gamma: float) -> Estimate:
    """The estimate at `gamma`, from stages at that γ or higher ones.

    Directions of one curvature h give λ̂ ∝ h/(h + γ), so 1/λ̂ is linear in γ. A range
    of curvatures bends that line. `POWER` and the sizes of the error's allowances were
    chosen on deep linear networks.
    """
    gammas, found = [*stages], [*stages.values()]
    if gamma in stages or len(stages) < 5 or min(e.value for e in found[-5:]) <= 0:
        return stages.get(gamma, Estimate(found[-1].value, math.inf))

    def line(i: int) -> Estimate:
        near, far = gammas[i] ** POWER, gammas[i - 2] ** POWER
        reach = (near - gamma**POWER) / (far - near)
        weights, ends = np.array([1 + reach, -reach]), (found[i], found[i - 2])
        values, errors = np.transpose([*map(astuple, ends)])
        value = 1 / max(weights @ (1 / values), 0.5 / values[0])
        return Estimate(value, value**2 * math.hypot(*weights * errors / values**2))

    last = line(-1)
    rise = last - line(-3)
    allowances = (
        (found[-1].value - found[-4].value) / 14,
        # If the extrapolations themselves keep rising, weaker directions are to come.
        max(rise.value - 2 * rise.standard_error, rise.value / 2, 0),
        last.value * math.log2(gammas[-1] / gamma) / 600,
    )
    return Estimate(float(last.value), math.hypot(last.standard_error, *allowances))
