"""Changing a selection's settings one at a time, so that a colleague's changes to the others stay.

Each function that changes one setting returns whether it had to.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats.numbers import readings
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import EventKind, Selection
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.selections import log
from workflows.selections.faults import trait_named
from workflows.selections.settings import Limit, Settings


def typed_number(text: str, like: Floats | None = None) -> float | None:
    """None for a blank. 4,500 and 4.500 can be read two ways: the one nearer in size to `like` is taken."""
    if not text.strip():
        return None
    if not (found := readings(text.strip())):
        raise UserError(f"“{text.strip()[:40]}” is not a number. Type one such as 40.5 or 40,5.")
    usual = np.nanmax(np.abs([1.0] if like is None else np.append(like, 1.0)))
    return min(found.values(), key=lambda number: abs(np.log((abs(number) or usual) / usual)))


def as_typed(number: float | None) -> str:
    """With every digit that it has, so that reading it back changes nothing."""
    return "" if number is None else np.format_float_positional(float(number), trim="-")


def typed_weights(workspace: Workspace, cohort: CohortInfo, typed: Sequence[str]) -> dict[str, float]:
    """From texts such as "height=-0.5"."""
    weights: dict[str, float] = {}
    for each in typed:
        name, _, number = each.rpartition("=")
        if not name or (weight := typed_number(number)) is None:
            raise UserError(f"Give a weight as TRAIT=NUMBER, such as height=-0.5, not {each}.")
        trait = trait_named(workspace, load_cohort(workspace, cohort.id), name).name
        if weights.setdefault(trait, weight) != weight:
            raise UserError(f"{trait} has two weights. Give one.")
    return {trait: weight for trait, weight in weights.items() if weight}


def replace_limit(workspace: Workspace, selection: Selection, old: Limit | None, new: Limit) -> bool:
    """`old` is the one that the breeder saw. A `new` one without a minimum or a maximum clears it."""

    def changed(settings: Settings) -> Settings:
        limits = list(settings.limits)
        same = [at for at, limit in enumerate(limits) if limit.trait == new.trait]
        place = limits.index(old) if old in limits else same[0] if same else len(limits)
        limits[place : place + 1] = [] if new.minimum is None and new.maximum is None else [new]
        return replace(settings, limits=tuple(limits))

    return _change(workspace, selection, changed)


def set_weight(workspace: Workspace, selection: Selection, trait: str, weight: float | None) -> bool:
    return _change(workspace, selection, lambda now: replace(now, weights=_with(now.weights, trait, weight)))


def set_filter(workspace: Workspace, selection: Selection, column: str, allowed: Sequence[str]) -> bool:
    return _change(
        workspace, selection, lambda now: replace(now, filters=_with(now.filters, column, list(allowed)))
    )


def set_cap(workspace: Workspace, selection: Selection, cap: int | None) -> bool:
    return _change(workspace, selection, lambda now: replace(now, family_cap=cap))


def check_target(cohort: CohortInfo, target: int) -> None:
    if target > cohort.candidates:
        raise UserError(f"Cohort {cohort.name} has only {counted(cohort.candidates, 'line')} to keep.")


def save_form(workspace: Workspace, selection: Selection, seen: Settings, typed: Mapping[str, Any]) -> None:
    """Of the fields of `Settings` in `typed`, those that differ from what the form opened with."""
    changes = {name: value for name, value in typed.items() if value != getattr(seen, name)}
    cohort = load_cohort(workspace, selection.cohort_id)
    check_target(cohort.info, changes.get("target", 0))
    traits = {trait.name for trait in cohort.traits}
    if traits and traits <= set(changes.get("hidden_traits", ())):
        raise UserError("Leave at least one trait on show.")
    log.change_settings(workspace, selection, **changes)


def _with(known: Mapping[str, Any], name: str, value: object) -> dict[str, Any]:
    return {each: kept for each, kept in {**known, name: value}.items() if kept}


def _change(workspace: Workspace, selection: Selection, changed: Callable[[Settings], Settings]) -> bool:
    with log.writing(workspace, selection.id) as writer:
        if (settings := changed(writer.state.settings)) == writer.state.settings:
            return False
        writer.add(EventKind.SETTINGS, detail=settings.to_json())
    return True
