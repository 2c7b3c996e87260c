"""From the rows of a table, wide or long, to plots and their observations."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from recommender.arrays import Floats, Ints
from recommender.errors import UserError
from storage.formats import words
from storage.formats.contents import Hints, Repeats, Reply
from storage.formats.plots import headers
from storage.formats.plots.columns import OF_TRIAL, PlotColumns
from storage.formats.plots.records import DAY, Observations
from storage.formats.table import SheetTable
from storage.formats.times import read_times

_STAMP = re.compile(r",\s*(?=\d{4}-\d\d-\d\d)")
"""Breedbase can write a value's time after it, and several values of a plot with | between them."""
_RULES: dict[Repeats, str] = {
    "mean": "Their mean",
    "last": "The last",
    "first": "The first",
    "by-time": "A trait for each date",
}


def first_values(table: SheetTable) -> tuple[SheetTable, dict[str, list[str]]]:
    """The table with one bare value in each of Breedbase's cells, and the columns that held more."""
    coded = filter(headers.ONTOLOGY.search, table.columns)
    packed = {
        n: table.columns[n] for n in coded if any("|" in c or _STAMP.search(c) for c in set(table.columns[n]))
    }
    bare = {name: [_STAMP.split(cell.split("|")[0])[0] for cell in cells] for name, cells in packed.items()}
    return replace(table, columns=table.columns | bare), packed


def plot_of_rows(columns: PlotColumns) -> Ints:
    """Each row's plot, counted in the order of the file."""
    place = columns.of(*OF_TRIAL, "set", "rep", "block", "name", "plot", "row", "col", "line")
    groups = columns.groups(place)
    again = columns.of("time", "sample")
    # Where nothing locates a plot, a second value is of another plot of the same line.
    located = np.zeros(len(columns), bool)
    # Without a sign of repeated measures, only an id says that two rows are one plot.
    repeated = columns.of("trait_name") or again or columns.table.hints.repeats
    for roles in [("name",), ("plot",), ("row", "col")] if repeated else [("name",)]:
        if len(names := columns.of(*roles)) == len(roles):
            located |= np.all([np.array(columns.table.texts(name)) != "" for name in names], axis=0)
    occasions = again if columns.of("rep", "block", "sample") else []
    measure = columns.groups([*place, *columns.of("trait_name"), *occasions])
    turns = pd.Series(measure).groupby(measure).cumcount().to_numpy() * ~located
    return pd.factorize(groups * len(groups) + turns)[0]


def read_observations(
    columns: PlotColumns, plots: Ints, trait_names: list[str], packed: Mapping[str, list[str]]
) -> dict[str, Observations]:
    """`trait_names` has each row's trait in a long table, and `packed` is what `first_values` set aside."""
    table, found = columns.table, {}
    times = next((read_times(table.texts(name)) for name in columns.of("time")), None)
    if columns.of("trait_name", "value") and not (
        columns.of("trait_name") and "value" in columns.roles.values()
    ):
        raise UserError(
            f"{table.sheet.label} needs both a column that says what was measured (trait_name) and one of "
            "values (value), or neither."
        )
    for value in columns.of("value"):
        rows_of = defaultdict(list)
        for row, cell in enumerate(table.texts(value)):
            if cell:
                rows_of[trait_names[row]].append(row)
        if "" in rows_of:
            raise UserError(
                f"{table.place(rows_of[''][0], columns.of('trait_name')[0])} is blank. Say what was measured."
            )
        for trait, rows in rows_of.items():
            if (own := table.only(rows, [value])).is_numeric(value):
                found[trait] = _observed(
                    plots[rows], own.numbers(value), None if times is None else times[rows]
                )
            else:
                table.without(rows, f'values of "{trait}", which are no numbers')
    for name in columns.of("trait"):
        if name in packed:
            found[name] = _unpacked(table, name, packed[name], plots)
        elif not columns.of("value"):
            found[name] = _observed(plots, table.numbers(name), times)
        else:
            # In a long table, what is said of the whole plot stands in each of its rows.
            said = pd.DataFrame({"plot": plots, "value": table.numbers(name)}).dropna().drop_duplicates()
            if said["plot"].is_unique and name not in found:
                found[name] = Observations(said["plot"].to_numpy(), said["value"].to_numpy())
            else:
                columns.settle(name, "ignore", "differing between a plot's rows")
    return {trait: each for trait, each in found.items() if len(each.values)}


def _observed(plots: Ints, values: Floats, times: Floats | None) -> Observations:
    present = ~np.isnan(values)
    return Observations(plots[present], values[present], None if times is None else times[present])


