"""What a breeder should know before a list leaves the app."""

from collections.abc import Iterator

from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, Destination, EventKind, Selection, Verdict
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.selections import lists, log, verdicts
from workflows.selections.state import DESTINATIONS, FROM_FILE, State
from workflows.shortlist import meeting, stages


def doubts(workspace: Workspace, cohort: CohortData, state: State) -> Iterator[str]:
    if held := verdicts.decisions(cohort, state).count(Verdict.HOLD):
        yield f"Still on hold, and so not in the final list: {counted(held, 'line')}."
    if (over := len(verdicts.accepted_rows(cohort, state)) - state.settings.target) > 0:
        yield f"The list is {counted(over, 'line')} over its target."
    held_for = meeting.held_for(workspace, state)
    if held_for and (left := [row for rows in held_for.unsettled(state).values() for row in rows]):
        names = some(cohort.names[row] for row in left)
        yield f"The meeting has yet to settle {counted(len(left), 'line')}: {names}."
    if stale := stages.out_of_date(workspace, cohort, state):
        yield stale
    missed = [
        mark.entry_id for mark in left_to_files(workspace, cohort, state) if mark.verdict == Verdict.ACCEPT
    ]
    if missed:
        yield (
            "Accepted in the imported decisions, but not reviewed here and so not in this list: "
            f"{counted(len(missed), 'line')} ({some(cohort.names[cohort.row_of[each]] for each in missed)}). "
            "An open selection can take them over: on the Export page, or with the command keep-imported."
        )


def left_to_files(workspace: Workspace, cohort: CohortData, state: State) -> list[Decision]:
    """The imported decisions on the candidates that this selection has not reviewed."""
    return [
        Decision(
            entry,
            theirs.verdict,
            theirs.reason or None,
            destination=theirs.destination,
            merit=theirs.merit if theirs.reason else None,
        )
        for other in lists.selections_of(workspace, cohort.info.id)
        if other.selection.import_id
        for entry, row in cohort.row_of.items()
        if (theirs := other.of(entry)).verdict and not (state.of(entry).verdict or cohort.is_check[row])
    ]


def take_over_imported(workspace: Workspace, cohort: CohortData, selection: Selection) -> int:
    """Make a selection that corrects a few imported decisions the whole list. Returns how many it took."""
    with log.writing(workspace, selection.id) as writer:
        if marks := left_to_files(workspace, cohort, writer.state):
            writer.add(EventKind.MARK, marks=marks, detail={FROM_FILE: True})
    return len(marks)


def destinations(cohort: CohortData, state: State) -> str:
    """As in "Next stage: 12 · Test again: 3". Nothing while all go to the next stage."""
    counts = {each: len(verdicts.accepted_rows(cohort, state, each)) for each in Destination}
    if counts[Destination.ADVANCE] == sum(counts.values()):
        return ""
    return " · ".join(f"{DESTINATIONS[each]}: {count:,}" for each, count in counts.items() if count)
