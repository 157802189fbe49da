"""Mixtures of Gaussians, whose likelihood has no maximum until collapse is ruled out.

A component that shrinks onto a few points reaches any likelihood it likes. Such fits
are thrown away, and the best of the other local maxima is kept. A row that is repeated
far more than its neighbours is thinned during the search, so that it draws none to it.
"""

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2, vq
from scipy.linalg import eigh
from scipy.spatial import KDTree
from scipy.special import chdtri, gammaln, multigammaln, softmax

from rlct.models.mixtures import SEARCH_ROWS, climb, distinct_rows
from rlct.models.modes import merged
from rlct.models.moments import Expectation, expectation
from rlct.values import Array

LEAST_VARIANCE = 1e-11  # of the data's own, in any direction: below it is rounding
TOLERANCE = 2e-6  # EM ends when a step gains less than this for each row

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Gaussians:
    """What was found for one number of components.

    `log_likelihood` is the best of any fit that did not collapse. `evidence` is the
    best approximate log Z, or −∞ if all fits with so many components collapsed. For
    the fit that has it, `memberships` gives each row's probability of each component,
    the largest first, and `groups` lists the components that share each mode.
    There would be `fewest` groups if every close call were merged, and `most` if none.
    """

    log_likelihood: float
    evidence: float
    memberships: Array
    groups: list[list[int]]
    fewest: int
    most: int


def fit_gaussians(
    X: Array, weights: Array, rng: np.random.Generator, log_unit: float = 0.0
) -> Iterator[Gaussians]:
    """The fits with 1, 2, 3, … components to X, whose columns are standardised.

    A NaN is missing at random. `log_unit` is the sum, over the observed values, of the
    log of the deviation that each was divided by.
    """
    rows, repeats, place = distinct_rows(np.nan_to_num(X, nan=np.inf), weights, rng)
    cloud, shares = _Cloud(rows, repeats, rng), np.ones((1, len(rows)))
    fits = list(cloud.settle(shares, True, cloud.counts))
    best = next(cloud.settle(shares, True, repeats)).densities @ repeats
    for k in itertools.count(2):
        evidence = max(scores := list(map(cloud.evidence, fits)), default=-np.inf)
        if fits:
            fit = fits[np.argmax(scores)]
            order = np.argsort(-np.round(fit.shares @ cloud.counts, 3), kind="stable")
            shares, rows = fit.shares[order], fit.drawn
            cloud.fill(rows)
            joint = np.sum(rows @ fit.forms[order] * rows, axis=-1) / -2
            mass = softmax(joint, axis=0) * cloud.counts
            modes = merged(rows[:, 1:] @ cloud.colour.T, mass)
        jacobian = np.linalg.slogdet(cloud.colour)[1] + log_unit / repeats.sum()
        log_likelihood = float(best - repeats.sum() * jacobian)
        evidence -= float(cloud.counts.sum() * jacobian)
        yield Gaussians(log_likelihood, evidence, shares.T[place], *modes)
        starts, fits = _starts(cloud, shares, k, rng), []
        # One shared covariance is a special case, and far easier to find.
        for shared in (True, False):
            maximise = partial(cloud.maximise, shared=shared)
            found = climb(cloud.features, cloud.counts, maximise, starts, TOLERANCE)
            sound = (run for run in found if cloud.supports(run * repeats, shared))
            leaders = list(itertools.islice(sound, 2))
            starts = np.array([*starts, *(run[:, :SEARCH_ROWS] for run in leaders[:1])])
            for run in leaders:
                fits += cloud.settle(run, shared, cloud.counts)
        best = max([best, *(fit.densities @ repeats for fit in fits)])


