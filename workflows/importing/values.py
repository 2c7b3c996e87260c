"""Storing trait values, and saying what they change."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats.words import some
from storage.queries import traits
from storage.queries.cohorts import CohortData, Trait
from workflows.core.wording import counted
from workflows.importing.job import ImportJob

DIRECTIONS = {1: "higher", -1: "lower", 0: "neither"}


class Values(NamedTuple):
    """One trait for some entries, NaN where unknown."""

    values: Floats
    accuracies: Floats | None = None


def find_traits(job: ImportJob, guesses: Mapping[str, int]) -> tuple[dict[str, Trait], bool]:
    """Each column's trait, made with its guessed direction if new; and whether a direction was changed."""
    given = job.options.directions
    if unknown := [header for header in given if header not in guesses]:
        raise UserError(f"{job.report.file} has no trait {some(unknown)}. Its traits: {some(guesses, 30)}.")
    known = {trait.name: trait for trait in traits.list_traits(job.connection, job.programme_id)}
    found, new, turned = {}, [], False
    for header, name in zip(guesses, job.trait_names(list(guesses)), strict=True):
        trait = known.get(name)
        if trait is None:
            trait = traits.add_trait(
                job.connection, job.programme_id, name, given.get(header, guesses[header])
            )
            new.append(header)
            if name != header:
                traits.set_alias(job.connection, job.programme_id, header, trait.id)
        elif given.get(header, trait.direction) != trait.direction:
            traits.set_direction(job.connection, trait.id, given[header])
            job.report.changed.append(f"The good direction of {name} is now: {DIRECTIONS[given[header]]}.")
            turned = True
        found[header] = trait
    for direction, words in (
        (1, "Higher is better"),
        (-1, "Lower is better"),
        (0, "No direction is preferred"),
    ):
        if headers := [header for header in new if header not in given and guesses[header] == direction]:
            job.report.assumed.append(f"{words} for {some(headers, 12)}.")
    if new and (absent := [name for name, trait in known.items() if trait not in found.values()]):
        job.report.assumed.append(
            f"New to the programme: {some(new)}. If one is another name for {some(absent)}, "
            "map it, so that history carries over."
        )
    return found, turned


def store_values(
    job: ImportJob, before: CohortData, entry_ids: Sequence[int], given: Mapping[Trait, Values]
) -> bool:
    """A gap leaves the earlier value standing. True if anything differs from the cohort `before`."""
    entries = np.array(entry_ids, dtype=int)
    rows = np.array([before.row_of.get(entry, -1) for entry in entry_ids], dtype=int)
    column_of = {trait.id: column for column, trait in enumerate(before.traits)}
    # The last row and column stand for an entry or a trait that is new.
    tables = [np.pad(table, (0, 1), constant_values=np.nan) for table in (before.values, before.accuracies)]
    differs = False
    for trait, (values, accuracies) in given.items():
        known = np.isfinite(values)
        values, places = values[known], rows[known]
        accuracies = np.full(len(values), np.nan) if accuracies is None else accuracies[known]
        traits.add_values(job.connection, job.import_id, trait.id, entries[known], values, accuracies)

        old, old_accuracies = (table[places, column_of.get(trait.id, -1)] for table in tables)
        moved = ~same(old, values)
        differs |= bool((moved | ~same(old_accuracies, accuracies)).any())
        if sentence := _change(before, places[moved], old[moved], values[moved]):
            job.report.changed.append(f"{trait.name} in {before.info.name}: {sentence}.")
    return differs


def same(old: Floats, new: Floats) -> np.ndarray:
    """Saving a sheet again may change a number's last digits, which is no change."""
    return np.isclose(old, new, rtol=1e-12, atol=0, equal_nan=True)


def _change(before: CohortData, rows: np.ndarray, old: Floats, new: Floats) -> str:
    parts = []
    if replaced := int(np.isfinite(old).sum()):
        most = int(np.nanargmax(np.abs(new - old)))
        parts.append(
            f"{counted(replaced, 'value')} changed, most for {before.names[rows[most]]} "
            f"({old[most]:g} to {new[most]:g})"
        )
    if added := int((np.isnan(old) & (rows >= 0)).sum()):
        parts.append(f"{counted(added, 'value')} added")
    return "; ".join(parts)
