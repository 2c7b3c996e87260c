"""The chosen set: which lines are in it, and how it compares with its cohort and checks."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from recommender.arrays import Floats
from storage.formats.out.tables import Table
from storage.queries.cohort_data import CohortData, TraitColumn
from workflows.selections import scales
from workflows.selections.settings import Scale
from workflows.selections.state import State
from workflows.selections.verdicts import (
    accepted_rows,
)

MOST_FAMILIES = 20
"""In a chart."""


def with_arrow(trait: TraitColumn) -> str:
    """Its name, and which way is better."""
    return trait.name + {1: " ↑", -1: " ↓", 0: ""}[trait.direction]


@dataclass(frozen=True)
class Gain:
    """One trait, in standard deviations from the candidates' mean."""

    trait: TraitColumn
    chosen: float
    checks: dict[str, float]

    @property
    def merit(self) -> int:
        """+1 in the trait's good direction, -1 against it, 0 where it has none."""
        return int(np.sign(self.chosen)) * self.trait.direction


def gains(cohort: CohortData, state: State) -> list[Gain]:
    """For the traits that an accepted line has a value of."""
    scores = scales.scores(cohort)
    means, checks = (
        _means(scores[accepted_rows(cohort, state)]),
        scales.checks_in_view(cohort, state.settings),
    )
    return [
        Gain(trait, float(mean), {cohort.names[r]: float(each[r]) for r in checks if not np.isnan(each[r])})
        for trait, mean, each in zip(cohort.traits, means, scores.T, strict=True)
        if not np.isnan(mean)
    ]


def means_table(cohort: CohortData, state: State) -> Table:
    """Each trait's mean in the chosen set and among all candidates, then the checks' values, as text."""
    chosen = _means(cohort.values[accepted_rows(cohort, state)])
    everyone = _means(cohort.values[~cohort.is_check])
    checks = scales.checks_in_view(cohort, state.settings)
    rows: list[list[object]] = []
    for column, (trait, shown) in enumerate(zip(cohort.traits, scales.shown(cohort), strict=True)):
        pair = np.array([chosen[column], everyone[column]])
        # A mean is known better than one line's value.
        means = replace(shown, values=pair, decimals=shown.decimals + 1)
        change = replace(means, values=pair - pair[1], scale=Scale.DIFFERENCE)
        rows.append([trait.name, means.text(0), means.text(1), change.text(0), *map(shown.text, checks)])
    return Table(["Trait", "Chosen", "Cohort", "Difference", *(cohort.names[row] for row in checks)], rows)


def lines_as_text(cohort: CohortData, state: State) -> Table:
    """The accepted lines to read: name, traits, then whichever of family, tags and note any of them has."""
    rows = accepted_rows(cohort, state).tolist()
    standings = [state.of(entry) for entry in cohort.entry_ids[rows].tolist()]
    texts = {
        "Family": [cohort.families[row] for row in rows],
        "Tags": ["; ".join(standing.tags) for standing in standings],
        "Note": [standing.note for standing in standings],
    }
    texts = {name: cells for name, cells in texts.items() if any(cells)}
    shown = scales.shown(cohort, state.settings.against_check)
    return Table(
        ["Line", *(trait.name for trait in cohort.traits), *texts],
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


def _means(values: Floats) -> Floats:
    """Of each column's known values; NaN where there is none."""
    means: Floats = np.ma.filled(np.ma.masked_invalid(values).mean(axis=0), np.nan)
    return means
