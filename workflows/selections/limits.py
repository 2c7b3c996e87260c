"""Which lines a selection's rules set aside: trait limits, text filters and the cap per family."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Bools, Ints
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Verdict
from workflows.core.cache import cached
from workflows.selections.scales import on_scale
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


def limit_rule(cohort: CohortData, limit: Limit) -> Rule:
    values = on_scale(cohort, limit.trait, limit.scale, limit.check)
    low = -np.inf if limit.minimum is None else limit.minimum - _ROUNDING
    high = np.inf if limit.maximum is None else limit.maximum + _ROUNDING
    return Rule(_describe(limit), ((values < low) | (values > high)) & ~cohort.is_check)


def filter_rule(cohort: CohortData, column: str, allowed: list[str]) -> Rule:
    """A line with nothing in the column counts as the value ""."""
    values, codes = text_column(cohort, column)
    label = f"{column} not {' or '.join(value or 'blank' for value in allowed)}"
    return Rule(label, ~np.isin(values, allowed)[codes] & ~cohort.is_check)


def cap_rule(cohort: CohortData, state: State, cap: int) -> Rule:
    accepted = [
        cohort.row_of[entry] for entry in state.with_verdict(Verdict.ACCEPT) if entry in cohort.row_of
    ]
    counts = Counter(cohort.families[row] for row in accepted)
    values, codes = text_column(cohort, None)
    full = np.isin(values, [family for family, count in counts.items() if family and count >= cap])[codes]
    full[accepted] = False
    return Rule(f"family already has {cap} accepted", full & ~cohort.is_check)


def rules(cohort: CohortData, state: State, settings: Settings | None = None) -> list[Rule]:
    """The rules in force, or those that `settings` would bring."""
    settings = settings or state.settings
    found = [limit_rule(cohort, limit) for limit in settings.limits]
    found += [filter_rule(cohort, column, allowed) for column, allowed in settings.filters.items()]
    return [*found, cap_rule(cohort, state, settings.family_cap)] if settings.family_cap else found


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
        return f"{value:+g}" if limit.scale == Scale.DIFFERENCE else f"{value:g}"

    if limit.maximum is None:
        bound = f"under {amount(limit.minimum)}"
    elif limit.minimum is None:
        bound = f"over {amount(limit.maximum)}"
    else:
        bound = f"outside {amount(limit.minimum)} to {amount(limit.maximum)}"
    against = {Scale.PERCENT: f"% of {limit.check}", Scale.DIFFERENCE: f" from {limit.check}"}
    return f"{limit.trait} {bound}{against.get(Scale(limit.scale), '')}"
