"""What a programme holds, and corrections to its cohorts and traits."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from recommender.errors import UserError
from storage.formats.words import some
from storage.queries import cohorts, imports, traits
from storage.queries.cohorts import Trait
from storage.queries.imports import Import
from workflows.catalogue.cohorts import cohort_named, list_cohorts, load_cohort, stage_named
from workflows.core.workspace import Workspace
from workflows.importing.values import same
from workflows.selections import log


class ValueChange(NamedTuple):
    cohort: str
    line: str
    trait: str
    before: float
    after: float


def list_imports(workspace: Workspace) -> list[Import]:
    """Oldest first."""
    with workspace.read() as connection:
        return imports.list_imports(connection, workspace.programme.id)


def value_changes(workspace: Workspace, import_id: int) -> list[ValueChange]:
    """The trait values that an import replaced, the largest change against the trait's spread first."""
    with workspace.read() as connection:
        touched = imports.cohorts_listed_by(connection, import_id)
    found = []
    for info in list_cohorts(workspace):
        if info.id in touched:
            cohort = load_cohort(workspace, info.id)
            before, after = cohort.values_at(import_id - 1), cohort.values_at(import_id)
            spreads = np.ma.masked_invalid(before).std(axis=0)
            for row, column in np.argwhere(np.isfinite(before) & ~same(before, after)):
                old, new = float(before[row, column]), float(after[row, column])
                change = ValueChange(info.name, cohort.names[row], cohort.traits[column].name, old, new)
                found.append((-abs(new - old) / (spreads[column] or 1), change))
    return [change for _, change in sorted(found)]


def list_traits(workspace: Workspace) -> dict[Trait, list[str]]:
    """Each trait, with the names of the cohorts that have values of it."""
    known = list_cohorts(workspace)
    with workspace.read() as connection:
        measured = traits.cohorts_by_trait(connection, workspace.programme.id)
        return {
            trait: [cohort.name for cohort in known if cohort.id in measured.get(trait.id, ())]
            for trait in traits.list_traits(connection, workspace.programme.id)
        }


def edit_cohort(workspace: Workspace, cohort_id: int, *, name: str, year: int, stage: str | None) -> None:
    with workspace.change_data() as connection:
        known = cohorts.list_cohorts(connection, workspace.programme.id)
        others = [cohort for cohort in known if cohort.id != cohort_id]
        if len(others) == len(known):
            raise UserError("That cohort has been removed. Choose another.")
        if not name.strip() or cohort_named(others, name):
            raise UserError("Give the cohort a name that no other cohort has.")
        cohorts.change_cohort(
            connection, cohort_id, name=name.strip(), year=year, stage=stage_named(others, stage)
        )


def set_directions(workspace: Workspace, directions: Mapping[str, int]) -> None:
    """By trait name: +1 where higher is better, -1 where lower is, 0 where neither."""
    with workspace.change_data() as connection:
        known = traits.list_traits(connection, workspace.programme.id)
        for name, direction in directions.items():
            traits.set_direction(connection, _named(known, name).id, direction)


def merge_traits(workspace: Workspace, name: str, into: str) -> None:
    """One trait has had two names: keep the second, and remember the first for later files."""
    with workspace.change_data() as connection:
        known = traits.list_traits(connection, workspace.programme.id)
        trait, kept = _named(known, name), _named(known, into)
        measured = traits.cohorts_by_trait(connection, workspace.programme.id)
        if trait == kept or measured.get(trait.id, set()) & measured.get(kept.id, set()):
            raise UserError(f"A cohort has values of both {name} and {into}, so they cannot be one trait.")
        traits.merge_trait(connection, workspace.programme.id, trait, kept)
        log.rename_trait(workspace, connection, name, into)


def _named(known: list[Trait], name: str) -> Trait:
    for trait in known:
        if trait.name == name:
            return trait
    raise UserError(
        f"There is no trait named {name}. Choose one of: {some((each.name for each in known), 30)}."
    )
