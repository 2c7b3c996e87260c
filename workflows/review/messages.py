"""What a browser says of one key press or click."""

from dataclasses import dataclass
from typing import Any

from recommender.errors import UserError
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, EventKind
from workflows.selections.cross_log import ParentPair

_UNREADABLE = "The browser sent something that cannot be read."


@dataclass(frozen=True)
class SentEvent:
    """A message whose parts are of the right kinds."""

    id: str
    kind: EventKind
    database: str | None
    selection: str | None
    sender: str | None
    """The tab."""
    seen: str | None
    """The uid of the log's last event, as far as the tab knew it."""
    follows: list[str]
    """The unsent messages that it knew of."""
    held: bool
    """Whether it was refused before, so that its sender's other messages may have passed it."""
    reopens: str | None
    """The uid of the last event of a finished selection that the breeder has chosen to reopen."""
    data_version: int | None
    undoes: str | None
    next: int | None
    """The entry that came on the card."""
    upcoming: list[str] | None
    """In a cross plan, the parents of the proposed cross that came on the card."""
    diversity: int | None
    """In a cross plan, where its control has been moved to."""

    @classmethod
    def read(cls, message: dict[str, Any]) -> "SentEvent":
        if message.get("kind") not in (EventKind.MARK, EventKind.UNDO, EventKind.REFIT, EventKind.PLANNING):
            raise UserError(_UNREADABLE)
        texts = ("database", "sender", "seen", "reopens", "undoes")
        return cls(
            id=str(message.get("id")),
            kind=EventKind(message["kind"]),
            selection=addressee(message),
            follows=_texts(message, "follows") or [],
            held=bool(message.get("held")),
            data_version=_part(message, "dataVersion", int),
            next=_part(message, "next", int),
            upcoming=_texts(message, "upcoming"),
            diversity=_part(message, "diversity", int),
            **{name: _part(message, name, str) for name in texts},
        )


def addressee(message: dict[str, Any]) -> str | None:
    """The uid of the selection that it was made in, or of the copy that the breeder has sent it on to."""
    uid = message.get("movedTo") or message.get("selection")
    return None if uid is None else str(uid)


def decision_in(message: dict[str, Any], cohort: CohortData) -> Decision:
    """The line is found by name: after a restore, its number may have gone to another line."""
    if (name := _part(message, "name", str)) not in cohort.names:
        raise UserError(f"That line is no longer in cohort {cohort.info.name}.")
    return said_in(message, int(cohort.entry_ids[cohort.names.index(name)]))


def pairs_in(message: dict[str, Any]) -> list[ParentPair]:
    """The crosses that a cross plan's message decides, each once."""
    pairs = _part(message, "crosses", list)
    if not pairs or not all(isinstance(pair, list) and list(map(type, pair)) == [str, str] for pair in pairs):
        raise UserError(_UNREADABLE)
    return list(dict.fromkeys(map(ParentPair._make, pairs)))


def said_in(message: dict[str, Any], entry_id: int = 0) -> Decision:
    index = _part(message, "index", int | float)
    return Decision(
        entry_id=entry_id,
        tags=_texts(message, "tags"),
        shown_index=index if index is not None and 0 <= index <= 1 else None,
        **{part: _part(message, part, str) for part in ("verdict", "destination", "reason", "note")},
    )


def _texts(message: dict[str, Any], name: str) -> list[str] | None:
    listed = _part(message, name, list)
    return None if listed is None else [str(each) for each in listed]


def _part(message: dict[str, Any], name: str, kind: Any) -> Any:
    value = message.get(name)
    if value is not None and not isinstance(value, kind):
        raise UserError(_UNREADABLE)
    return value
