"""Reading a table of plots, wide or long."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import zip_longest

import numpy as np

from recommender.errors import UserError
from storage.formats import long_form, numbers, words
from storage.formats.contents import Column, FileKind, Hints, Layout
from storage.formats.directions import guess_direction
from storage.formats.plots import headers, labels, measures, repetition, roles, rows
from storage.formats.plots.columns import OF_TRIAL, PlotColumns
from storage.formats.plots.design_ids import are_design_ids, as_issued
from storage.formats.plots.records import OutsideIds, PlotsTable
from storage.formats.plots.trials import as_told, name_trials, trials_in_ids
from storage.formats.roles import correctable
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, header_of, read_table

KIND: FileKind = "plots"
FIELD_BOOK = "Field Book export"
_ORIGINS = ("family", "female_parent", "male_parent")
_LABELS = ("env", "name", "outside_id", "set", "rep", "block", "plot")
_OF_A_LINE = re.compile(r"g?ebv|blup|blue|^mean|mean$|^cohort|^selected$|^decision$")


def recognises(sheet: Sheet, hints: Hints) -> bool:
    header = header_of(sheet)
    column = {role: name for name, role in headers.assign(header, {}).items()}
    line = words.find(header, words.LINE_HEADERS)
    design = len(column.keys() & {"rep", "block", "name", "plot", "row", "col"})
    if line is None and any(are_design_ids(cells) for cells in zip_longest(*sheet.head[1:], fillvalue="")):
        return len(header) > 1
    if hints.kind == KIND:
        return bool(line or design)
    if long_form.find_columns(header):
        return False
    if line is None:
        by_id = "name" in column and len(header) > 1
        return by_id or (
            (design > 1 or bool(column.keys() & {"rep", "block"}))
            and _names_repeat(sheet, header, column.values())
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
    written = read_table(sheet, hints).with_headings()
    columns = roles.by_headers(measures.first_values(written)[0])
    described: list[Column] = []
    traits: list[str] = []
    with correctable(columns.table, described, KIND) as layout:
        try:
            named_by = columns.of("line") or columns.of("name")
            if not named_by:
                raise UserError(f"{sheet.label} has no column of line names. Name it (--role COLUMN=line).")
            written = rows.without_strays(written, named_by[0], columns.of("trait", "value"))
            if not written.row_numbers:
                raise UserError(
                    f'{sheet.label}: column "{named_by[0]}" names no line. Give each plot its line.'
                )
            within = [named_by[0], *columns.of(*OF_TRIAL, "trait_name")]
            written = rows.without_means(
                written, [n for n in within if n in written.columns], columns.of("trait", "value")
            )
            table, packed = measures.first_values(written)
            columns = PlotColumns(table, columns.roles, columns.open, columns.whys)
            for name in columns.of("name"):
                if are_design_ids(table.columns[name]):
                    columns.put(name, list(map(as_issued, table.columns[name])), "name")
            labels.fill_gaps(columns)
            for name in [] if columns.of("env", "location", "trial") else columns.of("name"):
                if trials := trials_in_ids(table.columns[name]):
                    columns.put("the plots' ids", trials, "env")
            roles.by_structure(columns)
            plots = _interpret(columns, packed, layout)
            traits += plots.observations
            return plots
        finally:
            described += _described(columns, list(written.columns), traits)


def _described(columns: PlotColumns, written: list[str], traits: list[str]) -> Iterator[Column]:
    """Every column, and then the traits that are named by cells or dates."""
    table = columns.table
    for name in dict.fromkeys([*written, *traits]):
        role = columns.roles[name] if name in written else "trait"
        if role not in ("trait", "ignore") and name not in columns.of(role):
            yield Column(name, "ignore", why="empty")
        elif role == "trait":
            yield Column(name, role, guess_direction(name), table.unit(name))
        else:
            yield Column(name, role, why=columns.whys.get(name, "you asked") if role == "ignore" else "")


def _interpret(columns: PlotColumns, packed: dict[str, list[str]], layout: Layout) -> PlotsTable:
    table, hints = columns.table, columns.table.hints
    labelled = (*headers.DESIGN, *_ORIGINS, "stage", "design", "trait_name")
    cells = {role: labels.read_labels(columns, columns.of(role)) for role in labelled}
    for thing, keys in headers.OUTSIDE_IDS.items():
        named = [n for n in table.columns if words.key(n) in keys and columns.roles[n] != "ignore"]
        cells[f"{thing}_id"] = labels.read_labels(columns, named)
    if columns.of("line"):
        lines, checks = labels.read_lines(columns, cells["family"])
    else:
        lines, checks = table.columns[columns.of("name")[0]], [False] * len(columns)
    family = {each: "" if labels.is_check_family(each) else each for each in set(cells["family"])}
    cells["family"], cells["outside_id"] = [family[each] for each in cells["family"]], cells["plot_id"]
    if columns.of("env") and not columns.of("set"):
        cells["set"] = cells["trial"]
    form, source = _format(table)
    cells["env"], trials = name_trials(cells, table.sheet.file, source)
    table.assumed.extend(repetition.unexplained(columns))

    plots = measures.plot_of_rows(columns)
    observations = measures.read_observations(columns, plots, cells["trait_name"], packed)
    first_rows = np.unique(plots, return_index=True)[1].tolist()

    def by_plot(column: list[str]) -> list[str]:
        return column if len(first_rows) == len(column) else [column[row] for row in first_rows]

    def ids(names: list[str], thing: str) -> dict[str, str]:
        return {name: own for name, own in zip(names, cells[f"{thing}_id"], strict=True) if name and own}

    return PlotsTable(
        format=form if columns.of("line") else FIELD_BOOK,
        lines=by_plot(lines),
        names_lines=bool(columns.of("line")),
        trials=as_told(trials, hints.envs, table.sheet.label),
        origins={role: by_plot(cells[role]) for role in _ORIGINS},
        checks=[checks[row] for row in first_rows],
        labels={role: by_plot(cells[role]) for role in _LABELS},
        numbers={role: labels.read_positions(by_plot(cells[role])) for role in ("row", "col")},
        observations=measures.with_rules(observations, columns),
        assumed=table.assumed,
        layout=layout,
        questions=table.questions,
        outside_ids=OutsideIds(source, ids(lines, "line"), ids(cells["trait_name"], "trait"))
        if source
        else None,
    )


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
