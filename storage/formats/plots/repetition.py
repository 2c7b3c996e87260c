"""Where plots seem to repeat, finding the column that names their site, trial, replicate or trait."""

import re
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from recommender.arrays import Bools, Ints
from storage.formats import words
from storage.formats.directions import names_a_trait
from storage.formats.plots import headers
from storage.formats.plots.columns import OF_TRIAL, PlotColumns
from storage.formats.times import read_times
from storage.formats.values import size_ratio
from storage.formats.words import year_in

_MOST_COLUMNS = 3
"""That are tried together, as a site, a year and a replicate."""
_NEARLY_ALL = 0.9
_REPLICATE = re.compile(r"\d|i{1,3}|iv|vi?|[a-f]")
"""As replicates may be labelled, and sites too."""
_VAGUE = {"trait", "score", "index", "value"}


@dataclass(frozen=True)
class _Key:
    """Columns that should find one row."""

    spoken: str
    columns: list[str]
    rows: Bools
    """Those that have these cells filled."""
    groups: Ints
    locates: bool = False
    loose: bool = False
    """Lines alone, which may well repeat."""

    def repeats(self, within: Ints | None = None) -> int:
        groups = self.groups if within is None else self.groups * len(within) + within
        return int(self.rows.sum()) - len(pd.unique(groups[self.rows]))


def explain(columns: PlotColumns) -> None:
    """Give roles to the open columns that make repeated plots unique."""
    while found := next(filter(None, (_splitting(columns, key) for key in _keys(columns, []))), None):
        key, names = found
        for name in names:
            _give_role(columns, key, name, [other for other in names if other != name])


def unexplained(columns: PlotColumns) -> list[str]:
    """Sentences on positions that still repeat. A line may repeat in a replicate, as checks do."""
    told = [
        f"{count:,} {'row repeats' if count == 1 else 'rows repeat'} the {key.spoken} of another, "
        "and no column tells them apart. All were kept."
        for key in _keys(columns, columns.of("time"))
        if (count := key.repeats()) and (key.locates or (not key.loose and 4 * count > len(columns)))
    ]
    return told[:1]


def _keys(columns: PlotColumns, times: list[str]) -> list[_Key]:
    """A date tells rows apart only as a last resort, since sites are harvested on other days too."""

    def key(spoken: str, own: list[str], *around: str, locates: bool = False, loose: bool = False) -> _Key:
        names = [*columns.of(*OF_TRIAL, "set", "trait_name", "sample", *around), *own]
        filled = np.ones(len(columns), bool)
        for name in own:
            filled &= np.array(list(map(bool, columns.levels(name))))[columns.codes(name)]
        return _Key(spoken, own, filled, columns.groups([*names, *times]), locates, loose)

    position, line, replicate = (
        columns.of("row", "col"),
        columns.of("line"),
        columns.of("rep") or columns.of("block"),
    )
    keys = [key("row and column", position, "rep", locates=True)] if len(position) == 2 else []
    for role, spoken in (("plot", "plot number"), ("name", "plot id")):
        keys += [key(spoken, columns.of(role), "rep", "block", locates=True)] if columns.of(role) else []
    if line:
        keys.append(
            key("line and replicate" if replicate else "line", [*line, *replicate], loose=not replicate)
        )
    return keys


def _splitting(columns: PlotColumns, key: _Key) -> tuple[_Key, list[str]] | None:
    """The fewest open columns that make the key unique, or else one that plainly divides the table."""
    if (repeats := key.repeats()) < 2:
        return None
    most = int(np.bincount(key.groups[key.rows]).max())
    texts = [name for name in columns.texts() if 1 < len(columns.levels(name)) <= len(columns) / 2]
    # A score with many values would tell the rows apart by chance.
    counts = [name for name in columns.counts() if 1 < len(columns.levels(name)) <= 2 * most]
    left = {name: key.repeats(columns.codes(name)) for name in texts + counts}
    useful = sorted(
        (n for n in left if left[n] < repeats), key=lambda n: (n in counts, left[n], len(columns.levels(n)))
    )[:8]
    for size in range(1, _MOST_COLUMNS + 1):
        for names in combinations(useful, size):
            solved = 1 - key.repeats(columns.groups(names)) / repeats
            few = columns.count(names) <= 2 * most
            planned = all(_is_planned(columns, key, name) for name in names)
            if solved >= _NEARLY_ALL and (planned or (few and (solved == 1 or repeats > 50) and size == 1)):
                return key, list(names)
    for name in useful:
        if (
            name in texts
            and _is_planned(columns, key, name)
            and 5 * (repeats - left[name]) > key.rows.sum() / most
        ):
            return key, [name]
    return None


