"""A simulated programme as the models see it."""

import numpy as np

from recommender.problem import Cohort, PastCohort, Problem, answers_from, standardise
from recommender.simulation.programme import SimulatedProgramme


def as_problem(programme: SimulatedProgramme, year: str | None = None) -> Problem:
    """Rank `year` (by default the last), with every earlier cohort, fully decided, as history."""
    years = list(programme.cohorts)
    seasons = list(programme.cohorts.values())[: years.index(year or years[-1]) + 1]
    _, families = np.unique([family for lines in seasons for family in lines.families], return_inverse=True)
    rows = np.split(
        np.arange(len(families)), np.cumsum([len(lines.names) for lines in seasons[:-1]], dtype=int)
    )
    *earlier, candidates = (
        Cohort(lines.gebvs, standardise(lines.gebvs), families[own], own)
        for lines, own in zip(seasons, rows, strict=True)
    )
    return Problem(
        candidates=candidates,
        history=tuple(
            PastCohort(cohort, answers_from(lines.selected))
            for cohort, lines in zip(earlier, seasons, strict=False)
        ),
        calls=np.concatenate([lines.calls for lines in seasons]),
        directions=np.array([trait.direction for trait in programme.traits], dtype=float),
        target=int(seasons[-1].selected.sum()),
    )
