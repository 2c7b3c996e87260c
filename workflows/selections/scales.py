"""A cohort's traits as the breeder sees them: which, in what order, against what base, to how many decimals.

A base is a check's name, or `CHECKS_MEAN`. Either reads as it is in a sentence.
"""

import re
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats
from recommender.problem import standardise
from storage.formats.words import some
from storage.queries.cohort_data import CohortData, TraitColumn
from workflows.core.cache import cached
from workflows.selections.settings import CHECKS_MEAN, Scale, Settings

MOST_CHECKS_IN_VIEW = 6
_MOST_DECIMALS = 6
_COHORT_MEAN = "the cohort's mean"
_WAYS = {Scale.PERCENT: "a percentage", Scale.DIFFERENCE: "a difference"}
_NEARLY_EMPTY = 1 / 3
"""Of the number of values that the best filled trait has."""
_YIELD = re.compile(r"yield|yld|ertrag|rendement|rendimi?ento|\b(gy|resa|plon)\b", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class ShownTrait:
    """One trait as the breeder has chosen to see it."""

    trait: TraitColumn
    column: int
    """Its place in the cohort's `traits`, `values` and `accuracies`."""
    values: Floats
    scale: Scale
    base: str | None
    """None where the values are shown as they are."""
    scores: Floats
    """For bars: the candidates' standard deviations from the base or, without one, from their mean."""
    decimals: int

    @property
    def title(self) -> str:
        """The trait's name, with its unit where the numbers are in that."""
        return with_unit(self.trait.name, None if self.scale == Scale.PERCENT else self.trait.unit)

    @property
    def heading(self) -> str:
        """The title, with the base that the numbers are set against."""
        return f"{self.title}, {measure(self.scale, self.base)}" if self.base else self.title

    def text(self, row: int) -> str:
        return written(self.values[row], self.scale, self.decimals)


def with_unit(name: str, unit: str | None) -> str:
    said = not unit or re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", name, re.IGNORECASE)
    return name if said else f"{name} ({unit})"


def written(value: float, scale: Scale, places: int) -> str:
    if np.isnan(value):
        return "–"
    sign = "+" if scale == Scale.DIFFERENCE else ""
    unit = "%" if scale == Scale.PERCENT else ""
    return f"{value:{sign}z.{places}f}{unit}".replace("-", "−")


def measure(scale: str, base: str | None) -> str:
    """What a number on that scale is, as in "% of Alba"."""
    words = {Scale.VALUE: "value", Scale.PERCENT: f"% of {base}", Scale.DIFFERENCE: f"difference from {base}"}
    return words[Scale(scale)]


def is_yield(name: str) -> bool:
    return bool(_YIELD.search(name))


def checks(cohort: CohortData) -> list[str]:
    return [cohort.names[row] for row in np.flatnonzero(cohort.is_check)]


def bases(cohort: CohortData) -> list[str]:
    """What traits can be compared with."""
    names = checks(cohort)
    return [CHECKS_MEAN, *names] if len(names) > 1 else names


def checks_in_view(cohort: CohortData, settings: Settings) -> list[int]:
    """Rows, by name. Where the checks would crowd out the candidates: those in use, then the best."""
    rows = np.flatnonzero(cohort.is_check)
    used = [settings.against_check, *(limit.check for limit in settings.limits)]
    merit = np.nan_to_num(scores(cohort)[rows]) @ [trait.direction for trait in cohort.traits]
    ranked = np.lexsort((-merit, np.array([cohort.names[row] not in used for row in rows])))
    return sorted(rows[ranked[:MOST_CHECKS_IN_VIEW]].tolist())


def on_scale(cohort: CohortData, trait: str, scale: str = Scale.VALUE, base: str | None = None) -> Floats:
    """(entries,) one column, on show or not. All NaN if it has gone, or the base has no value."""
    column = next((column for column, each in enumerate(cohort.columns) if each.name == trait), None)
    values = np.full(len(cohort.names), np.nan) if column is None else cohort.stored_values[:, column]
    return values if scale == Scale.VALUE else against(values, scale, base_value(cohort, trait, base))


def against(values: Floats, scale: str, level: float) -> Floats:
    """Values in a trait's own unit on that scale, where the base has the value `level`."""
    if scale == Scale.VALUE:
        return values
    return values - level if scale == Scale.DIFFERENCE else 100 * values / (level if level > 0 else np.nan)


def base_value(cohort: CohortData, trait: str, base: str | None) -> float:
    """In the trait's own unit; NaN if there is none. The checks' mean is of those that have a value."""
    values = on_scale(cohort, trait)
    if base == CHECKS_MEAN:
        return known_mean(values[cohort.is_check])
    return float(values[cohort.names.index(base)] if base in cohort.names else np.nan)


def known_mean(values: Floats) -> float:
    """NaN where no value is known."""
    return float(np.nan if np.isnan(values).all() else np.nanmean(values))


def scale_against(cohort: CohortData, trait: str, base: str | None) -> Scale:
    """A percentage of the base, or a difference where values lie around zero and a ratio means nothing.

    Without a value for the base, the trait stays as it is.
    """
    if base is None or np.isnan(base_value(cohort, trait, base)):
        return Scale.VALUE
    return Scale.PERCENT if np.nanmin(on_scale(cohort, trait)) > 0 else Scale.DIFFERENCE


def on_show(cohort: CohortData, settings: Settings) -> list[ShownTrait]:
    """What every screen and report shows: the breeder's traits, in their order, against their base."""
    every = in_order(cohort, settings)
    return [each for each in every if each.trait.name not in settings.hidden_traits] or every


def in_order(cohort: CohortData, settings: Settings) -> list[ShownTrait]:
    """Hidden traits too. One that came after the breeder chose an order follows those in it."""
    every, places = (
        shown(cohort, settings.against_check),
        {n: at for at, n in enumerate(settings.trait_order)},
    )
    usual = (every[column] for column in _usual_order(cohort))
    return sorted(usual, key=lambda each: places.get(each.trait.name, len(places)))


@cached
def _usual_order(cohort: CohortData) -> list[int]:
    """The file's, but with yield first and nearly empty traits last."""
    filled = (~np.isnan(cohort.values[~cohort.is_check])).sum(axis=0)
    sparse = filled < _NEARLY_EMPTY * filled.max(initial=0)
    yields = [at for at, trait in enumerate(cohort.traits) if is_yield(trait.name) and not sparse[at]]
    # A name with a number in it is usually the yield of one site, year or harvest.
    main = min(yields, key=lambda at: any(map(str.isdigit, cohort.traits[at].name)), default=None)
    return sorted(range(len(cohort.traits)), key=lambda at: (sparse[at], at != main))


def base_in_force(cohort: CohortData, settings: Settings) -> str | None:
    """None also where the chosen base has no value of any trait on show."""
    return next((each.base for each in on_show(cohort, settings) if each.base), None)


def bars_title(cohort: CohortData, settings: Settings) -> str:
    return f"Standard deviations from {base_in_force(cohort, settings) or _COHORT_MEAN}"


def base_sentence(cohort: CohortData, settings: Settings) -> str:
    """Names the base, and the traits that cannot be set against it. Empty where none was chosen."""
    if (base := settings.against_check) is None:
        return ""
    if not base_in_force(cohort, settings):
        return f"Traits are shown as they are, since there is no value for {base}."
    every = on_show(cohort, settings)
    ways = " or ".join(way for scale, way in _WAYS.items() if any(each.scale == scale for each in every))
    plain = [each.trait.name for each in every if not each.base]
    rest = (
        f" It has no value for these, which keep their own, with bars from {_COHORT_MEAN}: {some(plain)}."
        if plain
        else ""
    )
    return f"Traits are shown against {base}, as {ways}.{rest}"


@cached
def shown(cohort: CohortData, base: str | None = None) -> list[ShownTrait]:
    """Every trait in the order of the cohort's columns, against the base if one is given."""
    return [
        shown_on(cohort, column, scale_against(cohort, trait.name, base), base)
        for column, trait in enumerate(cohort.traits)
    ]


def shown_on(cohort: CohortData, column: int, scale: Scale, base: str | None) -> ShownTrait:
    trait, own = cohort.traits[column], cohort.values[:, column]
    places = decimals(own, given=bool(np.isnan(cohort.accuracies[:, column]).all()))
    if scale == Scale.VALUE:
        return ShownTrait(trait, column, own, scale, None, scores(cohort)[:, column], places)
    values, gaps = (on_scale(cohort, trait.name, each, base) for each in (scale, Scale.DIFFERENCE))
    if scale == Scale.PERCENT:
        # With no decimal, a line just under its base would read 100%.
        places = max(decimals(values, given=False), int((values.round(9) % 1 > 0).any()))
    elif base == CHECKS_MEAN:
        places = max(places, min(decimals(gaps), places + 1))
    spread = np.ma.filled(np.ma.masked_invalid(own[~cohort.is_check]).std(), 0.0)
    return ShownTrait(trait, column, values, scale, base, gaps / (spread or np.inf), places)


def decimals(values: Floats, *, given: bool = True) -> int:
    """As many as the values were given with.

    Calculated ones have no end of decimals, and get enough to tell a tenth of a standard deviation apart.
    """
    known = values[~np.isnan(values)]
    needed = np.full(len(known), np.inf)
    for places in range(_MOST_DECIMALS, -1, -1):
        needed[np.isclose(known, known.round(places), rtol=1e-12, atol=1e-12)] = places
    most = needed.max(initial=0)
    if most == 0 or (given and np.isfinite(most)):
        return int(most)
    telling = np.clip(
        np.ceil(1 - np.log10(known.std() if np.ptp(known) else abs(known[0]))), 0, _MOST_DECIMALS
    )
    # A few calculated values, such as gaps filled with a mean, take no decimal from the typed ones.
    typed = needed[np.isfinite(needed)]
    usual = np.quantile(typed, 0.9, method="higher") if given and 2 * len(typed) >= len(known) else 0
    return int(min(max(telling, usual), most))


@cached
def scores(cohort: CohortData) -> Floats:
    """(entries, traits) standard deviations from the candidates' mean. Checks share that scale."""
    return standardise(cohort.values, among=~cohort.is_check)


def own_index(cohort: CohortData, weights: dict[str, float]) -> Floats | None:
    """(entries,) the weighted sum of scores. A missing value counts as the cohort's mean.

    NaN for a line without a value of any trait that has a weight, and None where no line has one.
    """
    values = np.array([on_scale(cohort, trait) for trait in weights]).T
    if np.isnan(values).all():
        return None
    index: Floats = np.nan_to_num(standardise(values, among=~cohort.is_check)) @ list(weights.values())
    index[np.isnan(values).all(axis=1)] = np.nan
    return index
