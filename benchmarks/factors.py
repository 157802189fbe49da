"""The number of factors in real data, and where the model is not quite true.

The real data and the peer come from R: apt-get install r-cran-psychtools r-cran-sem
r-cran-lavaan r-cran-psychotools r-cran-psy r-cran-qgraph. The accepted numbers are
model-labelled, from each set's documentation and literature.
"""

import io
import shutil
import subprocess
from functools import partial

import numpy as np
import pandas as pd

import rlct
from benchmarks.measure import Row


def facets(*places, rows=4000):
    """Some of the five-item scales of psychTools' `spi`."""
    keys = f"spi.keys[c({', '.join(map(str, places))})]"
    return f"spi[1:{rows}, items({keys})]", len(places)


# An R expression, the accepted number and, for a matrix, its n.
DESIGN = [
    ("bfi[1:25]", 5), *((f"bfi[{j}:{j + 4}]", 1) for j in range(1, 25, 5)),
    ("lsat6", 1), ("Harman74.cor$cov", 4, 145), ("Harman23.cor$cov", 2, 305),
    ("Holzinger", 4, 355), ("Bechtoldt.1", 6, 212), ("neo", 5, 1000),
    ("lavaan::HolzingerSwineford1939[7:15]", 3), ("ability", 4), ("blot", 1),
    ("big5.100.adjectives[3:102]", 5), ("epi", 3), ("GERAS.items[1:50]", 6),
    ("spi[items(spi.keys[1:5])]", 5), ("msq[items(msq.keys[3:4])]", 2),
    ("Athenstaedt[items(Athenstaedt.keys$MF20)]", 2), *map(facets, range(6, 18, 2)),
    facets(10, 12), facets(10, 28, 30), facets(14, 20, 30, 32, rows=400),
    facets(10, 12, 14, 18, 20, 22), facets(6, 14, 16, 18, 20, 22, 26, 28, rows=400),
]  # fmt: skip
KEPT_BACK = [
    ("Bechtoldt.2", 6, 213), ("Thurstone", 3, 213), ("Holzinger.9", 3, 145),
    ("Harman.Holzinger", 3, 696), ("Tucker", 2, 710), ("Reise", 5, 1000),
    ("Reise", 5, 35000), ("cattell", 5, 277), ("Thurstone.33", 3, 4175), ("lsat7", 1),
    ("ability.cov$cov", 2, 112), ("data.matrix(sem::CNES)", 1), ("Harman.5", 2),
    ("lavaan::PoliticalDemocracy", 3), ("holzinger.swineford[8:31]", 5),
    ("Harman.political", 2, 147), *map(facets, range(7, 15, 2)),
    facets(11, 27), facets(17, 25, 27), facets(15, 17, 19, 25, rows=400),
    facets(9, 11, 17, 23, 25, 31), facets(7, 11, 15, 21, 25, 27, 29, 31, rows=400),
]  # fmt: skip
# psych gives no n for Dwyer's and Gorsuch's matrices, or for Schmid's invented one.
LATER = [
    ("Bechtoldt", 6, 425), ("Chen", 4, 403), ("West", 4, 403), ("Harman.8", 2, 305),
    ("Thurstone.33G", 3, 2899), ("Thurstone.9", 2, 710), ("Dwyer", 2, 200),
    ("Gorsuch[1:6, 1:6]", 2, 200), ("Schmid", 3, 500), ("sem::Tests", 2),
    ("sem::HS.data[7:25]", 4), ("sem::HS.data[7:30]", 5), ("sat.act[4:6]", 1),
    ("na.omit(tai[4:23])", 2), ("na.omit(sai[1:3000, 4:23])", 2),
]  # fmt: skip
# Listed, with their accepted numbers, after the rule was fixed.
FRESH = [
    ('of("ehd", "psy")', 5), ('of("ConspiracistBeliefs2016", "psychotools")$resp', 5),
    *((f'round(of("YouthGratitude", "psychotools")[{items}])', accepted)
      for items, accepted in [("4:8", 1), ("c(4:8, 10:12)", 2), ("14:28", 3),
                              ("c(4:8, 10:12, 14:28)", 5), ("19:24", 1), ("14:24", 2)]),
    ('of("big5", "qgraph")[, 1:60]', 5), ('of("big5", "qgraph")[, 121:180]', 5),
]  # fmt: skip

