"""Taking in a browser's outbox. An event may arrive twice, late, or from a second tab; it counts once."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from recommender.errors import UserError
from storage.database import now
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, EventKind, Selection
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.state import State

LARGEST_BATCH = 500
_UNREADABLE = "The browser sent something that cannot be read. Reload the page."


@dataclass(frozen=True)
class Receipt:
    stored: list[str] = field(default_factory=list)
    """The ids of the events that are on disk."""
    refused: dict[str, str] = field(default_factory=dict)
    """For an event that sending again cannot help, or that another decision has overtaken: why."""


def deliver(workspace: Workspace, selection: Selection, outbox: list[dict[str, Any]]) -> Receipt:
    """Store the events in order and commit. If that raises, nothing is stored and the browser keeps them."""
    receipt = Receipt()
    if not outbox:
        return receipt
    cohort = load_cohort(workspace, selection.cohort_id)
    with log.writing(workspace, selection.id) as writer:
        known = {event.uid for event in writer.state.events}
        for sent in outbox[:LARGEST_BATCH]:
            uid = str(sent.get("id"))
            try:
                if uid not in known and _store(writer, cohort, uid, sent):
                    receipt.refused[uid] = "A later decision was made elsewhere, and that one stands."
                else:
                    receipt.stored.append(uid)
            except UserError as error:
                receipt.refused[uid] = str(error)
            known.add(uid)
    return receipt


def _store(writer: log.Writer, cohort: CohortData, uid: str, sent: dict[str, Any]) -> bool:
    """Returns whether the event was overtaken."""
    kind = sent.get("kind")
    # The browser says how long ago, not when, so its clock may be wrong.
    made_at = now() - timedelta(milliseconds=min(max(_part(sent, "age", int) or 0, 0), 10**12))
    detail = {"sender": _part(sent, "sender", str), "next": _part(sent, "next", int)}
    fields: dict[str, Any] = {"uid": uid, "made_at": made_at, "detail": detail}
    if (seen := _part(sent, "dataVersion", int)) is not None:
        fields["data_version"] = min(max(seen, 0), writer.data_version)
    if kind == EventKind.MARK:
        fields["marks"] = log.checked(cohort, [_mark(sent)])
        if _overtaken(writer.state, sent, fields):
            detail["overtaken"] = True
    elif kind == EventKind.UNDO:
        detail["undoes"] = _part(sent, "undoes", str)
    elif kind != EventKind.REFIT:
        raise UserError(_UNREADABLE)
    writer.add(EventKind(kind), **fields)
    return "overtaken" in detail


def _mark(sent: dict[str, Any]) -> Decision:
    tags = _part(sent, "tags", list)
    index = _part(sent, "index", int | float)
    return Decision(
        entry_id=_part(sent, "line", int),
        verdict=_part(sent, "verdict", str),
        reason=_part(sent, "reason", str),
        note=_part(sent, "note", str),
        tags=None if tags is None else [str(tag) for tag in tags],
        shown_index=index if index is not None and 0 <= index <= 1 else None,
    )


def _overtaken(state: State, sent: dict[str, Any], fields: dict[str, Any]) -> bool:
    """Whether the line has a newer verdict, from elsewhere, that this browser had not seen."""
    (mark,) = fields["marks"]
    standing = state.of(mark.entry_id).event
    return bool(
        mark.verdict
        and standing
        and standing.id > (_part(sent, "position", int) or 0)
        and standing.detail.get("sender") != fields["detail"]["sender"]
        and standing.made_at > fields["made_at"]
    )


def _part(sent: dict[str, Any], name: str, kind: Any) -> Any:
    value = sent.get(name)
    if value is not None and not isinstance(value, kind):
        raise UserError(_UNREADABLE)
    return value
