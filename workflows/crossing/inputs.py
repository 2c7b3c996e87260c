"""What crosses are predicted from: a cohort's lines, parents from outside it, markers, map and pedigree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.crossing.coancestry import GENERATIONS
from recommender.crossing.inheritance import Inheritance, learn_inheritance
from recommender.crossing.lines import CrossingLines
from recommender.errors import UserError
from storage.formats.words import some
from storage.queries import markers
from storage.queries.cohort_data import CohortData, Origin, TraitColumn
from workflows.catalogue.cohorts import load_cohort
from workflows.catalogue.marker_positions import marker_positions
from workflows.catalogue.markers import load_markers
from workflows.catalogue.pedigree import Pedigree, load_pedigree
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.crossing.named_positions import named_positions
from workflows.crossing.parent_values import parent_values
from workflows.crossing.parents import entries_of
from workflows.selections.scales import known_mean
from workflows.selections.settings import Settings


@dataclass(frozen=True, eq=False)
class CrossInputs:
    """Rows are the cohort's entries, and then the parents from outside it."""

    cohort: CohortData
    names: list[str]
    traits: list[TraitColumn]
    """Those on show, and then any other that has a limit."""
    inheritance: Inheritance
    notes: list[str]

    @cached_property
    def row_of(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names)}

    def rows(self, names: Iterable[str]) -> Ints:
        return np.array([self.row_of[name] for name in names], dtype=int)


def load_cross_inputs(
    workspace: Workspace, cohort_id: int, settings: Settings, parents: Iterable[str]
) -> CrossInputs:
    """Of the `parents`, those that the programme does not have are passed over."""
    revision, cohort, pedigree = (
        workspace.revision(),
        load_cohort(workspace, cohort_id),
        load_pedigree(workspace),
    )
    if not cohort.traits:
        raise UserError(
            f"Cohort {cohort.info.name} has no trait values to predict crosses from. Import its GEBVs, or "
            "predict its values from plots."
        )
    outside = sorted((set(parents) - set(cohort.names)) & pedigree.line_ids.keys())
    limited = {limit.trait for limit in settings.limits}
    others = [
        at for at, each in enumerate(cohort.columns) if each.name in limited and at not in cohort.on_show
    ]
    return cache.fetch(
        (CrossInputs, workspace.place, cohort_id, *outside, *others),
        revision,
        lambda: _load(workspace, cohort, pedigree, outside, [*cohort.on_show, *others]),
    )


def _load(
    workspace: Workspace, cohort: CohortData, pedigree: Pedigree, outside: list[str], columns: list[int]
) -> CrossInputs:
    names = [*cohort.names, *outside]
    families = [pedigree.origins.get(name, Origin()).family or "" for name in names]
    own = np.column_stack([parent_values(cohort, column) for column in columns])
    lines = CrossingLines(own, families=_codes(families), pedigree=_ancestry(pedigree, names))
    # Marker files of any year count, since parents are often genotyped only once they have been chosen.
    # So do rare alleles, which are common in the progeny of a parent that has them.
    found = load_markers(workspace, [pedigree.line_ids[name] for name in names], rarest=0)
    if found.calls.size:
        with workspace.read() as connection:
            panels = markers.list_panels(connection, workspace.programme.id)
        positions = marker_positions(workspace, found.markers)
        if np.isnan([positions.centimorgans, positions.base_pairs]).all():
            positions = named_positions(found.markers) or positions
        lines = replace(
            lines,
            calls=found.calls,
            genotypes=found.rows,
            ploidy=max(2, *(each.ploidy for each in panels if each.import_id in found.import_ids)),
            chromosomes=_codes(positions.chromosomes),
            centimorgans=positions.centimorgans,
            base_pairs=positions.base_pairs,
        )
    genotyped = (found.rows[len(cohort.names) :] >= 0) & bool(found.calls.size)
    values, notes = _outside_values(workspace, cohort, columns, dict(zip(outside, genotyped, strict=True)))
    inheritance = learn_inheritance(replace(lines, values=np.vstack([lines.values, values])))
    notes += filter(None, [found.warning])
    return CrossInputs(cohort, names, [cohort.columns[at] for at in columns], inheritance, notes)


def _outside_values(
    workspace: Workspace, cohort: CohortData, columns: list[int], genotyped: dict[str, bool]
) -> tuple[Floats, list[str]]:
    """Each line's values from its latest cohort that has them, brought to this cohort's level.

    Years differ, and so do the means that two predictions deviate from. The lines that both cohorts have
    show by how much. Without any, a line with markers is left to them.
    """
    values = np.full((len(genotyped), len(columns)), np.nan)
    linked, unlinked, by_markers = set(), set(), set()
    entries = entries_of(workspace, cohort, list(genotyped))
    for at, has_markers in enumerate(genotyped.values()):
        for other, row in entries[at]:
            _, here, there = np.intersect1d(cohort.line_ids, other.line_ids, return_indices=True)
            for place, column in enumerate(columns):
                ours, theirs = parent_values(cohort, column), _same_trait(other, cohort.columns[column])
                if np.isnan(theirs[row]) or not np.isnan(values[at, place]):
                    continue
                if not np.isnan(shift := known_mean(ours[here] - theirs[there])):
                    values[at, place] = theirs[row] + shift
                    linked.add(other.info.name)
                elif not has_markers:
                    values[at, place] = theirs[row] + known_mean(ours) - known_mean(theirs)
                    unlinked.add(other.info.name)
                else:
                    by_markers.add(other.info.name)
    notes = {
        "Values from cohort {} are brought to this cohort's level by the lines that both have.": linked,
        "Cohort {} has no line in common with this one, so the two are taken to be equally good.": unlinked,
        "Cohort {} has no line in common with this one, so markers predict its lines' values.": by_markers,
    }
    return values, [sentence.format(some(sorted(names))) for sentence, names in notes.items() if names]


def _same_trait(other: CohortData, trait: TraitColumn) -> Floats:
    """The same column of the other cohort, else the trait on the basis that it shows, else NaN."""
    same = [at for at, each in enumerate(other.columns) if each.id == trait.id]
    same += [at for at in other.on_show if other.columns[at].trait_id == trait.trait_id]
    return parent_values(other, same[0]) if same else np.full(len(other.names), np.nan)


def _codes(labels: Sequence[str]) -> Ints:
    """-1 for a blank."""
    code = {label: number for number, label in enumerate(sorted(set(labels) - {""}))}
    return np.array([code.get(label, -1) for label in labels], dtype=int)


def _ancestry(pedigree: Pedigree, names: list[str]) -> Ints:
    """The rows of each line's parents, with the further ancestors after the lines."""
    row_of, generation = {name: row for row, name in enumerate(names)}, names
    for _ in range(GENERATIONS):
        parents = {parent for name in generation for parent in pedigree.parents.get(name, ()) if parent}
        generation = sorted(parents - row_of.keys())
        row_of |= {name: row for row, name in enumerate(generation, start=len(row_of))}
    pairs = (pedigree.parents.get(name, (None, None)) for name in row_of)
    return np.array([[row_of.get(parent or "", -1) for parent in pair] for pair in pairs], dtype=int)
