"""The number of groups in real tables whose rows have known classes.

Each case has the rows of one to four classes, and a few columns drawn at random.
Classes that overlap much are left out, since the columns alone cannot count them.
"""

from itertools import combinations

import numpy as np
import pandas as pd

import rlct
from benchmarks.groups import MCLUST, by_ridgeline, in_r, load
from benchmarks.measure import Row

APART = 3  # the least Mahalanobis distance between two classes' means
# Package, data set, the columns that name the class, and the measurements.
SOURCES = [
    ("datasets", "iris", "Species", "Sepal.Length:Petal.Width"),
    ("palmerpenguins", "penguins", "species sex", "bill_length_mm:body_mass_g"),
    ("MASS", "crabs", "sp sex", "FL:BD"),
    ("GGally", "flea", "species", "tars1:aede3"),
    ("sklearn", "wine", "target", "alcohol:proline"),
    ("mclust", "banknote", "Status", "Length:Diagonal"),
    ("mclust", "thyroid", "Diagnosis", "RT3U:DTSH"),
    ("DAAG", "ais", "sex", "rcc:wt"),
    ("dslabs", "olive", "area", "palmitic:linoleic"),
    ("openintro", "bdims", "sex", "bia_di:wri_gi"),
    ("Stat2Data", "BlueJays", "KnownSex", "BillDepth:Skull"),
    ("rrcov", "fish", "Species", "Weight:Width"),
    ("sklearn", "breast_cancer", "target", "mean_radius:worst_fractal_dimension"),
    (
        "modeldata",
        "leaf_id_flavia",
        "species",
        "area perimeter circularity entropy contrast",
    ),
    ("mlbench", "Satellite", "classes", "x.17:x.20"),
    ("DAAG", "leafshape", "location", "bladelen:bladewid"),
    ("heplots", "Diabetes", "group", "relwt:sspg"),
    ("carData", "Davis", "sex", "weight height"),
    ("MASS", "cats", "Sex", "Bwt Hwt"),
    ("modeldata", "scat", "Species", "Length:CN"),
    ("DAAG", "possum", "Pop", "hdlngth:belly"),
    ("MASS", "Pima.te", "type", "glu:ped"),
]


def distance(a, b):
    gap, S = a.mean(0) - b.mean(0), np.atleast_2d(np.cov(a.T) + np.cov(b.T)) / 2
    return np.sqrt(gap @ np.linalg.solve(S, gap))


def cases(package, item, labels, columns):
    """Up to 8 tables of one class, 7 of two, 4 of three and 2 of four."""
    table, names = load(package, item, columns), load(package, item, labels)
    if table is None:
        return
    by_class = table.join(names, how="inner").groupby(labels.split())[table.columns]
    classes = [rows[:200].to_numpy(float) for _, rows in by_class if len(rows) >= 18]
    rng, p = np.random.default_rng([1, *item.encode()]), table.shape[1]
    for k, wanted in zip(range(1, len(classes) + 1), (8, 7, 4, 2), strict=False):
        found = {}
        for _ in range(300):
            who = sorted(rng.choice(len(classes), k, replace=False))
            which = sorted(rng.choice(p, rng.integers(min(p, 8)) + 1, replace=False))
            parts = [classes[c][:, which] for c in who]
            gaps = [distance(*pair) for pair in combinations(parts, 2)]
            if sum(map(len, parts)) >= 30 and min(gaps, default=APART) >= APART:
                found[*who, *which] = pd.DataFrame(np.vstack(parts))
        yield from ((k, X) for X in [*found.values()][:wanted])


def slipped(X, rng):
    """One value with its decimal point a place too far to the right."""
    X = X.copy()
    X.iloc[*rng.integers(X.shape)] *= 10
    return X


def outcome(truth, X, rng):
    found = rlct.select_components(X)
    bic, icl = map(int, (in_r(MCLUST, X.to_csv(index=False)) or "0 0").split())
    return {
        "several": truth > 1,
        "firm": len(found.plausible) == 1,
        "recommended": found.recommended == truth,
        "plausible": truth in found.plausible,
        "after a slip": rlct.select_components(slipped(X, rng)).recommended == truth,
        "ridgeline": by_ridgeline(X, found) == truth,
        "evidence": found.evidence_choice == truth,
        "mclust's BIC": bic == truth,
        "mclust's ICL": icl == truth,
    }


def rows():
    rng = np.random.default_rng(0)
    results = pd.DataFrame(
        outcome(*case, rng) for source in SOURCES for case in cases(*source)
    )
    if results.empty:
        return
    parts = {
        "of one class": results[~results.several],
        "of two to four classes": results[results.several],
        "that were no close call": results[results.firm],
        "that were a close call": results[~results.firm],
    }
    for name, part in parts.items():
        right = part.iloc[:, 2:].sum()
        yield Row(
            f"groups in {len(part)} real tables {name}",
            "the ridgeline rule, and mclust",
            ", ".join(f"{rule} {count}" for rule, count in right.items()),
            "right more often than each",
            bool(right.recommended > right.iloc[3:].max()),
        )
