"""A programme's plots and markers, as the engines take them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recommender.arrays import Ints
from recommender.errors import UserError
from recommender.prediction.engines import find_engine
from recommender.prediction.field import PlotFilters
from recommender.prediction.population import Population, make_population
from recommender.prediction.predicting import Plots
from storage.formats import words
from storage.formats.plots.headers import short_name
from storage.queries import lines
from storage.queries.cohort_data import Origin
from storage.queries.imports import Import
from workflows.catalogue.cohorts import list_cohorts
from workflows.catalogue.markers import genotyped_lines, load_markers
from workflows.catalogue.pedigree import load_pedigree
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.inventory import list_imports
from workflows.prediction.records import RecordChoice, plot_data, records_for, screen_records

RAREST_ALLELE = 0.005
"""An allele that only one family carries is rare, and is just what tells its lines apart."""
_CROSS = re.compile(r"\s*[/×]\s*|\s+[xX]\s+")


@dataclass(frozen=True)
class Scope:
    """The cohort that a prediction is for."""

    cohort: str
    cohort_id: int | None
    """None for one that is yet to be made."""
    members: frozenset[int]
    year: int | None
    stage: str | None = None


@dataclass(frozen=True, eq=False)
class PredictionInputs:
    plots: Plots
    population: Population
    line_ids: Ints
    """For each row of the population, as are `names` and `families`."""
    names: list[str]
    families: list[str]
    sources: list[str]
    """Sentences on the data used."""
    warnings: list[str]
    import_ids: set[int]
    """Of the plots and markers used."""
    trials: dict[str, pd.DataFrame]
    """By trait, and then by `env`: `plots`, `lines`, `mean` and `unit_factor`, of trials left out too."""
    directions: dict[str, int]
    """By trait: -1 where lower is better."""


def check_lines(workspace: Workspace, until: int | None) -> set[int]:
    """A check was a candidate first, and stays one until a cohort or most of its plots say otherwise."""
    layout = plot_data(workspace).layout
    flagged = layout[_not_after(layout, until)].groupby("line_id")["is_check"].mean()
    cohort_ids = [each.id for each in list_cohorts(workspace) if until is None or each.year <= until]
    with workspace.read() as connection:
        return lines.check_lines(connection, cohort_ids).union(flagged.index[flagged > 0.5])


def load_inputs(
    workspace: Workspace,
    traits: Sequence[str],
    engines: Sequence[str] = (),
    years: Collection[int] = (),
    scope: Scope | None = None,
    *,
    records: RecordChoice = RecordChoice(),  # noqa: B008 (it is frozen)
    filters: PlotFilters = PlotFilters(),  # noqa: B008 (it is frozen)
) -> PredictionInputs:
    """These traits' plots, of these years or all, and every line with plots or markers.

    For a cohort, nothing from after its year is used unless `years` names it: only the lines that were kept
    go on, so later plots, pedigrees and even later lines' markers would give the decisions away.
    An engine that cannot serve the plots is refused before the markers are read.
    """
    held = records_for(workspace, traits, records)
    values = held.values[held.find_traits(traits)]
    if unknown := set(years) - set(held.years):
        known = f"There are plots from {words.some(held.years, 30)}." if held.years else "No plot has a year."
        raise UserError(f"No plots are from {words.some(sorted(unknown))}. {known}")
    until = max([scope.year, *years]) if scope and scope.year else None
    known_by_then = _not_after(held.layout, until)
    used = values.notna().any(axis=1) & (held.layout["year"].isin(years) if years else known_by_then)
    if (
        scope
        and (lacking := [trait for trait in values.columns if values[trait][used].isna().all()])
        and not years
    ):
        raise UserError(
            f"Cohort {scope.cohort} is of {scope.year}, and every {held.noun} of "
            f"{words.some(map(short_name, lacking))} is later. Choose a later cohort, correct the year of "
            "this one, or name the years to use."
        )
    layout = held.layout[used].rename(columns={"import_id": "batch"})
    tested = int(values[used].notna().groupby(layout["line_id"]).any().sum().max())
    for engine in engines:
        find_engine(engine, tested)

    wanted = {
        *held.layout["line_id"][known_by_then],
        *(scope.members if scope else genotyped_lines(workspace)),
    }
    pedigree = load_pedigree(workspace, until)
    names = sorted(name for name, line in pedigree.line_ids.items() if line in wanted)
    line_ids = np.array([pedigree.line_ids[name] for name in names])
    is_check = np.isin(line_ids, list(check_lines(workspace, until)))
    markers = load_markers(workspace, line_ids, RAREST_ALLELE, until)
    families = [pedigree.origins.get(name, Origin()).family or "" for name in names]
    crosses = _crosses([name for name in names if name not in pedigree.parents])
    pairs = (crosses.get(name) or pedigree.parents.get(name, (None, None)) for name in names)
    parents = [(female or "", male or "") for female, male in pairs]
    population = make_population(markers.calls, markers.rows, families, parents, is_check)
    layout["line"] = pd.Index(line_ids).get_indexer(layout["line_id"])

    files, batches = list_imports(workspace), set(layout["batch"])
    plot_files = [each for each in files if each.id in batches]
    panels = [each for each in files if each.id in markers.import_ids and population.genotyped.any()]
    places = counted(layout["env"].nunique(), "cohort" if held.uploaded else "environment")
    sources = [f"{held.noun.capitalize()}s: {len(layout):,} in {places}, from {_named(plot_files)}."]
    if years:
        sources.append(f"Years: only {words.some(sorted(years), 100)}.")
    elif scope and (later := int((values.notna().any(axis=1) & ~used).sum())):
        sources.append(
            f"Years: up to {until}, that of cohort {scope.cohort}, so without {later:,} later {held.noun}s."
        )
    if panels:
        sizes = f"{population.features.shape[1]:,} on {population.genotyped.sum():,} lines"
        sources.append(f"Markers: {sizes}, from {_named(panels)}.")
    if crosses:
        sources.append(f"Parents: read from the names of {len(crosses):,} hybrids, such as {min(crosses)}.")
    screened = screen_records(workspace, held, Plots(layout, values[used]), records.weights, filters)
    return PredictionInputs(
        plots=replace(screened.plots, layout=layout.drop(columns=["name", "is_check"])),
        population=population,
        line_ids=line_ids,
        names=names,
        families=families,
        sources=sources + screened.sources,
        warnings=[*filter(None, [markers.warning]), *screened.warnings],
        import_ids={each.id for each in (*plot_files, *panels)},
        trials=screened.trials,
        directions=held.directions,
    )


def _not_after(layout: pd.DataFrame, year: int | None) -> "pd.Series[bool]":
    """True of plots without a year too."""
    return ~(layout["year"] > (year or np.inf))


def _named(files: Sequence[Import]) -> str:
    return ", ".join(f"{each.file_name} (import {each.id})" for each in files)


def _crosses(names: list[str]) -> dict[str, tuple[str, str]]:
    """The parents in names such as B73/Mo17, if most lines are named so. TMS98/0581 is no cross."""
    found = {name: (parts[0], parts[1]) for name in names if len(parts := _CROSS.split(name)) == 2}
    worded = sum(all(any(map(str.isalpha, parent)) for parent in pair) for pair in found.values())
    return found if 2 * worded > len(names) else {}
