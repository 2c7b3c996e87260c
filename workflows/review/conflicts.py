"""Whether a browser's decision would overturn one that its sender had not seen.

Neither clocks nor the order of arrival can say which of two such decisions was made later.
"""

from storage.queries.selections import Decision, Destination, Event, Verdict
from workflows.review.messages import SentEvent
from workflows.selections.state import DESTINATIONS, Standing, State

_DONE: dict[str, str] = {Verdict.ACCEPT: "accepted", Verdict.REJECT: "rejected", Verdict.HOLD: "held"}


def conflict(state: State, sent: SentEvent, mark: Decision, user: str) -> str | None:
    """What the mark would overturn, in a sentence for `user`; None if nothing."""
    now = state.of(mark.entry_id)
    after = now.after(mark, Event(sent.kind, user, 0))
    for event, theirs in reversed(_unseen(state, sent, mark.entry_id)):
        if what := _overturned(theirs, mark, now, after):
            who = "you have, elsewhere," if event.made_by == user else f"{event.made_by} has"
            return f"Meanwhile {who} {what}."
    return None


def _unseen(state: State, sent: SentEvent, entry_id: int) -> list[tuple[Event, Decision]]:
    # A restore may have taken away the event that was seen last. Then no step counts as seen.
    seen = next((event.id for event in reversed(state.events) if event.uid == sent.seen), 0)
    own = None if sent.held else sent.sender
    return [
        (event, mark)
        for event in (step.event for step in state.steps)
        if event.id > seen and event.uid not in sent.follows
        if own is None or event.detail.get("sender") != own
        for mark in event.marks
        if mark.entry_id == entry_id
    ]


def _overturned(theirs: Decision, mine: Decision, now: Standing, after: Standing) -> str | None:
    differs = (now.verdict, now.destination) != (after.verdict, after.destination)
    # A reason given alone was meant for the verdict that its sender saw.
    if (theirs.verdict is not None or theirs.destination) and (differs or (mine.reason and not mine.verdict)):
        usual = now.destination in (None, Destination.ADVANCE)
        where = "" if usual else f" ({DESTINATIONS[Destination(str(now.destination))].lower()})"
        return f"{_DONE[now.verdict]} it{where}" if now.verdict else "made it undecided again"
    if theirs.reason is not None and now.reason and now.reason != after.reason:
        return f"given the reason “{now.reason}”"
    if theirs.note is not None and now.note and now.note != after.note:
        return f"written the note “{now.note}”"
    if theirs.tags is not None and (lost := [tag for tag in now.tags if tag not in after.tags]):
        return f"tagged it {', '.join(lost)}"
    return None
