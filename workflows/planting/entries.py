"""The lines and checks that a list sends to the field, and how many plots their seed can fill."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recommender.errors import UserError
from storage.formats import numbers, words
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Destination, Selection
from storage.queries.traits import Basis
from workflows.catalogue.cohorts import find_entry, list_cohorts, load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.planting.request import MOST_PLOTS, SeedStock
from workflows.selections import lists
from workflows.selections.adjusting import typed_number
from workflows.selections.state import State
from workflows.selections.verdicts import accepted_rows


class TrialEntry(NamedTuple):
    name: str
    family: str | None
    seed: float | None
    """In store. None where it is not known, and so no limit."""
    most_plots: int


@dataclass(frozen=True)
class TrialEntries:
    lines: tuple[TrialEntry, ...]
    checks: tuple[TrialEntry, ...]
    without_seed: tuple[TrialEntry, ...]
    """Accepted, but with too little for one plot."""


def rows_to_test(cohort: CohortData, state: State) -> list[int]:
    """The accepted lines, but for those that are kept as parents only."""
    rows: list[int] = accepted_rows(cohort, state, Destination.ADVANCE, Destination.RETEST).tolist()
    return rows


def usual_cohort(workspace: Workspace, selection: Selection | None) -> CohortInfo:
    """The selection's, or else the latest, of those whose list has lines to test."""
    own = selection.cohort_id if selection else None
    known = sorted(list_cohorts(workspace), key=lambda each: (each.id != own, -each.year, -each.id))
    for info in known:
        state = lists.cohort_list(workspace, info.id)
        if state and rows_to_test(load_cohort(workspace, info.id), state):
            return info
    return known[0]


def trial_entries(
    cohort: CohortData, state: State, stock: SeedStock, taken: dict[str, float]
) -> TrialEntries:
    """`taken` is the seed that the list's other trials need, by line."""
    tested, checks = rows_to_test(cohort, state), np.flatnonzero(cohort.is_check).tolist()
    if not tested:
        raise UserError(f"No line of cohort {cohort.info.name} has been accepted for another trial yet.")
    amounts = _amounts(cohort, stock, [*tested, *checks])

    def entry(row: int) -> TrialEntry:
        name, amount, most = cohort.names[row], amounts.get(row), MOST_PLOTS
        if amount is not None and stock.per_plot:
            amount = max(amount - taken.get(name, 0), 0)
            # Rounded first, since 0.3 / 0.1 is a little under 3.
            most = math.floor(round(min(amount / stock.per_plot, most), 6))
        return TrialEntry(name, cohort.families[row], amount, most)

    lines = list(map(entry, tested))
    if not any(each.most_plots for each in lines):
        raise UserError("No line has seed for one plot. Check that the amounts are all in one unit.")
    return TrialEntries(
        tuple(each for each in lines if each.most_plots),
        tuple(map(entry, checks)),
        tuple(each for each in lines if not each.most_plots),
    )


def seed_columns(cohort: CohortData) -> list[str]:
    """The cohort's columns that could hold amounts of seed, the likeliest first."""
    uploaded = [each.name for each in cohort.columns if each.basis == Basis.UPLOADED]
    texts = dict.fromkeys(name for each in cohort.attributes for name in each)
    return sorted([*uploaded, *texts], key=lambda name: "seed" not in name.casefold())


def typed_amounts(text: str) -> tuple[tuple[str, float], ...]:
    """From a row for each line: its name, and then its amount."""
    typed = []
    for row in filter(None, map(str.strip, text.splitlines())):
        *name, amount = row.rsplit("=", 1) if "=" in row.split()[-1] else row.rsplit(None, 1)
        if not name:
            raise UserError(f"“{row[:60]}” needs a line's name and then its amount of seed.")
        typed.append((name[0].rstrip(" \t=:;,"), seed_amount(amount, name[0])))
    return tuple(typed)


def seed_amount(cell: str, line: str) -> float:
    """1,500 and 1.500 are refused: to guess would sow a thousand times too much or too little."""
    if len(set(numbers.readings(cell.strip()).values())) > 1:
        raise UserError(f"The seed of {line}, {cell.strip()}, can be read two ways. Write 1500 or 1.5.")
    amount = typed_number(cell)
    if amount is None:
        raise UserError(f"Give {line} an amount of seed.")
    return amount


def _amounts(cohort: CohortData, stock: SeedStock, rows: list[int]) -> dict[int, float]:
    if stock.per_plot is not None and not 0 < stock.per_plot < math.inf:
        raise UserError("The seed that a plot takes must be more than zero.")
    if (stock.column or stock.typed) and not stock.per_plot:
        raise UserError("Say how much seed a plot takes (--seed-per-plot), in the unit of the amounts.")
    amounts = _in_column(cohort, stock.column, rows) if stock.column else {}
    amounts |= {cohort.row_of[find_entry(cohort, name)]: amount for name, amount in stock.typed}
    if wrong := [cohort.names[row] for row in rows if not 0 <= amounts.get(row, 0) < math.inf]:
        raise UserError(f"{counted(len(wrong), 'line')} with less seed than none: {words.some(wrong)}.")
    return amounts


def _in_column(cohort: CohortData, wanted: str, rows: list[int]) -> dict[int, float]:
    known = seed_columns(cohort)
    name = wanted if wanted in known else words.find(known, [words.key(wanted)])
    if name is None:
        raise UserError(f"Cohort {cohort.info.name} has no column {wanted}. It has: {words.some(known, 30)}.")
    for column, values in zip(cohort.columns, cohort.stored_values.T, strict=True):
        if column.name == name:
            return {row: float(values[row]) for row in rows if not np.isnan(values[row])}
    cells = {row: cohort.attributes[row].get(name, "") for row in rows}
    return {
        row: seed_amount(cell, cohort.names[row]) for row, cell in cells.items() if not words.is_missing(cell)
    }
