"""Simulated selection sheets, and breeders who differ in how consistent they are."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import expit, logit

from recommender.arrays import Bools, Floats
from recommender.problem import ANCESTORS, Cohort, PastCohort, Problem, TextColumn, answers_from, standardise

TRAITS, FAMILY_SIZE, PARENTS = 4, 10, 30
TEXT_COLUMNS = (
    TextColumn("rust gene", ("absent", "present")),
    TextColumn("class", ("feed", "bread", "biscuit", "premium")),
    TextColumn("awns", ("none", "short", "long")),
)
"""No breeder minds the last."""
SHARE, SHARE_SD = 0.125, 0.3
"""The target, and on the logit scale how far from it the share is that a breeder turns out to like."""


class Manner(StrEnum):
    RULE = "follows a rule"
    LIMITS = "applies limits"
    NOISY = "noisy"
    CHANGING = "changes their mind"
    """Between seasons, and again within one."""
    TEXT = "uses text and parents"


_NOISE = {Manner.RULE: 0.0, Manner.LIMITS: 0.0, Manner.NOISY: 1.5, Manner.CHANGING: 0.6, Manner.TEXT: 0.8}


@dataclass(frozen=True, eq=False)
class SimulatedSheet:
    problem: Problem
    selected: Bools
    selected_later: Bools
    """The picks after a change of mind; the same for a breeder who has none."""


def simulated_sheet(manner: Manner, sizes: tuple[int, ...], seed: int) -> SimulatedSheet:
    """The last of the cohorts is to be ranked. The others are fully decided."""
    rng = np.random.default_rng(seed)
    mixing = np.eye(TRAITS) + 0.25 * rng.normal(size=(TRAITS, TRAITS))
    usual, slack = rng.gamma(2, size=TRAITS), rng.uniform(0, 1, TRAITS)
    tastes = [np.array([0, 1.5]), rng.normal(0, 0.7, 4), np.zeros(3)], rng.normal(0, 0.5, PARENTS)

    def picks(cohort: Cohort, count: int) -> Bools:
        weights = usual / usual.mean() + (manner == Manner.CHANGING) * rng.normal(0, 0.8, TRAITS)
        appeal = standardise(cohort.scores @ weights[:, None])[:, 0]
        if manner == Manner.LIMITS:
            appeal = (cohort.scores + slack).min(axis=1)
        if manner == Manner.TEXT:
            appeal += _by_text_and_parents(cohort, *tastes)
        appeal += _NOISE[manner] * rng.normal(size=len(cohort))
        chosen: Bools = (-appeal).argsort().argsort() < count
        return chosen

    seasons = []
    for number, size in enumerate(sizes):
        cohort = _cohort(size, number * max(sizes), mixing, rng, described=manner == Manner.TEXT)
        count = round(size * expit(logit(SHARE) + SHARE_SD * rng.normal()))
        selected = picks(cohort, count)
        seasons.append(PastCohort(cohort, answers_from(selected)))
    problem = Problem(
        candidates=cohort,
        history=tuple(seasons[:-1]),
        calls=np.empty((0, 0), np.uint8),
        directions=np.ones(TRAITS),
        target=round(SHARE * size),
        text_columns=TEXT_COLUMNS if manner == Manner.TEXT else (),
        ancestor_names=tuple(f"Parent {number + 1}" for number in range(PARENTS)),
    )
    return SimulatedSheet(problem, selected, picks(cohort, count) if manner == Manner.CHANGING else selected)


def _cohort(
    size: int, first_family: int, mixing: Floats, rng: np.random.Generator, *, described: bool
) -> Cohort:
    crosses = max(size // FAMILY_SIZE, 1)
    families = rng.integers(crosses, size=size)
    values = (rng.normal(size=(size, TRAITS)) + 0.6 * rng.normal(size=(crosses, TRAITS))[families]) @ mixing
    ancestors = np.full((size, ANCESTORS), -1)
    ancestors[:, :2] = rng.integers(PARENTS, size=(crosses, 2))[families]
    categories = rng.integers([len(column.levels) for column in TEXT_COLUMNS], size=(size, len(TEXT_COLUMNS)))
    return Cohort(
        values,
        standardise(values),
        first_family + families,
        np.full(size, -1),
        categories=categories if described else None,
        ancestors=ancestors if described else None,
    )


def _by_text_and_parents(cohort: Cohort, levels: list[Floats], parents: Floats) -> Floats:
    assert cohort.categories is not None
    assert cohort.ancestors is not None
    text = sum(liking[codes] for liking, codes in zip(levels, cohort.categories.T, strict=True))
    appeal: Floats = text + parents[cohort.ancestors[:, :2]].sum(axis=1)
    return appeal
