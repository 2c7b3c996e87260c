"""Taking back a marked-up workbook: what the breeder changed in it, set against what changed in the app."""

from collections.abc import Collection
from dataclasses import dataclass

from recommender.errors import UserError
from storage.formats.marked_up import ALL_DECISIONS, MarkedUp
from storage.formats.out.tables import Table
from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Decision, Destination, EventKind, Selection, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.exporting import edits, stamps
from workflows.exporting.edits import PARTS, LineCells, MarkedLine, same, written
from workflows.exporting.stamps import AsExported
from workflows.selections import log, lookup, verdicts
from workflows.selections.state import Standing, State

_WITH_THE_VERDICT = ("reason", "destination")


@dataclass(frozen=True)
class Change:
    line: str
    now: Standing
    mark: Decision
    conflict: bool
    """Whether it would replace something that the workbook's writer had not seen."""
    cells: LineCells
    """Those that it rests on."""


@dataclass(frozen=True, eq=False)
class WorkbookReturn:
    state: State
    workbook: MarkedUp
    changes: list[Change]
    """Conflicts first, then overturned decisions."""
    notices: list[str]
    copy: str
    data_version: int | None

    @property
    def conflicts(self) -> list[Change]:
        return [change for change in self.changes if change.conflict]


def selection_for(
    workspace: Workspace, cohort: CohortInfo, name: str | None, workbook: MarkedUp
) -> Selection:
    """The one named; else the one that the workbook came from, unless it is a colleague's."""
    source = stamps.source_of(workspace, workbook)
    if name is None and source and source.cohort_id == cohort.id and source.breeder in (None, workspace.user):
        return source
    return lookup.existing(workspace, cohort, name)


def plan(workspace: Workspace, selection: Selection, workbook: MarkedUp) -> WorkbookReturn:
    """What importing would do. Only cells that the breeder has changed count, wherever their rows now are."""
    cohort, state = load_cohort(workspace, selection.cohort_id), log.load(workspace, selection.id)
    notices = list(workbook.assumed)
    exported = stamps.as_exported(workspace, cohort, state, workbook)
    if exported is None:
        exported = AsExported({}, in_log=False)
        notices.append(
            f"Nothing shows what {workbook.file} held when it was exported, so all its decisions are read, "
            "and each that differs from one in the app is a conflict."
        )
    lines = edits.marked_lines(cohort, workbook, exported, notices)
    edited = [cohort.names[row] for row, line in lines.items() if line.edited]
    earlier = edits.earlier_returns(state, workbook, workspace.user, edited)
    expected = dict(exported.standings)
    for event in earlier.events if earlier.same_copy else ():
        for mark in event.marks:
            expected[mark.entry_id] = expected.get(mark.entry_id, Standing()).after(mark, event)
    changes = []
    for row, line in sorted(lines.items()):
        name, entry = cohort.names[row], int(cohort.entry_ids[row])
        new = _new_cells(name, line, exported.of(entry), earlier.cells(name))
        if new and (
            change := _change(name, entry, line, new, exported, expected.get(entry, Standing()), state)
        ):
            changes.append(change)
    log.checked(cohort, [change.mark._replace(verdict=change.mark.verdict or None) for change in changes])
    changes.sort(key=lambda each: (not each.conflict, not (each.mark.verdict and each.now.verdict)))
    if not earlier.same_copy and any(change.conflict for change in changes):
        files = some(dict.fromkeys(event.detail["file"] for event in earlier.events))
        notices.append(
            f"This looks like another copy of the workbook that came back as {files}. "
            "Where it lacks the changes of that one, it is in conflict with them."
        )
    if not exported.in_log:
        notices += _lost_since(cohort, state, exported, {change.mark.entry_id for change in changes})
    return WorkbookReturn(state, workbook, changes, notices, earlier.copy, exported.data_version)


def changes_table(changes: list[Change]) -> Table:
    def said(source: Standing | Decision) -> str:
        parts = {part: cell for part in PARTS if (cell := written(source, part))}
        if isinstance(source, Standing) and source.destination == Destination.ADVANCE:
            del parts["destination"]
        return ", ".join(each if part == "verdict" else f"{part}: {each}" for part, each in parts.items())

    def in_workbook(mark: Decision) -> str:
        parts = (verdicts.NOT_REVIEWED if mark.verdict == "" else "", said(mark))
        return ", ".join(filter(None, parts)) or "text removed"

    return Table(
        ["Line", "In the app", "Decided by", "In the workbook"],
        [
            [
                each.line,
                said(each.now) or verdicts.NOT_REVIEWED,
                each.now.event.made_by if each.now.event else "",
                in_workbook(each.mark),
            ]
            for each in changes
        ],
    )


