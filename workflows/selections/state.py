"""What a selection's log adds up to. The same log always gives the same state."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property

from recommender.rounds import Rounds
from storage.queries.selections import Decision, Destination, Event, EventKind, Selection, Verdict
from workflows.selections.settings import Settings

DESTINATIONS = {
    Destination.ADVANCE: "Next stage",
    Destination.RETEST: "Test again",
    Destination.PARENT: "Parent only",
}
"""As screens name them."""

FROM_FILE = "from_file"
"""In an event's detail: a file's decisions, copied into a selection that goes on from them."""
AGREED_BY_SIDES = "agreed"
"""In the detail of the steps that a meeting starts with: true, or false for what an earlier one settled."""
RESCUED = "rescued"
"""The tag that keeps a line in the running, whatever the limits say."""
USUAL_TAGS = ("reserve", "also a parent")


@dataclass(frozen=True, slots=True)
class Standing:
    """Where one line stands."""

    verdict: str | None = None
    reason: str = ""
    note: str = ""
    tags: tuple[str, ...] = ()
    shown_index: float | None = None
    event: Event | None = None
    """The event that gave the verdict: who, when, in which round and on which data."""
    destination: str | None = None
    """Of every accepted line, and of no other."""
    merit: bool = True
    """False where the reason is not about merit."""

    @property
    def answer(self) -> bool | None:
        """What the model learns from this line, if anything."""
        if self.verdict == Verdict.REJECT and self.merit:
            return False
        return True if self.verdict == Verdict.ACCEPT else None

    def after(self, mark: Decision, event: Event) -> "Standing":
        # A reason belongs to its verdict; notes and tags belong to the line.
        keeps_reason = mark.reason is None and (mark.verdict in (None, self.verdict) or not self.verdict)
        verdict = self.verdict if mark.verdict is None else mark.verdict or None
        accepted = verdict == Verdict.ACCEPT
        return Standing(
            verdict=verdict,
            reason=self.reason if keeps_reason else mark.reason or "",
            note=self.note if mark.note is None else mark.note,
            tags=self.tags if mark.tags is None else tuple(mark.tags),
            shown_index=self.shown_index if mark.verdict is None else mark.shown_index,
            event=(event if mark.verdict else self.event) if verdict else None,
            destination=(mark.destination or self.destination or Destination.ADVANCE) if accepted else None,
            merit=self.merit if keeps_reason else mark.merit is not False,
        )


UNREVIEWED = Standing()


@dataclass(frozen=True, slots=True)
class Step:
    """A mark event that is in force, and so can be undone."""

    event: Event
    before: tuple[Standing, ...]
    """Where each of its lines stood until then."""


@dataclass(frozen=True, eq=False)
class State:
    """Lines are named by entry id, in `rounds` too, and crosses by theirs. Shared: do not change one."""

    selection: Selection
    settings: Settings
    rounds: Rounds
    events: tuple[Event, ...] = ()
    """The whole log."""
    steps: list[Step] = field(default_factory=list)
    standings: dict[int, Standing] = field(default_factory=dict)

    @property
    def position(self) -> int:
        return self.events[-1].id if self.events else 0

    @property
    def finished(self) -> bool:
        return self.selection.finished_at is not None

    @cached_property
    def counts(self) -> Counter[str | None]:
        return Counter(standing.verdict for standing in self.standings.values())

    @property
    def has_decisions(self) -> bool:
        return any(self.counts)

    @cached_property
    def joins(self) -> list[int]:
        """The ids of the selections that this one settles; none unless it is a meeting's list."""
        return next((each.detail["selections"] for each in self.events if each.kind == EventKind.MEETING), [])

    @cached_property
    def follows_files(self) -> bool:
        """Whether it goes on from the decisions of imported files."""
        return any(step.event.detail.get(FROM_FILE) for step in self.steps)

    def of(self, entry_id: int) -> Standing:
        return self.standings.get(entry_id, UNREVIEWED)

    def own_steps(self, user: str, among_last: int | None = None) -> list[Step]:
        """Those that the user can undo: not a file's decisions, nor what a meeting starts with."""
        return [
            step
            for step in (self.steps[-among_last:] if among_last else self.steps)
            if step.event.made_by == user
            and not step.event.imported
            and AGREED_BY_SIDES not in step.event.detail
        ]

    def with_verdict(self, verdict: Verdict) -> list[int]:
        return [entry for entry, standing in self.standings.items() if standing.verdict == verdict]


def fold(selection: Selection, events: Sequence[Event], known: State | None = None) -> State:
    """The state after `events`, which go on from `known` if that is given.

    An undone step counts as if it had never been taken, so the round that it ended opens again.
    """
    log = (*known.events, *events) if known else tuple(events)
    if known is None or any(event.kind == EventKind.UNDO for event in events):
        events = log
        # Imported decisions have no settings: their target is what was accepted.
        accepted = sum(mark.verdict == Verdict.ACCEPT for event in log[:1] for mark in event.marks)
        settings = Settings(max(accepted, 1))
        known = State(selection, settings, Rounds(settings.round_rule))
    undone = {event.detail["undoes"] for event in events if event.kind == EventKind.UNDO}
    state = State(selection, known.settings, copy(known.rounds), log, [*known.steps], {**known.standings})
    for event in events:
        # A step whose lines have all been removed since has no marks left.
        if event.marks and event.uid not in undone and not event.detail.get("overtaken"):
            _take_step(state, event)
        elif event.kind == EventKind.REFIT:
            state.rounds.refit()
        elif event.kind == EventKind.SETTINGS:
            earlier, state = state.settings, replace(state, settings=Settings.from_json(event.detail))
            if (earlier.learning, earlier.round_rule) != (state.settings.learning, state.settings.round_rule):
                state.rounds.refit(state.settings.round_rule)
    return state


def _take_step(state: State, event: Event) -> None:
    step = Step(event, tuple(state.of(mark.entry_id) for mark in event.marks))
    decisions = []
    for mark, before in zip(event.marks, step.before, strict=True):
        state.standings[mark.entry_id] = after = before.after(mark, event)
        if (before.verdict, before.answer) != (after.verdict, after.answer):
            decisions.append((mark.entry_id, after.answer))
    state.rounds.decide(decisions)
    state.steps.append(step)
