"""Features from what the sheet says beside traits and families: text, pedigrees, earlier results and gaps.

Programmes fill these in for the lines that they kept. So each is centred on the cohort's lines that have it,
and is 0 for the rest: no weights can tell a line with one from a line without.
"""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from recommender.models.joint.traits import FARTHEST
from recommender.problem import ANCESTORS, Cohort

MOST_LEVELS, MOST_OF_ALL_COLUMNS, MOST_ANCESTORS = 40, 120, 128
FEWEST_LINES = 3
"""A level that fewer lines have is left to chance."""
GENERATIONS = np.array([[1, 1, 0, 0, 0, 0], [0, 0, 0.5, 0.5, 0.5, 0.5]])
"""What parents and grandparents pass on to a line, where a parent counts as 1."""


def among_known(values: Floats | Bools, known: Bools) -> Floats:
    """(lines, columns) centred on the `known` cells of each column, and 0 elsewhere."""
    filled = np.where(known, values, 0).astype(np.float32)
    centred: Floats = (filled - filled.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    return centred


def indicators(codes: Ints, levels: Ints) -> Floats:
    """(lines, levels) who has each level. A code of -1 is a blank."""
    return among_known(codes[:, None] == levels, codes[:, None] >= 0)


def common_levels(codes: list[Ints], most: int) -> Ints:
    """Of each cohort's codes, those that repeat. The candidates' come first, then the commonest."""
    size = max(int(each.max(initial=0)) for each in codes) + 1
    counts = np.array([np.bincount(each[each >= 0], minlength=size) for each in codes])
    everyone, now = counts.sum(axis=0), counts[-1]
    if np.count_nonzero(now) < 2:
        return np.empty(0, int)
    order = np.lexsort((-everyone, -everyone * now))
    levels: Ints = order[everyone[order] >= FEWEST_LINES][:most]
    return levels


def category_features(cohorts: list[Cohort], columns: int) -> list[list[Floats]]:
    """For each text column and each cohort, (lines, levels)."""
    most = min(max(MOST_OF_ALL_COLUMNS // max(columns, 1), 2), MOST_LEVELS)
    tables = [_or_blank(cohort.categories, (len(cohort), columns), -1) for cohort in cohorts]
    blocks = []
    for column in range(columns):
        codes = [table[:, column] for table in tables]
        levels = common_levels(codes, most)
        blocks.append([indicators(each, levels) for each in codes])
    return blocks


@dataclass(frozen=True, eq=False)
class Pedigrees:
    """The ancestors that link families or years. One that a single family has is in that family's effect."""

    linking: Ints

    @classmethod
    def of(cls, cohorts: list[Cohort]) -> "Pedigrees":
        crosses = [np.unique(_ancestors(cohort), axis=0) for cohort in cohorts]
        size = max(int(each.max(initial=0)) for each in crosses) + 1
        counts = np.array([np.bincount(each[each >= 0], minlength=size) for each in crosses])
        # Each of the candidates' crosses can learn from the ancestor's other crosses.
        links = counts[-1] * (counts.sum(axis=0) - 1)
        order = np.argsort(-links, kind="stable")
        return cls(order[links[order] > 0][:MOST_ANCESTORS])

    def by_place(self, cohort: Cohort, place: int) -> Floats:
        """(lines, linking ancestors) what one place in the pedigree adds to `features`."""
        features: Floats = GENERATIONS[:, place].sum() * indicators(
            _ancestors(cohort)[:, place], self.linking
        )
        return features

    def features(self, cohort: Cohort) -> Floats:
        features: Floats = np.sum([self.by_place(cohort, place) for place in range(ANCESTORS)], axis=0)
        return features


def verdict_features(cohort: Cohort) -> Floats:
    """(lines, 2) how the breeder judged the parents, and the grandparents."""
    verdicts = _or_blank(cohort.ancestor_verdicts, (len(cohort), ANCESTORS), 0)
    means: Floats = among_known(verdicts, _ancestors(cohort) >= 0) @ GENERATIONS.T / 2
    return means


def earlier_features(cohort: Cohort, results: int) -> Floats:
    scores = _or_blank(cohort.earlier, (len(cohort), results), np.nan)
    return among_known(scores.clip(-FARTHEST, FARTHEST), ~np.isnan(scores))


def failure_features(cohort: Cohort) -> Floats:
    """(lines, 1 + traits) the share of the traits that a line failed to give, and which."""
    failed = _or_blank(cohort.failed, cohort.scores.shape, False)
    share = failed.sum(axis=1) / max(failed.any(axis=0).sum(), 1)
    both = np.column_stack([share, failed])
    centred: Floats = both - both.mean(axis=0)
    return centred


def sureness_features(cohort: Cohort) -> Floats:
    """(lines, 1 + traits) how much surer a line's values are than usual, and each score times its own."""
    reliabilities = _or_blank(cohort.reliabilities, cohort.scores.shape, np.nan)
    surer = among_known(reliabilities, ~np.isnan(reliabilities) & ~np.isnan(cohort.scores))
    overall = surer.sum(axis=1) / max(surer.any(axis=0).sum(), 1)
    weighed = among_known(surer * cohort.scores.clip(-FARTHEST, FARTHEST), surer != 0)
    return np.column_stack([overall, weighed])


def _ancestors(cohort: Cohort) -> Ints:
    return _or_blank(cohort.ancestors, (len(cohort), ANCESTORS), -1)


def _or_blank(array: np.ndarray | None, shape: tuple[int, ...], blank: float) -> np.ndarray:
    return np.full(shape, blank) if array is None else array
