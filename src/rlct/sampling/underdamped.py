"""Underdamped Langevin steps on minibatches, for vectors of NumPy's or PyTorch's.

The steps are BAOAB's, and their length follows the largest curvature. Minibatch noise
heats each direction about in proportion to its curvature. Taking the gradient a little
ahead of the chain, by its `lead`, cools it in that same proportion.

Stiff directions need much friction to keep their temperature, and weak ones need little
to get anywhere. So the chain collides with light partners, each at its own rate. A
collision keeps the joint momentum and redraws the relative velocity. That damps what
oscillates faster than the partner is met, while slower motion just carries it along.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

BLOCK = 100  # steps between adjustments
GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples keep no rhythm that could resonate
MOST_HEAT = 0.02  # the share of the answer that looking ahead may add to the trace
MASS = 0.4  # of a partner, where the chain's is 1
PERIODS = 1, 8, 64, 512  # the mean number of steps between collisions with each


@dataclass
class Chain:
    """Draws x from exp(−n_beta × loss − gamma |x|²/2). `gamma` may be changed."""

    loss: Callable[[Any, int], tuple[float, Any]]
    noise: Callable[[], Any]
    n_beta: float
    gamma: float

    def __post_init__(self) -> None:
        self.v, self.stiffest, self.gradients = self.noise(), self.noise(), 0
        self.x, self.caution, self.top = 0 * self.v, 1.0, 0.0
        self.partners = [self.noise() / math.sqrt(MASS) for _ in PERIODS]
        self.lead, self.steepness, self.last = 0.0, 0.0, 0.0
        self.trace: list[float] = []
        self.heats: list[float] = []
        for _ in range(3):
            self.top = self.curvature()

    def slope(self, x: Any, batch: int) -> Any:
        self.gradients += 1
        return self.n_beta * self.loss(x, batch)[1]

    def curvature(self) -> float:
        """Power iteration, on differences as wide as the chain, which span kinks."""
        batch, width = len(self.trace), (self.top + self.gamma) ** -0.5
        here = self.slope(self.x, batch)
        for _ in range(3):
            unit = self.stiffest / math.sqrt(self.stiffest @ self.stiffest)
            change = (self.slope(self.x + width * unit, batch) - here) / width
            self.stiffest = change + self.gamma * unit
        if not math.isfinite(top := math.sqrt(change @ change)):
            raise ValueError("the loss or its gradient is not finite near the weights")
        return top

    def advance(self) -> float:
        """Take a block of steps and adjust the lead. Gives the time that they span."""
        self.top = max(self.top, self.curvature())
        if 0 < len(self.heats) < 5:  # a first lead, from the noise between two batches
            one, other = (self.slope(self.x, len(self.trace) + i) for i in (0, 1))
            scatter = float((one - other) @ (one - other)) / 4
            self.lead = scatter / max(float(one @ other), scatter / 5, 1e-300)
        level = max(float(np.mean(self.trace[-10 * BLOCK :] or [0])), 1)
        # Start gently: the curvature may grow fast as the chain leaves the point.
        step = min(0.8, 0.05 * 2 ** min(len(self.heats), 4)) * self.caution
        step /= math.sqrt((self.top + self.gamma) * max(self.lead, 1))
        ahead = step**2 * self.lead * self.steepness / 4
        step /= math.sqrt(max(ahead / MOST_HEAT / level, 1))
        # A small answer varies much, and is worth a draw of noise at every step.
        used, partners = range(0 if level < 100 else 1, len(PERIODS)), [*self.partners]
        cooling = 2 * MASS / (1 + MASS) / PERIODS[used[0]]  # of a stiff direction
        # Plain friction, once a block, damps a direction that only the prior holds.
        left = math.exp(-1.2 * BLOCK * step * math.sqrt(self.gamma * (1 + 3 * MASS)))
        x, move, values, work, damping = self.x + 0, step * self.v, [], 0.0, 0.0
        for batch in range(len(self.trace), len(self.trace) + BLOCK):
            value, slope = self.loss(x + self.lead * move, batch)
            values.append(self.n_beta * value)
            kick = step**2 * self.n_beta * slope
            kick += step**2 * self.gamma * x
            push = self.n_beta * float(slope @ kick)
            work += push / 2 - self.n_beta * float(slope @ move)
            damping += push / BLOCK
            move -= kick
            met = [k for k in used if (batch * GOLDEN + k / 4) % 1 < 1 / PERIODS[k]]
            if met or len(values) == 1:
                x += move / 2
                if len(values) == 1:
                    move = left * move + step * math.sqrt(1 - left**2) * self.noise()
                for k in met:
                    joint = (move / step + MASS * partners[k]) / (1 + MASS)
                    apart = self.noise() / math.sqrt(MASS * (1 + MASS))
                    move, partners[k] = step * (joint + MASS * apart), joint - apart
                x += move / 2
            else:
                x += move
            self.gradients += 1
            if not math.isfinite(work):
                break
        # Exact steps would turn the work of the loss into an equal fall in the loss.
        gained = work + values[-1] - self.last
        if not gained < BLOCK * (min(values) + 10):
            self.caution /= 2
            if self.caution < 1e-6:
                raise ValueError("the loss or its gradient is not finite at any step")
            return self.advance()
        # Friction must carry off what was gained, and looking ahead adds to the loss.
        self.heats.append(gained / BLOCK / cooling + self.lead * damping / 4)
        lacking = gained * (1 + 2 * self.lead) / (1.5 * BLOCK * damping + 2 * level)
        self.lead = min(max(self.lead + lacking, 0), self.lead * 2 + 0.5)
        self.x, self.v, self.last = x, move / step, values[-1]
        self.steepness, self.partners = damping / step**2, partners
        self.trace += values
        return BLOCK * step
