"""The cells that a breeder has changed in a workbook: since it was exported, and since it was last here."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from uuid import uuid4

from recommender.errors import UserError
from storage.formats.marked_up import ACCEPTED, MarkedUp
from storage.formats.out.workbook import fitted
from storage.formats.text import tidied
from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, Event, Verdict
from workflows.catalogue import spelling
from workflows.exporting.stamps import AsExported
from workflows.selections.state import Standing, State

PARTS = ("verdict", "destination", "reason", "note", "tags")
LineCells = dict[str, str]
"""One line's text, by part."""
_FEW = 2
"""So many lines may all be changed back in a workbook in which others are marked."""


@dataclass(frozen=True)
class MarkedLine:
    cells: LineCells = field(default_factory=dict)
    """All that the workbook says of the line, whichever sheet says it."""
    edited: dict[str, str] = field(default_factory=dict)
    """The place of each part that differs from the export."""


@dataclass(frozen=True)
class EarlierReturns:
    """The steps that this export has already brought."""

    events: list[Event]
    copy: str
    """Names this copy of the export."""
    same_copy: bool
    """False if they came in another copy, whose changes this one knows nothing of."""

    def cells(self, line: str) -> LineCells:
        return {
            part: cell for each in self.events for part, cell in each.detail["cells"].get(line, {}).items()
        }


def written(source: Standing | Decision, part: str) -> str:
    value = getattr(source, part)
    return "; ".join(value or ()) if part == "tags" else value or ""


def same(cell: str, stored: str) -> bool:
    """But for white space and unseen signs, which spreadsheets and readers tidy, and a CSV's apostrophe."""

    def words(text: str) -> list[str]:
        return tidied(text).removeprefix("'").split()

    return cell == stored or words(cell) in (words(stored), words(fitted(stored)))


def tags_in(cell: str, known: Collection[str]) -> list[str]:
    """Commas part tags as semicolons do, but for those inside a tag that the line has."""
    tags: list[str] = []
    for part in cell.split(";"):
        tags += [tag for tag in known if same(part, tag)] or map(str.strip, part.split(","))
    return list(dict.fromkeys(filter(None, tags)))


def marked_lines(
    cohort: CohortData, workbook: MarkedUp, exported: AsExported, notices: list[str]
) -> dict[int, MarkedLine]:
    """The workbook's candidates by their row in the cohort. What is passed over goes into `notices`."""
    found = _find_lines(cohort, workbook, notices)
    lines: dict[int, MarkedLine] = {}
    cleared = []
    for sheet_row in (each for rows in workbook.sheets.values() for each in rows if each.line in found):
        row = found[sheet_row.line]
        then, line = exported.of(cohort.entry_ids[row]), lines.setdefault(row, MarkedLine())
        if then.verdict and not sheet_row.verdict and not cohort.is_check[row]:
            cleared.append(sheet_row.line)
        for part in PARTS:
            cell = getattr(sheet_row, part)
            if cell is None or same(cell, written(then, part)):
                if cell is not None or part == "destination" or (part == "verdict" and not then.verdict):
                    line.cells.setdefault(part, written(then, part))
            elif part in line.edited and line.cells[part] != cell:
                raise UserError(
                    f'{sheet_row.line} is "{line.cells[part][:60]}" in {line.edited[part]} and "{cell[:60]}" '
                    f"in {sheet_row.place}. Make the two agree."
                )
            else:
                line.cells[part], line.edited[part] = cell, sheet_row.place
    listed = (
        {found.get(each.line) for each in workbook.sheets[ACCEPTED]} if ACCEPTED in workbook.sheets else lines
    )
    edited = {row for row, line in lines.items() if line.edited}
    deleted = {
        row: cohort.names[row]
        for entry, row in cohort.row_of.items()
        if exported.of(entry).verdict == Verdict.ACCEPT
        and not (row in listed or row in edited or cohort.is_check[row])
    }
    checks = [cohort.names[row] for row in sorted(edited) if cohort.is_check[row]]
    for names, notice in (
        (
            deleted.values(),
            "Deleting a row changes nothing, so write reject to drop these accepted lines: {}.",
        ),
        (cleared, "A cleared decision changes nothing, so write hold to reopen these: {}."),
        (checks, "Checks are never candidates, so these were left out: {}."),
    ):
        notices += [notice.format(some(dict.fromkeys(names)))] if names else []
    return {row: line for row, line in lines.items() if not cohort.is_check[row] and row not in deleted}


def earlier_returns(state: State, workbook: MarkedUp, user: str, edited: Collection[str]) -> EarlierReturns:
    """`edited` are the lines that differ from the export.

    A cell that holds what was exported has either been changed back, or is in a second copy that a
    colleague marked. A second copy comes from someone else or under another name, with marks of its own.
    """
    stamp = str(workbook.stamp) if workbook.stamp else ""
    returns = [step.event for step in state.steps if step.event.detail.get("workbook") == stamp and stamp]
    own = [each for each in returns if each.made_by == user]
    namesakes = [each for each in own if each.detail["file"] == workbook.file]
    if own:
        copy = (namesakes or own)[-1].detail["copy"]
        events = [each for each in returns if each.detail["copy"] == copy]
        before = {line for each in events for line in each.detail["cells"]}
        gone = len(before - set(edited))
        if before >= set(edited) or (namesakes and gone <= max(_FEW, len(before) // 2)):
            return EarlierReturns(events, copy, same_copy=True)
    return EarlierReturns(returns, uuid4().hex, same_copy=not returns)


def _find_lines(cohort: CohortData, workbook: MarkedUp, notices: list[str]) -> Mapping[str, int]:
    """The cohort's row for each name in the workbook."""
    row_of = {name: row for row, name in enumerate(cohort.names)}
    names = dict.fromkeys(each.line for rows in workbook.sheets.values() for each in rows)
    # A CSV of ours has an apostrophe before a name that would run as a formula.
    plain = {name: name if name in row_of else name.removeprefix("'") for name in names}
    matched = spelling.match(set(plain.values()), row_of)
    unknown = [name or "(no name)" for name in names if plain[name] not in matched]
    if 2 * len(unknown) > len(names):
        raise UserError(
            f"Most lines of {workbook.file} are not in cohort {cohort.info.name}: {some(unknown)}. "
            "Open the selection that it was exported from."
        )
    if unknown:
        notices.append(f"Not in cohort {cohort.info.name}, so left out: {some(unknown)}.")
    return {name: row_of[matched[plain[name]]] for name in names if plain[name] in matched}
