"""Offering a limit that the breeder's own decisions show. It is worked out from them afresh every time."""

from dataclasses import dataclass, replace

import numpy as np

from recommender.errors import UserError
from recommender.preferences.culling import CullingLimit, culling_limits
from recommender.problem import NO_FAULT
from storage.queries.cohort_data import CohortData
from storage.queries.selections import EventKind, Selection, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.cache import cache
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.selections import limits, log
from workflows.selections.faults import columns_by_reason
from workflows.selections.settings import Limit, Scale, Settings
from workflows.selections.state import State


@dataclass(frozen=True)
class LimitOffer:
    trait: str
    minimum: float | None
    maximum: float | None
    sentence: str
    waiting: int
    """How many undecided lines it would set aside."""


def offered_limit(workspace: Workspace, cohort: CohortData, state: State) -> LimitOffer | None:
    """The plainest one that would spare the breeder some lines, on a trait that is on show."""
    settings = state.settings
    if state.finished or not workspace.may_decide:
        return None
    for found in _shown_limits(workspace, cohort, state):
        trait, upper = cohort.traits[found.trait], found.side > 0
        limit = Limit(trait.name, *((None, found.value) if upper else (found.value, None)))
        ends = (
            each.maximum if upper else each.minimum for each in settings.limits if each.trait == trait.name
        )
        if trait.name in (*settings.hidden_traits, *settings.declined_limits) or set(ends) - {None}:
            continue
        aside = limits.set_aside(cohort, state, [limits.limit_rule(cohort, limit)])
        if waiting := int((aside & limits.waiting(cohort, state)).sum()):
            amount = f"{found.value:.12g}".replace("-", "−")
            unit = f" {trait.unit}" if trait.unit and trait.unit not in trait.name else ""
            where = f"{trait.name} {'above' if upper else 'below'} {amount}{unit}"
            sentence = f"You have rejected all {counted(found.rejected, 'line')} that you saw with {where}."
            return LimitOffer(trait.name, limit.minimum, limit.maximum, sentence, waiting)
    return None


def take_limit(workspace: Workspace, selection: Selection, shown: Limit) -> None:
    """Set the limit that the breeder was shown, unless the decisions or the values no longer bear it out."""
    cohort = load_cohort(workspace, selection.cohort_id)
    with log.writing(workspace, selection.id) as writer:
        state = writer.state
        verdicts = {
            state.of(entry).verdict
            for entry in cohort.entry_ids[limits.limit_rule(cohort, shown).broken].tolist()
        }
        if verdicts - {None} != {Verdict.REJECT}:
            raise UserError(f"No limit was set: your decisions no longer show one on {shown.trait}.")
        if (settings := _with_limit(state.settings, shown)) != state.settings:
            writer.add(EventKind.SETTINGS, detail=settings.to_json())


def decline_limit(workspace: Workspace, selection: Selection, trait: str) -> None:
    """No limit on that trait is offered again in this selection."""
    with log.writing(workspace, selection.id) as writer:
        settings = writer.state.settings
        if trait not in settings.declined_limits:
            settings = replace(settings, declined_limits=(*settings.declined_limits, trait))
            writer.add(EventKind.SETTINGS, detail=settings.to_json())


def _with_limit(settings: Settings, new: Limit) -> Settings:
    """As one window with the trait's other end, if that is in the trait's unit too."""
    ends = {end: value for end in ("minimum", "maximum") if (value := getattr(new, end)) is not None}
    for at, old in enumerate(settings.limits):
        if (old.trait, old.scale) == (new.trait, Scale.VALUE):
            return replace(
                settings, limits=(*settings.limits[:at], replace(old, **ends), *settings.limits[at + 1 :])
            )
    return replace(settings, limits=(*settings.limits, new))


def _shown_limits(workspace: Workspace, cohort: CohortData, state: State) -> list[CullingLimit]:
    def find() -> list[CullingLimit]:
        # A held line has not been rejected, so no limit may cut it off.
        judged = {
            row: standing
            for entry, standing in state.standings.items()
            if standing.verdict in (Verdict.ACCEPT, Verdict.HOLD) or standing.answer is False
            if (row := cohort.row_of.get(entry)) is not None and not cohort.is_check[row]
        }
        columns = columns_by_reason(workspace, cohort.traits)
        kept = np.array([each.answer is not False for each in judged.values()], dtype=bool)
        faults = np.array(
            [columns.get(each.reason.casefold(), NO_FAULT) for each in judged.values()], dtype=int
        )
        return list(culling_limits(cohort.values[list(judged)], kept, faults))

    return cache.fetch(
        (LimitOffer, workspace.place, state.selection.id), (workspace.revision(), state.position), find
    )
