"""Tables with one row a line: selection sheets, pedigrees and plain lists of names."""

import re
from collections import Counter, defaultdict
from typing import Literal

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats import limits, long_form, words
from storage.formats.contents import Column, ColumnRole, FileKind, Hints, Layout, LinesTable, VerdictWord
from storage.formats.directions import names_a_trait
from storage.formats.roles import SHARED_ROLES, correctable, guess_columns
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, header_of, read_table

KIND: FileKind = "lines"
_UNKNOWN_PARENTS = ("0", "unknown", "unk")


def recognises(sheet: Sheet, hints: Hints) -> bool:
    return True


def read(sheet: Sheet, hints: Hints, *, names_only: bool = False) -> LinesTable:
    table = long_form.widened(read_table(sheet, hints))
    columns = guess_columns(table, hints.roles)
    if names_only:
        columns = [c if c.role in ("line", "check") else Column(c.name, "ignore") for c in columns]
    with correctable(table, columns, KIND) as layout:
        return _interpret(table, layout, hints)


def merit(sheet: Sheet) -> tuple[bool, bool, bool, int, int]:
    """How likely a workbook's sheet is the selection sheet: named lines, well filled, decided, long, wide."""
    header = header_of(sheet)
    line = words.find(header, words.LINE_HEADERS)
    cells = [cell for row in sheet.head for cell in row]
    values = sum(not words.is_missing(cell) for cell in cells)
    return (
        line is not None and len(header) > 1,
        2 * values > len(cells),
        words.find(header, words.DECISION_HEADERS + words.DECISION_WORDS) is not None,
        len({row[header.index(line)] for _, row in sheet.rows() if len(row) >= len(header)}) if line else 0,
        len(header),
    )


def _interpret(table: SheetTable, layout: Layout, hints: Hints) -> LinesTable:
    single = _single_columns(table, layout)
    trait_names = [column.name for column in layout.columns if column.role == "trait"]
    if table.header.absent and trait_names:
        raise UserError(f"{table.sheet.label} has no header. Add a first row that names each column.")
    if "line" not in hints.roles.values() and _is_sideways(table, single["line"], trait_names):
        raise UserError(
            f"{table.sheet.label} has a row for each trait and a column for each line. Turn it round (in "
            "Excel: copy, Paste Special, Transpose) and import it again."
        )
    table = _named_rows(table, single["line"])
    blank = [""] * len(table.row_numbers)

    def labels(role: ColumnRole) -> list[str]:
        if role not in single:
            return blank
        cells = table.texts(single[role])
        # Scripts and number formats write the year 2016 as 2016.0 or 2,016.
        if all(re.fullmatch(r"(\d+[.,]0)?", cell) for cell in set(cells)):
            return [cell[:-2] for cell in cells]
        if role == "cohort" and all(re.fullmatch(r"(1[., ]9|2[., ]0)\d\d", cell) for cell in set(cells)):
            return [cell[0] + cell[2:] for cell in cells]
        return cells

    lines, cohorts = table.columns[single["line"]], labels("cohort")
    if any(cohorts) and not all(cohorts):
        raise UserError(
            f"{table.place(cohorts.index(''), single['cohort'])} is blank. Give every line its cohort."
        )
    marks = table.columns[single["decision"]] if "decision" in single else blank
    checks = _checks(lines, labels("check"), marks)
    decisions = _decisions(table, marks, single.get("decision", ""))
    traits = {name: table.numbers(name) for name in trait_names}
    parents = [
        ["" if cell.lower() in _UNKNOWN_PARENTS else cell for cell in labels(role)]
        for role in ("female_parent", "male_parent")
    ]
    keep = _distinct_rows(
        table, list(zip(lines, cohorts, strict=True)), checks, [decisions, *parents], traits
    )
    limits.check(len(set(lines)), limits.LINES, "lines", table.sheet.label)
    open_rows = [i for i in keep if not checks[i] and words.is_missing(marks[i])] if any(marks) else []
    rejected = _reject_blanks(decisions, cohorts, open_rows, hints.blank_is_rejected)
    if rejected:
        table.assumed.append(f"{rejected:,} blank decisions were read as rejected.")

    def kept(cells: list[str]) -> list[str]:
        return [cells[i] for i in keep]

    return LinesTable(
        format=_format(single, bool(traits)),
        layout=layout,
        lines=kept(lines),
        cohorts=kept(cohorts),
        families=kept(labels("family")),
        female_parents=kept(parents[0]),
        male_parents=kept(parents[1]),
        stages=kept(labels("stage")),
        decisions=[decisions[i] for i in keep],
        checks=[checks[i] for i in keep],
        notes=kept(labels("note")),
        traits={name: values[keep] for name, values in traits.items()},
        texts={c.name: kept(table.texts(c.name)) for c in layout.columns if c.role == "text"},
        blanks_rejected=rejected,
        assumed=table.assumed,
        questions=table.questions,
    )


