"""A programme's plots and markers, as the engines take them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recommender.arrays import Ints
from recommender.errors import UserError
from recommender.prediction.engines import find_engine
from recommender.prediction.population import Population, make_population
from recommender.prediction.predicting import Plots
from storage.formats import words
from storage.formats.directions import guess_direction
from storage.formats.plots.headers import short_name
from storage.queries import imports, lines, plots
from workflows.catalogue.cohorts import list_cohorts
from workflows.catalogue.markers import genotyped_lines, load_markers
from workflows.core.cache import cached
from workflows.core.workspace import Workspace

RAREST_ALLELE = 0.005
"""An allele that only one family carries is rare, and is just what tells its lines apart."""
_CROSS = re.compile(r"\s*[/×]\s*|\s+[xX]\s+")


@dataclass(frozen=True, eq=False)
class PlotData:
    """All of a programme's plots. Shared between callers: do not change it."""

    layout: pd.DataFrame
    values: pd.DataFrame
    """Only the traits that vary."""

    @property
    def years(self) -> list[int]:
        return sorted(int(year) for year in self.layout["year"].dropna().unique())

    @property
    def places(self) -> list[str]:
        """Locations, then environments."""
        named = (sorted(self.layout[column].dropna().unique()) for column in ("location", "env"))
        return list(dict.fromkeys(name for names in named for name in names))

    @property
    def best_traits(self) -> list[str]:
        """What to offer first: yield, then traits with a good direction, the best measured first."""
        counts = self.values.count()
        return sorted(
            counts.index,
            key=lambda t: (not re.search("yield|yld", t.lower()), not guess_direction(t), -counts[t]),
        )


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


@cached
def plot_data(workspace: Workspace) -> PlotData:
    with workspace.read() as connection:
        layout, values = plots.read_plots(connection, workspace.programme.id)
    return PlotData(layout, values.loc[:, values.nunique() > 1])


def find_name(wanted: str, known: Sequence[str]) -> str | None:
    """By its exact name, or else, where that is unambiguous, in another case or without its code."""
    alike = [name for name in known if words.key(wanted) in (words.key(name), words.key(short_name(name)))]
    return wanted if wanted in known else alike[0] if len(alike) == 1 else None


def load_inputs(
    workspace: Workspace, traits: Sequence[str], engines: Sequence[str] = (), years: Collection[int] = ()
) -> PredictionInputs:
    """These traits' plots, of these years or all, and every line with plots or markers.

    An engine that cannot serve them is refused before the markers are read.
    """
    held = plot_data(workspace)
    values = held.values[_find_traits(workspace, held, traits)]
    if unknown := set(years) - set(held.years):
        known = f"There are plots from {words.some(held.years, 30)}." if held.years else "No plot has a year."
        raise UserError(f"No plots are from {words.some(sorted(unknown))}. {known}")
    used = values.notna().any(axis=1) & (held.layout["year"].isin(years) | (not years))
    layout = held.layout[used].rename(columns={"import_id": "batch"})
    tested = int(values[used].notna().groupby(layout["line_id"]).any().sum().max())
    for engine in engines:
        find_engine(engine, tested)

    wanted = {*held.layout["line_id"], *genotyped_lines(workspace)}
    cohort_ids = [cohort.id for cohort in list_cohorts(workspace)]
    with workspace.read() as connection:
        ids = lines.line_ids(connection, workspace.programme.id)
        origins = lines.read_origins(connection, workspace.programme.id)
        checks = lines.check_lines(connection, cohort_ids)
        files = imports.list_imports(connection, workspace.programme.id)
    names = sorted(name for name, line in ids.items() if line in wanted)
    line_ids = np.array([ids[name] for name in names])
    # A line that became a check was a candidate first, and stays one until most of its plots say otherwise.
    flagged = held.layout.groupby("line_id")["is_check"].mean()
    is_check = np.isin(line_ids, [*checks, *flagged.index[flagged > 0.5]])

    markers = load_markers(workspace, line_ids, RAREST_ALLELE)
    families = [origins[line].family or "" for line in line_ids]
    parents = [(origins[line].female_parent or "", origins[line].male_parent or "") for line in line_ids]
    crosses = _crosses([name for name, pair in zip(names, parents, strict=True) if not any(pair)])
    parents = [crosses.get(name, pair) for name, pair in zip(names, parents, strict=True)]
    population = make_population(markers.calls, markers.rows, families, parents, is_check)
    layout["line"] = pd.Index(line_ids).get_indexer(layout["line_id"])

    batches = set(layout["batch"])
    plot_files = ", ".join(f"{each.file_name} (import {each.id})" for each in files if each.id in batches)
    sources = [f"Plots: {len(layout):,} in {layout['env'].nunique():,} environments, from {plot_files}."]
    if years:
        sources.append(f"Years: only {words.some(sorted(years), 100)}.")
    if population.genotyped.any():
        panels = ", ".join(f"{each.file_name} (import {each.id})" for each in files if each.kind == "markers")
        sizes = f"{population.features.shape[1]:,} on {population.genotyped.sum():,} lines"
        sources.append(f"Markers: {sizes}, from {panels}.")
    if crosses:
        sources.append(f"Parents: read from the names of {len(crosses):,} hybrids, such as {min(crosses)}.")
    warnings = [markers.warning] if markers.warning else []
    layout = layout.drop(columns=["line_id", "name", "is_check"])
    return PredictionInputs(
        Plots(layout, values[used]), population, line_ids, names, families, sources, warnings
    )


def _crosses(names: list[str]) -> dict[str, tuple[str, str]]:
    """The parents in names such as B73/Mo17, if most lines are named so. TMS98/0581 is no cross."""
    found = {name: (parts[0], parts[1]) for name in names if len(parts := _CROSS.split(name)) == 2}
    worded = sum(all(any(map(str.isalpha, parent)) for parent in pair) for pair in found.values())
    return found if 2 * worded > len(names) else {}


def _find_traits(workspace: Workspace, held: PlotData, wanted: Sequence[str]) -> list[str]:
    known = list(held.values.columns)
    if not known:
        raise UserError(
            f"Programme {workspace.programme.name} has no measured plots. Import a file of plots."
        )
    found = [find_name(name, known) for name in wanted]
    if None in found or not wanted:
        problem = (
            f"No plots have a trait {wanted[found.index(None)]} that varies" if wanted else "Name a trait"
        )
        raise UserError(f"{problem}. Choose from: {words.some(map(short_name, known), 40)}.")
    return list(dict.fromkeys(filter(None, found)))
