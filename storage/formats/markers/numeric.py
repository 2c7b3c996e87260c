"""Grids of doses in any usual coding: -1/0/1, 0/1/2, 0 to the ploidy, or fractions."""

import math
import re

import numpy as np

from recommender.arrays import Calls, Floats, Ints
from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING, from_doses
from storage.formats import numbers, words
from storage.formats.contents import FileKind, Genotypes, Hints
from storage.formats.directions import names_a_trait
from storage.formats.markers import naming, panel
from storage.formats.markers.grid import Grid, find_grid, read_grid
from storage.formats.sheet import Sheet

KIND: FileKind = "markers"
MOST_PLOIDY = 12
_DART_NAME = re.compile(r"X?\d+\WF\W\d.*[ACGT]\W[ACGT]$")
_SLACK = 0.25
"""Imputed doses may overshoot their range."""


def dose(cell: str) -> float:
    """A cell's value, NaN if it is missing; `ValueError` if it cannot be a dose."""
    try:
        value = float(cell)
    except ValueError:
        if words.is_missing(cell) or cell.upper() in ("N", "NN"):
            return math.nan
        value = min(numbers.readings(cell).values(), key=abs)
    if -1 - _SLACK <= value <= MOST_PLOIDY + _SLACK:
        return value
    if math.isnan(value) or value in (*numbers.MISSING_CODES, 99, 999):
        return math.nan
    raise ValueError(cell)


def is_dose(cell: str) -> bool:
    try:
        dose(cell)
    except ValueError:
        return False
    return True


def recognises(sheet: Sheet, hints: Hints) -> bool:
    grid = find_grid(sheet, is_dose)
    sample = grid.sample
    valid = {cell: dose(cell) for cell in set(sample) if is_dose(cell)}
    values = {value for value in valid.values() if not math.isnan(value)}
    # Under markers' names, bad cells are mistakes to point out; elsewhere they show that this is no grid.
    if not values or sum(cell in valid for cell in sample) < (0.6 if grid.names_markers else 0.98) * len(
        sample
    ):
        return False
    return hints.kind == "markers" or _unlike_traits(grid, values, hints)


def _unlike_traits(grid: Grid, values: set[float], hints: Hints) -> bool:
    """Scores from 0 to 4 look just like doses, so the names and the width have to decide."""
    names = grid.names
    if grid.describes_lines and len(names) < 100:
        return False
    if grid.names_markers:
        return True
    if len(set(names).intersection(hints.known_lines)) > len(names) / 2:
        return True
    if sum(map(names_a_trait, names[:200])) > 0.2 * len(names[:200]):
        return False
    if naming.marker_likeness([row[0] for row in grid.header.sample]) > 0.5:
        return True
    coded = values <= {0, 1, 2} or values <= {-1, 0, 1}
    numbered = sum(any(map(str.isdigit, name)) for name in names) > len(names) / 2
    if coded:
        return len(names) >= (8 if numbered else 40)
    in_range = max(values) <= 1 + _SLACK if min(values) < -_SLACK else min(values) < 1
    return in_range and len(names) >= (50 if numbered and max(values) <= 6 else 200)