def _single_columns(table: SheetTable, layout: Layout) -> dict[str, str]:
    """The column of each role that only one column can have."""
    single: dict[str, str] = {}
    for column in layout.columns:
        if column.role not in SHARED_ROLES and single.setdefault(column.role, column.name) != column.name:
            raise UserError(
                f'{table.sheet.label}: both "{single[column.role]}" and "{column.name}" are marked as '
                f"{column.role.replace('_', ' ')}. Choose one."
            )
    if "line" not in single:
        raise UserError(
            f'{table.sheet.label}: no column holds the names of lines. Head that column "line", or mark it '
            f"as the line. The columns are {words.some(table.columns, 10)}."
        )
    if words.key(single["line"]) not in words.LINE_HEADERS:
        table.assumed.append(f'The names of lines were taken from "{single["line"]}".')
    return single


def _is_sideways(table: SheetTable, column: str, headers: list[str]) -> bool:
    names = table.columns[column]
    if len(headers) <= len(names) or 4 * sum(map(names_a_trait, headers)) > len(headers):
        return False
    # Lines may well be called PH-12 or DM3.
    traits = sum(names_a_trait(name) and not re.search(r"\d", name) for name in names)
    return words.key(column) in ("trait", "traits") or 2 * traits >= len(names)


def _format(single: dict[str, str], has_traits: bool) -> Literal["lines table", "name list", "pedigree"]:
    if has_traits or "decision" in single:
        return "lines table"
    return "pedigree" if single.keys() & {"female_parent", "male_parent", "family"} else "name list"


def _named_rows(table: SheetTable, column: str) -> SheetTable:
    """The table less its sub-headings, which have no name and at most one cell."""
    names = table.columns[column]
    nameless = [i for i, name in enumerate(names) if not name]
    if not nameless:
        return table
    for i in nameless:
        if sum(not words.is_missing(cells[i]) for cells in table.columns.values()) > 1 or not any(names):
            raise UserError(f"{table.place(i, column)} is blank. Give the line its name, or delete the row.")
    table.assumed.append(
        f"Left out for having no name: rows {words.some(table.row_numbers[i] for i in nameless)}."
    )
    return table.only([i for i, name in enumerate(names) if name])


def _checks(lines: list[str], flags: list[str], marks: list[str]) -> list[bool]:
    marked = {cell for cell in set(marks) if words.names_a_check(cell)}
    return [flag or mark in marked for flag, mark in zip(words.checks(flags, lines), marks, strict=True)]


def _decisions(table: SheetTable, cells: list[str], column: str) -> list[VerdictWord | None]:
    yes_rejects = words.key(column) in words.REJECTION_HEADERS
    meaning: dict[str, VerdictWord | None] = {}
    for cell in dict.fromkeys(cells):
        try:
            meaning[cell] = words.verdict(cell, yes_rejects=yes_rejects)
        except ValueError:
            raise UserError(
                f'{table.place(cells.index(cell), column)}: "{cell[:60]}" is not a decision. Write accept, '
                "reject or hold (or yes and no, 1 and 0), leave it blank, or mark the column as text."
            ) from None
    # An x alone ticks a line; beside a tick or "keep" it crosses one out.
    crosses = [cell for cell in meaning if cell.lower() == "x"]
    others = {verdict for cell, verdict in meaning.items() if cell not in crosses}
    if "accept" in others and "reject" not in others and crosses and not yes_rejects:
        raise UserError(
            f'{table.place(cells.index(crosses[0]), column)}: beside other marks for accepting, "x" could '
            "mean either. Replace it with accept or reject."
        )
    return [meaning[cell] for cell in cells]


def _reject_blanks(
    decisions: list[VerdictWord | None], cohorts: list[str], rows: list[int], choice: bool | None
) -> int:
    """Reject the blank `rows` of cohorts where only accepts were marked; an undecided cohort stays so."""
    marked = Counter(zip(cohorts, decisions, strict=True))
    rejected = [
        i
        for i in rows
        if choice is not False
        and marked[cohorts[i], "accept"]
        and (choice or not marked[cohorts[i], "reject"])
    ]
    for i in rejected:
        decisions[i] = "reject"
    return len(rejected)


def _distinct_rows(
    table: SheetTable,
    entries: list[tuple[str, str]],
    checks: list[bool],
    facts: list[list[str] | list[VerdictWord | None]],
    traits: dict[str, Floats],
) -> list[int]:
    """The first row of each line in each cohort. Repeats must agree, but a check's are averaged in place."""
    rows = defaultdict(list)
    for i, entry in enumerate(entries):
        rows[entry].append(i)
    repeated = {entry: found for entry, found in rows.items() if len(found) > 1}
    for (line, _), found in repeated.items():
        if any(checks[i] for i in found):
            checks[found[0]] = True
            for values in traits.values():
                known = values[found][~np.isnan(values[found])]
                values[found[0]] = known.mean() if len(known) else np.nan
        elif any(len({cells[i] for i in found}) > 1 for cells in facts) or any(
            len(np.unique(values[found])) > 1 for values in traits.values()
        ):
            raise UserError(
                f'{table.sheet.label}: "{line}" is in rows {words.some(table.row_numbers[i] for i in found)} '
                "with different values. Keep one row a line in each cohort, mark the column that tells the "
                "cohorts apart, or import the file as plots."
            )
    if repeated:
        averaged = (
            ", with a check's values averaged"
            if traits and any(checks[f[0]] for f in repeated.values())
            else ""
        )
        table.assumed.append(
            f"Repeated lines were kept once{averaged}: {words.some(line for line, _ in repeated)}."
        )
    return [found[0] for found in rows.values()]
