"""Taking back a marked-up workbook: what the breeder changed in it, set against what changed in the app."""

from collections.abc import Collection
from dataclasses import dataclass

from recommender.errors import UserError
from storage.formats.marked_up import ACCEPTED, MarkedRow, MarkedUp
from storage.formats.out.tables import Table
from storage.formats.text import tidied
from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, Destination, EventKind, Selection, Verdict
from workflows.catalogue import spelling
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.selections import log, verdicts
from workflows.selections.state import Standing, State, fold

_PARTS = ("verdict", "destination", "reason", "note", "tags")


class OtherSelection(UserError):
    """The workbook was exported from `selection`, which is not the one that it was brought to."""

    def __init__(self, message: str, selection: Selection) -> None:
        super().__init__(message)
        self.selection = selection


@dataclass(frozen=True)
class Change:
    line: str
    now: Standing
    mark: Decision
    conflict: bool
    """Whether it would replace something that the workbook's writer had not seen."""


@dataclass(frozen=True, eq=False)
class WorkbookReturn:
    state: State
    workbook: MarkedUp
    changes: list[Change]
    """Conflicts first, then overturned decisions."""
    notices: list[str]

    @property
    def conflicts(self) -> list[Change]:
        return [change for change in self.changes if change.conflict]


def plan(workspace: Workspace, selection: Selection, workbook: MarkedUp) -> WorkbookReturn:
    """What importing would do. Only cells that differ from the export count, wherever their rows now are."""
    cohort, state = load_cohort(workspace, selection.cohort_id), log.load(workspace, selection.id)
    notices = list(workbook.assumed)
    exported = _as_exported(workspace, state, workbook, notices)
    found = _find_lines(cohort, workbook, notices)
    edits: dict[int, dict[str, tuple[str, str]]] = {}
    cleared = []
    for sheet_row in (each for rows in workbook.sheets.values() for each in rows if each.line in found):
        row = found[sheet_row.line]
        then = exported.of(cohort.entry_ids[row])
        if then.verdict and not sheet_row.verdict and not cohort.is_check[row]:
            cleared.append(sheet_row.line)
        for part, written in _edited(sheet_row, then).items():
            other, place = edits.setdefault(row, {}).setdefault(part, (written, sheet_row.place))
            if other != written:
                raise UserError(
                    f'{sheet_row.line} is "{other[:60]}" in {place} and "{written[:60]}" in '
                    f"{sheet_row.place}. Make the two agree."
                )
    checks = [cohort.names[row] for row in edits if cohort.is_check[row]]
    listed = {found.get(each.line) for each in workbook.sheets.get(ACCEPTED, ())}
    everywhere = set(found.values())
    deleted = [
        cohort.names[row]
        for row in verdicts.accepted_rows(cohort, exported).tolist()
        if row not in (listed if ACCEPTED in workbook.sheets else everywhere) and row not in edits
    ]
    for names, notice in (
        (deleted, "Deleting a row changes nothing, so write reject to drop these accepted lines: {}."),
        (cleared, "A cleared decision changes nothing, so write hold to reopen these: {}."),
        (checks, "Checks are never candidates, so these were left out: {}."),
    ):
        notices += [notice.format(some(dict.fromkeys(names)))] if names else []
    changes = [
        change
        for row, parts in sorted(edits.items())
        if not cohort.is_check[row] and (change := _change(cohort, row, parts, exported, state))
    ]
    log.checked(cohort, [change.mark for change in changes])
    changes.sort(key=lambda each: (not each.conflict, not (each.mark.verdict and each.now.verdict)))
    return WorkbookReturn(state, workbook, changes, notices)


def changes_table(changes: list[Change]) -> Table:
    def said(source: Standing | Decision) -> str:
        parts = {part: written for part in _PARTS if (written := _written(source, part))}
        if isinstance(source, Standing) and source.destination == Destination.ADVANCE:
            del parts["destination"]
        return ", ".join(each if part == "verdict" else f"{part}: {each}" for part, each in parts.items())

    return Table(
        ["Line", "In the app", "Decided by", "In the workbook"],
        [
            [
                each.line,
                said(each.now) or verdicts.NOT_REVIEWED,
                each.now.event.made_by if each.now.event else "",
                said(each.mark) or "text removed",
            ]
            for each in changes
        ],
    )


def apply(workspace: Workspace, planned: WorkbookReturn, overrule: Collection[str] = ()) -> str:
    """Record the changes as one step. In a conflict the app's stands, but for the lines in `overrule`."""
    taken = set(overrule)
    marks = tuple(each.mark for each in planned.changes if not each.conflict or each.line in taken)
    stamp, selection = planned.workbook.stamp, planned.state.selection
    with log.writing(workspace, selection.id) as writer:
        if writer.state.position != planned.state.position:
            raise UserError(f"{selection.name} has just changed. Look at the changes again.")
        # The breeder decided on the values in the workbook, whatever has been imported since.
        seen = stamp.data_version if stamp and stamp.selection == selection.uid else writer.data_version
        if marks:
            writer.add(EventKind.MARK, marks=marks, data_version=min(seen, writer.data_version))
    kept = len(planned.changes) - len(marks)
    done = f"Changed {counted(len(marks), 'line')} from {planned.workbook.file}."
    return f"{done} Kept the app's side of {counted(kept, 'conflict')}." if kept else done


