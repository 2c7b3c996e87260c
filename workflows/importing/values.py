"""Storing an import's traits and their values, and saying what they change."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats
from recommender.errors import UserError
from storage.formats.contents import Column, Layout
from storage.formats.directions import guess_direction
from storage.formats.words import some
from storage.queries import traits
from storage.queries.cohort_data import PREDICTED, CohortData
from storage.queries.lines import Listing
from storage.queries.traits import Basis, Trait, TraitListing
from workflows.catalogue import spelling
from workflows.catalogue.traits import DIRECTIONS, MEASURED, derive_traits
from workflows.core.wording import counted
from workflows.importing.inventory import same
from workflows.importing.job import ImportJob
from workflows.selections import log


class Values(NamedTuple):
    """One trait for some entries, NaN where unknown."""

    values: Floats
    accuracies: Floats | None = None


def file_columns(headings: Iterable[str], layout: Layout | None, basis: Basis) -> list[TraitListing]:
    """A file's trait columns, with the directions and units that its reader found."""
    read = {column.name: column for column in layout.columns} if layout else {}
    columns = (read.get(heading) or Column(heading, "trait") for heading in headings)
    return [
        TraitListing(
            None,
            each.name,
            basis,
            direction=each.direction or guess_direction(each.name),
            unit=each.unit or None,
        )
        for each in columns
    ]


def list_columns(job: ImportJob, columns: Sequence[TraitListing]) -> tuple[list[TraitListing], bool]:
    """Record the import's columns, each with its guessed direction, and find their traits. Call it once.

    Also returns whether the breeder's corrections changed a trait.
    """
    before = {trait.id: trait for trait in traits.list_traits(job.connection, job.programme_id)}
    headings = [each.heading for each in columns]
    same_as = job.options.traits
    directions = spelling.match(job.options.directions, {*headings, *same_as.values()})
    given = {heading: job.options.directions[name] for name, heading in directions.items()}
    told = []
    for column in columns:
        direction = given.get(column.heading, given.get(same_as.get(column.heading, "")))
        column = replace(column, import_id=job.import_id, same_as=same_as.get(column.heading))
        told.append(
            column if direction is None else replace(column, direction=direction, direction_given=True)
        )
    every = derive_traits(job.connection, job.programme_id, told)
    listed = [each for each in every if each.import_id == job.import_id]
    if twice := [label for label, count in Counter(each.label for each in listed).items() if count > 1]:
        raise UserError(f"Two columns of {job.report.file} would both be {some(twice)}. Leave one out.")
    job.report.traits |= {each.heading: each.label for each in listed}
    after = {trait.id: trait for trait in traits.list_traits(job.connection, job.programme_id)}
    return listed, _report_traits(job, listed, before, after)


def _report_traits(
    job: ImportJob, listed: Sequence[TraitListing], before: Mapping[int, Trait], after: Mapping[int, Trait]
) -> bool:
    report, changed = job.report, False
    for each in listed:
        trait, old = after[each.trait_id], before.get(each.trait_id)
        if each.heading != (name := trait.name if old else each.label) and each.basis in MEASURED:
            report.matched.append(
                f"{'Variable' if job.pulled else 'Column'} {each.heading} is the trait {name}."
            )
        if old and old.direction != trait.direction:
            report.changed.append(
                f"The good direction of {trait.name} is now: {DIRECTIONS[trait.direction]}."
            )
        changed |= bool(old and (old.direction, old.unit) != (trait.direction, trait.unit))
    new = [each for each in listed if each.trait_id not in before]
    report.directions = {each.heading: after[each.trait_id].direction for each in listed}
    report.new_traits = [each.heading for each in new]
    for direction, words in (
        (1, "Higher is better"),
        (-1, "Lower is better"),
        (0, "No direction is preferred"),
    ):
        guessed = (each for each in new if not each.direction_given)
        if headings := [each.heading for each in guessed if after[each.trait_id].direction == direction]:
            report.assumed.append(f"{words} for {some(headings, 12)}.")
    present = {each.trait_id for each in listed}
    if new and (absent := [trait.name for trait in before.values() if trait.id not in present]):
        report.assumed.append(
            f"New to the programme: {some(each.heading for each in new)}. If one is another name for "
            f"{some(absent)}, map it, so that history carries over."
        )
    return changed


def store_values(
    job: ImportJob, before: CohortData, listings: Sequence[Listing], given: Mapping[TraitListing, Values]
) -> bool:
    """The values have an item for each listing. True if anything differs from the cohort `before`."""
    listing_ids = np.array([each.id for each in listings], dtype=int)
    rows = np.array([before.row_of.get(each.entry_id or 0, -1) for each in listings], dtype=int)
    column_of = {(column.basis, column.label): at for at, column in enumerate(before.columns)}
    # The last row and column stand for an entry or a column that is new.
    standing = before.stored_values, before.table(before.versions, accuracies=True)
    tables = [np.pad(table, (0, 1), constant_values=np.nan) for table in standing]
    differs = False
    for column, (values, accuracies) in given.items():
        known, at = np.isfinite(values), column_of.get((column.basis, column.label), -1)
        values, places = values[known], rows[known]
        accuracies = np.full(len(values), np.nan) if accuracies is None else accuracies[known]
        traits.add_values(job.connection, column.id, listing_ids[known], values, accuracies)

        if column.basis == Basis.UPLOADED and at < 0 and len(values):
            _place_beside_predicted(job, before, column)

        old, old_accuracies = (table[places, at] for table in tables)
        moved = ~same(old, values)
        differs |= bool((moved | ~same(old_accuracies, accuracies)).any())
        if sentence := _change(before, places[moved], old[moved], values[moved]):
            job.report.changed.append(f"{column.label} in {before.info.name}: {sentence}.")
    return differs


def _place_beside_predicted(job: ImportJob, cohort: CohortData, new: TraitListing) -> None:
    if any(each.name == new.label for each in cohort.columns):
        log.rename_trait(job.workspace, job.connection, new.label, new.label + PREDICTED, cohort.info.id)
    for shown in cohort.traits:
        if shown.trait_id == new.trait_id and shown.basis != Basis.UPLOADED:
            job.report.warnings.append(
                f"{cohort.info.name} goes on showing and ranking by its predicted {shown.label}. The file's "
                f"{new.label} is stored beside it. Switch in the Cohorts tab, or with the command bases."
            )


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
