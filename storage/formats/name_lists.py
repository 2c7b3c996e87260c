"""Any table as a list of names, such as next year's trial. A line that is missed here counts as rejected."""

from dataclasses import replace

from storage.formats import names, words
from storage.formats.contents import Column, Hints, LinesTable, Reply
from storage.formats.roles import correctable, guess_columns, marked_checks, single_columns
from storage.formats.sheet import Sheet
from storage.formats.table import SheetTable, read_table


def read(sheet: Sheet, hints: Hints) -> LinesTable:
    table = read_table(sheet, hints)
    guessed = guess_columns(table, hints.roles)
    first, *further = _naming_columns(table, guessed)
    columns = [
        Column(c.name, "line")
        if c.name in further
        else c
        if c.role in ("line", "check")
        else Column(c.name, "ignore", why="not needed")
        for c in guessed
    ]
    with correctable(table, columns, "lines") as layout:
        single = single_columns(table, [column for column in guessed if column.name not in further])
        flags = marked_checks(table, single)
        written = [cell for name in (first, *further) for cell in table.columns[name]]
        flags += [bool(names.as_check(cell)) for cell in written[len(flags) :]]
        listed = replace(table, columns={first: [names.as_check(cell) or cell for cell in written]})
        is_check: dict[str, bool] = {}
        for name, flag in zip(names.one_spelling(listed, first), flags, strict=True):
            if name:
                is_check[name] = is_check.get(name, False) or flag
        cells = zip(*(table.columns[name] for name in (first, *further)), strict=True)
        table.without((row for row, named in enumerate(cells) if not any(named)), "having no name")
    blank = [""] * len(is_check)
    return LinesTable(
        format="name list",
        layout=layout,
        lines=list(is_check),
        cohorts=blank,
        families=blank,
        female_parents=blank,
        male_parents=blank,
        stages=blank,
        decisions=[None] * len(blank),
        checks=list(is_check.values()),
        notes=blank,
        traits={},
        texts={},
        blanks_rejected=0,
        assumed=table.assumed,
        questions=table.questions,
    )


def _naming_columns(table: SheetTable, columns: list[Column]) -> list[str]:
    """A printed list may go on in further columns."""
    naming = [column.name for column in columns if column.role == "line"]
    for name in [c.name for c in columns if naming and c.role == "text" and c.name not in table.hints.roles]:
        cells = set(table.columns[name]) - {""}
        unlisted = cells - set(table.columns[naming[0]])
        known = sorted(cell for cell in unlisted if cell in table.hints.known_lines and not cell.isdigit())
        if 2 * len(known) > len(cells):
            replies = [
                Reply("Yes", Hints(roles={naming[0]: "line", name: "line"})),
                Reply("No", Hints(roles={name: "ignore"})),
            ]
            text = f'Column "{name}" names known lines too ({words.some(known, 3)}). Are they in the trial?'
            table.ask(text, replies, name)
            naming.append(name)
    return naming or [""]