def _as_exported(workspace: Workspace, state: State, workbook: MarkedUp, notices: list[str]) -> State:
    """The selection when the workbook was made; an empty one where that cannot be known."""
    stamp = workbook.stamp
    source = next(
        (each for each in log.list_selections(workspace) if stamp and each.uid == stamp.selection), None
    )
    if source and source.id != state.selection.id:
        cohort, owner = load_cohort(workspace, source.cohort_id).info, source.breeder or "the programme"
        raise OtherSelection(
            f"{workbook.file} belongs to another selection: {source.name} of {owner}, "
            f"on cohort {cohort.name}.",
            source,
        )
    if stamp and source and stamp.events <= len(state.events):
        return fold(state.selection, state.events[: stamp.events])
    notices.append(
        f"Nothing shows that {workbook.file} was exported from this selection, so all its decisions are "
        "read, and each that differs from one in the app is a conflict."
    )
    return fold(state.selection, ())


def _find_lines(cohort: CohortData, workbook: MarkedUp, notices: list[str]) -> dict[str, int]:
    """The cohort's row for each name in the workbook."""
    row_of = {name: row for row, name in enumerate(cohort.names)}
    written = dict.fromkeys(each.line for rows in workbook.sheets.values() for each in rows)
    # A CSV of ours has an apostrophe before a name that would run as a formula.
    plain = {name: name if name in row_of else name.removeprefix("'") for name in written}
    matched = spelling.match(set(plain.values()), row_of)
    unknown = [name or "(no name)" for name in written if plain[name] not in matched]
    if 2 * len(unknown) > len(written):
        raise UserError(
            f"Most lines of {workbook.file} are not in cohort {cohort.info.name}: {some(unknown)}. "
            "Open the selection that it was exported from."
        )
    if unknown:
        notices.append(f"Not in cohort {cohort.info.name}, so left out: {some(unknown)}.")
    return {name: row_of[matched[plain[name]]] for name in written if plain[name] in matched}


def _written(source: Standing | Decision, part: str) -> str:
    value = getattr(source, part)
    return "; ".join(value or ()) if part == "tags" else value or ""


def _same(first: str, second: str) -> bool:
    """But for white space and unseen signs, which spreadsheets and readers tidy, and a CSV's apostrophe."""
    return tidied(first).removeprefix("'").split() == tidied(second).removeprefix("'").split()


def _tags(cell: str, known: Collection[str]) -> list[str]:
    """Commas part tags as semicolons do, but for those inside a tag that the line has."""
    tags: list[str] = []
    for part in cell.split(";"):
        tags += [tag for tag in known if _same(tag, part)] or map(str.strip, part.split(","))
    return list(dict.fromkeys(filter(None, tags)))


def _edited(row: MarkedRow, then: Standing) -> dict[str, str]:
    cells = {part: getattr(row, part) for part in _PARTS}
    return {
        part: cell
        for part, cell in cells.items()
        if cell is not None and not _same(cell, _written(then, part))
    }


def _change(
    cohort: CohortData, row: int, edits: dict[str, tuple[str, str]], exported: State, state: State
) -> Change | None:
    entry = int(cohort.entry_ids[row])
    then, now = exported.of(entry), state.of(entry)
    new = {part: written for part, (written, _) in edits.items()}
    if "tags" in new:
        new["tags"] = "; ".join(_tags(new["tags"], now.tags))
    # A reason goes with its verdict: the one written beside it, or else the one exported.
    meant = new.get("verdict", then.verdict)
    if "destination" in new and meant != Verdict.ACCEPT:
        raise UserError(
            f"{cohort.names[row]} has a destination in {edits['destination'][1]}, but is not accepted. "
            "Write accept as its decision, or clear the destination."
        )
    new = {part: written for part, written in new.items() if not _same(written, _written(now, part))}
    if not new:
        return None
    clashes = {part: _written(now, part) != _written(then, part) for part in _PARTS}
    clashes["verdict"] = now.event != then.event
    for part in ("reason", "destination"):
        clashes[part] |= clashes["verdict"] and now.verdict != meant
    verdict = meant if meant != now.verdict and {"verdict", "reason", "destination"} & new.keys() else None
    tags = list(filter(None, new["tags"].split("; "))) if "tags" in new else None
    mark = Decision(entry, verdict and Verdict(verdict), new.get("reason"), new.get("note"), tags)
    mark = mark._replace(destination=new.get("destination"))
    return Change(cohort.names[row], now, mark, any(clashes[part] for part in new))
