"""How far each thing that the model knows moves the candidates: its whole effect, whatever its shape."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.special import ndtr

from recommender.arrays import Floats, Ints
from recommender.models.explainer import Contributions
from recommender.problem import Problem


class Source(StrEnum):
    TRAIT = "trait"
    TEXT = "text"
    EARLIER = "earlier result"
    FAMILY = "family"
    PARENTS = "parents"
    MARKERS = "markers"
    FAILED = "missing values"
    SURENESS = "accuracy"


@dataclass(frozen=True, eq=False)
class Effect:
    source: Source
    column: int
    """Its place among the problem's traits, text columns or earlier results; 0 for the other sources."""
    size: float
    """The standard deviation, among the candidates, of what it adds to their appeal in probit units."""


@dataclass(frozen=True, eq=False)
class LevelChances:
    """For the levels of one text column that the candidates have, the likeliest to be accepted first."""

    levels: list[str]
    lines: Ints
    chances: Floats
    """Were every candidate of that level, all else as it is."""


def whole_effects(problem: Problem, terms: Contributions) -> list[Effect]:
    """The largest first. `terms` are those of every candidate. What moves no line is left out."""
    found = [
        Effect(source, column, size)
        for source, table in _parts(problem, terms).items()
        for column, size in enumerate(table.std(axis=0).tolist())
    ]
    return sorted((each for each in found if each.size > 1e-6), key=lambda each: -each.size)


def level_chances(problem: Problem, terms: Contributions, column: int) -> LevelChances:
    assert problem.candidates.categories is not None
    codes, own = problem.candidates.categories[:, column], terms.categories[:, column]
    rest = (
        terms.base
        + terms.other_models
        + sum(table.sum(axis=1) for table in _parts(problem, terms).values())
        - own
    )
    present, lines = np.unique(codes[codes >= 0], return_counts=True)
    chances = np.array([ndtr(rest + own[codes == code].mean()).mean() for code in present])
    order = np.argsort(-chances, kind="stable")
    levels = problem.text_columns[column].levels
    return LevelChances([levels[code] for code in present[order]], lines[order], chances[order])


def _parts(problem: Problem, terms: Contributions) -> dict[Source, Floats]:
    """Each is (candidates, columns)."""
    families = problem.candidates.families
    # A line without sibs has an effect of its own, which is only its answer.
    has_sibs = (families >= 0) & (np.bincount(families + 1)[families + 1] > 1)
    single = {
        Source.FAMILY: terms.sibs + terms.family_size + terms.series + terms.family * has_sibs,
        Source.PARENTS: terms.ancestors.sum(axis=1) + terms.ancestor_verdicts,
        Source.MARKERS: terms.markers,
        Source.FAILED: terms.failed,
        Source.SURENESS: terms.sureness,
    }
    tables = {Source.TRAIT: terms.traits, Source.TEXT: terms.categories, Source.EARLIER: terms.earlier}
    return tables | {source: column[:, None] for source, column in single.items()}
