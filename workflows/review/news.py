"""What every deciding screen is told of its selection: where the log stands, and what others have done."""

from collections.abc import Mapping
from typing import Any

from storage.queries.cohort_data import CohortData
from storage.queries.selections import Event, EventKind
from workflows.core.workspace import Workspace
from workflows.review.cards import CHOICES
from workflows.review.delivery import database_key
from workflows.selections.state import State

MOST_NEWS = 500


def situation(
    workspace: Workspace,
    cohort: CohortData,
    state: State,
    position: int | None,
    names: Mapping[int, str] | None = None,
) -> dict[str, Any]:
    """`position` is how much of the log the tab has heard of. A cross plan gives its crosses' `names`."""
    since = [] if position is None else [each for each in state.events[-MOST_NEWS:] if each.id > position]
    if names is None:
        marked = {mark.entry_id for event in since for mark in event.marks} & cohort.row_of.keys()
        names = {entry: cohort.names[cohort.row_of[entry]] for entry in marked}
    return {
        "database": database_key(workspace.database),
        "selection": state.selection.uid,
        "place": f"{cohort.info.name} · {state.selection.name}",
        "position": state.position,
        "seen": state.events[-1].uid,
        "user": workspace.user,
        "finished": state.finished,
        "viewOnly": not workspace.may_decide,
        "choices": CHOICES,
        "news": [_item(names, state, event, workspace.user) for event in since],
    }


def _item(names: Mapping[int, str], state: State, event: Event, user: str) -> dict[str, Any]:
    decided = [mark for mark in event.marks if mark.verdict and mark.entry_id in names]
    return {
        "id": event.uid,
        "position": event.id,
        "sender": event.detail.get("sender"),
        "by": event.made_by,
        "undo": event.kind == EventKind.UNDO,
        "count": len(decided),
        "name": names[decided[0].entry_id] if decided else None,
        "verdict": decided[0].verdict if decided else None,
        "overruled": [] if event.made_by == user else _overruled(names, state, event, user),
    }


def _overruled(names: Mapping[int, str], state: State, event: Event, user: str) -> list[str]:
    """The lines on which the event changed a verdict of the user's."""
    step = next((each for each in reversed(state.steps) if each.event.id == event.id), None)
    return [
        names[mark.entry_id]
        for mark, before in (zip(event.marks, step.before, strict=True) if step else ())
        if before.event and before.event.made_by == user and mark.verdict not in (None, before.verdict)
        if mark.entry_id in names
    ]
