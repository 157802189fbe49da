"""How many groups are there in a table, what are they like, and who is in each?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import linalg

from rlct import checks
from rlct.models.classes import Classes
from rlct.models.gaussians import Gaussians
from rlct.models.modes import merged
from rlct.notes import Note
from rlct.reports.intake import Intake, take_in
from rlct.reports.record import Report
from rlct.reports.sizes import criteria
from rlct.selection.groups import MOST_GROUPS, select_classes, select_components
from rlct.selection.latent import MixtureSelection
from rlct.tables.column import Kind
from rlct.tables.source import Names, Source
from rlct.values import Array

Family = Literal["numbers", "labels"]

# Numbers with no more values than this count as labels, by the reader's `kind`.
FEW = {"": 7, "numbers": 2, "labels": 20}
SHOWN, DRAWN = 30, 3000  # lines of a profile, and rows of a view


@dataclass(frozen=True, eq=False)
class GroupsReport(Report):
    intake: Intake
    kind: Family
    selection: MixtureSelection[Gaussians] | MixtureSelection[Classes]
    size: int  # the number of groups that is described
    sizes: pd.DataFrame  # each group's observations, and its share of them
    memberships: pd.DataFrame  # each row's likeliest group, and each group's chance
    profiles: pd.DataFrame  # each column's mean, or each label's chance, by group
    telling: list[int]  # the lines of `profiles` that differ most between the groups
    views: list[pd.DataFrame]  # some rows, indexed by group, on axes that part them

    @property
    def described(self) -> Note:
        return Note(f"groups_profile_of_{self.kind}")

    @property
    def method(self) -> Note:
        return Note(f"groups_model_of_{self.kind}")

    @property
    def reasons(self) -> list[Note]:
        """The rule that decided, and how the criteria differ from it."""
        found = self.selection
        remarks = [note for note in found.notes if not note.doubt]
        return [Note(f"groups_rule_for_{self.kind}"), *remarks, criteria(found)]

    @property
    def by_phi(self) -> dict[float, int]:
        """Singular BIC's choice under several priors, among them the one used."""
        found, m = self.selection, self.selection.parameters
        tried = sorted({0.5, 1, (m + 1) / 4, (m + 1) / 2, m, found.phi})
        return {phi: found.sizes[found.sbic_at(phi).argmax()] for phi in tried}


def report_groups(
    source: Source,
    columns: Names = (),
    kind: str = "",
    most: int = 6,
    size: int | None = None,
    phi: float | None = None,
    seed: int = 0,
) -> GroupsReport:
    """Fit Gaussians to "numbers" or latent classes to "labels", as `kind` says.

    `size` is a number of groups to describe in place of the recommended one.
    """
    if size is not None:
        most = max(most, checks.whole("size", size, 1, MOST_GROUPS))
    accepts: tuple[Kind, ...] = ("number", "ordered", "flag", "category")
    intake = take_in(source, columns, accepts=accepts, distinct=True)
    intake, family, notes = _of_one_kind(intake, kind, asked=bool(columns))
    weights, used = intake.weights, intake.columns
    found: MixtureSelection[Gaussians] | MixtureSelection[Classes]
    if family == "numbers":
        found = select_components(intake.frame, most, phi, seed, weights=weights)
    else:
        table = pd.DataFrame({name: column.labels() for name, column in used.items()})
        found = select_classes(table, most, phi, seed, weights=weights)
    k = size or found.recommended
    shares = found.memberships if k == found.recommended else found.fits[k].memberships
    if shares.shape[1] < k:
        raise ValueError(f"size must be smaller: these data support no fit with {k}")

    sizes, names = weights @ shares, pd.Index([f"group {j + 1}" for j in range(k)])
    mass = shares * weights[:, None]
    views: list[pd.DataFrame] = []
    if isinstance(fit := found.fits[k], Classes):
        lines = [f"{item} = {label}" for item, label in found.levels]
        profiles = pd.DataFrame(fit.profiles.T, lines)
        spread = sizes @ (fit.profiles - fit.weights @ fit.profiles) ** 2
        notes += _continuum(intake, mass)
    else:
        usual = np.delete(np.arange(len(mass)), found.lone)
        profiles, spread, views = _measured(intake.frame.iloc[usual], mass[usual])
        if found.lone:
            lone = intake.rows[found.lone].tolist()
            notes.append(Note("groups_lone_rows", count=len(lone), rows=lone))
    telling = sorted(np.argsort(-spread.round(6), kind="stable")[:SHOWN].tolist())
    rows = pd.DataFrame(shares.round(6), columns=range(1, k + 1))
    rows = rows.add_prefix("probability of ")
    rows.insert(0, "group", shares.argmax(axis=1) + 1)
    totals = pd.DataFrame({"observations": sizes, "share": sizes / intake.n}, names)

    sure = float(weights @ (shares.max(axis=1) > 0.9) / intake.n)
    parts = (weights @ found.memberships / intake.n).tolist()
    low, high = found.plausible[0], found.plausible[-1]
    hedge = Note("groups_perhaps", low=low, high=high)
    hedge = hedge if low < high else Note("groups_firmly")
    answer = [Note("groups_found", rows=hedge, size=found.recommended, shares=parts)]
    advice = [Note("groups_saved", sure=sure)]
    if found.recommended == 1:
        answer = [Note("groups_one", rows=hedge)]
    if k != found.recommended:
        answer += [Note("own_size", size=k)]
    elif k == 1:
        advice = [Note("groups_pool")]
    if found.evidence_choice > k == found.recommended:
        advice += [Note("groups_finer", size=found.evidence_choice)]
    if sure < 0.7:
        notes.append(Note("groups_overlap"))
    if k > 1 and sizes.min() < 10:
        smallest = {"group": sizes.argmin() + 1, "rows": round(sizes.min())}
        notes.append(Note("groups_strays", **smallest))
    if intake.n < max(50, 10 * len(used)):
        notes.append(Note("groups_few_rows", rows=intake.n))
    return GroupsReport(
        Note("groups_title", data=intake.name),
        tuple(answer),
        tuple(advice),
        intake.used,
        (*intake.notes, *found.notes, *notes),
        intake=intake,
        kind=family,
        selection=found,
        size=k,
        sizes=totals.rename_axis("group"),
        memberships=intake.per_row(rows),
        profiles=profiles.set_axis(names, axis=1).rename_axis("column"),
        telling=telling,
        views=views,
    )


