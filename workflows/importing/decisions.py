"""Storing a file's decisions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from storage.database import Connection
from storage.queries import cohorts, selections
from storage.queries.cohorts import CohortInfo
from storage.queries.lines import Listing
from storage.queries.selections import Decision, Event, EventKind, Selection, Verdict
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.job import ImportJob
from workflows.selections.log import Writer
from workflows.selections.settings import Settings

_NEARLY_ALL = 0.95


def marks_in(listings: Iterable[Listing]) -> list[Decision]:
    decided = {each.entry_id: each.facts for each in listings if each.entry_id and "decision" in each.facts}
    return [Decision(entry, facts["decision"], note=facts.get("note")) for entry, facts in decided.items()]


def record(
    workspace: Workspace, connection: Connection, cohort_id: int, import_id: int, marks: Iterable[Decision]
) -> tuple[int, int]:
    """Add the decisions that earlier files did not hold; returns how many are new, and how many overturn one.

    A decision that is only repeated keeps the trait values that it was first imported with, and does not
    overturn a correction made in the app.
    """
    imported = selections.imported_selection(connection, cohort_id)
    log = selections.read_events(connection, imported.id) if imported else []
    known = {mark.entry_id: mark.verdict for event in log if _is_from_a_file(event) for mark in event.marks}
    news = tuple(mark for mark in marks if known.get(mark.entry_id) != mark.verdict)
    if news and imported:
        selections.append(
            connection, imported.id, Event(EventKind.MARK, workspace.user, import_id, marks=news)
        )
    elif news:
        selections.add_imported_selection(connection, cohort_id, import_id, workspace.user, news)
    overturned = sum(mark.entry_id in known for mark in news)
    return len(news) - overturned, overturned


def record_again(
    workspace: Workspace,
    connection: Connection,
    selection: Selection,
    log: Iterable[Event],
    listings: Mapping[int, Iterable[Listing]],
    entry_ids: Collection[int],
) -> None:
    """Put a deleted imported selection back, with what the remaining imports say of the remaining entries.

    It keeps its place among the programme's selections, and the steps of its `log` taken in the app.
    """
    said = {
        import_id: marks
        for import_id, own in listings.items()
        if (marks := marks_in(each for each in own if each.entry_id in entry_ids))
    }
    if not said:
        return
    selections.put_back(connection, replace(selection, import_id=min(said)))
    for import_id, marks in said.items():
        record(workspace, connection, selection.cohort_id, import_id, marks)
    for event in log:
        if not _is_from_a_file(event):
            left = tuple(mark for mark in event.marks if mark.entry_id in entry_ids)
            selections.append(connection, selection.id, replace(event, marks=left))


def store_decisions(job: ImportJob, cohort: CohortInfo, listings: Iterable[Listing]) -> bool:
    """True if any is new."""
    added, overturned = record(job.workspace, job.connection, cohort.id, job.import_id, marks_in(listings))
    if overturned:
        job.report.changed.append(f"{counted(overturned, 'imported decision')} in {cohort.name}.")
    if added and cohort.candidates:
        job.report.changed.append(f"{counted(added, 'decision')} added to {cohort.name}.")
    return bool(added or overturned)


def carry_on(job: ImportJob, marks_by_cohort: dict[int, Sequence[Decision]]) -> None:
    """Where the latest cohort was begun in a spreadsheet, open a selection that goes on from there."""
    latest = cohorts.list_cohorts(job.connection, job.programme_id)[-1]
    marks = marks_by_cohort.get(latest.id, ())
    others = [
        s for s in selections.list_selections(job.connection, job.programme_id) if s.cohort_id == latest.id
    ]
    if not 0 < len(marks) < _NEARLY_ALL * latest.candidates or [s.import_id for s in others] != [
        job.import_id
    ]:
        return
    selection = selections.add_selection(job.connection, latest.id, "Selection 1", job.workspace.user)
    accepted = sum(mark.verdict == Verdict.ACCEPT for mark in marks)
    writer = Writer(job.workspace, job.connection, selection.id)
    writer.add(
        EventKind.SETTINGS, detail=Settings(max(Settings.usual(latest.candidates).target, accepted)).to_json()
    )
    writer.add(EventKind.MARK, marks=tuple(marks))
    job.report.assumed.append(
        f"{latest.name} is partly decided, so a selection goes on from its {counted(len(marks), 'decision')}."
    )


def _is_from_a_file(event: Event) -> bool:
    """Whatever is done in the app is done in a round."""
    return not event.round
