"""Reading a table of plots, wide or long."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats import long_form, numbers, words
from storage.formats.contents import Column, FileKind, Hints, Layout
from storage.formats.directions import guess_direction
from storage.formats.plots import headers, measures, repetition, roles, rows
from storage.formats.plots.columns import PlotColumns, whole
from storage.formats.plots.records import OutsideIds, PlotsTable
from storage.formats.plots.trials import as_told, name_trials, trials_in_ids
from storage.formats.roles import correctable
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, header_of, read_table

KIND: FileKind = "plots"
FIELD_BOOK = "Field Book export"
_ORIGINS = ("family", "female_parent", "male_parent")
_TYPED_OFTEN = ("env", "location", "trial", "family", "trait_name")
_OF_A_LINE = re.compile(r"g?ebv|blup|blue|^mean|mean$|^cohort|^selected$|^decision$")


def recognises(sheet: Sheet, hints: Hints) -> bool:
    header = header_of(sheet)
    column = {role: name for name, role in headers.assign(header, {}).items()}
    line = words.find(header, words.LINE_HEADERS)
    design = len(column.keys() & {"rep", "block", "name", "plot", "row", "col"})
    if hints.kind == KIND:
        return bool(line or design)
    if long_form.find_columns(header):
        return False
    if line is None:
        by_id = "name" in column and len(header) > 1
        return by_id or (
            bool(column.keys() & {"rep", "block"}) and _names_repeat(sheet, header, column.values())
        )
    if "value" in column:
        return bool(column.keys() & headers.DESIGN.keys())
    if not design and not column.keys() & {"env", "location"}:
        return False
    # A selection sheet may say where each line stood, too.
    if (design > 1 or "env" in column) and not any(_OF_A_LINE.search(words.key(name)) for name in header):
        return True
    cohort = words.find(header, ["cohort"]) or column.get("year")
    at = [header.index(name) for name in (line, cohort) if name]
    seen = Counter(tuple(row[i] for i in at) for _, row in sheet.rows() if len(row) > max(at))
    return 4 * sum(count > 1 for count in seen.values()) > len(seen)


def _names_repeat(sheet: Sheet, header: list[str], settled: Iterable[str]) -> bool:
    """Whether the column with the most names has most of them twice, as no list of lines has."""
    free = [at for at, name in enumerate(header) if name not in set(settled)][:30]
    names = [Counter[str]() for _ in free]
    for _, row in sheet.rows():
        for at, seen in zip(free, names, strict=True):
            if at < len(row) and not words.is_missing(row[at]) and not numbers.is_number(row[at]):
                seen[row[at]] += 1
    most = max(names, key=len, default=Counter[str]())
    return len(most) > 3 and 2 * sum(count > 1 for count in most.values()) > len(most)


def read(sheet: Sheet, hints: Hints) -> PlotsTable:
    written = rows.without_placeholders(read_table(sheet, hints), hints)
    columns = roles.by_headers(measures.first_values(written)[0], hints)
    described: list[Column] = []
    with correctable(columns.table, described, KIND) as layout:
        try:
            named_by = columns.of("line") or columns.of("name")
            if not named_by:
                raise UserError(f'{sheet.label} has no column of line names. Head it "line".')
            written = rows.without_strays(written, named_by[0], columns.of("trait", "value"), hints)
            if not written.row_numbers:
                raise UserError(f'{sheet.label}: column "{named_by[0]}" is empty. Give each plot its line.')
            table, packed = measures.first_values(written)
            columns = PlotColumns(table, columns.roles, columns.open, columns.whys)
            for name in [] if columns.of("env", "location", "trial") else columns.of("name"):
                if trials := trials_in_ids(table.columns[name]):
                    columns.add("the plots' ids", trials, "env")
            roles.by_structure(columns)
            return _interpret(columns, packed, hints, layout)
        finally:
            described += (_described(columns, name) for name in written.columns)


def _described(columns: PlotColumns, name: str) -> Column:
    role = columns.roles[name]
    if role == "trait":
        return Column(name, role, guess_direction(name))
    return Column(name, role, why=columns.whys.get(name, "") if role == "ignore" else "")


def _interpret(
    columns: PlotColumns, packed: dict[str, list[str]], hints: Hints, layout: Layout
) -> PlotsTable:
    table, blank = columns.table, [""] * len(columns)
    _refuse_gaps(columns)

    def labels(names: list[str]) -> list[str]:
        if not names:
            return blank
        cells = whole(table.texts(names[0]))
        return _one_spelling(cells, table) if columns.roles[names[0]] in _TYPED_OFTEN else cells

    cells = {
        role: labels(columns.of(role))
        for role in (*headers.DESIGN, *_ORIGINS, "stage", "design", "trait_name")
    }
    for thing, keys in headers.OUTSIDE_IDS.items():
        cells[f"{thing}_id"] = labels(
            [n for n in table.columns if words.key(n) in keys and columns.roles[n] != "ignore"]
        )
    form, source = _format(table)
    lines = table.columns[(columns.of("line") or columns.of("name"))[0]]
    if columns.of("env") and not columns.of("set"):
        cells["set"] = cells["trial"]
    cells["env"], trials = name_trials(cells, table.sheet.file, source)
    cells["outside_id"] = cells["plot_id"]
    table.assumed.extend(repetition.unexplained(columns))

    plots = measures.plot_of_rows(columns, hints)
    observations = measures.with_rules(
        measures.read_observations(columns, plots, cells["trait_name"], packed), columns, hints
    )
    first_rows = np.unique(plots, return_index=True)[1].tolist()
    checks = words.checks(labels(columns.of("check")), lines)

    def by_plot(column: list[str]) -> list[str]:
        return column if len(first_rows) == len(column) else [column[row] for row in first_rows]

    def ids(names: list[str], thing: str) -> dict[str, str]:
        return {name: own for name, own in zip(names, cells[f"{thing}_id"], strict=True) if name and own}

    return PlotsTable(
        format=form if columns.of("line") else FIELD_BOOK,
        lines=by_plot(lines),
        names_lines=bool(columns.of("line")),
        # What was said of another file's trials is not true of this one's.
        trials=trials if hints.lenient else as_told(trials, hints.envs, table.sheet.label),
        origins={role: by_plot(cells[role]) for role in _ORIGINS},
        checks=[checks[row] for row in first_rows],
        labels={
            role: by_plot(cells[role])
            for role in ("env", "name", "outside_id", "set", "rep", "block", "plot")
        },
        numbers={role: _positions(by_plot(cells[role])) for role in ("row", "col")},
        observations=observations,
        assumed=table.assumed,
        layout=layout,
        questions=table.questions,
        outside_ids=OutsideIds(source, ids(lines, "line"), ids(cells["trait_name"], "trait"))
        if source
        else None,
    )


def _refuse_gaps(columns: PlotColumns) -> None:
    table = columns.table
    for name in columns.of("env") or columns.of("location", "year"):
        if "" in columns.levels(name):
            role = columns.roles[name].replace("env", "environment")
            raise UserError(
                f"{table.place(table.texts(name).index(''), name)} is blank. Give every plot its {role}."
            )
    if bool(columns.of("trait_name")) != ("value" in columns.roles.values()) and columns.of(
        "trait_name", "value"
    ):
        raise UserError(
            f"{table.sheet.label} needs both a column that says what was measured (trait_name) and one of "
            "values (value), or neither."
        )


def _one_spelling(cells: list[str], table: SheetTable) -> list[str]:
    """A site, family or trait that was typed in several ways, in the commonest of them."""
    commonest: dict[str, str] = {}
    spelling = {
        cell: commonest.setdefault(words.folded(cell), cell) for cell, _ in Counter(cells).most_common()
    }
    if changed := [f'"{cell}" as "{usual}"' for cell, usual in spelling.items() if cell != usual]:
        table.assumed.append(f"Spellings were read alike: {words.some(changed)}.")
    return [spelling[cell] for cell in cells]


def _format(table: SheetTable) -> tuple[str, str | None]:
    """What the file is, and whose ids it may hold."""
    keys = set(map(words.key, table.columns))
    source = "Breedbase" if keys & {"germplasmdbid", "observationlevel", "observationunitdbid"} else None
    if headers.is_field_book(list(table.columns)):
        return FIELD_BOOK, source
    if source:
        return "Breedbase download", source
    return (
        ("BMS fieldbook", "BMS")
        if "gid" in keys and keys & {"desig", "designation"}
        else ("plots table", None)
    )


def _positions(cells: list[str]) -> Floats:
    """Rows or columns as numbers. Labels such as A, B or R1, R2 count in their natural order."""
    distinct = set(cells) - {""}
    try:
        number = {cell: float(cell.replace(",", ".")) for cell in distinct}
    except ValueError:
        number = {cell: rank for rank, cell in enumerate(sorted(distinct, key=lambda c: (len(c), c)), 1)}
    found = np.array([number.get(cell, np.nan) for cell in cells], dtype=float)
    return np.where(np.isfinite(found), found, np.nan)
