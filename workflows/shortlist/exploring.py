"""Looking through a whole cohort: finding lines, deciding many at once, earlier stages and checks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.errors import UserError
from storage.formats.out.tables import Table
from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Decision
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import Workspace
from workflows.importing.writing import set_checks
from workflows.selections import limits, log, scales, verdicts
from workflows.selections.settings import Limit, Scale
from workflows.selections.state import State

SET_ASIDE = "set aside"
STATUSES = (*map(str, verdicts.DECISIONS), SET_ASIDE)


@dataclass(frozen=True)
class Filter:
    """A line must meet every part that is given."""

    text: str = ""
    """Part of its name, its note or a tag."""
    families: Sequence[str] = ()
    statuses: Sequence[str] = ()
    texts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a text column, the values to keep."""
    windows: Sequence[Limit] = ()
    """Unlike a selection's limits, these leave out a line without a value."""


def statuses(cohort: CohortData, state: State) -> list[str]:
    """Each entry's decision, with the undecided lines that a rule sets aside told apart."""
    aside = limits.set_aside(cohort, state).tolist()
    return [
        SET_ASIDE if out else each for each, out in zip(verdicts.decisions(cohort, state), aside, strict=True)
    ]


def matching(cohort: CohortData, state: State, wanted: Filter) -> Bools:
    """(entries,)"""
    found = np.ones(len(cohort.names), dtype=bool)
    if text := wanted.text.strip().casefold():
        standings = map(state.of, cohort.entry_ids.tolist())
        said = ((name, each.note, *each.tags) for name, each in zip(cohort.names, standings, strict=True))
        found &= [text in "\n".join(parts).casefold() for parts in said]
    if wanted.statuses:
        found &= np.isin(statuses(cohort, state), wanted.statuses)
    for column, allowed in [(None, wanted.families), *wanted.texts.items()]:
        if allowed:
            values, codes = limits.text_column(cohort, column)
            found &= np.isin(values, allowed)[codes]
    for window in wanted.windows:
        trait = scales.on_scale(cohort, window.trait)
        found &= trait >= (-np.inf if window.minimum is None else window.minimum)
        found &= trait <= (np.inf if window.maximum is None else window.maximum)
    return found


def limit_values(cohort: CohortData, state: State, trait: str) -> list[float]:
    """Where the selection's limits on a trait lie, in the trait's own units."""
    found = []
    for limit in state.settings.limits:
        if limit.trait == trait:
            values = scales.on_scale(cohort, trait)
            base = values[cohort.names.index(limit.check)] if limit.check in cohort.names else np.nan
            ends = np.array([limit.minimum, limit.maximum], dtype=float)
            own = {Scale.VALUE: ends, Scale.PERCENT: base * ends / 100, Scale.DIFFERENCE: base + ends}
            found += own[Scale(limit.scale)].tolist()
    return [value for value in found if not np.isnan(value)]


def marks_for_many(
    cohort: CohortData,
    state: State,
    rows: Sequence[int],
    verdict: str | None,
    *,
    reason: str | None = None,
    note: str = "",
    tags: Sequence[str] = (),
    overrule: bool = False,
    index: Floats | None = None,
) -> list[Decision]:
    """One step for `log.mark`, less the checks and the lines that it would leave as they are.

    A line with another verdict is left out unless `overrule`. The note and tags join those that a line has.
    """
    marks = []
    for row in rows:
        entry = int(cohort.entry_ids[row])
        now = state.of(entry)
        if cohort.is_check[row] or (verdict and now.verdict not in (None, verdict) and not overrule):
            continue
        new_verdict = verdict if verdict != now.verdict else None
        # "No seed" is a fact about one line, which a reason given to many must not replace.
        keeps_reason = now.verdict in (None, verdict) and (
            not now.merit or (not new_verdict and reason == now.reason)
        )
        mark = Decision(
            entry,
            new_verdict,
            reason if verdict and not keeps_reason else None,
            f"{now.note}\n{note}".strip() if note and note not in now.note.splitlines() else None,
            list(dict.fromkeys([*now.tags, *tags])) if set(tags) - set(now.tags) else None,
            float(index[row]) if new_verdict and index is not None and not np.isnan(index[row]) else None,
        )
        if mark != Decision(entry):
            marks.append(mark)
    return marks


def earlier_stages(workspace: Workspace, cohort: CohortData, row: int) -> Table:
    """The line in each earlier cohort, latest first, as text: traits, then decisions and notes."""
    selections, found = log.list_selections(workspace), []
    for info in reversed(list_cohorts(workspace)):
        if (info.year, info.id) >= (cohort.info.year, cohort.info.id):
            continue
        earlier = load_cohort(workspace, info.id)
        for there in np.flatnonzero(earlier.line_ids == cohort.line_ids[row]).tolist():
            shown = zip(earlier.traits, scales.shown(earlier), strict=True)
            values = {trait.name: each.text(there) for trait, each in shown}
            states = [log.load(workspace, each.id) for each in selections if each.cohort_id == info.id]
            said = [_said(state, int(earlier.entry_ids[there])) for state in states]
            outcome = verdicts.CHECK if earlier.is_check[there] else "; ".join(filter(None, said))
            found.append((" · ".join(filter(None, (info.name, info.stage))), values, outcome))
    traits = list(dict.fromkeys(trait for _, values, _ in found for trait in values))
    return Table(
        ["Cohort", *traits, "Decision"],
        [
            [name, *(values.get(trait, "–") for trait in traits), outcome or verdicts.NOT_REVIEWED]
            for name, values, outcome in found
        ],
    )


def change_checks(workspace: Workspace, cohort: CohortData, rows: Collection[int]) -> None:
    """Make exactly these entries the cohort's checks, for every selection on it."""
    if len(set(rows)) == len(cohort.names):
        raise UserError("Leave at least one line as a candidate.")
    for selection in log.list_selections(workspace, cohort.info.id):
        state = log.load(workspace, selection.id)
        accepted = [r for r in rows if not cohort.is_check[r] and state.of(cohort.entry_ids[r]).answer]
        # Otherwise a line would leave somebody's list without their knowing.
        if accepted and not state.finished:
            raise UserError(
                f"{some(cohort.names[row] for row in accepted)}: accepted in {selection.name}, and a check "
                "is never a candidate. Undo that decision, or reject the line, first."
            )
    set_checks(workspace, cohort.info.id, set(cohort.line_ids[list(rows)].tolist()))


def _said(state: State, entry: int) -> str:
    standing = state.of(entry)
    parts = ", ".join(filter(None, (standing.verdict, standing.reason, *standing.tags, standing.note)))
    return f"{parts} ({state.selection.breeder})" if parts and state.selection.breeder else parts
