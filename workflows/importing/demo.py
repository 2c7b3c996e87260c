"""The demo: a simulated programme with four cohorts decided, the last one waiting, and their trials."""

import numpy as np

from recommender.errors import UserError
from recommender.genomics.filters import line_quality
from recommender.simulation import Design, SimulatedProgramme, simulate
from recommender.simulation.traits import FUSARIUM, PROTEIN, YIELD
from recommender.simulation.trials import SimulatedTrial, sow
from storage.database import Database
from storage.formats.contents import Column, Genotypes, Layout, LinesTable, MarkerMap, Positions, VerdictWord
from storage.formats.plots.records import Observations, PlotsTable, TrialFacts
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import User, Workspace, ensure_programme
from workflows.importing.corrections import edit_traits
from workflows.importing.job import Options
from workflows.importing.reading import Draft
from workflows.importing.run import store_any

DEMO_PROGRAMME = "Demo"


def add_demo(database: Database, user: User, design: Design | None = None) -> Workspace:
    """The demo's workspace. If it is there already, it stays as the breeder left it."""
    workspace = ensure_programme(database, user, DEMO_PROGRAMME, simulated=True)
    if not workspace.programme.simulated:
        raise UserError(f"A real programme is named {DEMO_PROGRAMME}. Add the demo to another database.")
    if not list_cohorts(workspace):
        programme = simulate(design)
        plots = Draft("Simulated plots", simulated_plots(programme))
        store_any(workspace, [*simulated_drafts(programme), Draft("Simulated map", _map(programme)), plots])
        edit_traits(workspace, units={trait.name: trait.unit for trait in programme.traits})
    return workspace


def simulated_drafts(programme: SimulatedProgramme) -> list[Draft]:
    """The programme as a table of lines and a marker file. The last cohort has no decisions."""
    directions = {trait.name: trait.direction for trait in programme.traits}
    return [
        Draft("Simulated lines", _table(programme), Options(directions=directions)),
        Draft("Simulated markers", _genotypes(programme)),
    ]


def _table(programme: SimulatedProgramme) -> LinesTable:
    parts = [
        (name, lines) for name, cohort in programme.cohorts.items() for lines in (cohort, programme.checks)
    ]
    rows = [(name, lines, row) for name, lines in parts for row in range(len(lines.names))]
    waiting = list(programme.cohorts)[-1]
    decisions: list[VerdictWord | None] = [
        None
        if name == waiting or lines is programme.checks
        else "accept"
        if lines.selected[row]
        else "reject"
        for name, lines, row in rows
    ]
    gebvs = np.concatenate([lines.gebvs for _, lines in parts]).round(2)
    return LinesTable(
        format="lines table",
        layout=Layout(
            None, (), [Column(trait.name, "trait", trait.direction) for trait in programme.traits], ()
        ),
        lines=[lines.names[row] for _, lines, row in rows],
        cohorts=[name for name, _, _ in rows],
        families=[lines.families[row] for _, lines, row in rows],
        female_parents=[lines.parents[row][0] for _, lines, row in rows],
        male_parents=[lines.parents[row][1] for _, lines, row in rows],
        stages=[""] * len(rows),
        decisions=decisions,
        checks=[lines is programme.checks for _, lines, _ in rows],
        notes=[""] * len(rows),
        traits={trait.name: gebvs[:, column] for column, trait in enumerate(programme.traits)},
        texts={"Market class": [lines.market_classes[row] for _, lines, row in rows]},
        blanks_rejected=0,
        assumed=[],
    )


def _genotypes(programme: SimulatedProgramme) -> Genotypes:
    parts = [*programme.cohorts.values(), programme.checks]
    calls = np.concatenate([lines.calls for lines in parts])
    names = [name for lines in parts for name in lines.names]
    return Genotypes(
        "simulated", names, list(programme.markers), calls, 2, 0.0, float(line_quality(calls)[1].mean())
    )


def _map(programme: SimulatedProgramme) -> MarkerMap:
    chromosomes = [str(number + 1) for number in programme.chromosomes]
    positions = Positions(chromosomes, programme.centimorgans.round(2).tolist(), [None] * len(chromosomes))
    return MarkerMap(list(programme.markers), positions)


LOCATIONS = ("Hill", "Valley", "Coast")
_DAMAGED_YIELD = 0.6


def simulated_plots(programme: SimulatedProgramme) -> PlotsTable:
    """Every year, each new line at some of the sites, and last year's kept lines twice at all of them."""
    years = list(programme.cohorts)
    parts = [*(programme.cohorts[year] for year in years), programme.checks]
    names, families = (
        [each for part in parts for each in getattr(part, field)] for field in ("names", "families")
    )
    truth = np.concatenate([part.true_values for part in parts])
    *cohorts, checks = np.split(np.arange(len(names)), np.cumsum([len(part.names) for part in parts[:-1]]))
    trials: list[SimulatedTrial] = []
    places = []
    kept = checks[:0]
    for year, entries in zip(years, cohorts, strict=True):
        for site, location in enumerate(LOCATIONS):
            # A quarter of the waiting cohort is not sown at all, and is left to the markers.
            absent = np.isin(entries % 4, (site, 3)) if year == years[-1] else entries % 3 == site
            trials.append(sow(truth, families, entries[~absent], checks, len(trials), np.tile(kept, 2)))
            places += [(location, year)] * len(trials[-1].lines)
        kept = entries[programme.cohorts[year].selected]
    lines, rows, columns, values = (
        np.concatenate([getattr(trial, field) for trial in trials])
        for field in ("lines", "rows", "columns", "values")
    )
    values[[location != "Valley" for location, _ in places], FUSARIUM] = np.nan
    # A check's plot is damaged in each of the last trials, so that there are suspect plots to look at.
    ends = np.cumsum([len(trial.lines) for trial in trials])[-len(LOCATIONS) :]
    damaged = [np.flatnonzero(np.isin(lines[:end], checks))[-2 - at] for at, end in enumerate(ends)]
    values[damaged, YIELD] *= _DAMAGED_YIELD
    envs = ["_".join(place) for place in places]
    return PlotsTable(
        format="simulated",
        lines=[names[line] for line in lines],
        names_lines=True,
        trials={
            env: TrialFacts(env, location=location, year=int(year))
            for env, (location, year) in dict(zip(envs, places, strict=True)).items()
        },
        origins={},
        checks=np.isin(lines, checks).tolist(),
        labels={"env": envs},
        numbers={"row": rows, "col": columns},
        observations={
            programme.traits[trait].name: Observations.of_column(values[:, trait].round(2))
            for trait in (YIELD, PROTEIN, FUSARIUM)
        },
        assumed=[],
    )
