"""What a line's family says about it, before any decision on the family itself."""

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.models.joint.descriptors import among_known, common_levels, indicators
from recommender.problem import Cohort, Problem, series_of

MOST_SERIES = 32


def numbered(cohort: Cohort) -> Ints:
    """(lines,) the families from 0 up. A line without one gets its own."""
    alone = -1 - np.arange(len(cohort))
    return np.unique(np.where(cohort.families < 0, alone, cohort.families), return_inverse=True)[1]


def sib_means(scores: Floats, families: Ints) -> Floats:
    """Good sibs confirm a noisy trait, or count against a line if only each family's best is kept."""
    totals = np.zeros((families.max() + 1, scores.shape[1]))
    np.add.at(totals, families, scores)
    means: Floats = (totals[families] - scores) / np.bincount(families)[families, None]
    means -= means.mean(axis=0)
    return means


def family_size(cohort: Cohort, families: Ints) -> Floats:
    """How many sibs came this far tells how the cross fared before."""
    return among_known(np.log(np.bincount(families)[families, None]), cohort.families[:, None] >= 0)


def series_features(problem: Problem, cohorts: list[Cohort]) -> list[Floats]:
    """For each cohort, (lines, series) who belongs to each of the candidates' commonest series.

    Families rarely come back, but their series do, and a breeder may favour one year after year.
    """
    names, series = np.unique([*map(series_of, problem.family_names), ""], return_inverse=True)
    of_families = [series[np.minimum(cohort.families, len(series) - 1)] for cohort in cohorts]
    codes = [np.where(each.families < 0, -1, own) for each, own in zip(cohorts, of_families, strict=True)]
    levels = common_levels(codes, MOST_SERIES)
    return [indicators(own, levels[names[levels] != ""]) for own in codes]
