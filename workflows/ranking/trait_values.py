"""The trait values that each decision trains with: those that stood when it was made, on any basis."""

import numpy as np

from recommender.arrays import Floats
from recommender.problem import standardise
from storage.queries.cohort_data import CohortData, TraitColumn
from workflows.catalogue.cohorts import FIRST_YEAR
from workflows.selections.history import DecidedCohort

_FEW = 0.25


def traits_as_decided(cohort: DecidedCohort, traits: list[TraitColumn]) -> tuple[Floats, Floats]:
    """Values and scores in the columns of `traits`, each decided line's as they stood at its decision."""
    data = cohort.data
    values, scores = _arranged(cohort, data.stored_values, traits)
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
            then = data.table(seen)
            then = np.where(np.isnan(then), data.table(filling), then)
            values[rows], scores[rows] = (each[rows] for each in _arranged(cohort, then, traits))
    return values, scores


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


def _arranged(cohort: DecidedCohort, table: Floats, traits: list[TraitColumn]) -> tuple[Floats, Floats]:
    """Values and scores of the candidates, from a table of all stored columns.

    Where the cohort had a trait on another basis, only its scores carry over.
    """
    data, table = cohort.data, table[cohort.rows]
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
    values = np.pad(table, ((0, 0), (0, 1)), constant_values=np.nan)[:, columns]
    scores = standardise(values)
    values = values.copy()
    values[:, other_basis] = np.nan
    return values, scores
