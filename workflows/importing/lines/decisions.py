"""Storing a file's decisions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from storage.database import Connection
from storage.formats.words import some
from storage.queries import cohorts, lines, selections
from storage.queries.cohorts import CohortInfo
from storage.queries.lines import Listing
from storage.queries.selections import Decision, Event, EventKind, Selection, Verdict
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.job import ImportJob
from workflows.selections.lists import titled
from workflows.selections.log import Writer, begin, lock_cohort
from workflows.selections.settings import Settings
from workflows.selections.state import FROM_FILE, State

_NEARLY_ALL = 0.95
_OPENED = "opened"
"""In an event's detail: the import itself opened the selection."""


def marks_in(listings: Iterable[Listing]) -> list[Decision]:
    decided = {each.entry_id: each.facts for each in listings if each.entry_id and "decision" in each.facts}
    return [Decision(entry, facts["decision"], note=facts.get("note")) for entry, facts in decided.items()]


def record(
    workspace: Workspace, connection: Connection, cohort_id: int, import_id: int, marks: Iterable[Decision]
) -> tuple[tuple[Decision, ...], set[int]]:
    """Add the decisions that earlier files did not hold. Returns those, and the entries decided before.

    A decision that is only repeated keeps the trait values that it was first imported with, and does not
    overturn a correction made in the app.
    """
    imported = selections.imported_selection(connection, cohort_id)
    known = _said_by_files(connection, imported)
    news = tuple(
        mark for mark in marks if mark.entry_id not in known or known[mark.entry_id].verdict != mark.verdict
    )
    if news and imported:
        selections.append(
            connection, imported.id, Event(EventKind.MARK, workspace.user, import_id, marks=news)
        )
    elif news:
        selections.add_imported_selection(connection, cohort_id, import_id, workspace.user, news)
    return news, set(known)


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
    if said:
        selections.put_back(connection, replace(selection, import_id=min(said)))
        for import_id, marks in said.items():
            record(workspace, connection, selection.cohort_id, import_id, marks)
        for event in log:
            if not event.imported:
                left = tuple(mark for mark in event.marks if mark.entry_id in entry_ids)
                selections.append(connection, selection.id, replace(event, marks=left))
    _copy_again(workspace, connection, selection.cohort_id)


def store_decisions(job: ImportJob, cohort: CohortInfo, listings: Iterable[Listing]) -> bool:
    """True if any is new."""
    news, known = record(job.workspace, job.connection, cohort.id, job.import_id, marks_in(listings))
    overturned = sum(mark.entry_id in known for mark in news)
    if overturned:
        job.report.changed.append(f"{counted(overturned, 'imported decision')} in {cohort.name}.")
    if len(news) > overturned and cohort.candidates:
        job.report.changed.append(f"{counted(len(news) - overturned, 'decision')} added to {cohort.name}.")
    writers = _made_in_the_app(job.workspace, job.connection, cohort.id) if news else []
    own = [
        each
        for each in writers
        if each.state.selection.breeder == job.workspace.user and not each.state.finished
    ]
    # A trial list tells what became of a cohort, and is nobody's work in progress.
    joins_in = own[-1:] if not known and not job.options.follows else []
    for writer in writers:
        if not writer.state.finished and (writer.state.follows_files or writer in joins_in):
            _pass_on(job, writer, news)
        else:
            _say_what_stands(job, cohort, writer.state, news)
    return bool(news)


def carry_on(job: ImportJob, marks_by_cohort: dict[int, Sequence[Decision]]) -> None:
    """Where the latest cohort was begun in a spreadsheet, open a selection that goes on from there."""
    latest = cohorts.list_cohorts(job.connection, job.programme_id)[-1]
    marks = marks_by_cohort.get(latest.id, ())
    if not 0 < len(marks) < _NEARLY_ALL * latest.candidates:
        return
    if [each.import_id for each in lock_cohort(job.workspace, job.connection, latest.id)] != [job.import_id]:
        return
    accepted = sum(mark.verdict == Verdict.ACCEPT for mark in marks)
    settings = Settings(max(Settings.usual(latest.candidates).target, accepted))
    name = selections.free_name(job.connection, latest.id, "Selection", 1)
    writer = begin(job.workspace, job.connection, latest, settings, name)
    writer.add(EventKind.MARK, marks=tuple(marks), detail={FROM_FILE: True, _OPENED: True})
    job.report.assumed.append(
        f"{latest.name} is partly decided, so a selection goes on from its {counted(len(marks), 'decision')}."
    )


