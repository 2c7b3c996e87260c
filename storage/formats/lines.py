"""Tables with one row a line: selection sheets, pedigrees and plain lists of names."""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Literal, cast

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats import groupings, limits, long_form, names, verdicts, words
from storage.formats.contents import (
    Column,
    ColumnRole,
    FileKind,
    Hints,
    Layout,
    LinesTable,
    Reply,
    VerdictWord,
)
from storage.formats.directions import guess_direction, names_a_trait
from storage.formats.repeats import Entries
from storage.formats.roles import correctable, guess_columns, marked_checks, single_columns
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, read_table

KIND: FileKind = "lines"
_UNKNOWN_PARENTS = ("0", "unknown", "unk")


def recognises(sheet: Sheet, hints: Hints) -> bool:
    return True


def read(sheet: Sheet, hints: Hints) -> LinesTable:
    table = read_table(sheet, hints).with_headings()
    columns = guess_columns(table, hints.roles, long_form.roles(table))
    if all(column.role != "cohort" for column in columns) and (
        years := groupings.column_of_years(table, columns)
    ):
        columns = [Column(years, "cohort") if column.name == years else column for column in columns]
    if any(column.role == "value" for column in columns):
        beside = {c.name for c in columns if c.role == "trait" and c.name not in hints.roles}
        columns = [
            Column(c.name, "ignore", why="beside the values") if c.name in beside else c for c in columns
        ]
    with correctable(table, columns, KIND) as layout:
        return _interpret(table, layout, columns)


def _interpret(table: SheetTable, layout: Layout, columns: list[Column]) -> LinesTable:
    single = single_columns(table, columns)
    _doubt_the_layout(table, columns, single["line"])
    table = _named_rows(table, single["line"])
    if "trait_name" in single:
        table.columns[single["trait_name"]] = names.one_label(table, table.columns[single["trait_name"]])
    if "value" in single:
        table = long_form.without_summaries(table, single["line"], single["trait_name"], single["value"])
    blank = [""] * len(table.row_numbers)

    def labels(role: ColumnRole) -> list[str]:
        return groupings.labels(table, single[role], role) if role in single else blank

    cohorts, stages, families = labels("cohort"), labels("stage"), labels("family")
    cohorts, families = groupings.completed(table, single, cohorts, families)
    written = table.columns[single["line"]]
    marks = table.columns[single["decision"]] if "decision" in single else blank
    checks = marked_checks(table, single)
    table.columns[single["line"]] = [names.as_check(name) or name for name in written]
    form = _format(single, columns)
    places = [cohorts, stages, labels("trait_name")]
    lines = _spelt_alike(table, single["line"], [] if form == "name list" else places)
    limits.check(len(set(lines)), limits.LINES, "lines", table.sheet.label)

    entries = Entries(table, columns, list(zip(lines, cohorts, stages, strict=True)), checks)
    traits = _traits(table, columns, single, entries)
    read = verdicts.read(table, single["decision"]) if "decision" in single else [None] * len(blank)
    decided = entries.labels([verdict or "" for verdict in read], binding=True)
    decisions = cast("list[VerdictWord | None]", [verdict or None for verdict in decided])
    female, male = (
        entries.labels(["" if c.lower() in _UNKNOWN_PARENTS else c for c in labels(role)], binding=True)
        for role in ("female_parent", "male_parent")
    )
    entries.settle(lines, single)
    if traits and (bare := np.isnan(list(traits.values())).all(axis=0)).any():
        unmeasured = (lines[row] for row in entries.first_rows[bare])
        table.assumed.append(f"Kept as lines, though they have no values: {words.some(unmeasured, 12)}.")
    cohorts, marks = entries.labels(cohorts), entries.labels(marks)
    open_rows = [at for at, mark in enumerate(marks) if words.is_missing(mark) and not entries.checks[at]]
    rejected = verdicts.reject_blanks(decisions, cohorts, open_rows, table.hints.blank_is_rejected)
    if rejected:
        table.assumed.append(f"{rejected:,} blank decisions were read as rejected.")
    return LinesTable(
        format=form,
        layout=layout,
        lines=entries.labels(lines),
        cohorts=cohorts,
        families=entries.labels(
            [
                "" if check and words.names_a_check(cross) else cross
                for check, cross in zip(checks, families, strict=True)
            ]
        ),
        female_parents=female,
        male_parents=male,
        stages=entries.labels(stages),
        decisions=decisions,
        checks=entries.checks.tolist(),
        notes=entries.labels(labels("note")),
        traits=traits,
        texts={c.name: entries.labels(table.categories(c.name)) for c in columns if c.role == "text"},
        blanks_rejected=rejected,
        assumed=table.assumed,
        questions=table.questions,
    )


