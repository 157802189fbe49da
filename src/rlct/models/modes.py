"""Which components of a Gaussian mixture are groups, and which share one mode.

A skewed or heavy-tailed population needs several Gaussians, but only one once its
columns are transformed. So two sets of components count as two groups only if, with
the columns transformed, their density dips and one Gaussian fits their rows worse.
"""

from functools import cache
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import gammaln, softmax

from rlct.models.lone import handful
from rlct.models.mixtures import SEARCH_ROWS
from rlct.values import Array

DIP = 0.85  # a valley is at most this share of the lower peak beside it
STRICT, LENIENT = 7, -2  # leads between these are close calls
ALL = 1e12  # so many rows' worth of pooling that the covariances are equal


def merged(points: Array, mass: Array) -> tuple[list[list[int]], int, int]:
    """The components in each group, the largest group first; then the numbers of
    groups by a stricter standard and by a more lenient one.

    `mass` (component, row) counts the observations that a component has at a point.
    The pair that overlaps most is tried first, and merging ends when all are apart.
    """
    overlap, sizes = (mass / (mass.sum(axis=0) + 1e-100)) @ mass.T, mass.sum(axis=1)

    @cache
    def margin(*pair: tuple[int, ...]) -> float:
        two = np.array([mass[[*group]].sum(axis=0) for group in pair])
        if (small := two.sum(axis=1).min()) < handful(sizes.sum(), points.shape[1]):
            return -np.inf
        dip, lead = separation(points, two)
        # A small hump close to a large one is often a subgroup of it.
        return min(lead, STRICT) if small < two.sum() / 4 and dip > 1e-4 else lead

    def apart(bar: float) -> list[list[int]]:
        groups, tried = [[c] for c in range(len(mass))], []
        while pairs := [pair for pair in combinations(groups, 2) if pair not in tried]:
            a, b = max(pairs, key=closeness)
            tried.append((a, b))
            if margin(tuple(a), tuple(b)) <= bar:
                groups = [g for g in groups if g not in (a, b)] + [a + b]
        return sorted(groups, key=lambda group: -sizes[group].sum().round(3))

    def closeness(pair: tuple[list[int], list[int]]) -> float:
        return float(overlap[np.ix_(*pair)].sum() / min(sizes[g].sum() for g in pair))

    return apart(0), len(apart(STRICT)), len(apart(LENIENT))


def separation(points: Array, mass: Array) -> tuple[float, float]:
    """The valley between two groups over the lower peak, and their lead over one.

    The lead is in penalised log-likelihood, and is −∞ if there is no valley.
    """
    # In a long table, the first rows of each group stand for the rest of it.
    held = (mass == mass.max(axis=0)) & (mass.sum(axis=0) > 1e-3)
    kept = held & (held.cumsum(axis=1) <= SEARCH_ROWS)
    scale, rows = np.maximum(held.sum(axis=1) / SEARCH_ROWS, 1), kept.any(axis=0)
    mass = mass[:, rows] * scale[kept[:, rows].argmax(axis=0)]
    one, n, p = mass.sum(axis=0, keepdims=True), mass.sum(), points.shape[1]
    X = _standard(np.apply_along_axis(_uncrowded, 0, points[rows]), one[0])
    Y, stretch = _transformed(X, mass)
    shared, moved = _fit(Y, mass, 5)
    a, b = moved @ Y / (moved.sum(axis=1, keepdims=True) + 1e-9)
    line = np.logaddexp(*_gaussians(Y, moved, np.linspace(a, b, 200))[0])
    peaks = np.maximum.accumulate(line), np.maximum.accumulate(line[::-1])[::-1]
    if (dip := float(np.exp(np.min(line - np.minimum(*peaks))))) > DIP:
        return dip, -np.inf

    # A second mean has a penalty midway between BIC's and singular BIC's.
    two = stretch + max(
        shared - (p + 1) * 3 / 8 * np.log(n),
        _fit(Y, mass, 5, pooled=1)[0] - (p + 1) * (p + 2) / 4 * np.log(n),
    )
    Y, stretch = _transformed(X, one)
    return dip, min(two - stretch - _fit(Y, one)[0], _over_flat(X, mass) + np.log(20))


