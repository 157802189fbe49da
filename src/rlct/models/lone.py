"""Rows that lie far from all others, as a slipped decimal point puts them."""

import numpy as np
from numpy.typing import NDArray

from rlct.values import Array

MOST_LONE = 50


def handful(rows: float, columns: int) -> float:
    """Too few rows for a covariance, and few among all the rows."""
    return min(columns + 1.5, rows / 10)


def stand_ins(Z: Array, counts: Array) -> NDArray[np.intp]:
    """For each row its own number, or if it is lone, that of its nearest usual row.

    Z has columns of mean 0, and NaN for a blank. Distances are Mahalanobis's, under the
    covariance without the outermost rows. Two usual rows are about √(2p) apart, and a
    lone one has less than a handful within 6 more than that.
    """
    seen, filled, places = ~np.isnan(Z), np.nan_to_num(Z), np.arange(len(Z))
    n, p, usual = counts.sum(), Z.shape[1], counts
    if n < 3 * p + 10:
        return places
    for _ in range(3):  # one wild row can hide another
        filled = (filled - usual @ filled / usual.sum()) * seen
        S = (filled.T * usual) @ filled / (usual.sum() - p - 2)
        units = np.sqrt(np.diag(S))
        if not units.all() or np.linalg.cond(S / np.outer(units, units)) > 1e10:
            return places
        order = np.argsort(-_squares(filled, S).round(8), kind="stable")
        outer = order[counts[order].cumsum() <= np.clip(n / 20, 1, MOST_LONE)]
        usual = np.where(np.isin(places, outer), 0, counts)
    for i in outer[counts[outer] > 0]:
        has = seen[i]
        squares = _squares(filled[:, has] - filled[i, has], S[np.ix_(has, has)])
        if counts @ (squares < (6 + np.sqrt(2 * has.sum())) ** 2) < handful(n, p):
            places[i] = np.where(usual, squares, np.inf).argmin()
    return places


def _squares(X: Array, S: Array) -> Array:
    return np.asarray(np.sum(X @ np.linalg.inv(S) * X, axis=1))
