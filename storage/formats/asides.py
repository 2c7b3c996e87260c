"""Rows that are about a table and no part of it: headings, notes and summaries."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats
from storage.formats import names, numbers, summaries, words
from storage.formats.summaries import DOUBT, SURE, Spread, Suspect, is_summary

SUMMARY, HEADING, NOTE = "a summary", "a heading", "a note"
_NOTE = re.compile(r"[*#†‡]|[-=_`~]{3}|(?:\S+ +){3}|\S+: |.*:$")
_NINES = re.compile(r"9{4,}")
_TAIL = 40
_MOST_SUSPECTS = 300
_MOST_MEASURES = 12


class Aside(NamedTuple):
    row: int
    """Its place among the rows given."""
    label: str
    what: str
    points: int
    """Under `SURE` it is a question, and under `DOUBT` the row is more likely data."""

    @property
    def left_out(self) -> bool:
        return self.points >= DOUBT


def describe(dropped: dict[int, str]) -> str:
    rows = words.some(f'{number} ("{label[:30]}")' for number, label in sorted(dropped.items()))
    return f"Rows left out as summaries or notes: {rows}."


def find(
    row_numbers: Sequence[int],
    columns: dict[str, list[str]],
    known: Collection[str],
    settled: Collection[int],
) -> list[Aside]:
    """A `known` line is data. Rows that are `settled` still count in judging the rest, so that the answer
    to one question does not change another.
    """
    rows = _Rows(row_numbers, columns, known)
    found = {aside.row: aside for aside in (*rows.bare(), *rows.named_summaries())}
    body = [row for row in range(len(row_numbers)) if row not in found or found[row].what == SUMMARY]
    found |= {aside.row: aside for aside in rows.summaries(body)}
    # Old programs learn how wide each column is from a first row of nines.
    digits = [cells[0] for cells in columns.values() if cells[0][:1].isdigit()]
    if len(digits) > 2 and all(map(_NINES.fullmatch, digits)):
        found[0] = Aside(0, rows.labels[0], "placeholders", SURE)
    return sorted(
        aside
        for row, aside in found.items()
        if row not in settled and (is_summary(aside.label) or not _is_marked(columns, row))
    )


def _is_marked(columns: dict[str, list[str]], row: int) -> bool:
    """Whether a row of several cells is marked in words as a check, or as decided on."""
    cells = {name: cells[row] for name, cells in columns.items() if not words.is_missing(cells[row])}
    return len(set(cells.values())) > 1 and any(
        (len(cell) > 3 and words.names_a_check(cell) and not numbers.are_numbers(columns[name]))
        or (words.key(name) in words.DECISION_HEADERS + words.CHECK_HEADERS and cell[0].isalpha())
        for name, cell in cells.items()
    )


class _Rows:
    def __init__(self, row_numbers: Sequence[int], columns: dict[str, list[str]], known: Collection[str]):
        self.numbers, self.columns, self.known = row_numbers, list(columns.values()), known
        numeric = [name for name, cells in columns.items() if numbers.are_numbers(cells)]
        texts = [name for name in columns if name not in numeric]
        named = words.find(texts, words.LINE_HEADERS) or words.find(columns, words.LINE_HEADERS[:20])
        varied = max(texts[:6], key=lambda name: len(set(columns[name][:2000])), default=None)
        self.names = columns[named or varied or next(iter(columns))]
        self.numeric = [columns[name] for name in numeric if columns[name] is not self.names]
        self.labels = [name or self._first_cell(row) for row, name in enumerate(self.names)]
        # Most rows show in their first columns that they hold more than one cell.
        self.alone: Collection[int] = range(len(self.names))
        filled = [0] * len(self.names)
        for cells in self.columns:
            for row in self.alone:
                filled[row] += cells[row] != ""
            self.alone = [row for row in self.alone if filled[row] < 2]
        # A heading that was merged across the table may have been written into each of its cells.
        pairs = enumerate(zip(self.names, self.numeric[0] if self.numeric else (), strict=False))
        spread = (row for row, (name, cell) in pairs if name == cell and not numbers.is_number(name))
        self.alone = {
            *self.alone,
            *(row for row in spread if len({cells[row] for cells in self.columns}) == 1),
        }
        self.counts = Counter(name for row, name in enumerate(self.names) if row not in self.alone)
        self.pattern_of = {name: names.pattern(name) for name in set(self.names)}
        self.patterns = Counter(map(self.pattern_of.get, self.counts))
        self.coded = 2 * sum(count for count in self.patterns.values() if count > 2) > len(self.counts)

    def _first_cell(self, row: int) -> str:
        cells = (cells[row] for cells in self.columns)
        return next((cell for cell in cells if cell and not numbers.is_number(cell)), "")

    def _after_gap(self, row: int) -> bool:
        spaced = self.numbers[-1] - self.numbers[0] >= 2 * len(self.numbers) - 2 > 4
        return row > 0 and self.numbers[row] > self.numbers[row - 1] + 1 + spaced

    def _like_a_line(self, name: str, others: int = 3) -> bool:
        return (
            name in self.known or self.patterns[self.pattern_of[name]] >= others or names.as_check(name) != ""
        )

    def bare(self) -> Iterator[Aside]:
        """Rows of a single cell."""
        if len(self.columns) == 1:
            return
        odd = [
            row
            for row in sorted(self.alone)
            if not (name := self.names[row]) or not (name in self.counts or self._like_a_line(name, 1))
        ]
        styles = {names.style(name) for name in self.counts} if odd else set()
        measured = self.numeric and 2 * len(self.alone) < len(self.names)
        # Headings divide a table, so the first of them stands at its top.
        divided = len(odd) > 1 and odd[0] == 0
        # Red Fife and KWS Emil may be varieties that failed. Early Lines and Late Lines are none.
        said = [self.labels[row].split() for row in odd]
        alike_first, alike_last = (len({each[at] for each in said if each}) == 1 for at in (0, -1))
        for row in odd:
            label = self.labels[row]
            alike = names.style(label) in styles
            if _NOTE.match(label) and not alike:
                yield Aside(row, label, NOTE, SURE)
            elif label and not self.names[row]:
                yield Aside(row, label, HEADING, SURE)
            elif label and measured:
                phrase = " " in label and not alike
                apart = self._after_gap(row) or (row == 0 and not alike)
                closing = row + 1 == len(self.names) or row + 1 in self.alone
                proper = not label.isupper() and all(word[0].isupper() for word in label.split())
                # Where numbered lines lack values too, a named one may well.
                lone = self.coded and not (closing or alike) and len(odd) == len(self.alone)
                if divided or phrase or apart or lone:
                    sure = divided and phrase and not closing and (alike_last or not proper)
                    likely = (
                        alike_first
                        if divided and phrase and proper
                        else divided or (apart and not (alike and closing)) or (phrase and not proper)
                    )
                    yield Aside(row, label, NOTE if closing else HEADING, SURE if sure else DOUBT * likely)

    def named_summaries(self) -> list[Aside]:
        first = self.columns[0]
        said = {label for label in {*self.labels, *first} if is_summary(label) and label not in self.known}
        pairs = enumerate(zip(self.labels, first, strict=True))
        found = [
            Aside(row, a if a in said else b, SUMMARY, SURE)
            for row, (a, b) in pairs
            if a in said or b in said
        ]
        # A column may well say "mean" in every row.
        return found if len(found) <= max(2, len(first) / 2) else []

    def summaries(self, body: list[int]) -> Iterator[Aside]:
        """The block that closes the table, and rows that summarise a part of it."""
        usual = sorted(self.counts.values())[len(self.counts) // 2] if self.counts else 1
        distinct = {
            name
            for name, count in self.counts.items()
            if not name or not (self._like_a_line(name) or count >= usual > 1)
        }
        odd = [row for row in body if self.names[row] in distinct and row not in self.alone]
        if not odd or not self.numeric:
            return
        size = 0
        while size < min(_TAIL, len(odd), len(body) - 2) and odd[-size - 1] == body[-size - 1]:
            size += 1
        tail, rest = body[len(body) - size :], body[: len(body) - size]
        lines = [row for row in rest if not is_summary(self.labels[row])]
        block: list[int] = []
        if tail:
            block = summaries.closing_block(list(map(self._suspect, tail)), self._values[lines], self.coded)
            for row, points in zip(tail[len(tail) - len(block) :], block, strict=True):
                yield Aside(row, self.labels[row], SUMMARY, points)
        if len(odd) <= _MOST_SUSPECTS:
            rows = body[: len(body) - len(block)]
            found = list(self._among_lines(rows, set(odd)))
            # One such row may be a check that matches by luck.
            yield from found if len(found) > 1 else (aside._replace(points=DOUBT) for aside in found)
            first = odd[0] == rows[0] and all(aside.row != rows[0] for aside in found)
            if first and usual == 1 and len(rows) > 6:
                yield from self._far_at_the_top(rows)

    def _far_at_the_top(self, rows: list[int]) -> Iterator[Aside]:
        """Such as the number of trials behind each column."""
        top = self._suspect(rows[0])
        if not is_summary(top.label) and Spread(self._values[rows[1:]]).far(top):
            yield Aside(rows[0], top.label, SUMMARY, DOUBT * (self.coded or " " in top.label))

    def _among_lines(self, rows: list[int], odd: set[int]) -> Iterator[Aside]:
        """Each odd row against the run of lines beside it; at the top of the table, against all lines."""
        above, run = [row for row in rows[1:] if not (self.coded and row in odd)], list[int]()
        styles = Counter(names.style(self.labels[row]) for row in odd)
        for row, before in zip(rows, [-1, *rows], strict=False):
            if row > before + 1 or is_summary(self.labels[before]):
                above, run = run or above, []
            if row in odd and not is_summary(self.labels[row]):
                # Among names that follow no pattern, every row has its chance to match.
                tries = len(odd) if self.coded else 5 * styles[names.style(self.labels[row])]
                # A pivot table has each group's mean above its lines.
                later = rows[bisect(rows, row) :] if self.coded else []
                below = list(takewhile(lambda each: each not in odd, later))
                if points := self._matching(row, run or above, tries) or self._matching(row, below, tries):
                    yield Aside(row, self.labels[row], SUMMARY, points)
                    above, run = run or above, []
                    continue
            if not (self.coded and row in odd):
                run.append(row)

    def _matching(self, row: int, others: list[int], tries: int) -> int:
        """The points of a row that equals a statistic of the others, and else 0."""
        values = self._values[others]
        # This spares most rows the full test.
        if not others or (
            not self.coded and (len(others) < 3 or (abs(values.mean(axis=0) - self._values[row]) > 1).any())
        ):
            return 0
        suspect, lines = self._suspect(row), Spread(values)
        return max(DOUBT, summaries.points(suspect, lines, True, tries)) * (lines.luck(suspect) * tries < 0.1)

    @cached_property
    def _measures(self) -> list[list[str]]:
        """Entry numbers count on through a summary."""
        return [cells for cells in self.numeric if not numbers.count_up([*filter(None, cells[:9])] or [""])][
            :_MOST_MEASURES
        ]

    @cached_property
    def _values(self) -> Floats:
        values = np.empty((len(self.names), len(self._measures)))
        for at, cells in enumerate(self._measures):
            read = {cell: numbers.rough(cell) for cell in set(cells)}
            values[:, at] = [read[cell] for cell in cells]
        return values

    @cached_property
    def _always_filled(self) -> list[list[str]]:
        return [cells for cells in self.columns if all(cells[row] for row in self._first_rows)]

    @cached_property
    def _first_rows(self) -> list[int]:
        return [row for row in range(min(20, len(self.names) // 2 + 1)) if row not in self.alone]

    def _suspect(self, row: int) -> Suspect:
        cells = [cells[row] for cells in self._measures]
        values = self._values[row]
        # A workbook gives 80.0 as 80, so a cell is taken to be no coarser than the lines' cells.
        steps = [
            min(numbers.step(column[at]) for at in (row, *self._first_rows[:5])) for column in self._measures
        ]
        return Suspect(
            self.labels[row],
            values,
            np.array(steps),
            self._after_gap(row),
            any(not cells[row] for cells in self._always_filled),
            bool(np.isnan(values).all())
            and len({c for c in cells if not words.is_missing(c)}) > (" " not in self.labels[row]),
        )
