"""Which lines a selection's rules set aside: trait limits, text filters and the cap per family."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Verdict
from workflows.core.cache import cached
from workflows.core.wording import counted
from workflows.selections.scales import bases, on_scale, scale_against, shown_on
from workflows.selections.settings import Limit, Scale, Settings
from workflows.selections.state import RESCUED, State

# A value typed as the limit must pass it, whatever rounding did to a percentage or a difference.
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Rule:
    label: str
    """What a line that breaks it is told, such as "protein under 12"."""
    broken: Bools
    """(entries,) never true of a check."""
    in_force: bool = True
    """False once the cohort has lost the trait, the base's value or the text column."""


@dataclass(frozen=True)
class OtherRule:
    label: str
    without: dict[str, Any]
    """The change of settings that removes it."""


def outside(values: Floats, limit: Limit) -> Bools:
    """False where there is no value."""
    low = -np.inf if limit.minimum is None else limit.minimum - _ROUNDING
    high = np.inf if limit.maximum is None else limit.maximum + _ROUNDING
    return (values < low) | (values > high)


def limit_rule(cohort: CohortData, limit: Limit) -> Rule:
    values = on_scale(cohort, limit.trait, limit.scale, limit.check)
    return Rule(_describe(limit), outside(values, limit) & ~cohort.is_check, not np.isnan(values).all())


def filter_rule(cohort: CohortData, column: str, allowed: list[str]) -> Rule:
    """A line with nothing in the column counts as the value ""."""
    values, codes = text_column(cohort, column)
    label = f"{column} not {' or '.join(value or 'blank' for value in allowed)}"
    in_force = any(values)
    return Rule(label, ~np.isin(values, allowed)[codes] & ~cohort.is_check & in_force, in_force)


def cap_rule(cohort: CohortData, state: State, cap: int) -> Rule:
    accepted = [
        cohort.row_of[entry] for entry in state.with_verdict(Verdict.ACCEPT) if entry in cohort.row_of
    ]
    counts = Counter(cohort.families[row] for row in accepted)
    values, codes = text_column(cohort, None)
    full = np.isin(values, [family for family, count in counts.items() if family and count >= cap])[codes]
    full[accepted] = False
    return Rule(f"family already has {cap} accepted", full & ~cohort.is_check)


def rules(cohort: CohortData, state: State) -> list[Rule]:
    """The rules in force."""
    settings = state.settings
    found = [limit_rule(cohort, limit) for limit in settings.limits]
    found += [filter_rule(cohort, column, allowed) for column, allowed in settings.filters.items()]
    found += [cap_rule(cohort, state, settings.family_cap)] if settings.family_cap else []
    return [rule for rule in found if rule.in_force]


def summary(cohort: CohortData, state: State) -> str:
    if not rules(cohort, state):
        return "No limit is in force."
    lines = counted(int(undecided(cohort, state).sum()), "undecided line")
    return f"These rules set aside {set_aside(cohort, state).sum():,} of {lines}."


def measures(cohort: CohortData, trait: str) -> list[tuple[Scale, str | None]]:
    """The scales, each with its base, that a limit on the trait can be given in."""
    found: list[tuple[Scale, str | None]] = [(Scale.VALUE, None)]
    for base in bases(cohort):
        usual = scale_against(cohort, trait, base)
        found += [(scale, base) for scale in dict.fromkeys([usual, Scale.DIFFERENCE]) if usual != Scale.VALUE]
    return found


def extremes(cohort: CohortData, trait: str, scale: Scale, base: str | None) -> tuple[str, str]:
    """The candidates' lowest and highest, as text. Empty without any value."""
    column = [each.name for each in cohort.traits].index(trait)
    shown = shown_on(cohort, column, scale, base)
    known = np.flatnonzero(~np.isnan(shown.values) & ~cohort.is_check)
    ranked = known[np.argsort(shown.values[known])]
    return (shown.text(ranked[0]), shown.text(ranked[-1])) if len(ranked) else ("", "")


def other_rules(cohort: CohortData, settings: Settings) -> list[OtherRule]:
    """All but a first limit and a weight for each of the cohort's traits, and a filter for each column."""
    traits, found = {trait.name for trait in cohort.traits}, []
    lapsed = " It is not in force, since the cohort no longer has these values."
    for at, limit in enumerate(settings.limits):
        if limit.trait not in traits or any(each.trait == limit.trait for each in settings.limits[:at]):
            rule, rest = limit_rule(cohort, limit), settings.limits[:at] + settings.limits[at + 1 :]
            found.append(OtherRule(f"Limit: {rule.label}.{lapsed * (not rule.in_force)}", {"limits": rest}))
    for trait, weight in settings.weights.items():
        if trait not in traits:
            gone = lapsed * bool(np.isnan(on_scale(cohort, trait)).all())
            weights = {name: each for name, each in settings.weights.items() if name != trait}
            found.append(OtherRule(f"Weight of {trait}: {weight:g}.{gone}", {"weights": weights}))
    for column, allowed in settings.filters.items():
        if column not in text_columns(cohort):
            filters = {name: each for name, each in settings.filters.items() if name != column}
            label = filter_rule(cohort, column, allowed).label
            found.append(OtherRule(f"Filter: {label}.{lapsed}", {"filters": filters}))
    return found


def undecided(cohort: CohortData, state: State) -> Bools:
    """(entries,) the candidates without a verdict."""
    decided = [entry for entry, standing in state.standings.items() if standing.verdict]
    return ~cohort.is_check & ~np.isin(cohort.entry_ids, decided)


def set_aside(cohort: CohortData, state: State, in_force: list[Rule] | None = None) -> Bools:
    """(entries,) the undecided lines that break a rule and have not been rescued."""
    broken = np.zeros(len(cohort.names), dtype=bool)
    for rule in rules(cohort, state) if in_force is None else in_force:
        broken |= rule.broken
    rescued = [entry for entry, standing in state.standings.items() if RESCUED in standing.tags]
    return broken & undecided(cohort, state) & ~np.isin(cohort.entry_ids, rescued)


def waiting(cohort: CohortData, state: State) -> Bools:
    """(entries,) the lines that are still to be reviewed."""
    return undecided(cohort, state) & ~set_aside(cohort, state)


def text_columns(cohort: CohortData) -> list[str]:
    return list(dict.fromkeys(column for attributes in cohort.attributes for column in attributes))


@cached
def text_column(cohort: CohortData, column: str | None) -> tuple[list[str], Ints]:
    """The distinct values of a text column, or with None of the family, and each entry's place among them."""
    cells = (
        cohort.families if column is None else [attributes.get(column) for attributes in cohort.attributes]
    )
    values, codes = np.unique(np.array([cell or "" for cell in cells], dtype=object), return_inverse=True)
    return values.tolist(), codes


def _describe(limit: Limit) -> str:
    def amount(value: float | None) -> str:
        return f"{value:+.12g}" if limit.scale == Scale.DIFFERENCE else f"{value:.12g}"

    if limit.maximum is None:
        bound = f"under {amount(limit.minimum)}"
    elif limit.minimum is None:
        bound = f"over {amount(limit.maximum)}"
    else:
        bound = f"outside {amount(limit.minimum)} to {amount(limit.maximum)}"
    against = {Scale.PERCENT: f"% of {limit.check}", Scale.DIFFERENCE: f" from {limit.check}"}
    return f"{limit.trait} {bound}{against.get(Scale(limit.scale), '')}"
