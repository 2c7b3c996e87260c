"""What a file or a server says of trials, plots and observations."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import ClassVar, Literal

import numpy as np

from recommender.arrays import Floats, Ints
from storage.formats.contents import FileKind, Layout, Question
from storage.formats.words import year_in

RepeatRule = Literal["mean", "first", "last"]
DAY = 86_400
"""In seconds."""


@dataclass(frozen=True)
class TrialFacts:
    """What one source says of a trial. Whatever it does not say is None."""

    name: str
    """Made of the next four, or else of the file's name."""
    env: str | None = None
    location: str | None = None
    experiment: str | None = None
    year: int | None = None
    stage: str | None = None
    design: str | None = None
    source: str | None = None
    """Whose ids the `outside_id` of the trial and of its plots are."""
    outside_id: str | None = None
    name_given: bool = False
    """By the breeder, so that the plots are of that trial and no other."""

    @property
    def is_named(self) -> bool:
        """False where only the file's name stands for it."""
        return bool(self.name_given or self.env or self.location or self.experiment)

    @property
    def likely_year(self) -> int | None:
        return self.year or year_in(self.name)

    @property
    def year_is_assumed(self) -> bool:
        """From the file's name. A year that the rows or the breeder give is part of the trial's name."""
        return bool(self.year) and not self.name_given and dated(self.name, str(self.year)) != self.name

    def in_year(self, year: int) -> "TrialFacts":
        """The same trial, with the year that the breeder gave for a file that has none."""
        name = self.name if self.name_given else dated(self.name, str(year))
        return self if self.year else replace(self, name=name, year=year)


def dated(name: str, season: str) -> str:
    """The name with the season after it, unless it holds that already, as "South 24" holds 2024."""
    short = len(season) == 4 and re.search(rf"(?<!\d){re.escape(season[2:])}(?!\d)", name)
    return name if season in name or short else f"{name}_{season}"


@dataclass(frozen=True, eq=False)
class Observations:
    """One trait's values, none missing. A plot that was measured several times has several."""

    plots: Ints
    """Each value's row in the table of plots."""
    values: Floats
    times: Floats | None = None
    """Seconds since 1970 by the clock in the field; NaN where unknown."""
    rule: RepeatRule = "last"
    """What makes one value of a plot's several."""

    @classmethod
    def of_column(cls, column: Floats) -> "Observations":
        plots = np.flatnonzero(~np.isnan(column))
        return cls(plots, column[plots])

    def of_plots(self, kept: Ints, first: int = 0) -> "Observations":
        """Those of these plots, which are in rising order, and are counted anew from `first`."""
        if kept[-1] == len(kept) - 1 >= self.plots.max(initial=0):
            return replace(self, plots=self.plots + first)
        own = np.isin(self.plots, kept)
        times = None if self.times is None else self.times[own]
        return Observations(
            np.searchsorted(kept, self.plots[own]) + first, self.values[own], times, self.rule
        )

    def column(self, size: int) -> Floats:
        """One value for each of `size` plots, NaN where there is none."""
        column = np.full(size, np.nan)
        column[self.plots] = self.values
        if np.count_nonzero(~np.isnan(column)) < len(self.values):
            import pandas as pd  # Most commands that need this module have no other use for it.

            # Of values at one time, or at none, the lower in the file is the later.
            times = np.zeros(len(self.values)) if self.times is None else np.nan_to_num(self.times)
            order = np.argsort(times, kind="stable")
            combined = pd.Series(self.values[order]).groupby(self.plots[order]).agg(self.rule)
            column[combined.index] = combined
        return column


@dataclass(frozen=True)
class OutsideIds:
    """The ids by which a source knows lines and traits, by their names in the table."""

    source: str
    lines: Mapping[str, str] = field(default_factory=dict)
    traits: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class PlotsTable:
    """One row a plot. Every list and array has one item a row, and is "" or NaN where the file has none."""

    kind: ClassVar[FileKind] = "plots"
    format: str
    lines: list[str]
    names_lines: bool
    """If not, `lines` holds plot ids, and only a layout can say what grew there."""
    trials: dict[str, TrialFacts]
    """By what `labels` calls them."""
    origins: dict[str, list[str]]
    """Any of family, female_parent and male_parent."""
    checks: list[bool]
    labels: dict[str, list[str]]
    """env (the trial), and any of name (the plot's id), outside_id, set, rep, block and plot."""
    numbers: dict[str, Floats]
    """Any of row and col."""
    observations: dict[str, Observations]
    """By trait."""
    assumed: list[str]
    layout: Layout | None = None
    questions: list[Question] = field(default_factory=list)
    outside_ids: OutsideIds | None = None

    @property
    def traits(self) -> dict[str, Floats]:
        """One value a plot."""
        return {name: each.column(len(self.lines)) for name, each in self.observations.items()}

    def of_trials(self, names: Collection[str]) -> "PlotsTable":
        """Only these of `trials`."""
        kept = [name in names for name in self.labels["env"]]
        measured = {name: each.of_plots(np.flatnonzero(kept)) for name, each in self.observations.items()}
        return replace(
            self,
            lines=list(compress(self.lines, kept)),
            trials={name: facts for name, facts in self.trials.items() if name in names},
            origins={role: list(compress(cells, kept)) for role, cells in self.origins.items()},
            checks=list(compress(self.checks, kept)),
            labels={role: list(compress(cells, kept)) for role, cells in self.labels.items()},
            numbers={role: column[kept] for role, column in self.numbers.items()},
            observations={name: each for name, each in measured.items() if len(each.values)},
        )
