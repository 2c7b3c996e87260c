"""The trait values that each decision trains with: those that stood when it was made, on any basis."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.problem import standardise
from storage.formats import words
from storage.queries.cohort_data import CohortData, TraitColumn
from storage.queries.traits import Basis
from workflows.catalogue.cohorts import FIRST_YEAR
from workflows.ranking.leaks import FileVerdicts
from workflows.selections.history import DecidedCohort

_FEW = 0.25
_MOST = 0.5
"""The share of the lines, kept or not, that must have a trait for a gap in it to be a failure."""
_GENOMIC = frozenset(words.listed("gebv gebvs ebv gblup egv gegv genomic predicted prediction pred gs"))


class TraitValues(NamedTuple):
    """Each is (candidates, traits), and named as in the models' `Cohort`."""

    values: Floats
    scores: Floats
    reliabilities: Floats
    failed: Bools


def traits_as_decided(cohort: DecidedCohort, traits: list[TraitColumn]) -> TraitValues:
    """In the columns of `traits`, each decided line's as they stood at its decision."""
    data, verdicts = cohort.data, FileVerdicts.of(cohort)
    found = _arranged(cohort, traits, data.versions)
    # The rows that a file decided, and those decided in the app on earlier values.
    groups: dict[tuple[int, bool], list[int]] = {}
    for entry, standing in cohort.standings.items():
        if standing.event and standing.answer is not None and entry in cohort.row_of:
            groups.setdefault((standing.event.data_version, not standing.event.round), []).append(
                cohort.row_of[entry]
            )
    merged: dict[tuple[tuple[int, ...], tuple[int, ...]], list[int]] = {}
    hindsight = _of_kept_lines(cohort) if any(from_a_file for _, from_a_file in groups) else set()
    for (version, from_a_file), rows in groups.items():
        merged.setdefault(_versions_seen(data, version, from_a_file, hindsight), []).extend(rows)
    for (seen, filling), rows in merged.items():
        if list(seen) != data.versions:
            for now, then in zip(found, _arranged(cohort, traits, seen, filling), strict=True):
                now[rows] = then[rows]

    afterwards = verdicts.decided[:, None] & verdicts.written_afterwards(found.scores)
    for table in found[:3]:
        table[afterwards] = np.nan
    # A prediction made here is surer of the lines that were genotyped, perhaps because they had been kept.
    predicted = [trait.basis != Basis.UPLOADED for trait in traits]
    found.reliabilities[verdicts.decided[:, None] & np.array(predicted, dtype=bool)] = np.nan
    found.failed[:, [min(verdicts.shares(each)) < _MOST for each in ~np.isnan(found.scores).T]] = False
    return found


def _of_kept_lines(cohort: DecidedCohort) -> set[int]:
    """The imports that have values for the accepted lines and hardly any others, such as baking tests."""
    data, answers = cohort.data, cohort.answers
    accepted, rejected = (
        cohort.rows[[row for row, said, _ in answers if said == way]] for way in (True, False)
    )
    if len(data.versions) < 2 or not (len(accepted) and len(rejected)):
        return set()
    valued = {version: np.zeros(len(data.names), dtype=bool) for version in data.versions}
    for each in data.value_versions:
        valued[each.import_id][each.rows] = True
    # Where the rejected lines came in a file of their own, both files are what the breeder saw.
    whole = any(min(has[accepted].mean(), has[rejected].mean()) >= 0.5 for has in valued.values())
    return {
        each for each, has in valued.items() if whole and has[rejected].mean() < _FEW * has[accepted].mean()
    }


def _versions_seen(
    data: CohortData, version: int, from_a_file: bool, hindsight: set[int]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The imports whose values a decision was made on, and those that may fill their gaps.

    The order in which an old season's files arrive says nothing about what its breeder saw. But nobody saw
    what only the lines that were kept have: values that rest on later years' plots, and those of `hindsight`.
    """
    stood = data.versions_until(version)
    if not from_a_file:
        return tuple(stood), ()
    later = hindsight | {
        run for run, year in data.last_years.items() if year and FIRST_YEAR <= data.info.year < year
    }
    later |= {
        run for run, year in data.last_years.items() if year and year > (data.last_tested_whole or year)
    }
    undated = {run for run, year in data.last_years.items() if not year or data.info.year < FIRST_YEAR}
    seen = tuple(each for each in stood if each not in later)
    return seen, tuple(each for each in data.versions if each in seen or each not in later | undated)


def _arranged(
    cohort: DecidedCohort, traits: list[TraitColumn], seen: Sequence[int], filling: Sequence[int] = ()
) -> TraitValues:
    """The candidates' values from the imports `seen`, with their gaps filled from those of `filling`.

    Where the cohort had a trait on another basis, only its scores carry over.
    """
    data = cohort.data
    table, accuracies = (data.table(seen, accuracies=each)[cohort.rows] for each in (False, True))
    if filling:
        table = np.where(np.isnan(table), data.table(filling)[cohort.rows], table)
    filled = [at for at in range(len(data.columns)) if not np.isnan(table[:, at]).all()]
    same = {data.columns[at].id: at for at in filled if at in data.on_show}
    wanted = {trait.id for trait in traits}
    spare = sorted(
        (at for at in filled if at not in data.on_show or data.columns[at].id not in wanted),
        key=lambda at: at not in data.on_show,
    )
    columns, other_basis = [], []
    for trait in traits:
        if (at := same.get(trait.id)) is None:
            at = next((each for each in spare if data.columns[each].trait_id == trait.trait_id), -1)
            spare = [each for each in spare if each != at]
        columns.append(at)
        other_basis.append(at >= 0 and data.columns[at].id != trait.id)

    def in_columns(stored: Floats) -> Floats:
        return np.pad(stored, ((0, 0), (0, 1)), constant_values=np.nan)[:, columns].copy()

    values = in_columns(table)
    # A gene may be written as 1 for its carriers, and left blank for the rest.
    for gene in np.flatnonzero(((values == 1) | np.isnan(values)).all(axis=0)):
        if (ones := values[:, gene] == 1).any() and FileVerdicts.of(cohort).could_be_carriers(ones):
            values[:, gene] = ones
    scores = standardise(values)
    values[:, other_basis] = np.nan
    failed = np.isnan(scores) & (in_columns(_grown_for(data, {*seen, *filling})[cohort.rows]) == 1)
    return TraitValues(values, scores, in_columns(accuracies) ** 2, failed)


def _grown_for(data: CohortData, versions: set[int]) -> Floats:
    """(entries, columns) 1 where a line was in the field for a column: its import has other values of it.

    A gap in a breeding value says only that the line was not genotyped.
    """
    measured = [_is_measured(column) for column in data.columns]
    own = [each for each in data.value_versions if each.import_id in versions and measured[each.column]]
    grown = {version: np.zeros(len(data.names), dtype=bool) for version in versions}
    for each in own:
        grown[each.import_id][each.rows[~np.isnan(each.values)]] = True
    table = np.zeros((len(data.names), len(data.columns)))
    for each in own:
        table[grown[each.import_id], each.column] = 1
    return table


def _is_measured(column: TraitColumn) -> bool:
    genomic = not _GENOMIC.isdisjoint(words.split(column.name))
    return column.basis in (Basis.UPLOADED, Basis.ADJUSTED_MEAN) and not genomic
