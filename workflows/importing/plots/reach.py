"""Which earlier imports a new one can share a trial with, so that the others need not be derived again.

It must allow for every way in which `identity.py` lets one listing meet another.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from storage.formats.plots.records import TrialFacts, dated
from storage.formats.words import folded
from workflows.importing.plots.trials import naming_of

_NUMBERED = re.compile(r"(?: \(\d+\))+$")


class _Handles(NamedTuple):
    """All by which a listing could be taken for a trial."""

    names: frozenset[object]
    """Its own, those that it may be given, and its source's id."""
    naming: frozenset[tuple[str, str]]

    def meets(self, other: "_Handles") -> bool:
        if not self.names.isdisjoint(other.names):
            return True
        theirs = dict(other.naming)
        return all(theirs.get(part, word) == word for part, word in self.naming)


def imports_within_reach(import_id: int, listings: Iterable[tuple[int, TrialFacts]]) -> set[int]:
    """That import and all that meet it, also by way of others. Each listing comes with its import."""
    apart: dict[int, set[_Handles]] = defaultdict(set)
    for source, facts in listings:
        apart[source].add(_handles(facts))
    reached, seen, newest = {import_id}, set[_Handles](), apart.pop(import_id, set())
    while newest:
        seen |= newest
        met = [
            source
            for source, theirs in apart.items()
            if any(ours.meets(each) for each in theirs for ours in newest)
        ]
        reached.update(met)
        newest = {each for source in met for each in apart.pop(source)} - seen
    return reached


def _handles(facts: TrialFacts) -> _Handles:
    names = {facts.name, dated(facts.name, str(facts.year or ""))}
    stems = (_NUMBERED.sub("", folded(name)) for name in names)
    study = [(facts.source, facts.outside_id)] if facts.outside_id else []
    return _Handles(frozenset([*stems, *study]), frozenset(naming_of(facts).items()))