def read(sheet: Sheet, hints: Hints) -> Genotypes:
    axes = read_grid(find_grid(sheet, is_dose), hints, dose)
    if naming.paired_markers(axes.markers):
        raise UserError(
            f"{sheet.label} has each marker twice, such as {words.some(axes.markers[:2])}, as if once for "
            "each allele. Write one dose a marker (0, 1, 2), or the alleles as letters."
        )
    values, counts = axes.cells.tally()
    lowest, ploidy, span, missing_code = _coding(values, counts, hints, sheet.label)

    def convert(block: Floats) -> Ints:
        doses = np.where(block == missing_code, np.nan, block - lowest)
        return from_doses(np.clip(doses, 0, span), span)

    calls = axes.cells.matrix(convert, transposed=axes.lines_in == "columns")
    name = "numeric matrix"
    coding = f"doses from {lowest} to {lowest + span}, with ploidy {ploidy}"
    if (lowest, span, hints.ploidy) == (0, 2, None) and _in_dart_coding(calls, axes.markers):
        recoded = np.arange(MISSING + 1, dtype=np.uint8)
        recoded[[FULL // 2, FULL]] = FULL, FULL // 2
        name, calls = "DArT one-row", recoded[calls]
        coding = "DArT writes them, with 2 for a heterozygote. If they are doses, give the ploidy"
    missing, het = panel.shares(calls, ploidy)
    assumed = [*axes.assumed, f"Calls were read as {coding}."]
    if not math.isnan(missing_code):
        assumed.append(f"{missing_code:g} was read as a missing call.")
    return Genotypes(
        name,
        axes.lines,
        axes.markers,
        calls,
        ploidy,
        missing,
        het,
        lines_in=axes.lines_in,
        positions=axes.positions,
        assumed=assumed,
        questions=axes.questions,
    )


def _in_dart_coding(calls: Calls, markers: list[str]) -> bool:
    """Whether this is DArT's report less its columns about markers, and not doses made from that report.

    Any population has markers at which most lines are one homozygote, and hardly any with most heterozygous.
    """
    if not all(_DART_NAME.match(name) for name in markers[:50]):
        return False
    sample = calls[:: -(-len(calls) // 500)]
    most = 0.75 * (sample != MISSING).sum(axis=0)
    ones, twos = (np.mean((sample == code).sum(axis=0) > most) for code in (FULL // 2, FULL))
    return bool(ones > max(0.02, 10 * twos))


def ploidy_of(highest: float, hints: Hints, label: str) -> int:
    """The ploidy that the breeder gave, or else the least that holds the highest dose."""
    if hints.ploidy is None:
        # Only a whole dose is evidence of an odd ploidy.
        return max(2, int(highest) if highest == int(highest) else 2 * math.ceil((highest - _SLACK) / 2))
    if not max(1, highest - _SLACK) <= hints.ploidy <= MOST_PLOIDY:
        raise UserError(
            f"{label} has doses up to {highest:g}, which ploidy {hints.ploidy} does not fit. "
            "Correct the ploidy."
        )
    return hints.ploidy


def _coding(values: Floats, counts: Ints, hints: Hints, label: str) -> tuple[int, int, int, float]:
    """The lowest dose, the ploidy, the range of doses, and a number that stands for missing (or NaN)."""
    called = ~np.isnan(values)
    values, counts = values[called], counts[called]
    if not len(values):
        return 0, 2, 2, math.nan
    missing_code = math.nan
    low, high = float(values.min()), float(values.max())
    below_high = values[values < high].max(initial=0)
    if low == -1 and high >= 2 and not ((values > -1) & (values < 0)).any():
        missing_code = -1
    elif high in (3, 5, 9) and high > (hints.ploidy or below_high + 2):
        missing_code = high
    if not math.isnan(missing_code):
        values, counts = values[values != missing_code], counts[values != missing_code]
        low, high = float(values.min(initial=0)), float(values.max(initial=0))
    if low < -_SLACK:
        if high > 1 + _SLACK:
            raise UserError(
                f"{label} has values from {low:g} to {high:g}, which is no coding of doses. "
                "Export it as 0, 1, 2."
            )
        return -1, ploidy_of(1, hints, label), 2, missing_code
    if (low, high) == (1, 3) and hints.ploidy in (None, 2):
        return 1, 2, 2, missing_code
    if high <= 1:
        return 0, ploidy_of(1, hints, label), 1, missing_code
    ploidy = ploidy_of(high, hints, label)
    # One slip of the finger must not halve every other dose.
    above = counts[values > max(2, (ploidy - 1) // 2 * 2) + _SLACK].sum()
    if hints.ploidy is None and 0 < above < counts.sum() / 1000:
        raise UserError(
            f"{label} has only {above:,} calls as high as {high:g}. Correct them if they are mistakes, "
            "or give the ploidy."
        )
    return 0, ploidy, ploidy, missing_code