def _unpacked(table: SheetTable, name: str, cells: list[str], plots: Ints) -> Observations:
    rows = [row for row, cell in enumerate(cells) for _ in cell.split("|")]
    parts = [[*_STAMP.split(part.strip(), 1), ""] for cell in cells for part in cell.split("|")]
    own = replace(table.only(rows, [name]), columns={name: [part[0] for part in parts]})
    return _observed(plots[rows], own.numbers(name), read_times([part[1] for part in parts]))


def with_rules(found: Mapping[str, Observations], columns: PlotColumns) -> dict[str, Observations]:
    """What one value is made of a plot's several: as told, or as their days show, or else by asking."""
    table, hints = columns.table, columns.table.hints
    told = _told(found, hints, table.sheet.label)
    # Field Book numbers repeated measures, so a second value without a number of its own is a correction.
    corrected = headers.is_field_book(list(table.columns)) and columns.count(columns.of("sample")) == 1
    located = bool(columns.of("name", "plot", "row", "col"))
    ruled: dict[str, Observations] = {}
    unsure, latest = list[str](), list[str]()
    for trait, each in found.items():
        rule = told.get(trait) or hints.repeats.get("")
        differing = _differ(each)
        if differing and not rule:
            rule = "last" if corrected or (located and _on_other_days(each)) else "mean"
            (latest if rule == "last" else unsure).append(trait)
        if rule == "by-time" and (differing or trait in told):
            ruled |= _by_date(trait, each, table.sheet.label)
        else:
            ruled[trait] = replace(each, rule="last" if rule in (None, "by-time") else rule)
    if latest:
        table.assumed.append(
            f"Plots have several values of {words.some(map(headers.short_name, latest))}. "
            "All are kept, and the later stands."
        )
    if unsure:
        dated = all(_days(found[trait]) is not None for trait in unsure)
        answers = [
            Reply(text, Hints(repeats=dict.fromkeys(unsure if latest else [""], rule)))
            for rule, text in _RULES.items()
            if dated or rule != "by-time"
        ]
        for name in [] if located or columns.of("trial") else columns.of("time"):
            answers.append(Reply("Each date is a trial of its own", Hints(roles={name: "trial"})))
        for name in (
            columns.of("name") if columns.of("line") and not columns.of("time", "sample", "plot") else []
        ):
            answers.append(
                Reply(f'They are different plots: "{name}" is no id', Hints(roles={name: "ignore"}))
            )
        named = words.some(f'"{headers.short_name(trait)}"' for trait in unsure)
        text = f"Plots have several values of {named}. All are kept; which is the plot's value?"
        table.ask(text, answers, next(iter(columns.of("value")), unsure[0]))
    if not hints.lenient and (unknown := hints.units.keys() - ruled.keys() - table.columns.keys()):
        raise UserError(
            f"{table.sheet.label} has no trait {words.some(unknown)}. Its traits: {words.some(ruled, 20)}."
        )
    return ruled


def _told(found: Mapping[str, Observations], hints: Hints, label: str) -> dict[str, Repeats]:
    spelt = {words.key(name): trait for trait in found for name in (headers.short_name(trait), trait)}
    told = {}
    for name, rule in hints.repeats.items():
        if trait := name if name in found else spelt.get(words.key(name)):
            told[trait] = rule
        elif name and not hints.lenient:
            raise UserError(f'{label} has no trait "{name}". Its traits: {words.some(found, 20)}.')
    return told


def _differ(observations: Observations) -> bool:
    """Whether any plot has two values that are not equal."""
    one = np.zeros(observations.plots.max() + 1)
    one[observations.plots] = observations.values
    return bool((one[observations.plots] != observations.values).any())


def _days(observations: Observations) -> Floats | None:
    """None unless every value has its time."""
    times = observations.times
    return None if times is None or np.isnan(times).any() else times // DAY


def _on_other_days(observations: Observations) -> bool:
    days = _days(observations)
    return days is not None and not pd.DataFrame({0: observations.plots, 1: days}).duplicated().any()


def _by_date(trait: str, each: Observations, label: str) -> dict[str, Observations]:
    """The values of one day are averaged."""
    if (days := _days(each)) is None or each.times is None:
        raise UserError(
            f'{label} does not date every value of "{trait}". Take their mean, the first or the last.'
        )
    return {
        f"{headers.short_name(trait)} {pd.Timestamp(day * DAY, unit='s'):%Y-%m-%d}": Observations(
            each.plots[days == day], each.values[days == day], each.times[days == day], "mean"
        )
        for day in np.unique(days)
    }