def _of_one_kind(
    intake: Intake, kind: str, asked: bool
) -> tuple[Intake, Family, list[Note]]:
    """Keep the numbers or the labels. If neither plainly prevails, `kind` must say.

    The gap between the two answers is wide enough that one column cannot cross it.
    """
    if kind not in FEW:
        raise ValueError(f'kind must be "numbers" or "labels", not {kind!r}')
    numeric = {
        n: c for n, c in intake.columns.items() if c.kind in ("number", "ordered")
    }
    few = 2 if not kind and len(intake.columns) == 1 else FEW[kind]
    numbers = [n for n, c in numeric.items() if c.declared or len(c.distinct) > few]
    labels = [name for name in intake.columns if name not in numbers]
    if not kind and 0 < len(labels) - len(numbers) <= max(len(numbers), 1):
        raise ValueError(str(Note("groups_which_kind", numbers=numbers, labels=labels)))
    measured = kind == "numbers" or (not kind and len(labels) <= len(numbers))
    family: Family = "numbers" if measured else "labels"
    kept, others = (numbers, labels) if measured else (labels, numbers)
    if not kept:
        raise ValueError(f"no column holds {family} that vary")
    intake = intake.without(others, Note("groups_other_kind", kind=family))
    answered = intake.frame.notna().any(axis=1).to_numpy()
    notes = []
    if others and (asked or 3 * len(others) > len(kept)):
        notes.append(Note("groups_one_kind", kind=family, columns=others))
    return intake.keeping(answered, Note("blank_row")), family, notes


def _measured(
    X: pd.DataFrame, mass: Array
) -> tuple[pd.DataFrame, Array, list[pd.DataFrame]]:
    """The groups' means, how far each column parts them, and views of the rows."""
    scaled = X / (unit := X.abs().max())
    means = pd.DataFrame(scaled.fillna(0).T @ mass / (scaled.notna().T @ mass))
    standard = ((scaled - scaled.mean()) / scaled.std()).fillna(0).to_numpy()
    centres = mass.T @ standard / np.sqrt(mass.sum(axis=0))[:, None]
    spread = np.sum(centres**2, axis=0)
    views = [X.iloc[:, np.argsort(-spread.round(6), kind="stable")[:2]]]
    if X.shape[1] > 2 and len(centres) > 1:  # Fisher's discriminants
        axes = linalg.eigh(centres.T @ centres, standard.T @ standard / len(X))[1]
        places = standard @ axes[:, :-3:-1]
        sums = ["best separating sum", "a second sum"]
        views.append(pd.DataFrame(places * np.sign(places[0] + 1e-12), columns=sums))
    groups, step = pd.Index(mass.argmax(axis=1) + 1), len(X) // DRAWN + 1
    return means.mul(unit, axis=0), spread, [v.set_axis(groups)[::step] for v in views]


def _continuum(intake: Intake, mass: Array) -> list[Note]:
    """Classes of answers on a scale, with no valley between them, may be its slices."""
    used = intake.columns.values()
    if any(c.kind == "category" or len(c.distinct) < 4 for c in used):
        return []
    ranks = intake.frame.rank(method="dense")
    modes = len(merged(ranks.fillna(ranks.mean()).to_numpy(), mass.T)[0])
    return [Note("groups_continuum", modes=modes)] if modes < mass.shape[1] else []