def _spelt_alike(table: SheetTable, column: str, places: list[list[str]]) -> list[str]:
    """Two spellings that each have a row in one place, where a line has but one, may be two lines."""
    spellings: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    alike = names.one_spelling(replace(table, assumed=[]), column)
    if alike == table.columns[column]:
        return alike
    for name, *place in zip(table.columns[column], alike, *places, strict=True):
        spellings[tuple(place)][name] = None
    twins = [
        found for found in spellings.values() if len(found) > 1 and places and "" not in table.hints.repeats
    ]
    if twins:
        pairs = words.some(" and ".join(f'"{name}"' for name in found) for found in twins)
        table.assumed.append(
            f"Spelt alike, but kept apart since each has its own row: {pairs}. If they are one line, "
            "say how to take its repeats (--repeats mean)."
        )
    apart = Hints(keep=[name for found in twins for name in found])
    return names.one_spelling(replace(table, hints=table.hints.plus(apart)), column)


def _traits(
    table: SheetTable, columns: list[Column], single: dict[str, str], entries: Entries
) -> dict[str, Floats]:
    """Adds to `columns` those traits that are named by cells or dates, and so have no column in the sheet."""
    every = {"": list(range(len(table.row_numbers)))}
    groups = long_form.rows_by_cell(table, single["trait_name"]) if "trait_name" in single else every
    traits: dict[str, Floats] = {}
    for column in [c for c in columns if c.role in ("trait", "value")]:
        values = table.numbers(column.name)
        for group, rows in groups.items():
            name = group if column.role == "value" else f"{column.name} {group}".strip()
            if not name and (valued := [row for row in rows if not np.isnan(values[row])]):
                text = (
                    f'Column "{single["trait_name"]}" names no trait in {words.some(map(table.row, valued))}.'
                )
                table.ask(
                    f"{text} Leave out?", [Reply("Yes", Hints(leave_out=table.named(valued)))], "", valued
                )
            made = entries.traits(name, np.array(rows), values[rows]) if name else {}
            traits |= made
            unit = table.hints.units.get(name, column.unit)
            columns += [
                Column(each, "trait", guess_direction(each), unit) for each in made if each != column.name
            ]
    named = {*traits, *table.columns, *groups, ""}
    if not table.hints.lenient and (unknown := {*table.hints.units, *table.hints.repeats} - named):
        raise UserError(
            f"{table.sheet.label} has no trait {words.some(unknown)}. Its traits: {words.some(traits, 30)}."
        )
    return traits


def _doubt_the_layout(table: SheetTable, columns: list[Column], line: str) -> None:
    cells, traits = table.columns[line], [column.name for column in columns if column.role == "trait"]
    if "line" not in table.hints.roles.values() and _is_sideways(cells, line, traits):
        raise UserError(
            f"{table.sheet.label} has a row for each trait and a column for each line. Turn it round (in "
            "Excel: copy, Paste Special, Transpose) and import it again."
        )
    again = f"{line} (2)"
    if table.columns.get(again, cells) != cells and again not in table.hints.roles:
        text = (
            f'Two columns are headed "{line}". If two tables stand side by side, move one under the other. '
            "Or do both columns describe the same lines?"
        )
        table.ask(text, [Reply("They do", Hints(roles={again: "text"}))], again)
    if all(column.role != "decision" for column in columns):
        verdicts.ask_about_text(table, [column.name for column in columns if column.role == "text"])
    if not table.header.absent or table.hints.header_rows:
        return
    first, *rest = map(names.pattern, cells)
    answers = [
        Reply("The table has no header", Hints(header_rows=(0, 0))),
        Reply("It is the header", Hints(header_rows=(table.row_numbers[0],) * 2)),
    ]
    unlike = len(rest) > 2 and first not in rest and len(set(rest)) <= len(rest) / 3
    if traits or (unlike and cells[0] not in table.hints.known_lines):
        text = f'Is {table.row(0)} ("{cells[0][:40]}") a line, in a table with no header?'
        table.ask(text, answers if traits else answers[::-1], rows=[0])


def _is_sideways(cells: list[str], column: str, headers: list[str]) -> bool:
    if len(headers) <= len(cells) or 4 * sum(map(names_a_trait, headers)) > len(headers):
        return False
    # Lines may well be called PH-12 or DM3.
    traits = sum(names_a_trait(name) and not re.search(r"\d", name) for name in cells)
    return words.key(column) in ("trait", "traits") or 2 * traits >= len(cells)


def _format(single: dict[str, str], columns: list[Column]) -> Literal["lines table", "name list", "pedigree"]:
    if any(column.role in ("trait", "value", "decision") for column in columns):
        return "lines table"
    return "pedigree" if single.keys() & {"female_parent", "male_parent", "family"} else "name list"


def _named_rows(table: SheetTable, column: str) -> SheetTable:
    nameless = [row for row, name in enumerate(table.columns[column]) if not name]
    if len(nameless) == len(table.row_numbers):
        raise UserError(
            f'{table.sheet.label}: column "{column}" is empty. Mark the one that names the lines.'
        )
    valued = [
        row for row in nameless if sum(not words.is_missing(c[row]) for c in table.columns.values()) > 1
    ]
    if valued:
        table.ask(
            f'Column "{column}" is blank in {words.some(map(table.row, valued))}. Give each line its name in '
            "the file, or go on without those rows?",
            [Reply("Leave them out", Hints(leave_out=table.named(valued)))],
            column,
            valued,
        )
    return table.without(nameless, "having no name")
