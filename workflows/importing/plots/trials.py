"""A trial as one file lists it, and as all the files so far make it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from storage.formats.plots.records import TrialFacts
from storage.formats.words import folded
from workflows.importing.plots.fingerprints import Fingerprint

_NAMING = ("env", "location", "experiment", "year")


@dataclass(frozen=True, eq=False)
class ListedTrial:
    """One file's rows of one trial."""

    facts: TrialFacts
    rows: list[int]

    @cached_property
    def naming(self) -> dict[str, str]:
        return naming_of(self.facts)


@dataclass(eq=False)
class FoundTrial:
    facts: TrialFacts
    naming: dict[str, str]
    experiments: list[list[int]] = field(default_factory=list)
    """Its plots. Files that name only the site and year may be of several experiments there."""
    keys: set[object] = field(default_factory=set)
    """Its lines, plot ids and plot numbers, by which most trials are ruled out at once."""
    fingerprint: Fingerprint | None = None
    """Made when it is needed."""

    @property
    def plots(self) -> list[int]:
        return [plot for experiment in self.experiments for plot in experiment]


@dataclass(frozen=True)
class TrialDoubt:
    """Rows that may or may not be plots of these trials. They were not joined to them."""

    listed: ListedTrial
    trials: list[str]
    own_name: str
    """Of the trial that was made for them; "" for rows that name no lines."""


def naming_of(facts: TrialFacts) -> dict[str, str]:
    stated = replace(facts, year=None) if facts.year_is_assumed else facts
    return {part: folded(str(word)) for part in _NAMING if (word := getattr(stated, part))}


def years_differ(ours: TrialFacts, theirs: TrialFacts) -> bool:
    """By a year that is only assumed, which equal values can still overrule."""
    years = {ours.likely_year, theirs.likely_year} - {None}
    return len(years) > 1 and (ours.year_is_assumed or theirs.year_is_assumed)


def says_more(ours: dict[str, str], theirs: dict[str, str]) -> bool:
    return bool(ours.keys() - theirs.keys()) and len(ours) > len(theirs)


def same_study(ours: TrialFacts, theirs: TrialFacts) -> bool:
    """By a source's id, which outlasts a change of name."""
    return bool(ours.outside_id) and (ours.source, ours.outside_id) == (theirs.source, theirs.outside_id)
