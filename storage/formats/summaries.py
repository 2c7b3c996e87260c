"""Rows that summarise the others, told in any language by what they hold.

Each sign that a row is no line scores points. `SURE` points leave the row out, and `DOUBT` raise a question.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats

SURE, DOUBT = 4, 2
_AVERAGE = (
    r"(?:(?:grand|trial|overall|general|checks?|test|site|family|sub)[ _]?)?"
    r"(?:means?|averages?|avg|totals?|mittel(?:wert)?|moyenne|promedio|lsd|hsd)"
)
_SUMMARY = re.compile(_AVERAGE + r"(?: ?[:(].*| of .*|[ _]?0?[.,]0?[15]0?| ?\d+ ?%|\.)?", re.IGNORECASE)
# These could name lines: Max is a wheat, and N 22 a rice.
_STATISTIC = re.compile(
    rf"(?:{_AVERAGE}|c\.?v|s\.?[de]\.?[dm]?|l\.s\.d|min(?:imum)?|max(?:imum)?|median|sum|n|h2)"
    r"\.?(?:[:(%].*| \D.*| .*%.*| 0[.,]\d+)?",
    re.IGNORECASE,
)
_PHRASE = re.compile(r" [a-z]{3}|[%(:=]")
_BY_CHANCE = 0.02
_FEW = 5
"""Fewer rows than this say little about what a line's values can be."""


class Suspect(NamedTuple):
    """A row whose name is not like those of the lines."""

    label: str
    values: Floats
    steps: Floats
    """What each value is rounded to."""
    after_gap: bool
    lacks: bool
    """A cell that the lines all have, such as an entry number."""
    wordy: bool
    """It has words and no number where the lines have numbers."""


def is_summary(label: str) -> bool:
    return _SUMMARY.fullmatch(label) is not None


