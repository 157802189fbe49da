"""What the choices of factors and of groups share: their records."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from rlct import checks
from rlct.models.mixtures import mixture_threshold
from rlct.selection.chain import Selection, Thresholds, singular_bic
from rlct.values import Array

Fit = TypeVar("Fit")


@dataclass(frozen=True, eq=False, repr=False)
class LatentSelection(Selection, Generic[Fit]):
    """A `Selection` with its `fits`, by size, and a `score` of the evidence.

    `recommended` is less than `evidence_choice` where further factors or groups
    only correct the model's shape.
    """

    fits: dict[int, Fit]
    score: Array

    @property
    def evidence_choice(self) -> int:
        """The size with the largest `score`."""
        return self.sizes[np.argmax(self.score)]


@dataclass(frozen=True, eq=False, repr=False)
class MixtureSelection(LatentSelection[Fit]):
    """The same for a mixture, one component of which has that many `parameters`.

    `sbic` rests on an upper bound for λ, under a Dirichlet(`phi`) prior on the weights.
    For latent classes, `levels` names the columns of a fit's profiles: (item, label).
    `memberships` gives each row's probability of each recommended group.
    `plausible` spans the numbers of Gaussian groups that a close call leaves open, and
    `lone` lists the rows, from 0, that were too far from all others to take part.
    """

    parameters: int
    phi: float
    levels: list[tuple[Any, Any]]
    memberships: Array
    plausible: range
    lone: list[int]

    def sbic_at(self, phi: float) -> Array:
        """Singular BIC for the same fits under another φ."""
        return singular_bic(
            self.log_likelihood, mixture_bounds(self.parameters, phi), self.n
        )


def mixture_bounds(parameters: int, phi: float) -> Thresholds:
    return lambda i, j: mixture_threshold(parameters, i + 1, j + 1, phi)


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(checks.whole("seed", seed))