SCRIPT = """
library(psych); library(psychTools); set.seed(0); options(mc.cores = 1)
items <- function(keys) sub("-", "", unlist(keys))
of <- function(name, package) get(data(list = name, package = package))
x <- {}
said <- capture.output(peer <- fa.parallel(x, n.obs = {}, plot = FALSE))
cat(peer$nfact, peer$ncomp, "\\n"); write.csv(x, row.names = FALSE)
"""
RULES = ["`recommended`", "evidence", "BIC", "psych's factors", "psych's components"]


def errors(expression, accepted, n=None):
    script = SCRIPT.format(expression, n or "NULL")
    run = subprocess.run(["Rscript", "-"], input=script, capture_output=True, text=True)
    peers, _, text = run.stdout.partition("\n")
    X = pd.read_csv(io.StringIO(text))
    found = rlct.select_factors(X, 14 if X.shape[1] > 45 else None, n=n)
    ours = [found.recommended, found.evidence_choice, found.bic_choice]
    return np.subtract([*ours, *np.genfromtxt([peers])], accepted)


def real(name, sets):
    work, target = f"factors in {len(sets)} real sets, {name}", "⅔ exact, all within 1"
    if not shutil.which("Rscript"):
        return Row(work, "psych's `fa.parallel`", "", target, None)
    off = np.abs([errors(*one) for one in sets])
    counts = zip(
        RULES, (off == 0).sum(0), (off <= 1).sum(0), np.nanmax(off, 0), strict=True
    )
    text = "; ".join("{}: {} exact, {} within 1, worst {:g}".format(*c) for c in counts)
    met = bool(np.mean(off[:, 0] == 0) >= 2 / 3 and off[:, 0].max() <= 1)
    return Row(work, "psych's `fa.parallel`", text, target, met)


def skewed(rng, X, bend):
    signs = np.resize([1, -1], X.shape[1])
    return signs * bend(signs * X)


def minor_factors(rng, X):
    """A tenth of the variance goes to 50 small factors."""
    W = rng.normal(size=(50, X.shape[1])) * 0.9 ** np.arange(50)[:, None]
    return 3 * X + rng.normal(size=(len(X), 50)) @ (W / np.linalg.norm(W, axis=0))


FAULTS = {
    "five-point items, skewed both ways": partial(
        skewed, bend=lambda X: np.digitize(X, [0.3, 0.9, 1.4, 1.9])
    ),
    "yes-or-no items": lambda rng, X: rng.uniform(-1.3, 1.3, X.shape[1]) < X,
    "lognormal columns, skewed both ways": partial(skewed, bend=np.exp),
    "Student's t₅": lambda rng, X: X / np.sqrt(rng.chisquare(5, (len(X), 1))),
    "minor factors": minor_factors,
    "15 % blank": lambda rng, X: np.where(rng.random(X.shape) < 0.15, np.nan, X),
}


def simulated(fault, n, repeats=20):
    """Three factors correlated at 0.3, each with five loadings of 0.7."""
    right = np.zeros(3, int)
    for rng in np.random.default_rng([n, *fault.encode()]).spawn(repeats):
        hidden = rng.multivariate_normal([0] * 3, 0.3 + 0.7 * np.eye(3), n)
        X = 0.7 * hidden.repeat(5, axis=1) + rng.normal(0, 0.51**0.5, (n, 15))
        found = rlct.select_factors(FAULTS[fault](rng, X), 6)
        choices = found.recommended, found.evidence_choice, found.parallel_choice
        right += np.equal(choices, 3)
    return Row(
        f"3 factors, {fault}, n = {n:,}",
        "the evidence, and parallel analysis",
        "right {} times of {n}, against {} and {}".format(*right, n=repeats),
        "85 %",
        bool(right[0] >= 0.85 * repeats),
    )


def rows():
    yield real("used to design the rule", DESIGN)
    yield real("kept back at first", KEPT_BACK)
    yield real("added later", LATER)
    yield real("added after the rule was fixed", FRESH)
    yield from (simulated(fault, n) for fault in FAULTS for n in (300, 3000))