def closing_block(suspects: Sequence[Suspect], body: Floats, coded: bool) -> list[int]:
    """The points of each row in the block of summaries that ends `suspects`, if there is one.

    `body` has the values of the rows before the suspects. In a `coded` table the lines' names follow a
    pattern, so that a suspect's name is odd in itself.
    """
    values = np.vstack([body, *(suspect.values for suspect in suspects)])
    best, most = list[int](), 0
    for start in range(max(0, len(values) // 3 - len(body)), len(suspects)):
        block, lines = suspects[start:], Spread(values[: len(body) + start])
        # The further from the end, the more rows have had the chance to match by luck.
        tries = 1 if coded else len(block)
        if lines.count < 2 or points(block[0], lines, coded, tries) < DOUBT:
            continue
        own = [points(suspect, lines, coded, tries) for suspect in block]
        plain = sum(each < DOUBT for each in own)
        leads = own[0] >= SURE and len(own) <= _FEW and not is_summary(block[0].label)
        closes = 2 * plain <= len(own) or leads or (coded and max(own) >= SURE)
        if closes and (not best or sum(own) - plain > most):
            best, most = own, sum(own) - plain
    if not best:
        return []
    lines, block = Spread(values[: -len(best)]), suspects[-len(best) :]
    points_of = _in_company(best, block, lines)
    # An LSD comes with a mean, which may be an adjusted one and so match nothing exactly.
    if len(block) < len(suspects) and not block[0].after_gap:
        above, *below = (lines.near(suspect, 0.5) for suspect in suspects[-len(block) - 1 :])
        if above and not any(below):
            return [DOUBT if coded else 1, *points_of]
    return points_of


def _in_company(own: list[int], block: Sequence[Suspect], lines: "Spread") -> list[int]:
    """A row that is proved a summary, by its values or its name, confirms the doubtful ones under it.

    Without one, none is sure: checks close a table too, and may lie far from the lines or near their mean.
    """
    named = [_STATISTIC.fullmatch(row.label) is not None for row in block]
    central = [lines.near(row, 0.5) for row in block]
    # An adjusted mean matches nothing exactly, but stands apart with an error such as "GD 5%".
    with_error = any(lines.far(row) and (max(own) >= SURE or "%" in row.label) for row in block)
    proved = [
        (each >= SURE and name)
        or (each > DOUBT and (lines.luck(row) < _BY_CHANCE or (middle and with_error and row.after_gap)))
        for each, name, middle, row in zip(own, named, central, block, strict=True)
    ]
    first = proved.index(True) if any(proved) else len(own)
    own = [
        each + DOUBT * (sum(named) > 1 and row.label.lower() == "max")
        for each, row in zip(own, block, strict=True)
    ]
    confirmed = sum(each for each in own if each >= DOUBT) > SURE or max(own) >= SURE
    return [
        min(each, SURE - 1)
        if at < first
        else each + DOUBT * (confirmed and each >= DOUBT and not (central[at] and sum(central) > 1))
        for at, each in enumerate(own)
    ]


class Spread:
    """The statistics of some lines' values, one a column."""

    def __init__(self, values: Floats) -> None:
        self.count, self.values = len(values), values
        columns = [column[~np.isnan(column)] for column in values.T]
        self.mean, self.median, self.low, self.high, self.total, self.sd = (
            np.array([statistic(column) if len(column) > 1 else np.nan for column in columns])
            for statistic in (np.mean, np.median, np.min, np.max, np.sum, np.std)
        )

    def near(self, row: Suspect, within: float) -> bool:
        """Whether all the row's values lie within so many standard deviations of the mean."""
        used = ~np.isnan(row.values) & (self.sd > 0)
        return bool(used.any() and (np.abs(row.values - self.mean) < within * self.sd)[used].all())

    def far(self, row: Suspect) -> bool:
        """Whether most of the row's values lie well beyond every line's, as an LSD or a count does."""
        used = ~np.isnan(row.values) & (self.sd > 0)
        beyond = np.maximum(self.low - row.values, row.values - self.high)[used] / self.sd[used]
        return bool(2 * (beyond > (2 if used.sum() > 1 else 4)).sum() > used.sum())

    def luck(self, row: Suspect) -> float:
        """The chance that a line would equal one statistic in all its columns as this row does; else 1."""
        used = ~np.isnan(row.values) & (self.sd > 0)
        chances = [1.0]
        for statistic in (self.mean, self.median, self.low, self.high, self.total):
            if (
                used.any()
                and (np.abs(row.values - statistic) <= 0.51 * row.steps + 1e-4 * self.sd)[used].all()
            ):
                ties = ((self.values == row.values).sum(axis=0) - 1) / self.count
                chance = np.maximum(ties[used], row.steps[used] / (2.5 * self.sd[used] + row.steps[used]))
                chances.append(float(chance.prod()) * 4)
        return min(chances)


def points(row: Suspect, lines: Spread, coded: bool, tries: int = 1) -> int:
    if is_summary(row.label):
        return SURE
    used = ~np.isnan(row.values) & (lines.sd > 0)
    luck = lines.luck(row) * tries
    named = bool(_STATISTIC.fullmatch(row.label)) and row.label.lower() != "max"
    found = DOUBT * (named or " = " in row.label)
    if luck < _BY_CHANCE and used.sum() > 1:
        found += SURE - (luck > 0.0005)
    elif luck < (0.5 if coded else 0.05) and lines.count >= _FEW:
        found += DOUBT
    elif used.any() and lines.count >= _FEW:
        # Adjusted means lie near the plain mean.
        found += DOUBT if lines.far(row) else (used.sum() > 1 and lines.near(row, 0.3)) * (1 + coded)
    found += DOUBT * row.wordy + (row.after_gap and named) * DOUBT
    # Checks, too, may stand apart and lack a cross, so that alone settles nothing.
    if (row.after_gap or row.lacks) and found < SURE - 1:
        found += 1
    return found + bool(found and (_PHRASE.search(row.label) or not row.label))
