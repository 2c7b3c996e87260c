"""What each column of a table of plots is: as the breeder says, as its header says, or as its cells show."""

import re
from itertools import combinations

import numpy as np
import pandas as pd

from storage.formats import words
from storage.formats.directions import names_a_trait
from storage.formats.plots import headers, repetition
from storage.formats.plots.columns import OF_TRIAL, PlotColumns
from storage.formats.plots.design_ids import are_design_ids
from storage.formats.roles import guess_columns
from storage.formats.table import SHEET_COLUMN, SheetTable
from storage.formats.times import read_times
from storage.formats.words import year_in

_COORDINATES = re.compile(r"-?\d+[.,]\d+ *[;, ] *-?\d+[.,]\d+.*")
_IN_A_FIELD_BOOK = ("tags", "destination")
_FEWEST_LINES = 5
"""A column with fewer names is more likely of sites."""
_FEWEST_PLOTS = 8
"""In fewer, numbers may fall into a pattern by chance."""


def by_headers(table: SheetTable) -> PlotColumns:
    """The roles that need no whole table, and the column of lines."""
    names = list(table.columns)
    chosen = headers.chosen_roles(names, table.hints, table.sheet.label)
    chosen = _of_a_design(table, headers.assign(names, chosen), chosen) | chosen
    roles = headers.assign(names, chosen)
    for name in [name for name, role in roles.items() if name not in chosen and not _fits(table, name, role)]:
        del roles[name]
    columns = PlotColumns(table, roles, [name for name in names if name not in roles])
    columns.whys = {name: "not a measurement" for name in roles if name not in chosen}
    for name in columns.of("location"):
        # In Field Book's own column of that name is where the tablet was.
        if name not in chosen and _COORDINATES.fullmatch(next(filter(None, table.texts(name)))):
            columns.settle(name, "ignore", "coordinates")
    if "line" not in roles.values():
        _find_lines(columns)
    settled = {name: role if role in headers.OF_LINES else "text" for name, role in roles.items()}
    if "line" not in roles.values():
        settled |= dict.fromkeys(columns.of("name"), "line")
    # Breedbase gives every trait its code.
    coded = any(map(headers.ONTOLOGY.search, names)) and "observationlevel" in map(words.key, names)
    for guess in guess_columns(table, settled):
        if guess.name not in columns.open:
            continue
        if guess.role in headers.OF_LINES and guess.role not in ("trait", "ignore"):
            columns.settle(guess.name, guess.role)
        elif coded and not headers.ONTOLOGY.search(guess.name):
            headed = table.header.cells[table.header.names.index(guess.name)]
            columns.settle(guess.name, "ignore", "not a measurement" if headed else "having no header")
        else:
            roles[guess.name] = "trait" if guess.role == "trait" else "ignore"
            columns.whys[guess.name] = guess.why or ("a label" if table.is_numeric(guess.name) else "text")
    return columns


def _of_a_design(table: SheetTable, roles: dict[str, str], chosen: dict[str, str]) -> dict[str, str]:
    """A design's plot ids are known under any header, and its field book's remarks are no traits.

    Beside lines or other ids, though, such a column may name the plots that the seed came from.
    """
    ids = [name for name, cells in table.columns.items() if are_design_ids(cells)]
    if any(roles.get(name) == "name" for name in ids):
        return {name: "ignore" for name in _IN_A_FIELD_BOOK if name in table.columns}
    others = [name for name in table.columns if name not in ids]
    if {"name", "line"} & {*roles.values()} or words.find(others, words.LINE_HEADERS):
        return {}
    return {name: "name" for name in ids[:1] if name not in chosen}


def _is_designed(columns: PlotColumns) -> bool:
    return any(are_design_ids(columns.table.columns[name]) for name in columns.of("name"))


