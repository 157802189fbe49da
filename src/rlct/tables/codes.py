"""Codes and words that stand for no answer."""

from collections.abc import Collection, Iterator, Mapping
from itertools import product

import numpy as np

from rlct.tables.batteries import Suspect, detached, out_of_line
from rlct.tables.cells import Cells, parse
from rlct.tables.source import Names, find_columns
from rlct.tables.words import (
    NUMBERED,
    bare,
    is_code,
    is_midpoint,
    is_silent,
    means,
    ranks,
    truth,
)
from rlct.values import Array


def blank_codes(
    table: Mapping[str, Cells], missing: Names, order: Names, kept: Collection[str]
) -> None:
    """Empty the cells that `missing` names, and those that are plainly no answer.

    Nothing is guessed in the columns `kept`. A doubtful code is its column's fault.
    """
    given, guessed = {name: list[str]() for name in table}, {}
    for entry in np.array(missing, str, ndmin=1).tolist():
        name, _, text = entry.rpartition("=")
        for column in find_columns(table, "missing", [name]) if name else table:
            given[column].append(text.strip())
    for name, cells in table.items():
        codes = [text.casefold() for text in given[name] if text != "none"]
        numbers = np.array([parse(text, ".").values[0] for text in codes])
        where = np.isin(cells.values, numbers[np.isfinite(numbers)])
        cells.blank(where | cells.labelled(codes.__contains__), "given_code")
        if name not in kept and "none" not in given[name]:
            _blank_words(cells, order)
            guessed[name] = cells
    numeric = {name: cells for name, cells in guessed.items() if cells.words is None}
    for name, doubtful in _blank_plain(numeric).items():
        spelt = [f"{code:.15g}" for code in doubtful]
        numeric[name].fault = (
            f"in '{name}', {' or '.join(spelt)} may be a code for no answer; add "
            f"'{', '.join(f'{name}={code}' for code in spelt)}' to missing if so, and "
            f"'{name}=none' if not. Without a name, that holds for every column"
        )


def _blank_words(cells: Cells, order: Names) -> None:
    """Among numbers or on a scale, "don't know" is no answer; elsewhere, a label."""
    x = cells.values
    if cells.words is None:  # inside the range of the codes, "not sure" is a midpoint
        rest = x[np.isfinite(x) & ~(silent := cells.labelled(is_silent))]
        beyond = (x < rest.min(initial=np.inf)) | (x > rest.max(initial=-np.inf))
        cells.blank(silent & (beyond | ~cells.labelled(is_midpoint)), "no_answer")
        return
    if len(words := list(cells.words[np.isinf(x)].unique().dropna())) > 20:
        return
    answers = [word for word in words if not is_silent(word) and word != "NA"]
    given = {*map(str.casefold, order)}
    middle = [w for w in words if is_midpoint(w) or w.casefold() in given]
    # The scale is the most words that make one: "not sure" may be its midpoint.
    least = 1 if order else 2
    readings = (words, sorted({*answers, *middle}), answers)
    scale = next((s for s in readings if len(s) > least and ranks(s, order)), [])
    if {*map(truth, answers)} == {"yes", "no"}:
        scale = answers
    if scale or all(map(NUMBERED.search, answers)):
        kept = {word.casefold() for word in scale or answers}
        silent = cells.labelled(lambda word: word not in kept) & np.isinf(x)
        # On a scale of words alone, a code is no answer, and nor is a dash.
        coded = np.isin(x, [*filter(is_code, np.unique(x))])
        coded |= cells.labelled(lambda word: not bare(word))
        if scale and coded[np.isfinite(x)].all():
            silent |= coded & ~cells.labelled(given.__contains__)
        cells.blank(silent, "no_answer")
    if np.isfinite(x).mean() < 0.5 and cells.words is not None:
        cells.blank(np.isin(cells.values, [-9, -99, -999]), "no_answer")