class _Cloud:
    """The distinct rows, whitened so that their covariance is the identity.

    The search sees each blank as a draw from the last fit. Its results are then
    carried to a maximum of the likelihood of the observed values alone.
    """

    def __init__(self, rows: Array, repeats: Array, rng: np.random.Generator) -> None:
        self.blank, self.p, self.rng = np.isinf(rows), rows.shape[1], rng
        gaps = [np.diff(np.unique(column[column < np.inf])) for column in rows.T]
        rows = np.where(self.blank, 0, rows)
        self.counts = counts = _without_spikes(rows, repeats)
        # A column in which most values repeat was rounded, to about its usual gap.
        rounded = 2 * np.array([len(g) for g in gaps]) < counts.sum()
        self.steps = rounded * [np.median(g) for g in gaps]
        rows -= np.average(rows, axis=0, weights=counts)
        self.colour = np.linalg.cholesky((rows.T * counts) @ rows / counts.sum())
        self.axes = np.column_stack([np.zeros(self.p), np.linalg.inv(self.colour).T])
        self.pairs = np.triu_indices(self.p + 1)
        self.features = np.empty((len(self.pairs[0]), len(rows))).T
        self.fill(rows @ self.axes + np.eye(self.p + 1)[0])

    def fill(self, padded: Array) -> None:
        self.padded = padded
        for feature, i, j in zip(self.features.T, *self.pairs, strict=True):
            feature[:] = padded[:, i] * padded[:, j]

    def settle(
        self, shares: Array, shared: bool, counts: Array
    ) -> Iterator[Expectation]:
        """EM from these memberships: its last E-step, unless a component collapses."""
        sums, before = shares * counts @ self.features, -np.inf
        for _ in range(200 if self.blank.any() else 1):
            (forms,), (sound,) = self.forms(sums[None], shared)
            # With few complete rows, EM can creep towards a singular covariance.
            creeping = before > -np.inf and np.linalg.cond(forms[:, 1:, 1:]).max() > 1e7
            if len(shares) > 1 and (creeping or not sound):
                return
            fit = expectation(
                forms, self.padded, counts, self.blank, self.axes, self.rng
            )
            sums, after = fit.squares[:, *self.pairs], float(fit.densities @ counts)
            if creeping or after - before < TOLERANCE * counts.sum():
                break
            before = after
        yield fit

    def moments(self, sums: Array) -> tuple[Array, Array, Array]:
        """Each component's size, mean and covariance."""
        square = np.empty((*sums.shape[:-1], self.p + 1, self.p + 1))
        square[..., *self.pairs] = square[..., *self.pairs[::-1]] = sums
        sizes = square[..., 0, 0] + 1e-30
        square /= sizes[..., None, None]
        means = square[..., 0, 1:]
        outer = means[..., None] * means[..., None, :]
        return sizes, means, square[..., 1:, 1:] - outer

    def maximise(self, sums: Array, shared: bool) -> tuple[Array, Mask]:
        forms, sound = self.forms(sums, shared)
        return forms[..., *self.pairs] / np.where(np.equal(*self.pairs), -2, -1), sound

    def forms(self, sums: Array, shared: bool) -> tuple[Array, Mask]:
        """The M-step, as a quadratic form for each component; and if none collapsed."""
        sizes, means, covariances = self.moments(sums)
        weights = sizes / sizes.sum(axis=1, keepdims=True)
        if shared:
            covariances = np.einsum("sk,skij->sij", weights, covariances)[:, None]
        variances, axes = np.linalg.eigh(covariances)
        by_column = np.sum(self.colour @ covariances * self.colour, axis=-1)
        resolved = by_column > np.minimum(self.steps, 1) ** 2 / 4
        sound = (resolved & (variances > LEAST_VARIANCE)).all(axis=(1, 2))
        variances = np.maximum(variances, LEAST_VARIANCE)
        precisions = axes / variances[..., None, :] @ axes.swapaxes(-1, -2)
        pull = (precisions @ means[..., None])[..., 0]
        form = np.empty((*sizes.shape, self.p + 1, self.p + 1))
        form[..., 0, 0] = np.sum(pull * means + np.log(2 * np.pi * variances), axis=-1)
        form[..., 0, 0] -= 2 * np.log(weights)
        form[..., 0, 1:] = form[..., 1:, 0] = -pull
        form[..., 1:, 1:] = precisions
        return form, sound

    def supports(self, mass: Array, shared: bool) -> bool:
        """Does each component rest on enough different points for its shape?"""
        sizes, means, covariances = self.moments(mass @ self.features)
        points = np.minimum(sizes, sizes**2 / np.sum(mass**2, axis=1))
        if shared:
            return bool(points.min() > 2.5)
        if self.blank.any():  # only complete rows keep a covariance from collapsing
            points = np.minimum(points, mass @ ~self.blank.any(axis=1))
        # Among many points, a handful are bound to lie close to some plane.
        pooled = np.average(covariances, axis=0, weights=sizes)
        flat = np.array([eigh(one, pooled)[0][0] < 0.01 for one in covariances])
        thin = (points < self.p + 1.5) | (flat & (points < 4 * (self.p + 2)))
        if self.p == 1:  # but on a line, a pair far from all other components is real
            apart = (means - means.T) ** 2 / covariances[:, 0, 0]
            inside = np.sum(apart < chdtri(1, 0.1 / sizes.sum()), axis=1) > 1
            thin &= inside | (points < 1.5)
        return not thin.any()

    def evidence(self, fit: Expectation) -> float:
        """log Z, with the parameters integrated out while the memberships stay fixed.

        The weights are uniform a priori, and each mean and covariance is normal-inverse
        Wishart. The covariances are drawn towards a usual one as tightly as fits best,
        so a shape of its own counts against a component only if it needs one.
        """
        k, p, n = len(fit.forms), self.p, self.counts.sum()
        sizes, means, covariances = self.moments(fit.squares[:, *self.pairs])
        blur = np.linalg.solve(self.colour, np.diag(self.steps))
        scatters = sizes[:, None, None] * (covariances + blur @ blur.T / 12)
        inverse = np.linalg.inv(scatters.sum(axis=0) / n)
        own = np.sum(inverse * scatters, axis=(1, 2)) / p / sizes
        distances = np.sum(means @ inverse * means, axis=1)
        nu = p + 4.0 ** np.arange(10)[:, None]

        def given(volumes: Array) -> float:
            kappa = p * k / max(np.sum(distances / volumes), p * k)
            pulled = np.sqrt(kappa * sizes / (kappa + sizes))[:, None] * means
            spread = scatters + pulled[:, :, None] * pulled[:, None]
            usual = np.multiply.outer(volumes, np.tensordot(1 / volumes, spread, 1) / n)
            prior = np.pi * nu[..., None, None] * usual
            terms = multigammaln((nu + sizes) / 2, p) - multigammaln(nu / 2, p)
            terms += nu / 2 * np.linalg.slogdet(prior)[1]
            terms -= (nu + sizes) / 2 * np.linalg.slogdet(prior + np.pi * spread)[1]
            # The centre of all the means is fitted, so one of them is free.
            places = np.log1p(sizes / kappa).sum() - np.log1p(n / k / kappa)
            return float(terms.sum(axis=1).max() - p / 2 * places)

        # A volume of its own is one more parameter, with BIC's penalty.
        best = max(given(np.ones(k)), given(own + 1e-12) - (k - 1) / 2 * np.log(n * p))
        labels = gammaln([*sizes + 1, k, k + 1]).sum() - gammaln(n + k)
        # The entropy of the memberships and of the blanks, given what was observed.
        entropy = fit.densities @ self.counts + np.sum(fit.forms * fit.squares) / 2
        return float(best + labels + entropy)