def apply(workspace: Workspace, planned: WorkbookReturn, overrule: Collection[str] = ()) -> str:
    """Record the changes as one step. In a conflict the app's stands, but for the lines in `overrule`."""
    overruling, workbook, selection = set(overrule), planned.workbook, planned.state.selection
    taken = [each for each in planned.changes if not each.conflict or each.line in overruling]
    detail = {
        "workbook": str(workbook.stamp or ""),
        "file": workbook.file,
        "copy": planned.copy,
        "cells": {each.line: each.cells for each in taken},
    }
    with log.writing(workspace, selection.id) as writer:
        if writer.state.events[-1].uid != planned.state.events[-1].uid:
            raise UserError(f"{selection.name} has just changed. Look at the changes again.")
        # The breeder decided on the values in the workbook, whatever has been imported since.
        seen = (
            writer.data_version
            if planned.data_version is None
            else min(planned.data_version, writer.data_version)
        )
        if taken:
            writer.add(EventKind.MARK, marks=[each.mark for each in taken], data_version=seen, detail=detail)
    kept = len(planned.changes) - len(taken)
    done = f"Changed {counted(len(taken), 'line')} in {selection.name} from {workbook.file}."
    if untaught := [
        each.line
        for each in taken
        if each.mark.reason
        and (now := writer.state.of(each.mark.entry_id)).verdict == Verdict.REJECT
        and not now.merit
    ]:
        done += (
            f" The model learns nothing from rejecting {some(untaught)}, as the reason is not one of merit."
        )
    return f"{done} Kept the app's side of {counted(kept, 'conflict')}." if kept else done


def _new_cells(name: str, line: MarkedLine, then: Standing, returned: LineCells) -> LineCells:
    """The line's cells that have changed since the export, or since they were last brought back."""
    if not (line.edited or returned):
        return {}
    new = {
        part: cell
        for part, cell in line.cells.items()
        if not same(cell, returned.get(part, written(then, part)))
    }
    verdict = line.cells.get("verdict", then.verdict)
    if "destination" in new.keys() & line.edited and verdict != Verdict.ACCEPT:
        raise UserError(
            f"{name} has a destination in {line.edited['destination']}, but is not accepted. "
            "Write accept as its decision, or clear the destination."
        )
    for part in _WITH_THE_VERDICT if "verdict" in new else ():
        # What was exported beside one verdict says nothing of another.
        if line.cells.get(part) and (part in line.edited or verdict == then.verdict):
            new[part] = line.cells[part]
    if verdict != Verdict.ACCEPT:
        new.pop("destination", None)
    return new


def _change(
    name: str,
    entry: int,
    line: MarkedLine,
    cells: LineCells,
    exported: AsExported,
    expected: Standing,
    state: State,
) -> Change | None:
    """`expected` is where the line would stand had nobody but the workbook's writer touched it."""
    then, now, new = exported.of(entry), state.of(entry), dict(cells)
    if "tags" in new:
        new["tags"] = "; ".join(edits.tags_in(new["tags"], (*now.tags, *then.tags)))
    if "destination" in new:
        new["destination"] = new["destination"] or Destination.ADVANCE
    # A reason goes with its verdict: the one written beside it, or else the one exported.
    meant = line.cells.get("verdict", written(then, "verdict"))
    overturns = meant != written(now, "verdict") and (
        "verdict" in new or bool(meant and new.keys() & _WITH_THE_VERDICT)
    )
    new = {
        part: cell
        for part, cell in new.items()
        if not same(cell, written(now, part)) or (overturns and cell and part in _WITH_THE_VERDICT)
    }
    if not new:
        return None
    clashes = {part: written(now, part) != written(expected, part) for part in PARTS}
    if exported.in_log:
        clashes["verdict"] = now.event != expected.event
    else:
        clashes = {part: clash and bool(written(now, part)) for part, clash in clashes.items()}
    tags = list(filter(None, new["tags"].split("; "))) if "tags" in new else None
    mark = Decision(entry, meant if overturns else None, new.get("reason"), new.get("note"), tags)
    merit = then.merit if exported.in_log and then.reason and mark.reason == then.reason else None
    conflict = any(clashes[part] for part in new) or (overturns and clashes["verdict"])
    return Change(name, now, mark._replace(destination=new.get("destination"), merit=merit), conflict, cells)


def _lost_since(cohort: CohortData, state: State, exported: AsExported, changed: set[int]) -> list[str]:
    lost = [
        cohort.names[row]
        for entry, row in cohort.row_of.items()
        if exported.of(entry).verdict not in (None, state.of(entry).verdict) and entry not in changed
    ]
    notice = (
        f"{state.selection.name} has gone back in time since the export, as after a restore. These "
        f"were exported with another decision and not changed in the workbook, so they stay as in the app: "
        f'{some(lost)}. To take those too, save the sheet "{ALL_DECISIONS}" as CSV and bring that back.'
    )
    return [notice] if lost else []
