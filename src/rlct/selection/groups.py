"""How many Gaussian components or latent classes?"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.linalg import cond
from numpy.typing import ArrayLike

from rlct import checks
from rlct.models.classes import Classes, fit_classes
from rlct.models.gaussians import Gaussians, fit_gaussians
from rlct.models.lone import stand_ins
from rlct.models.mixtures import MOST_ENTRIES
from rlct.notes import Note
from rlct.progress import progress
from rlct.selection import noise
from rlct.selection.chain import both_criteria
from rlct.selection.latent import MixtureSelection, generator, mixture_bounds
from rlct.selection.spans import centred, centred_basis, column_names, dependence
from rlct.values import Array

MOST_DIMENSIONS, MOST_LEVELS, MOST_GROUPS = 50, 1000, 20

Mixture = TypeVar("Mixture", Gaussians, Classes)


def select_components(
    X: ArrayLike,
    most: int = 6,
    phi: float | None = None,
    seed: int = 0,
    *,
    weights: ArrayLike | None = None,
) -> MixtureSelection[Gaussians]:
    """Score mixtures of 1 to `most` (up to 20) Gaussians, each with its own covariance.

    X is a vector, or an array or DataFrame of up to 50 columns. A NaN is taken to be
    missing at random, and `weights` count the observations in each row. `phi` is the
    Dirichlet parameter in singular BIC's bound on λ; by default it is (m + 1)/2, where
    m counts one component's parameters. `seed` sets the random starts.

    `score` is the approximate evidence, under a prior that lets components share a
    shape, less log 1000 for each component past BIC's choice. The recommendation
    counts groups, of which each may need several components: it is the most `groups`
    in any fit up to the best score's. It does not depend on `phi`. A row that lies far
    from all others counts in the log-likelihood and the criteria, but not in the score
    or the groups, and has the memberships of its nearest row.
    """
    Z, counts, log_unit = _standardised(X, weights)
    n, m = int(counts.sum()), Z.shape[1] * (Z.shape[1] + 3) // 2
    _check_room("X", len(Z), m)
    phi = checks.positive("phi", (m + 1) / 2 if phi is None else phi)
    fits = usual = _gaussians(Z, counts, log_unit, most, seed)
    places = stand_ins(Z, counts)
    lone = places != np.arange(len(Z))
    if lone.any():
        given = checks.counts("weights", weights, len(Z))[~lone]
        usual = _gaussians(*_standardised(np.asarray(X)[~lone], given), most, seed)
        places = np.cumsum(~lone)[places] - 1
        fits = [
            replace(
                a, log_likelihood=b.log_likelihood, memberships=a.memberships[places]
            )
            for a, b in zip(usual, fits, strict=True)
        ]
    evidence = np.array([fit.evidence for fit in fits])
    by_bic = _mixture(usual, evidence, int(counts @ ~lone), m, phi, []).bic_choice
    beyond = np.maximum(np.arange(len(fits)) + 1 - by_bic, 0)
    found = _mixture(fits, evidence - beyond * math.log(1000), n, m, phi, [])

    allowed = fits[: found.evidence_choice]
    fit = max(allowed, key=lambda fit: len(fit.groups))
    size, notes = len(fit.groups), found.notes
    if size < found.evidence_choice:
        why, more = Note("groups_share_modes"), found.evidence_choice
        notes = (Note("evidence_takes_more", evidence=more, size=size, why=why),)
        if more == len(fits):
            notes += (Note("groups_all_taken", size=more),)
    elif size < most and evidence[size] == -np.inf:
        notes = (Note("groups_collapsed", size=size + 1),)
    shares = np.column_stack([fit.memberships[:, g].sum(axis=1) for g in fit.groups])
    others = [len(one.groups) for one in fits[: evidence.argmax() + 1]]
    low = min(size, max(one.fewest for one in allowed))
    high = max(size, *others, *(one.most for one in allowed))
    if low < high:
        notes = (Note("groups_close_call", low=low, high=high), *notes)
    rows = np.flatnonzero(lone).tolist()
    return replace(
        found,
        recommended=size,
        memberships=shares,
        plausible=range(low, high + 1),
        lone=rows,
        notes=(*notes, Note("groups_lone", count=len(rows))) if rows else notes,
    )


def select_classes(
    table: Any,
    most: int = 6,
    phi: float | None = None,
    seed: int = 0,
    *,
    weights: ArrayLike | None = None,
) -> MixtureSelection[Classes]:
    """Score 1 to `most` (up to 20) latent classes for a DataFrame of labels.

    Items may have different numbers of levels, up to 1,000 in all. A blank (None, NaN
    or "") is taken to be missing at random. `phi`, `seed` and `weights` are as for
    `select_components`.

    The recommendation has the best `score`, which takes off singular BIC's penalty for
    each redundant class at the default φ, or a little more than noise gains if that is
    more.
    """
    if np.ndim(table) != 2:
        raise ValueError(
            "table must have a row for each case and a column for each item"
        )
    frame = pd.DataFrame(table)
    items = [pd.factorize(c.mask(c.isin([""])), sort=True) for _, c in frame.items()]
    if sum(len(labels) > 1 for _, labels in items) < 2:
        raise ValueError("table must have two or more columns whose labels vary")
    named = zip(frame, items, strict=True)
    levels = [(name, label) for name, (_, labels) in named for label in labels]
    if len(levels) > MOST_LEVELS:
        widest = frame.columns[int(np.argmax([len(labels) for _, labels in items]))]
        raise ValueError(
            f"table has {len(levels):,} levels in all, and the limit is "
            f"{MOST_LEVELS:,}; the column with the most is '{widest}'"
        )
    codes = np.column_stack([c.astype(np.int16) for c, labels in items if len(labels)])
    counts = checks.counts("weights", weights, len(codes))
    n, m = int(counts @ (codes >= 0).any(axis=1)), len(levels) - codes.shape[1]
    _check_room("table", len(codes), len(levels))
    phi = checks.positive("phi", (m + 1) / 2 if phi is None else phi)
    fits = _first(most, fit_classes(codes, counts, generator(seed)))
    penalty = max((m + 1) / 4 * math.log(n), noise.class_gain(m))
    score = [fit.log_likelihood - k * penalty for k, fit in enumerate(fits)]
    found = _mixture(fits, score, n, m, phi, levels)
    more = found.recommended + 1
    if more * (m + 1) > math.prod(len(labels) or 1 for _, labels in items):
        last = Note("groups_unidentified", size=more)
        return replace(found, notes=(*found.notes, last))
    return found


def _mixture(
    fits: list[Mixture], score: ArrayLike, n: int, m: int, phi: float, levels: list[Any]
) -> MixtureSelection[Mixture]:
    log_likelihood = np.array([fit.log_likelihood for fit in fits])
    bic, sbic = both_criteria(log_likelihood, mixture_bounds(m, phi), n)
    by_size, choice = dict(enumerate(fits, start=1)), int(np.argmax(score)) + 1
    common = n, list(by_size), log_likelihood, bic, sbic, choice, by_size
    notes = (Note("size_at_most", size=choice),) if choice == len(fits) else ()
    own = np.array(score), m, phi, levels, by_size[choice].memberships
    return MixtureSelection(*common, *own, range(choice, choice + 1), [], notes=notes)


def _gaussians(
    Z: Array, counts: Array, log_unit: float, most: int, seed: int
) -> list[Gaussians]:
    # Rounding makes the search the same, tie for tie, in any units.
    return _first(most, fit_gaussians(Z.round(10), counts, generator(seed), log_unit))


def _first(most: int, fits: Iterator[Mixture]) -> list[Mixture]:
    count = checks.whole("most", most, 1, MOST_GROUPS)
    return [next(fits) for _ in progress(range(count), "groups")]


def _check_room(name: str, rows: int, width: int) -> None:
    if rows * width > MOST_ENTRIES:
        raise ValueError(
            f"{name} is too large: with these columns the limit is "
            f"{MOST_ENTRIES // width:,} rows, and it has {rows:,}"
        )


def _standardised(X: Any, weights: ArrayLike | None) -> tuple[Array, Array, float]:
    """Columns of mean 0 and variance 1; the rows' counts; the log of all the units."""
    if isinstance(X, pd.DataFrame):
        for name, column in X.items():
            checks.real_array(f"column '{name}'", column, 1)
    x = checks.real_array("X", np.c_[X] if np.ndim(X) == 1 else X, 2)
    seen, p = ~np.isnan(x), x.shape[1]
    x = checks.finite_array("X", np.where(seen, x, 0), 2)
    if not 1 <= p <= MOST_DIMENSIONS:
        raise ValueError(f"X must have from 1 to {MOST_DIMENSIONS} columns, not {p}")
    counts = checks.counts("weights", weights, len(x)) * seen.any(axis=1)
    names, values = column_names("X", X, p), counts @ seen
    if (n := int(values.min())) < p + 2:
        where = f" with a value in {names[values.argmin()]}" if not seen.all() else ""
        raise ValueError(
            f"X has too few rows{where}: {p} columns need {p + 2}, not {n}"
        )
    x = np.where(seen, x, [np.median(c[s]) for c, s in zip(x.T, seen.T, strict=True)])
    complete = seen.all(axis=1)
    for part in (x, x[complete]) if 5 * p < complete.sum() < len(x) else (x,):
        unit = centred(part)[0]
        if centred_basis(part)[0].shape[1] < p or cond(unit / unit.std(0)) > 1e6:
            fault = dependence(part, names)
            raise ValueError(f"X has collinear columns: {fault}; leave that column out")
    scaled, log_units = centred(x)
    scaled -= counts @ (scaled * seen) / values
    deviations = np.sqrt(counts @ (scaled**2 * seen) / values)
    log_unit = float(values @ (log_units + np.log(deviations)))
    return np.where(seen, scaled / deviations, np.nan), counts, log_unit
