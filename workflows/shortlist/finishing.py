"""What a breeder should know before a list leaves the app."""

from collections.abc import Iterator

from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Destination, Verdict
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.selections import lists, verdicts
from workflows.selections.state import DESTINATIONS, State
from workflows.shortlist import meeting, stages


def doubts(workspace: Workspace, cohort: CohortData, state: State) -> Iterator[str]:
    if held := verdicts.decisions(cohort, state).count(Verdict.HOLD):
        yield f"Still on hold, and so not in the final list: {counted(held, 'line')}."
    if (over := len(verdicts.accepted_rows(cohort, state)) - state.settings.target) > 0:
        yield f"The list is {counted(over, 'line')} over its target."
    held_for = meeting.held_for(workspace, state)
    if held_for and (left := sum(map(len, held_for.unsettled(state).values()))):
        yield f"The meeting has yet to settle {counted(left, 'line')}."
    if stale := stages.out_of_date(workspace, cohort, state):
        yield stale
    for other in lists.selections_of(workspace, cohort.info.id):
        rows = verdicts.accepted_rows(cohort, other).tolist() if other.selection.import_id else []
        if missed := [cohort.names[row] for row in rows if not state.of(cohort.entry_ids[row]).verdict]:
            yield (
                f"Accepted in {other.selection.name}, but not reviewed here and so not in this list: "
                f"{counted(len(missed), 'line')} ({some(missed)})."
            )


def destinations(cohort: CohortData, state: State) -> str:
    """As in "Next stage: 12 · Test again: 3". Nothing while all go to the next stage."""
    counts = {each: len(verdicts.accepted_rows(cohort, state, each)) for each in Destination}
    if counts[Destination.ADVANCE] == sum(counts.values()):
        return ""
    return " · ".join(f"{DESTINATIONS[each]}: {count:,}" for each, count in counts.items() if count)
