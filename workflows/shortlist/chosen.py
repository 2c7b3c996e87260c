"""The chosen set: which lines are in it, and how it compares with its cohort and checks."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from storage.formats.out.tables import Table
from storage.queries.cohort_data import CohortData, TraitColumn
from storage.queries.selections import Destination
from workflows.selections import scales
from workflows.selections.settings import Scale
from workflows.selections.state import DESTINATIONS, State
from workflows.selections.verdicts import accepted_rows

MOST_FAMILIES = 20
"""In a chart."""
MEANS = ("Trait", "Chosen", "Cohort", "Chosen − cohort")


def with_arrow(trait: TraitColumn) -> str:
    """Its name, and which way is better."""
    return trait.name + {1: " ↑", -1: " ↓", 0: ""}[trait.direction]


@dataclass(frozen=True)
class Gain:
    """One trait, in standard deviations from the base or, without one, from the candidates' mean."""

    shown: scales.ShownTrait
    chosen: float
    cohort: float
    checks: dict[str, float]

    @property
    def merit(self) -> int:
        """+1 in the trait's good direction, -1 against it, 0 where it has none."""
        return int(np.sign(self.chosen)) * self.shown.trait.direction


def gains(cohort: CohortData, state: State) -> list[Gain]:
    """For the traits on show that an accepted line has a value of."""
    accepted, checks = accepted_rows(cohort, state), np.flatnonzero(cohort.is_check)
    return [
        Gain(
            shown,
            mean,
            scales.known_mean(shown.scores[~cohort.is_check]),
            {cohort.names[r]: float(shown.scores[r]) for r in checks if not np.isnan(shown.scores[r])},
        )
        for shown in scales.on_show(cohort, state.settings)
        if not np.isnan(mean := scales.known_mean(shown.scores[accepted]))
    ]


def means_table(cohort: CohortData, state: State) -> Table:
    """Each trait's mean in the chosen set and among all candidates, then every check's value, as text."""
    accepted, checks = accepted_rows(cohort, state), np.flatnonzero(cohort.is_check).tolist()
    rows: list[list[object]] = []
    for shown in scales.on_show(cohort, state.settings):
        chosen, everyone = (
            scales.known_mean(shown.values[accepted]),
            scales.known_mean(shown.values[~cohort.is_check]),
        )
        # A mean is known better than one line's value.
        places = shown.decimals + (shown.decimals < 2 and shown.scale != Scale.PERCENT)
        means = [scales.written(mean, shown.scale, places) for mean in (chosen, everyone)]
        change = scales.written(chosen - everyone, Scale.DIFFERENCE, places)
        rows.append([shown.title, *means, change, *map(shown.text, checks)])
    return Table([*MEANS, *scales.checks(cohort)], rows)


def lines_as_text(cohort: CohortData, state: State) -> Table:
    """The accepted lines to read: name, the traits on show, then whichever texts any of them has."""
    rows = accepted_rows(cohort, state).tolist()
    standings = [state.of(entry) for entry in cohort.entry_ids[rows].tolist()]
    elsewhere = any(standing.destination != Destination.ADVANCE for standing in standings)
    texts = {
        "Goes to": [DESTINATIONS[Destination(each.destination or "")] for each in standings if elsewhere],
        "Family": [cohort.families[row] for row in rows],
        "Tags": ["; ".join(standing.tags) for standing in standings],
        "Note": [standing.note for standing in standings],
    }
    texts = {name: cells for name, cells in texts.items() if any(cells)}
    shown = scales.on_show(cohort, state.settings)
    return Table(
        ["Line", *(each.title for each in shown), *texts],
        [
            [cohort.names[row], *(each.text(row) for each in shown), *(cell or "" for cell in cells)]
            for row, *cells in zip(rows, *texts.values(), strict=True)
        ],
    )


@dataclass(frozen=True)
class Family:
    name: str
    accepted: int
    candidates: int


def families(cohort: CohortData, state: State) -> list[Family]:
    """Those with an accepted line, the most accepted first."""
    sizes = Counter(cohort.families[row] for row in np.flatnonzero(~cohort.is_check).tolist())
    accepted = Counter(cohort.families[row] for row in accepted_rows(cohort, state).tolist())
    return [Family(name, count, sizes[name]) for name, count in accepted.most_common() if name]
