"""A harvest for a design of the demo, grown from its lines' true values."""

import numpy as np

from recommender.errors import UserError
from recommender.simulation import SimulatedProgramme, simulate
from recommender.simulation.traits import PROTEIN, YIELD
from recommender.simulation.trials import grow
from storage.formats.plots.records import Observations, PlotsTable, TrialFacts
from workflows.core.workspace import Workspace
from workflows.importing.reading import Draft
from workflows.importing.run import store_any
from workflows.planting.design import TrialDesign

_SOURCE = "Simulated harvest"


def simulate_harvest(workspace: Workspace, design: TrialDesign) -> None:
    if not workspace.programme.simulated:
        raise UserError(f"{workspace.programme.name} holds real data, so it takes no simulated harvest.")
    store_any(workspace, [Draft(_SOURCE, simulated_harvest(simulate(), design))])


def simulated_harvest(programme: SimulatedProgramme, design: TrialDesign) -> PlotsTable:
    """Plot ids and traits alone."""
    parts = [*programme.cohorts.values(), programme.checks]
    row_of = {name: row for row, name in enumerate(name for part in parts for name in part.names)}
    truth, rng = (
        np.concatenate([part.true_values for part in parts]),
        np.random.default_rng(design.request.seed),
    )
    ids, grown = [], []
    for field in design.fields:
        if any(plot.line not in row_of for plot in field.sown):
            raise UserError("These lines are of another simulation, so their true values are not known.")
        lines, rows, columns = np.array([(row_of[str(p.line)], p.row, p.col) for p in field.sown]).T
        grown.append(grow(truth, lines, rows, columns, truth.std(axis=0), rng))
        ids += [plot.plot_id for plot in field.sown]
    values = np.concatenate(grown).round(2)
    return PlotsTable(
        format="simulated",
        lines=ids,
        names_lines=False,
        trials={_SOURCE: TrialFacts(_SOURCE)},
        origins={},
        checks=[False] * len(ids),
        labels={"env": [_SOURCE] * len(ids), "name": ids},
        numbers={},
        observations={
            programme.traits[trait].name: Observations.of_column(values[:, trait])
            for trait in (YIELD, PROTEIN)
        },
        assumed=[],
    )