def by_structure(columns: PlotColumns) -> None:
    """Settle the open columns that turn out to describe the field."""
    _find_checks(columns)
    # Stages that share a site and a year may be trials of their own, or the lines' own.
    mixed = [name for name in columns.of("stage") if not columns.follows_from(name, columns.of(*OF_TRIAL))]
    columns.open += mixed
    columns.roles |= dict.fromkeys(mixed, "ignore")
    repetition.explain(columns)
    parted = SHEET_COLUMN in columns.open and columns.table.sheet.joined and not columns.of("trial")
    if parted and not columns.follows_from(SHEET_COLUMN, columns.of(*OF_TRIAL, "set", "rep", "trait_name")):
        columns.settle(SHEET_COLUMN, "trial")
    if len(columns) >= _FEWEST_PLOTS:
        _find_numbering(columns)
        if not _is_designed(columns):
            _find_positions(columns)
        # The numbers just found may repeat, too.
        repetition.explain(columns)
    if columns.of("trait_name") and "value" not in columns.roles.values():
        _find_values(columns)
    for name in mixed:
        columns.put("the trials' stages", columns.table.columns[name], "stage")
    for name in columns.of("stage", "design"):
        if not columns.follows_from(name, columns.of(*OF_TRIAL)):
            columns.settle(name, "ignore", "differing within a trial")


def _fits(table: SheetTable, name: str, role: str) -> bool:
    """Whether the cells bear out a header that a trait could have as well."""
    if role == "time":
        return headers.is_field_book(list(table.columns)) or not table.is_numeric(name)
    return not (role in ("stage", "design") or words.key(name) == "test") or not table.is_numeric(name)


def _find_lines(columns: PlotColumns) -> None:
    table, known = columns.table, columns.table.hints.known_lines
    named = words.find((name for name in columns.open if any(table.columns[name])), words.LINE_HEADERS)
    if named and (words.key(named) == "line" or not table.is_numeric(named)):
        return columns.settle(named, "line")
    described = (*words.FAMILY_HEADERS, *words.FEMALE_HEADERS, *words.MALE_HEADERS, *words.NOTE_HEADERS)
    texts = [
        name
        for name in columns.open
        if not table.is_numeric(name) and words.key(name) not in described and not names_a_trait(name)
        if 2 * table.texts(name).count("") < len(columns) and read_times(table.columns[name][:20]) is None
    ]
    texts.sort(key=lambda name: -len(columns.levels(name)))
    if named:
        # Entry numbers often stand beside the names.
        texts = [name for name in texts if columns.follows_from(name, [named])]
        spelt = [n for n in texts if words.key(n) in words.LINE_HEADERS or columns.follows_from(named, [n])]
        if spelt or columns.count([named]) < len(columns):
            return columns.settle((spelt or [named])[0], "line")
    for name in texts:
        if 2 * sum(cell in known for cell in set(table.columns[name])) > len(columns.levels(name)):
            return columns.settle(name, "line")
    many = [name for name in texts if len(columns.levels(name)) >= _FEWEST_LINES]
    if columns.of("name") and not named:
        # A harvest file names no lines, but may have a column of remarks.
        if many and not _is_designed(columns):
            columns.ask_role(f'Does "{many[0]}" name the lines?', many[0], ["line", "ignore"])
        return None
    if not many:
        many = [named] if named else [n for n in columns.counts() if len(columns.levels(n)) >= _FEWEST_LINES]
        many = many if named or not texts or many else texts[:1]
        sure = bool(named) or (len(many) == 1 and many[0] in texts)
    else:
        # Names that never repeat may be the plots' own.
        unique = len(columns.levels(many[0])) == len(columns)
        rivals = [
            name
            for name in many[1:]
            if not (columns.follows_from(name, many[:1]) and columns.follows_from(many[0], [name]))
            and (unique or 3 * len(columns.levels(name)) > len(columns.levels(many[0])))
        ]
        many, sure = [*rivals, many[0]] if unique else [many[0], *rivals], not rivals
    if many:
        columns.settle(many[0], "line")
    if many and not sure:
        columns.ask("Which column names the lines?", {f'"{name}"': {name: "line"} for name in many[:4]})
    return None