def _pass_on(job: ImportJob, writer: Writer, news: Sequence[Decision]) -> None:
    """A later file corrects an earlier one, but never what the breeder has decided in the app."""
    state, name = writer.state, titled(writer.state.selection)
    if taken := tuple(_copy(state, mark) for mark in news if not _decided_by_hand(state, mark.entry_id)):
        writer.add(EventKind.MARK, marks=taken, detail={FROM_FILE: True})
        job.report.changed.append(f"{counted(len(taken), 'decision')} in {name}, which is under way.")
    if differing := _differing(job, writer.state, news):
        job.report.warnings.append(
            f"Decided otherwise in {name}, where that decision stays: {some(differing)}."
        )


def _say_what_stands(job: ImportJob, cohort: CohortInfo, state: State, news: Sequence[Decision]) -> None:
    name, decided = titled(state.selection), sum(bool(state.of(mark.entry_id).verdict) for mark in news)
    if not state.finished:
        job.report.warnings.append(
            f"{name} is under way on {cohort.name}, and stays as it is. "
            "The file's decisions are a list of their own."
        )
    elif decided:
        learner = f"{state.selection.breeder}'s later cohorts" if state.selection.breeder else "Later cohorts"
        differing = _differing(job, state, news)
        job.report.warnings.append(
            f"{name} has already decided {decided:,} of these lines. "
            f"{learner} go on learning from those decisions, "
            f"and not from {job.report.file}.{f' The two differ on {some(differing)}.' if differing else ''}"
        )


def _differing(job: ImportJob, state: State, news: Sequence[Decision]) -> list[str]:
    entries = {mark.entry_id for mark in news if state.of(mark.entry_id).verdict not in (None, mark.verdict)}
    if not entries:
        return []
    entry_of = cohorts.entry_ids(job.connection, state.selection.cohort_id)
    return sorted(
        name
        for name, line in lines.line_ids(job.connection, job.programme_id).items()
        if entry_of.get(line) in entries
    )


def _copy_again(workspace: Workspace, connection: Connection, cohort_id: int) -> None:
    """After a removal, make the open selections that follow the files hold what the remaining ones say."""
    said = _said_by_files(connection, selections.imported_selection(connection, cohort_id))
    for writer in _made_in_the_app(workspace, connection, cohort_id):
        events = writer.state.events
        copies = [step.event for step in writer.state.steps if step.event.detail.get(FROM_FILE)]
        untouched = any(each.detail.get(_OPENED) for each in events) and all(
            each.detail.get(FROM_FILE) for each in events[1:]
        )
        if untouched and not said:
            selections.delete_selection(connection, writer.state.selection.id)
        elif not writer.state.finished and any(each.detail.get(FROM_FILE) for each in events):
            for copy in copies:
                writer.add(EventKind.UNDO, detail={"undoes": copy.uid, FROM_FILE: True})
            state = writer.state
            if marks := tuple(
                _copy(state, each) for each in said.values() if not state.of(each.entry_id).verdict
            ):
                writer.add(EventKind.MARK, marks=marks, detail={FROM_FILE: True})


def _made_in_the_app(workspace: Workspace, connection: Connection, cohort_id: int) -> list[Writer]:
    """The cohort's selections but for the imported one, oldest first."""
    # The cohort before its selections, as everywhere, or two writers could wait for each other.
    selections.lock_cohort(connection, workspace.programme.id, cohort_id)
    known = selections.list_selections(connection, workspace.programme.id)
    return [
        Writer(workspace, connection, each.id)
        for each in known
        if each.cohort_id == cohort_id and not each.import_id
    ]


def _copy(state: State, mark: Decision) -> Decision:
    return mark._replace(note=None) if state.of(mark.entry_id).note else mark


def _decided_by_hand(state: State, entry_id: int) -> bool:
    event = state.of(entry_id).event
    return event is not None and not event.detail.get(FROM_FILE)


def _said_by_files(connection: Connection, imported: Selection | None) -> dict[int, Decision]:
    log = selections.read_events(connection, imported.id) if imported else []
    return {mark.entry_id: mark for event in log if event.imported for mark in event.marks}
