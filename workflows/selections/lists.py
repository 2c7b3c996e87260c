"""Which of a cohort's selections is its list, and whose that is. Every screen and command asks here."""

from collections.abc import Sequence

from storage.queries.selections import Selection
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.state import State


def selections_of(workspace: Workspace, cohort_id: int) -> list[State]:
    """Oldest first."""
    return [log.load(workspace, each.id) for each in log.list_selections(workspace, cohort_id)]


def cohort_list(workspace: Workspace, cohort_id: int) -> State | None:
    return list_among(selections_of(workspace, cohort_id), workspace.user)


def list_among(states: Sequence[State], user: str) -> State | None:
    """The latest meeting's list; else the user's own; else the imported one; else the only colleague's.

    A selection without a decision is passed over for one that has some. Where several colleagues have
    lists and no meeting has settled them, the cohort has none.
    """
    if meetings := [each for each in states if each.joins]:
        return meetings[-1]
    begun = [each for each in states if each.has_decisions] or list(states)
    one_breeder = len({each.selection.breeder for each in begun}) == 1
    for choices in (
        [each for each in begun if each.selection.breeder == user],
        [each for each in begun if each.follows_files],
        [each for each in begun if each.selection.breeder is None],
        begun if one_breeder else [],
    ):
        if choices:
            return latest(choices)
    return None


def latest(states: Sequence[State]) -> State:
    """The newest that is open, or else the one that was finished last."""
    return max(states, key=lambda each: (not each.finished, each.selection.finished_at, each.selection.id))


def whose(selection: Selection) -> str:
    return f"{selection.breeder}'s" if selection.breeder else "the programme's"


def titled(selection: Selection) -> str:
    """As in "Organic (Ana's)"."""
    return f"{selection.name} ({whose(selection)})"


def unless_the_list(workspace: Workspace, selection: Selection) -> str:
    """A sentence on which list is the cohort's. Nothing if this one is."""
    found = cohort_list(workspace, selection.cohort_id)
    if found is None:
        return "The cohort has no list until a meeting settles one."
    return "" if found.selection.id == selection.id else f"The cohort's list is {titled(found.selection)}."


def replaced_by_meeting(states: Sequence[State], selection: Selection) -> str:
    """A sentence if a meeting has settled this selection, so that deciding in it changes no list."""
    final = next((each for each in reversed(states) if each.joins), None)
    if final is None or not final.finished or final.selection.id == selection.id:
        return ""
    return f"The cohort's list is now {final.selection.name}. Deciding here does not change it."


def described(workspace: Workspace, state: State) -> str:
    """Whose list this is, whether it is the cohort's, and which others hold decisions that it lacks."""
    selection = state.selection
    name = f"{titled(selection)}{'' if state.finished else ', which is under way'}"
    if elsewhere := unless_the_list(workspace, selection):
        return f"This is {name}. {elsewhere}"
    others = [
        titled(each.selection)
        for each in selections_of(workspace, selection.cohort_id)
        if each.has_decisions
        and each.selection.id not in (selection.id, *state.joins)
        and not (state.follows_files and each.selection.import_id)
    ]
    return f"The cohort's list is {name}." + (f" Other lists: {', '.join(others)}." if others else "")