def _find_checks(columns: PlotColumns) -> None:
    """Some designs repeat a check's name in a column of its own, and flag the other lines in another."""
    for line in columns.of("line"):
        for name in columns.open:
            if not columns.of("check") and len(columns.levels(name)) < len(columns.levels(line)):
                cells = zip(columns.table.texts(name), columns.table.columns[line], strict=True)
                others = {cell if cell != own else None for cell, own in cells}
                if None in others and len(others) == 2 and not columns.table.is_numeric(line):
                    columns.settle(name, "check")
    for check in columns.of("check"):
        lines = columns.table.columns[columns.of("line", "name")[0]]
        marked = np.array(words.checks(columns.table.texts(check), lines))
        for name in columns.counts():
            if (
                len(columns.levels(name)) == len(np.unique(2 * columns.codes(name) + marked)) == 2
                and marked.any()
            ):
                columns.settle(name, "ignore", "another mark of the checks")


def _find_numbering(columns: PlotColumns) -> None:
    """Numbers of plots, entries and trials, which are no traits."""
    trial, line = columns.of(*OF_TRIAL), columns.of("line")
    for name in columns.counts():
        values = np.unique(np.array(columns.levels(name), dtype=float))
        running = len(values) > 1 and values[0] % 100 <= 1 and np.mean(np.diff(values) == 1) >= 0.7
        once = columns.count([*trial, *columns.of("trait_name", "sample", "time"), name]) == len(columns)
        years = all(str(year_in(level)) == level for level in columns.levels(name))
        if years and not columns.of("year") and columns.follows_from(name, trial):
            columns.settle(name, "year")
        elif (
            line
            and running
            and columns.follows_from(name, trial + line)
            and columns.follows_from(line[0], [*trial, name])
        ):
            columns.settle(name, "ignore", "entry numbers")
        elif running and (once or _numbers_plots(columns, name)) and len(values) >= _FEWEST_PLOTS:
            columns.settle(name, *(("ignore", "a serial number") if columns.of("plot") else ("plot",)))
        elif running and columns.follows_from(name, trial) and columns.count(trial) * 4 <= len(columns):
            columns.settle(name, "ignore", "the trials' numbers")


def _numbers_plots(columns: PlotColumns, name: str) -> bool:
    """Whether a table with a row for each measure has one line under each number."""
    trial = columns.of(*OF_TRIAL)
    return bool(columns.of("trait_name", "sample", "time")) and all(
        columns.follows_from(line, [*trial, name]) for line in columns.of("line")
    )


def _find_positions(columns: PlotColumns) -> None:
    """Two columns of whole numbers that fill a grid in every trial, with one plot in each cell."""
    if columns.of("row") and columns.of("col"):
        return
    within = columns.of(*OF_TRIAL, "trait_name", "sample", "time")
    groups, given = columns.groups(within), columns.of("row", "col")
    for pair in combinations([*given, *(n for n in columns.counts() if len(columns.levels(n)) > 1)], 2):
        if set(given) <= set(pair) and columns.count([*within, *pair]) == len(columns):
            cells = pd.DataFrame({name: columns.codes(name) for name in pair}).groupby(groups).nunique()
            if len(columns) >= 0.75 * cells.prod(axis=1).sum() and cells.to_numpy().min() > 1:
                free = [role for role in ("row", "col") if not columns.of(role)]
                for name, role in zip([name for name in pair if name not in given], free, strict=True):
                    columns.settle(name, role)
                return


def _find_values(columns: PlotColumns) -> None:
    """Beside a column that names traits, the one that holds their values."""
    plot = columns.of(*OF_TRIAL, "set", "rep", "block", "name", "plot", "row", "col", "line")
    numeric = [name for name in columns.open if columns.roles[name] == "trait"]
    varying = [name for name in numeric if not columns.follows_from(name, plot)] or numeric
    varying.sort(key=lambda name: -len(columns.levels(name)))
    if varying:
        columns.settle(varying[0], "value")
    if len(varying) > 1:
        text = f'Which column holds the values of the traits in "{columns.of("trait_name")[0]}"?'
        columns.ask(text, {f'"{name}"': {name: "value"} for name in varying[:4]})
