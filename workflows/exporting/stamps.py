"""What a workbook held when it left, so that the breeder's edits can be told from the app's."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC
from hashlib import sha256

from recommender.errors import UserError
from storage.formats.marked_up import LoggedStep, MarkedUp, Stamp
from storage.queries import imports
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, Event, EventKind, Selection, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.selections import lists, log
from workflows.selections.state import UNREVIEWED, Standing, State, fold

TAKEN_BACK = "take back"
"""In an exported log, the action that leaves a line undecided again."""


class OtherSelection(UserError):
    """The workbook was exported from `selection`, which is not the one that it was brought to."""

    def __init__(self, message: str, selection: Selection) -> None:
        super().__init__(message)
        self.selection = selection


@dataclass(frozen=True)
class AsExported:
    standings: Mapping[int, Standing]
    in_log: bool
    """Whether the selection's log still begins as it did then. After a restore it may not."""
    data_version: int | None = None
    """Of the trait values that the workbook shows."""

    def of(self, entry_id: int) -> Standing:
        return self.standings.get(entry_id, UNREVIEWED)


def stamp_for(workspace: Workspace, cohort: CohortData, state: State) -> Stamp:
    version = max(cohort.versions, default=0)
    imported_at = _import_times(workspace).get(version, 0)
    return Stamp(state.selection.lasting_uid, len(state.events), version, _digest(state.events), imported_at)


def source_of(workspace: Workspace, workbook: MarkedUp) -> Selection | None:
    """The selection that the workbook was exported from, if the programme has it."""
    named = workbook.stamp and workbook.stamp.selection
    return next((each for each in log.list_selections(workspace) if each.lasting_uid == named), None)


def as_exported(
    workspace: Workspace, cohort: CohortData, state: State, workbook: MarkedUp
) -> AsExported | None:
    """None where that cannot be known."""
    stamp, source = workbook.stamp, source_of(workspace, workbook)
    if not (stamp and source):
        return None
    if source.id != state.selection.id:
        there = load_cohort(workspace, source.cohort_id).info.name
        raise OtherSelection(
            f"{workbook.file} belongs to another selection: {lists.titled(source)}, on cohort {there}.",
            source,
        )
    then = fold(state.selection, state.events[: stamp.events])
    logged = None if workbook.log is None else _replayed(cohort, workbook.log)
    if stamp.digest:
        in_log = stamp.digest == _digest(then.events)
        times = _import_times(workspace)
        version: int | None = max((each for each, at in times.items() if at <= stamp.imported_at), default=0)
    else:
        in_log = (
            logged is not None
            and len(then.events) == stamp.events
            and _verdicts(logged) == _verdicts(then.standings)
        )
        version = None if source.first_uid else stamp.data_version
    if in_log:
        return AsExported(then.standings, True, version)
    return None if logged is None else AsExported(logged, False, version)


def _replayed(cohort: CohortData, steps: list[LoggedStep]) -> dict[int, Standing]:
    """What the workbook's own copy of the log adds up to."""
    entry_of = dict(zip(cohort.names, cohort.entry_ids.tolist(), strict=True))
    event, standings = Event(EventKind.MARK, "", 0), dict[int, Standing]()
    for step in steps:
        if (entry := entry_of.get(step.line)) and not step.status:
            verdict = (
                step.action if step.action in list(Verdict) else "" if step.action == TAKEN_BACK else None
            )
            tags = step.tags.split("; ") if step.tags else None
            mark = Decision(
                entry, verdict, step.reason or None, step.note or None, tags, None, step.destination or None
            )
            standings[entry] = standings.get(entry, UNREVIEWED).after(mark, event)
    return standings


def _verdicts(standings: Mapping[int, Standing]) -> dict[int, str]:
    return {entry: each.verdict for entry, each in standings.items() if each.verdict}


def _digest(events: tuple[Event, ...]) -> str:
    return sha256(" ".join(event.uid for event in events).encode()).hexdigest()[:12]


def _import_times(workspace: Workspace) -> dict[int, int]:
    """In microseconds. Unlike its id, an import's time is the same after a move to another database."""
    with workspace.read() as connection:
        known = imports.list_imports(connection, workspace.programme.id)
    return {each.id: round(each.made_at.replace(tzinfo=UTC).timestamp() * 1e6) for each in known}
