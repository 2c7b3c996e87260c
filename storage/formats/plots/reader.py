"""Reading a table of plots, wide or long."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import PurePath
from unicodedata import normalize

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats import long_form, words
from storage.formats.contents import Column, FileKind, Hints, Layout, PlotsTable
from storage.formats.plots import headers
from storage.formats.roles import correctable, guess_columns
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, header_of, read_table

KIND: FileKind = "plots"
FIELD_BOOK = "Field Book export"
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_TRIAL_IN_ID = re.compile(r"(.+?)[-_]rep\d+[-_]")
"""Breedbase names a plot trial_rep1_line_101."""
_TIMESTAMP = re.compile(r",\d{4}-\d\d-\d\d.*")
"""Breedbase can write it after each value, in the same cell."""
_REPEATED = ("env", "location", "trial", "family", "trait_name")
_OF_A_LINE = re.compile(r"g?ebv|blup|blue|^mean|mean$|^cohort|^selected$|^decision$")


def recognises(sheet: Sheet, hints: Hints) -> bool:
    header = header_of(sheet)
    column = {role: name for name, role in headers.assign(header, {}, sheet.label).items()}
    line = words.find(header, words.LINE_HEADERS)
    if (line is None and "name" not in column) or (long_form.find_columns(header) and hints.kind != KIND):
        return False
    if hints.kind == KIND or "value" in column or (line is None and len(header) > 1):
        return hints.kind == KIND or bool(column.keys() & headers.DESIGN.keys())
    design = len(column.keys() & {"rep", "block", "name", "plot", "row", "col"})
    if not design and not column.keys() & {"env", "location"}:
        return False
    # A selection sheet may say where each line stood, too.
    if (design > 1 or "env" in column) and not any(_OF_A_LINE.search(words.key(name)) for name in header):
        return True
    cohort = words.find(header, ["cohort"]) or column.get("year")
    at = [header.index(name) for name in (line, cohort) if name]
    seen = Counter(tuple(row[i] for i in at) for _, row in sheet.rows() if len(row) > max(at))
    return 4 * sum(count > 1 for count in seen.values()) > len(seen)


def read(sheet: Sheet, hints: Hints) -> PlotsTable:
    table = _without_timestamps(read_table(sheet, hints))
    roles = _roles(table, hints)
    with correctable(table, [Column(name, roles[name]) for name in table.columns], KIND) as layout:
        return _interpret(table, roles, layout)


def _interpret(table: SheetTable, roles: dict[str, str], layout: Layout) -> PlotsTable:
    form, column = _format(table), {role: name for name, role in roles.items()}
    if not column.keys() & {"line", "name"}:
        raise UserError(f'{table.sheet.label} has no column of line names. Head it "line".')
    table = _plot_rows(table, column.get("line") or column["name"])

    def labels(role: str) -> list[str]:
        cells = table.texts(column[role]) if role in column else [""] * len(table.row_numbers)
        # Scripts write 3 as 3.0 once a cell of its column is empty.
        whole = {cell: re.sub(r"^(\d+)[.,]0+$", r"\1", cell) for cell in set(cells)}
        cells = [whole[cell] for cell in cells]
        return _one_spelling(cells, table) if role in _REPEATED else cells

    cells = {
        role: labels(role)
        for role in (*headers.DESIGN, "family", "female_parent", "male_parent", "trait_name")
    }
    cells["line"] = table.columns[column.get("line") or column["name"]]
    placed = _place(cells, table, column)
    checks = words.checks(labels("check"), cells["line"])
    if "value" in column and "trait_name" in column:
        rows, traits = _widen(table, column, cells)
    else:
        rows = list(range(len(checks)))
        traits = {name: table.numbers(name) for name, role in roles.items() if role == "trait"}
    told = [
        f'"{name}" as {headers.SPOKEN.get(role, role.replace("_", " "))}'
        for role, name in column.items()
        if role not in ("trait", "ignore") and role.removesuffix("_name") not in words.key(name)
    ]
    if told:
        table.assumed.append(f"Columns were read so: {', '.join(told)}.")

    def kept(role: str) -> list[str]:
        return [cells[role][row] for row in rows]

    return PlotsTable(
        format=form if "line" in column else FIELD_BOOK,
        lines=kept("line"),
        names_lines="line" in column,
        names_environments=placed,
        origins={role: kept(role) for role in ("family", "female_parent", "male_parent")},
        checks=[checks[row] for row in rows],
        labels={role: kept(role) for role in ("name", "env", "location", "set", "rep", "block", "plot")},
        numbers={
            "year": np.array([float(year or "nan") for year in kept("year")]),
            "row": _positions(kept("row")),
            "col": _positions(kept("col")),
        },
        traits={name: values for name, values in traits.items() if not np.isnan(values).all()},
        assumed=table.assumed,
        layout=layout,
        questions=table.questions,
    )


def _without_timestamps(table: SheetTable) -> SheetTable:
    traits = filter(headers.ONTOLOGY.search, table.columns)
    bare = {name: [_TIMESTAMP.sub("", cell) for cell in table.columns[name]] for name in traits}
    return replace(table, columns=table.columns | bare)


def _one_spelling(cells: list[str], table: SheetTable) -> list[str]:
    """A site, family or trait that was typed in several ways, in the commonest of them."""
    commonest: dict[str, str] = {}
    spelling = {}
    for cell, _ in Counter(cells).most_common():
        key = re.sub(r"[\s_-]+", " ", normalize("NFKC", cell).casefold()).rstrip(". ")
        spelling[cell] = commonest.setdefault(key, cell)
    if changed := [f'"{cell}" as "{usual}"' for cell, usual in spelling.items() if cell != usual]:
        table.assumed.append(f"Spellings were read alike: {words.some(changed)}.")
    return [spelling[cell] for cell in cells]


def _format(table: SheetTable) -> str:
    keys = set(map(words.key, table.columns))
    if headers.is_field_book(list(table.columns)):
        return FIELD_BOOK
    if keys & {"germplasmdbid", "observationlevel"}:
        return "Breedbase download"
    return "BMS fieldbook" if "gid" in keys and keys & {"desig", "designation"} else "plots table"


def _roles(table: SheetTable, hints: Hints) -> dict[str, str]:
    names = list(table.columns)
    roles = headers.assign(names, hints.roles, table.sheet.label)
    named = "line" in roles.values() or words.find((n for n in names if n not in roles), words.LINE_HEADERS)
    by_id = not named and "name" in roles.values()
    settled = {name: role if role in headers.OF_LINES else "text" for name, role in roles.items()}
    if by_id:
        settled |= {name: "line" for name, role in roles.items() if role == "name"}
    coded = any(headers.ONTOLOGY.search(name) for name in names) and "observationlevel" in map(
        words.key, names
    )
    for guess in guess_columns(table, settled):
        fixed = guess.role == "trait" and coded and not headers.ONTOLOGY.search(guess.name)
        roles.setdefault(guess.name, guess.role if guess.role in headers.OF_LINES and not fixed else "ignore")
    return roles


def _plot_rows(table: SheetTable, line: str) -> SheetTable:
    """The table less rows with no line, and less the single plants that Breedbase lists with their plots."""
    keep = [row for row, name in enumerate(table.columns[line]) if name]
    if not keep:
        raise UserError(f'{table.sheet.label}: column "{line}" is empty. Give each plot its line.')
    if nameless := [n for n, name in zip(table.row_numbers, table.columns[line], strict=True) if not name]:
        table.assumed.append(f"Left out for naming no line: rows {words.some(nameless)}.")
    if level := words.find(table.columns, ["observationlevel"]):
        plots = [row for row in keep if table.columns[level][row].lower() == "plot"] or keep
        if len(plots) < len(keep):
            table.assumed.append(f"Left out {len(keep) - len(plots):,} rows of plants or subplots.")
        keep = plots
    return table if len(keep) == len(table.row_numbers) else table.only(keep)


def _place(cells: dict[str, list[str]], table: SheetTable, column: dict[str, str]) -> bool:
    """Name the environments so that no two sites or years share one. False if no column speaks of them."""
    for role in column.keys() & {"env", "location", "year"}:
        if any(cells[role]) and not all(cells[role]) and (role == "env" or not any(cells["env"])):
            blank = table.place(cells[role].index(""), column[role])
            raise UserError(f"{blank} is blank. Give every plot its {role.replace('env', 'environment')}.")
    stem = PurePath(table.sheet.file.removesuffix(".gz")).stem
    stated = any(any(cells[role]) for role in ("env", "location", "year", "trial"))
    if not any(cells["env"] + cells["location"] + cells["trial"]):
        trials = [found[1] for name in cells["name"] if (found := _TRIAL_IN_ID.match(name))]
        if len(trials) == len(cells["name"]):
            cells["env"] = trials
    places = list(zip(cells["env"], cells["location"], cells["year"], cells["trial"], strict=True))
    locations: dict[str, set[str]] = defaultdict(set)
    for env, location, _, _ in set(places):
        locations[env] |= {location} - {""}
    named = {}
    for place in set(places):
        env, location, year, trial = place
        # Trials at one site and season lie in different fields, and BMS numbers them from 1 in every book.
        own = f"{stem} {trial}" if trial.isdigit() and not location else trial
        parts = [env, location * (len(locations[env]) > 1)] if env else [location, own]
        name = "_".join(filter(None, parts)) or stem
        found = _YEAR.search(year) or _YEAR.search(name)
        number = found[0] if found else year * year.isdigit()
        said = year in name or (len(year) == 4 and re.search(rf"(?<!\d){year[2:]}(?!\d)", name))
        named[place] = name if said else f"{name}_{year}", number
    cells["env"], cells["year"] = ([named[place][part] for place in places] for part in (0, 1))
    if "env" in column and "set" not in column:
        cells["set"] = cells["trial"]
    return stated


def _widen(
    table: SheetTable, column: dict[str, str], cells: dict[str, list[str]]
) -> tuple[list[int], dict[str, Floats]]:
    """From a row for each observation to each plot's first row, and the traits that are numbers."""
    by_id = all(cells["name"])
    identity = (
        ("env", "name", "line") if by_id else ("env", "line", "set", "rep", "block", "plot", "row", "col")
    )
    first_rows: dict[object, int] = {}
    rows_of: dict[str, dict[int, int]] = defaultdict(dict)
    seen: Counter[object] = Counter()
    values = table.texts(column["value"])
    for row, (trait, *plot) in enumerate(
        zip(cells["trait_name"], *(cells[role] for role in identity), strict=True)
    ):
        # A second value is a correction where the plot is known, and otherwise another plot.
        seen[trait, *plot] += not (by_id or cells["plot"][row])
        first = first_rows.setdefault((seen[trait, *plot], *plot), row)
        if values[row] and not trait:
            raise UserError(f"{table.place(row, column['trait_name'])} is blank. Say what was measured.")
        if values[row]:
            rows_of[trait][first] = row
    rows = list(first_rows.values())
    traits, others = {}, []
    for trait, row_of in rows_of.items():
        own = table.only(list(row_of.values()), [column["value"]])
        if own.is_numeric(column["value"]):
            traits[trait] = np.full(len(rows), np.nan)
            traits[trait][np.searchsorted(rows, list(row_of))] = own.numbers(column["value"])
        else:
            others.append(trait)
    if others:
        table.assumed.append(f"Left out for not being numbers: {words.some(others)}.")
    if repeats := sum(map(bool, values)) - sum(map(len, rows_of.values())):
        table.assumed.append(f"{repeats:,} values were recorded again for the same plot; the later stands.")
    return rows, traits


def _positions(cells: list[str]) -> Floats:
    """Rows or columns as numbers. Labels such as A, B or R1, R2 count in their natural order."""
    distinct = set(cells) - {""}
    try:
        number = {cell: float(cell.replace(",", ".")) for cell in distinct}
    except ValueError:
        number = {cell: rank for rank, cell in enumerate(sorted(distinct, key=lambda c: (len(c), c)), 1)}
    found = np.array([number.get(cell, np.nan) for cell in cells], dtype=float)
    return np.where(np.isfinite(found), found, np.nan)
