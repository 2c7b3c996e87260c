"""The decisions in a table of lines."""

from collections import Counter
from contextlib import suppress

from storage.formats import words
from storage.formats.contents import Hints, Reply, VerdictWord
from storage.formats.table import SheetTable

_MOST_ASKED = 6


def read(table: SheetTable, column: str) -> list[VerdictWord | None]:
    """A mark that is unclear is no decision until the breeder has said what it means."""
    cells, yes_rejects = table.columns[column], words.key(column) in words.REJECTION_HEADERS
    meaning: dict[str, VerdictWord | None] = {}
    unclear = []
    for cell in dict.fromkeys(cells):
        try:
            meaning[cell] = words.verdict(cell, yes_rejects=yes_rejects)
        except ValueError:
            unclear.append(cell)
    # An x alone ticks a line; beside a tick or "keep" it crosses one out.
    crosses = [cell for cell in meaning if cell.lower() == "x"]
    others = {verdict for cell, verdict in meaning.items() if cell not in crosses}
    if "accept" in others and "reject" not in others and not yes_rejects:
        unclear += crosses
    as_text = Reply("The column holds no decisions", Hints(roles={column: "text"}))
    if len(unclear) > _MOST_ASKED:
        text = f'Column "{column}" has {words.some(unclear)}, which are no decisions. Keep it as text?'
        table.ask(text, [as_text], column)
    for cell in unclear if len(unclear) <= _MOST_ASKED else ():
        row, senses = cells.index(cell), ("undecided", "accept", "reject", "hold")
        answers = [Reply(sense.capitalize(), Hints(cells={f"{column}:{cell}": sense})) for sense in senses]
        text = f'In column "{column}", {table.row(row)}, which decision is "{cell[:60]}"?'
        table.ask(text, [*answers, as_text], column, [row])
    meaning |= dict.fromkeys(unclear)
    return [meaning[cell] for cell in cells]


def ask_about_text(table: SheetTable, columns: list[str]) -> None:
    """A column of nothing but words such as keep and drop may hold decisions, whatever its header."""
    for column in (name for name in columns if name not in table.hints.roles):
        cells = set(table.texts(column)) - {""}
        spelt_out = [cell for cell in cells if len(cell) > 3 and not words.is_flag(cell)]
        with suppress(ValueError):
            if len(spelt_out) == len(cells) and {"accept", "reject"} <= set(map(words.verdict, cells)):
                replies = [
                    Reply("Yes", Hints(kind="lines", roles={column: "decision"})),
                    Reply("No, keep it as text", Hints(roles={column: "text"})),
                ]
                table.ask(
                    f'Does column "{column}" ({words.some(sorted(cells))}) hold decisions?', replies, column
                )
                return


def reject_blanks(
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
