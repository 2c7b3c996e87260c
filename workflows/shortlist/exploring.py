"""Looking through a whole cohort: finding and comparing lines, earlier stages and checks."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.errors import UserError
from storage.formats.out.tables import Table
from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import Workspace
from workflows.importing.writing import set_checks
from workflows.selections import limits, log, scales, verdicts
from workflows.selections.search import found_by
from workflows.selections.settings import Limit, Scale
from workflows.selections.state import State

SET_ASIDE = "set aside"
STATUSES = (*map(str, verdicts.DECISIONS), SET_ASIDE)


@dataclass(frozen=True)
class Filter:
    """A line must meet every part that is given."""

    text: str = ""
    """As `found_by` takes it."""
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
    if wanted.text.strip():
        found &= found_by(cohort, state, wanted.text)
    if wanted.statuses:
        found &= np.isin(statuses(cohort, state), wanted.statuses)
    for column, allowed in [(None, wanted.families), *wanted.texts.items()]:
        if allowed:
            values, codes = limits.text_column(cohort, column)
            found &= np.isin(values, allowed)[codes]
    for window in wanted.windows:
        trait = scales.on_scale(cohort, window.trait, window.scale, window.check)
        found &= ~np.isnan(trait) & ~limits.outside(trait, window)
    return found


def news_since(workspace: Workspace, seen: State) -> str:
    """Who has changed the selection since it stood as `seen`; empty if nobody has."""
    later = log.load(workspace, seen.selection.id).events[len(seen.events) :]
    people = sorted({"you" if each.made_by == workspace.user else each.made_by for each in later})
    return f"Changed meanwhile by {some(people)}." if later else ""


def rows_in_view(cohort: CohortData, state: State, candidates: Sequence[int]) -> list[int]:
    """Checks are in view whatever the filters say. Of many, most follow the candidates."""
    first = scales.checks_in_view(cohort, state.settings)
    return list(dict.fromkeys([*first, *candidates, *np.flatnonzero(cohort.is_check).tolist()]))


def limit_values(cohort: CohortData, state: State, shown: scales.ShownTrait) -> list[float]:
    """Where the selection's limits on a trait lie, on the scale that it is shown on."""
    name, found = shown.trait.name, []
    for limit in state.settings.limits:
        if limit.trait == name:
            base = scales.base_value(cohort, name, limit.check)
            ends = np.array([limit.minimum, limit.maximum], dtype=float)
            own = {Scale.VALUE: ends, Scale.PERCENT: base * ends / 100, Scale.DIFFERENCE: base + ends}
            level = scales.base_value(cohort, name, shown.base)
            found += scales.against(own[Scale(limit.scale)], shown.scale, level).tolist()
    return [value for value in found if not np.isnan(value)]


def side_by_side(cohort: CohortData, state: State, rows: Sequence[int], index: Floats) -> Table:
    """A column a line, as text. What none of them has is left out."""
    decided, own = statuses(cohort, state), scales.own_index(cohort, state.settings.weights)
    standings = [state.of(cohort.entry_ids[row]) for row in rows]
    facts: list[Sequence[object]] = [
        ["Decision", *(decided[row] for row in rows)],
        ["Breeder index", *(None if np.isnan(index[row]) else f"{index[row]:.0%}" for row in rows)],
        ["Your index", *(scales.written(own[row], Scale.DIFFERENCE, 2) for row in rows if own is not None)],
        *([each.title, *map(each.text, rows)] for each in scales.on_show(cohort, state.settings)),
        ["Family", *(cohort.families[row] for row in rows)],
        ["Cross", *(cohort.crosses[row] for row in rows)],
        *(
            [name, *(cohort.attributes[row].get(name) for row in rows)]
            for name in limits.text_columns(cohort)
        ),
        ["Reason", *(each.reason for each in standings)],
        ["Tags", *("; ".join(each.tags) for each in standings)],
        ["Note", *(each.note for each in standings)],
    ]
    return Table(["", *(cohort.names[row] for row in rows)], [list(fact) for fact in facts if any(fact[1:])])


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
