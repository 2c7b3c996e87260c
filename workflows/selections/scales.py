"""A cohort's traits as values, against a check, against the cohort, or as the breeder's own index."""

from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats
from recommender.problem import standardise
from storage.queries.cohorts import CohortData
from workflows.core.cache import cached
from workflows.selections.settings import Scale, Settings

MOST_CHECKS_IN_VIEW = 6
_MOST_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class ShownTrait:
    """One trait as the breeder has chosen to see it."""

    values: Floats
    scale: Scale
    decimals: int

    def text(self, row: int) -> str:
        value = self.values[row]
        if np.isnan(value):
            return "–"
        sign = "+" if self.scale == Scale.DIFFERENCE else ""
        unit = "%" if self.scale == Scale.PERCENT else ""
        return f"{value:{sign}z.{self.decimals}f}{unit}".replace("-", "−")


def checks(cohort: CohortData) -> list[str]:
    return [cohort.names[row] for row in np.flatnonzero(cohort.is_check)]


def checks_in_view(cohort: CohortData, settings: Settings) -> list[int]:
    """Rows, by name. Where the checks would crowd out the candidates: those in use, then the best."""
    rows = np.flatnonzero(cohort.is_check)
    used = [settings.against_check, *(limit.check for limit in settings.limits)]
    merit = np.nan_to_num(scores(cohort)[rows]) @ [trait.direction for trait in cohort.traits]
    ranked = np.lexsort((-merit, np.array([cohort.names[row] not in used for row in rows])))
    return sorted(rows[ranked[:MOST_CHECKS_IN_VIEW]].tolist())


def on_scale(cohort: CohortData, trait: str, scale: str = Scale.VALUE, check: str | None = None) -> Floats:
    """(entries,) one trait. All NaN if the cohort no longer has the trait, or the check has no value."""
    column = next((column for column, each in enumerate(cohort.traits) if each.name == trait), None)
    values = np.full(len(cohort.names), np.nan) if column is None else cohort.values[:, column]
    if scale == Scale.VALUE:
        return values
    base = values[cohort.names.index(check)] if check in cohort.names else np.nan
    return values - base if scale == Scale.DIFFERENCE else 100 * values / (base or np.nan)


def scale_against(cohort: CohortData, trait: str, check: str | None) -> Scale:
    """A percentage of the check, or a difference where values lie around zero and a ratio means nothing.

    Without a value for the check, the trait stays as it is.
    """
    if np.isnan(on_scale(cohort, trait, Scale.DIFFERENCE, check)).all():
        return Scale.VALUE
    return Scale.PERCENT if np.nanmin(on_scale(cohort, trait)) > 0 else Scale.DIFFERENCE


@cached
def shown(cohort: CohortData, check: str | None = None) -> list[ShownTrait]:
    """Each trait, against the check if one is given."""
    scales = [scale_against(cohort, trait.name, check) for trait in cohort.traits]
    columns = [
        on_scale(cohort, trait.name, scale, check) for trait, scale in zip(cohort.traits, scales, strict=True)
    ]
    return [
        ShownTrait(values, scale, decimals(values)) for values, scale in zip(columns, scales, strict=True)
    ]


def decimals(values: Floats) -> int:
    """Enough to tell lines a tenth of a standard deviation apart, but no more than the values have."""
    known = values[~np.isnan(values)]
    for places in range(_MOST_DECIMALS):
        if (known == known.round(places)).all() or 10 ** (1 - places) <= (known.std() or abs(known[0])):
            return places
    return _MOST_DECIMALS


@cached
def scores(cohort: CohortData) -> Floats:
    """(entries, traits) standard deviations from the candidates' mean. Checks share that scale."""
    return standardise(cohort.values, among=~cohort.is_check)


def own_index(cohort: CohortData, weights: dict[str, float]) -> Floats:
    """(entries,) the weighted sum of scores. A missing value counts as the cohort's mean."""
    by_column = np.array([weights.get(trait.name, 0.0) for trait in cohort.traits])
    index: Floats = np.nan_to_num(scores(cohort)) @ by_column
    return index