def _gaussians(
    Y: Array, mass: Array, at: Array, pooled: float = ALL
) -> tuple[Array, Array]:
    """Each group's log(weight × density) at some points, and minus its gradient.

    Each covariance is drawn towards the average, as if by `pooled` more rows.
    """
    sizes = mass.sum(axis=1)[:, None, None] + 1e-9
    means = mass[:, None] @ Y / sizes
    scatters = (Y - means).swapaxes(1, 2) * mass[:, None] @ (Y - means)
    S = (scatters + pooled * scatters.sum(axis=0) / sizes.sum()) / (sizes + pooled)
    S += 1e-12 * np.eye(Y.shape[1])
    slopes = (at - means) @ np.linalg.inv(S)
    squares = np.sum(slopes * (at - means), axis=-1, keepdims=True)
    squares += np.linalg.slogdet(2 * np.pi * S)[1][:, None, None]
    return (np.log(sizes / sizes.sum()) - squares / 2)[..., 0], slopes


def _fit(
    Y: Array, mass: Array, steps: int = 1, pooled: float = ALL
) -> tuple[float, Array]:
    """The log-likelihood and the groups' mass after some steps of EM."""
    counts = mass.sum(axis=0)
    for _ in range(steps):
        joint = _gaussians(Y, mass, Y, pooled)[0]
        mass = softmax(joint, axis=0) * counts
    return float(np.logaddexp.reduce(joint) @ counts), mass


def _transformed(X: Array, mass: Array) -> tuple[Array, float]:
    """The columns, made most like Gaussians of one shape; and the log of the Jacobian.

    Each becomes b asinh((x − a)/b), which may be nearly x, a logarithm, or a curve that
    draws in both tails.
    """
    counts, n, p = mass.sum(axis=0), mass.sum(), X.shape[1]

    def misfit(w: Array) -> tuple[float, Array]:
        u = (X - w[:p]) / (b := np.exp(w[p:]))
        Y, q = b * np.arcsinh(u), 1 + u**2
        joint, slopes = _gaussians(Y, mass, Y)
        by_u = b * np.sum(slopes * mass[..., None], axis=0) / np.sqrt(q)
        by_u = (by_u + counts[:, None] * u / q) / n
        loss = counts @ np.log(q).sum(axis=1) / 2 - np.sum(joint * mass)
        return loss / n, np.r_[-by_u.sum(axis=0) / b, 1 - np.sum(by_u * u, axis=0)]

    start = np.r_[-np.sign(counts @ X**3), np.zeros(p)]
    bounds = [(-30, 30)] * p + [(-3, 3)] * p
    stop = {"maxiter": 100, "ftol": 1e-6}
    found = minimize(misfit, start, jac=True, bounds=bounds, options=stop).x
    w = min(found, np.repeat([0.0, 20], p), key=lambda w: misfit(w)[0])  # or x itself
    u = (X - w[:p]) / np.exp(w[p:])
    return np.exp(w[p:]) * np.arcsinh(u), -counts @ np.log1p(u**2).sum(axis=1) / 2


def _uncrowded(x: Array) -> Array:
    """Logarithms, if most values crowd at one end: too sharp a bend for the search."""
    gaps = min(x - x.min(), x.max() - x, key=np.median)
    if np.median(gaps) >= x.std() / 3:
        return x
    return np.asarray(np.arcsinh(gaps / np.quantile(gaps[gaps > 0], 0.01)))


def _standard(X: Array, counts: Array) -> Array:
    X = X - np.average(X, axis=0, weights=counts)
    return np.asarray(X / np.sqrt(np.average(X**2, axis=0, weights=counts) + 1e-24))


def _over_flat(X: Array, mass: Array) -> float:
    """Along Fisher's discriminant, two Gaussians' lead over the density exp(−|u|^β).

    The transformation cannot round off a flat top, which two Gaussians mimic well.
    """
    counts, beta = mass.sum(axis=0), np.array([2, 3, 4, 6, 10, 20, 40])[:, None]
    z = _standard(np.diff(_gaussians(X, mass, X)[0].T), counts)
    powers = np.abs(z.T - np.linspace(-0.3, 0.3, 13)[:, None]) ** beta[..., None]
    losses = (1 + np.log(beta * np.average(powers, 2, counts))) / beta
    least = np.min(losses + gammaln(1 + 1 / beta)) + np.log(2)
    return float(_fit(z, mass, pooled=1)[0] + counts.sum() * least)