def _without_spikes(rows: Array, counts: Array) -> Array:
    """No row counts for more than three times its most repeated neighbour."""
    heavy, capped = np.flatnonzero(counts > 3), counts.copy()
    if len(heavy):
        ranks = np.arange(2, min(2 * rows.shape[1] + 3, len(rows)) + 1)
        near = KDTree(rows).query(rows[heavy], ranks)[1]
        capped[heavy] = np.minimum(counts[heavy], 3 * counts[near].max(axis=1))
    return capped


def _starts(cloud: _Cloud, last: Array, k: int, rng: np.random.Generator) -> Array:
    """Groupings of several kinds, since each kind is blind to some shape of cluster."""
    points = cloud.padded[:SEARCH_ROWS, 1:]
    rows = points @ cloud.colour.T
    labels = []
    for view in (rows, points):
        with warnings.catch_warnings(action="ignore"):  # of an empty cluster
            labels += [kmeans2(view, k, minit="++", rng=rng)[1] for _ in range(3)]
        labels += [vq(view, rng.choice(view, k))[0] for _ in range(3)]
    old = last[:, :SEARCH_ROWS].argmax(axis=0)
    for c in np.flatnonzero(np.bincount(old) > cloud.p + 2):
        for side in _cuts(rows[old == c], rng):
            labels.append(old.copy())
            labels[-1][np.flatnonzero(old == c)[side]] = k - 1
    # A new component on the loneliest few rows that lie together.
    lonely, nearest = KDTree(points).query(points, min(cloud.p + 2, len(points)))
    for centre in np.argsort(-lonely[:, -1].round(8), kind="stable")[:6]:
        labels.append(old.copy())
        labels[-1][nearest[centre, :-1]] = k - 1
    return np.asarray(np.array(labels)[:, None] == np.arange(k)[:, None], dtype=float)


def _cuts(points: Array, rng: np.random.Generator) -> list[Mask]:
    """Ways to halve a cluster: lengthwise, core from halo, and between two humps."""
    ball = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[0]
    ball *= np.sqrt(len(points))
    radii = np.sum(ball**2, axis=1)
    # Two humps have light tails. From many directions, turn to the lightest.
    seen = ball @ (ball.T @ rng.normal(size=(len(points), 10 * points.shape[1])))
    for _ in range(30):
        seen /= np.sqrt(np.mean(seen**2, axis=0)) + 1e-30
        seen = ball @ (ball.T @ (np.tanh(2 * seen) - 0.4 * seen))
    seen /= np.linalg.norm(seen, axis=0) + 1e-30
    double = seen[:, np.abs(seen).sum(axis=0).round(6).argmax()]
    return [ball[:, 0] * ball[0, 0] > 0, radii > np.median(radii), double > 0]