def _is_planned(columns: PlotColumns, key: _Key, name: str) -> bool:
    """Whether a column's levels come in long runs or in equal shares, as no score's do."""
    codes, levels = columns.codes(name), len(columns.levels(name))
    if np.count_nonzero(np.diff(codes)) < min(2 * levels, len(codes) / 2):
        return True
    shares = np.bincount(pd.factorize((key.groups * levels + codes)[key.rows])[0])
    crossed = len(shares) >= 2 * _NEARLY_ALL * len(pd.unique(key.groups[key.rows]))
    return bool(crossed and np.bincount(shares).max() >= _NEARLY_ALL * len(shares))


def _give_role(columns: PlotColumns, key: _Key, name: str, others: list[str]) -> None:
    levels, cells = columns.levels(name), list(dict.fromkeys(columns.table.columns[name]))
    places = ["location"] * ("stage" not in words.split(name)) + ["trial", "set", "env"]
    free = [role for role in places if not columns.of(role)][:1]
    place = (
        ["year"] if not columns.of("year") and all(str(year_in(each)) == each for each in levels) else free
    )
    sample = [] if columns.of("sample") else ["sample"]
    counted = columns.table.is_numeric(name)
    traits = [] if columns.of("trait_name") else ["trait_name"]
    # Were these the same plots again, the same lines would stand in them.
    around = [*columns.of(*OF_TRIAL, "set", "rep", "block"), *others, *key.columns]
    same_plots = not key.locates or all(columns.follows_from(line, around) for line in columns.of("line"))
    measures = [each for each in columns.of("trait") if each not in (name, *others, *columns.counts())]

    if same_plots and not columns.of("time") and read_times(cells) is not None and not key.loose:
        return columns.settle(name, "time")
    of_traits = words.key(name) in headers.LONG_FORM["trait_name"] or all(map(names_a_trait, cells))
    if same_plots and traits and len(measures) == 1 and of_traits and not counted:
        return columns.settle(name, "trait_name")
    one_kind = len(measures) > 1 or not traits or any(_is_one_trait(columns, name, each) for each in measures)
    replicates = not columns.of("rep") and all(
        _REPLICATE.fullmatch(each) or words.names_a_replicate(each) for each in levels
    )
    if replicates and all(map(words.names_a_replicate, levels)):
        return columns.settle(name, "rep")
    plain = not (key.loose or replicates) and (key.locates or 5 * key.repeats() > len(columns))
    other_plots = not same_plots or (one_kind and not key.locates and not columns.of("time"))
    if place and plain and other_plots and not (counted and place == free):
        return columns.settle(name, place[0])
    roles = [*place, *(traits + sample) * same_plots, *["rep"] * (not columns.of("rep"))]
    # Sites seldom differ twofold, and their one trait is not called "value".
    if (
        same_plots
        and not one_kind
        and not counted
        and any(_may_be_several(columns, name, each) for each in measures)
    ):
        roles = traits + roles
    roles += [role for role in ("row", "col") if counted and not columns.of(role)][:1]
    roles = ["rep"] * replicates + roles + ["trait" if counted else "ignore"]
    text = f'Rows with the same {key.spoken} differ in "{name}" ({words.some(cells, 3)}). What does it hold?'
    return columns.ask_role(text, name, list(dict.fromkeys(roles)))


def _is_one_trait(columns: PlotColumns, name: str, measure: str) -> bool:
    """Whether the only measured column is named as a trait, and is of one size at every level of `name`."""
    if not names_a_trait(measure) or _VAGUE.intersection(words.split(measure)):
        return False
    return size_ratio(columns.table, name, measure) <= 5


def _may_be_several(columns: PlotColumns, name: str, measure: str) -> bool:
    vague = _VAGUE.union(headers.LONG_FORM["value"]).intersection(words.split(measure))
    return bool(vague) or size_ratio(columns.table, name, measure) > 2
