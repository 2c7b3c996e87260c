"""Known tables of lines, written with words that no list holds: the reading is right, or a question."""

import csv
import io
import random
from collections import Counter
from statistics import mean, median, stdev

import pytest

from storage.formats.contents import Hints
from storage.formats.registry import read_file

CASES = 300


class Writer:
    """One table, and the truth about it."""

    def __init__(self, seed, *, clean=False):
        self.random = rng = random.Random(seed)
        self.clean, count = clean, rng.randint(8, 40)
        self.coded = rng.random() < 0.7
        stem = self.word().upper()[:3]
        self.lines = [f"{stem}-{i:03}" if self.coded else self.word() for i in range(count)]
        for place in rng.sample([0, count // 2, count - 2, count - 1], rng.randint(0, 2)):
            self.lines[place] = self.word()
        self.long = not clean and rng.random() < 0.25
        self.values = [self.trait(count) for _ in range(rng.randint(2, 5))]
        self.numbered = not self.long and rng.random() < 0.3

    def word(self):
        rng = self.random
        return "".join(rng.choice("bfjkvwxz") + rng.choice("aeiou") for _ in range(rng.randint(3, 4))).title()

    def phrase(self):
        return self.random.choice([self.word(), f"{self.word()} {self.word().lower()}", self.word().upper()])

    def trait(self, count):
        centre, decimals = self.random.choice([(6, 2), (12, 1), (80, 1), (95, 0), (5200, 0)])
        values = [round(self.random.gauss(centre, centre / 9), decimals) for _ in range(count)]
        return [value if self.random.random() > 0.03 else None for value in values]

    def header(self):
        rng, traits = self.random, len(self.values)
        top = [self.word() for _ in range(traits + 1)]
        shape = (
            "one row"
            if self.clean
            else rng.choice(["one row", "one row", "units", "groups", "years", "three"])
        )
        if shape == "one row":
            return [top]
        if shape == "units":
            return [top, ["", *(rng.choice(["t/ha", "%", "cm", self.word().lower()]) for _ in range(traits))]]
        spans = [name if at % 2 == 0 else "" for at, name in enumerate(top[1:])]
        below = [2030 + at % 2 if shape == "years" else self.word() for at in range(traits)]
        corner = rng.choice([(top[0], ""), ("", top[0])])
        return [[corner[0], *spans], [corner[1], *below], *[["", *["cm"] * traits]] * (shape == "three")]

    def footers(self, columns):
        if self.clean or self.random.random() < 0.3:
            return []
        chosen = [
            self.random.choice([mean, mean, max, min]),
            *self.random.sample([stdev, median, min, len], self.random.randint(0, 3)),
        ]
        known = [[value for value in column if value is not None] for column in columns]
        return [
            [self.phrase(), *(round(statistic(column), 2) for column in known)]
            for statistic in dict.fromkeys(chosen)
        ]

    def rows(self):
        rng = self.random
        if self.long:
            rows = [[self.word(), self.word(), self.word()]]
            footers, traits = self.footers(self.values), [self.word() for _ in self.values]
            for line, *values in [*zip(self.lines, *self.values, strict=True), *footers]:
                rows += [[line, trait, value] for trait, value in zip(traits, values, strict=True)]
            return rows
        header, body = self.header(), [list(row) for row in zip(self.lines, *self.values, strict=True)]
        footers = self.footers(self.values)
        if self.numbered:
            header = [[self.word() if row[0] else "", *row] for row in header]
            body, footers = [[n, *row] for n, row in enumerate(body, 1)], [["", *row] for row in footers]
        if not self.clean and rng.random() < 0.35:
            for place in (len(body) // 2, 0):
                body.insert(place, [self.phrase()])
        titles = [[self.phrase()], []][: 0 if self.clean else rng.randint(0, 2)]
        return [*titles, *header, *body, *[[]] * (bool(footers) and rng.random() < 0.4), *footers]

    def text(self):
        rows, stream = self.rows(), io.StringIO()
        width = max(map(len, rows))
        csv.writer(stream, delimiter=self.random.choice(",;\t")).writerows(
            r + [""] * (width - len(r)) for r in rows
        )
        return stream.getvalue()

    def is_right(self, table):
        read = [[None if value != value else value for value in values] for values in table.traits.values()]
        return table.kind == "lines" and table.lines == self.lines and read == self.values


def can_be_answered(writer, path, hints, table, rounds=3):
    """Whether the answers on offer lead to the truth."""
    if not table.questions or not rounds:
        return not table.questions and writer.is_right(table)
    tried = (hints.plus(answer.hints) for answer in table.questions[0].answers)
    return any(can_be_answered(writer, path, each, read_file(path, hints=each), rounds - 1) for each in tried)


def outcome(writer, path):
    path.write_text(writer.text())
    table = read_file(path)
    if not table.questions:
        return "right" if writer.is_right(table) else "wrong"
    if writer.is_right(table):
        return "asked, likely answer right"
    return (
        "asked, another answer right" if can_be_answered(writer, path, Hints(), table, 4) else "asked in vain"
    )


@pytest.mark.parametrize(("clean", "least_unasked"), [(False, 0.5), (True, 0.97)])
def test_right_or_a_question(tmp_path, clean, least_unasked):
    outcomes = {seed: outcome(Writer(seed, clean=clean), tmp_path / "lines.txt") for seed in range(CASES)}
    print(dict(Counter(outcomes.values())))
    assert not [seed for seed, result in outcomes.items() if result in ("wrong", "asked in vain")]
    assert list(outcomes.values()).count("right") >= least_unasked * CASES