def _blank_plain(table: Mapping[str, Cells]) -> dict[str, Array]:
    """Empty the codes that are certain, and return the doubtful ones."""
    numbers = {name: cells.values for name, cells in table.items()}
    items = {
        name: x
        for name, x in numbers.items()
        if 1 < len(u := np.unique(x[np.isfinite(x)])) < 20 and not any(u % 1)
        if abs(u).max() < 1e15
    }
    doubts, changed = dict[str, Array](), False
    tests = [(detached, items), (_far_out, numbers), (out_of_line, items)]
    for (test, columns), side in product(tests, (1, -1)):
        for name, codes, sure in test(columns, side):
            cells = table[name]
            labels = [cells.labels.get(code, "") for code in codes]
            codes = codes[[not means(label, "answer") for label in labels]]
            if any(labels) and test is not out_of_line:
                # A label gives a code away, but a category's codes may skip a number.
                sure |= len(cells.labels) <= len(codes) + 2 or any(abs(codes) > 9)
                codes = codes if sure else codes[:0]
            if sure and (where := np.isin(cells.values, codes)).any():
                cells.blank(where, "far_code")
                changed = True
            elif len(codes):
                doubts.setdefault(name, codes)
        if changed:  # one code can hide another
            return _blank_plain(table)
    return doubts


def _far_out(columns: Mapping[str, Array], side: int) -> Iterator[Suspect]:
    """Codes far from the measurements at one end, as 999 is from ages."""
    for name, x in columns.items():
        u, counts = np.unique(side * x[np.isfinite(x)], return_counts=True)
        # Zero is often a true value, so even a height of 0 is only doubtful.
        zero = side < 0 and len(u) > 13 and not u[-1]
        if zero and counts[-1] < counts.sum() / 4 and -u[-2] > 0.3 * np.ptp(u[:-1]):
            yield name, np.zeros(1), False
        for k in range(1, min(5, len(u) - 1)):  # the k outermost may all be codes
            core, codes, times = u[:-k], side * u[-k:], counts[-k:].sum()
            spelt = [f"{code:.15g}" for code in codes]
            signed = codes[0] < 0 <= -core[-1]  # nothing else is negative
            long = all(len(text.lstrip("-")) > 1 for text in spelt)
            inward = side * codes[0] <= 0 and spelt[0][:2] != "99"
            if counts[:-k].sum() < 6 + 2 * (times < 8) or inward:
                break
            gap, middle = u[-k] - core[-1], np.nanmedian(side * x)
            far, steps = gap / np.ptp(core), gap / np.median(np.diff(core))
            plain = doubt = False
            if not all(map(is_code, codes)):
                rare = len(core) > 12 and times < counts.sum() / 10
                apart = signed or rare and not u[-1] % 10 and far > 2
                doubt = apart and k == 1 and times > 2 and steps > 4 and not u[-1] % 1
            elif not (signed and long) and steps < 1.5:
                doubt = spelt == ["-1"] and signed and times > 2 and core[0] < -3
            elif signed:
                short = far > 0.2 and (-9 in codes or spelt == ["-1"])
                plain = times > 2 and (long or short) or long and far > 1
                doubt = times > 1 or long or far > 0.5 or short or steps > 4
            elif long and np.mean(abs(core) % 10 == 9) <= 0.5:  # or they are prices
                nines = all(text.lstrip("-")[0] == "9" for text in spelt)
                tailed = core[-1] - middle > 3 * (middle - core[0]) and len(core) > 7
                usual = counts[-k - 3 : -k].mean()
                cliff = nines and min(times, usual) > 2 and usual * steps > 30
                heaped = (times > 2 + 3 * usual or cliff) and steps > 2 and far > 0.15
                plain = far > 2 and times > 1 or far > 5 and nines and not tailed
                doubt = heaped or far > 1 and (nines or not tailed)
            if plain or doubt:
                yield name, codes, plain
            if not is_code(codes[0]):
                break
