"""Deciding many lines in one step: exactly which lines it changes, and which it leaves out and why."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision, Destination, Event, EventKind, Verdict
from workflows.core.workspace import Workspace
from workflows.selections import limits, log
from workflows.selections.state import RESCUED, Standing, State
from workflows.selections.verdicts import accepted_rows


@dataclass(frozen=True)
class Remarks:
    """What is said of every line. It may arrive with the click, so it never changes which lines they are."""

    reason: str | None = None
    note: str = ""
    tags: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class JointStep:
    """Lines are rows of the cohort. Without a verdict the step only adds remarks."""

    cohort: CohortData
    state: State
    verdict: str | None
    destination: str | None
    rows: list[int]
    """The lines that it changes."""
    already: int
    """How many have that verdict as it is."""
    otherwise: int
    """How many have another verdict, whether or not it is overruled."""
    breaking: dict[int, str]
    """The rules that accepting a line would break, whether or not it is accepted in spite of them."""


def plan(
    cohort: CohortData,
    state: State,
    rows: Sequence[int],
    verdict: str | None,
    destination: str = Destination.ADVANCE,
    *,
    overrule: bool = False,
    past_limits: bool = False,
) -> JointStep:
    """Where a family's cap leaves room for only some, the earliest of `rows` get it."""
    rows = [row for row in rows if not cohort.is_check[row]]
    if verdict is None:
        return JointStep(cohort, state, None, None, rows, 0, 0, {})
    goal = verdict, destination if verdict == Verdict.ACCEPT else None
    now = {row: _decided(state.of(cohort.entry_ids[row])) for row in rows}
    differing = [row for row in rows if now[row] != goal]
    otherwise = {row for row in differing if now[row][0]}
    wanted = [row for row in differing if overrule or row not in otherwise]
    new = [row for row in wanted if now[row][0] != verdict]
    breaking = _breaking(cohort, state, new) if verdict == Verdict.ACCEPT else {}
    changed = [row for row in wanted if past_limits or row not in breaking]
    return JointStep(cohort, state, *goal, changed, len(rows) - len(differing), len(otherwise), breaking)


def take(workspace: Workspace, step: JointStep, remarks: Remarks, index: Floats | None = None) -> Event:
    """As one step to undo. It is refused whole if someone has decided one of its lines meanwhile."""
    cohort, marks = step.cohort, []
    with log.writing(workspace, step.state.selection.id) as writer:
        for row in step.rows:
            entry = int(cohort.entry_ids[row])
            now = writer.state.of(entry)
            if step.verdict and _decided(now) != _decided(step.state.of(entry)):
                raise UserError(f"{cohort.names[row]} has just been decided elsewhere. Check the list again.")
            shown = float(index[row]) if step.verdict and index is not None else np.nan
            marks.append(_mark(entry, now, step, remarks, None if np.isnan(shown) else shown))
        if not (marks := [mark for mark in marks if mark != Decision(mark.entry_id)]):
            raise UserError("Add a tag or a note that these lines do not have yet.")
        return writer.add(EventKind.MARK, marks=log.checked(cohort, marks))


def last_step(workspace: Workspace, state: State) -> Event | None:
    """The selection's last step, if it is the user's and not from the desk, which has its own undo."""
    last = (step.event for step in state.own_steps(workspace.user, among_last=1))
    return next((each for each in last if not each.detail or "workbook" in each.detail), None)


def _decided(standing: Standing) -> tuple[str | None, str | None]:
    return standing.verdict, standing.destination


def _mark(entry: int, now: Standing, step: JointStep, remarks: Remarks, shown: float | None) -> Decision:
    """The note and the tags join those that the line has."""
    note, tags = remarks.note.strip(), [tag.strip() for tag in remarks.tags if tag.strip()]
    # "No seed" is a fact about one line, which a reason given to many must not replace.
    reason = remarks.reason if now.merit else now.reason
    return Decision(
        entry,
        step.verdict,
        reason=reason if step.verdict in (Verdict.HOLD, Verdict.REJECT) else None,
        note=f"{now.note}\n{note}".strip() if note and note not in now.note.splitlines() else None,
        tags=list(dict.fromkeys([*now.tags, *tags])) if set(tags) - set(now.tags) else None,
        shown_index=shown,
        destination=step.destination,
    )


def _breaking(cohort: CohortData, state: State, rows: list[int]) -> dict[int, str]:
    rules, cap, found = limits.rules(cohort, state), state.settings.family_cap, {}
    accepted = Counter(cohort.families[row] for row in accepted_rows(cohort, state).tolist())
    for row in rows:
        family, broken = cohort.families[row], [rule.label for rule in rules if rule.broken[row]]
        if not broken and cap and family and accepted[family] >= cap:
            broken = [f"family would have more than {cap} accepted"]
        if broken and RESCUED not in state.of(cohort.entry_ids[row]).tags:
            found[row] = "; ".join(broken)
        else:
            accepted[family] += 1
    return found
