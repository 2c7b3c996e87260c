"""Finding the markers at which two panels count different alleles, from the calls alone.

Each marker is flipped or not. Three kinds of evidence add up as log odds: lines on both panels, allele
frequencies, and the signs of the marker's correlations with other markers. How far the panels differ
anyway, and what share of markers is flipped, are estimated along the way, so that drift between two
cohorts is not taken for flips.

The alleles' names are a fourth kind, and a strong one. But labs mislabel them, so the calls can overrule it.
"""

from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.genomics.alleles import Trust
from recommender.genomics.doses import MISSING, centred, signed
from recommender.genomics.filters import tally

_PROOF = 2.0
"""The log odds needed to treat a marker differently from most."""
_NAMED_ODDS = 5.0
"""The log odds that named alleles carry."""
_MOST_FROM_LINKAGE = 4.0
"""Against named alleles. Another family may well have two markers in the other phase."""
_RARE = 0.02
"""Nor do frequencies count against them where an allele is this rare: other parents fix other alleles."""
_WHOLE_FILE_PROOF = 4.0
"""In standard errors, what it takes to start from a file turned round whole."""
_SHARED_CALL_ODDS = 2.0
"""Half the log odds that one homozygous call of a line on both panels carries."""
_STRANGER = 0.15
"""A line that contradicts all other evidence at a larger share of markers is two lines under one name."""
_FEWEST_MARKERS = 20
_MOST_LINES = 1000
_MOST_SHARED_CALLS = 5_000_000
_MOST_LINKS = 10_000_000
_STEPS = 25


class Flips(NamedTuple):
    flipped: Bools
    undecided: Bools
    """Only ever markers of unknown strand."""


def find_flips(earlier: Calls, later: Calls, earlier_rows: Ints, later_rows: Ints, trust: Ints) -> Flips:
    """Both tables have the same markers, each with its `Trust`. The rows pair the lines that are in both."""
    evidence = _Evidence(earlier, later, trust)
    most = max(_MOST_SHARED_CALLS // len(trust), 20)
    pairs = _known(earlier[earlier_rows[:most]]), _known(later[later_rows[:most]])
    by_line = _SHARED_CALL_ODDS * _agreement(*pairs)
    odds, prior = evidence.weigh(np.zeros(len(trust)))
    if len(by_line):
        # A line that agrees all but throughout vouches for itself. So does its mirror image, unless the
        # frequencies or the alleles' names speak against a file turned round whole.
        likeness = by_line.sum(axis=1) / np.maximum(np.abs(by_line).sum(axis=1), 1e-9)
        if not (evidence.named.any() or _leans(evidence.leanings)):
            likeness = np.abs(likeness)
        trusted = (likeness > 1 - 2 * _STRANGER) | ~_strangers(by_line, odds)
        odds, prior = evidence.weigh(by_line[trusted].sum(axis=0))
    # Between a file left as it is and one turned round whole, the calls decide as soon as they lean.
    margin = _PROOF * np.clip(prior / 2, -1, 1)
    undecided = (trust == Trust.STRAND_UNKNOWN) & (np.abs(odds + margin) < _PROOF)
    return Flips(odds < -margin, undecided)


class _Evidence:
    """What the two panels' frequencies and correlations say."""

    def __init__(self, earlier: Calls, later: Calls, trust: Ints) -> None:
        tallies = tally(earlier), tally(later)
        self.groups = [group for kind in Trust if (group := trust == kind).any()]
        self.named = trust == Trust.NAMED
        rare = np.minimum(*(each.minor_frequency for each in tallies)) < _RARE
        telling = (tallies[0].called > 0) & (tallies[1].called > 0)
        self.before, self.after = (np.arcsin(2 * each.frequency - 1) * telling for each in tallies)
        self.leanings = _agreement(self.before, self.after)
        for angles in (self.before, self.after):
            angles[self.named & rare] = 0
        size = int(np.clip(_MOST_LINKS // len(trust), 50, 1000))
        self.windows = np.array_split(np.arange(len(trust)), -(-len(trust) // size))
        self.links = [_links(earlier, later, window) for window in self.windows]

    def weigh(self, from_lines: Floats) -> tuple[Floats, Floats]:
        """Each marker's log odds of being as it is, and the part of those that it shares with its like."""
        # +1 for surely as it is, -1 for surely flipped. Starting from one answer for the whole file keeps
        # linked markers from talking each other into a flip.
        belief, prior = np.zeros((2, len(from_lines)))
        for group in self.groups:
            belief[group] = -0.9 if _leans(-(from_lines + self.leanings)[group]) else 0.9
        from_names = _NAMED_ODDS * np.sign(belief) * self.named
        limit = np.where(self.named, _MOST_FROM_LINKAGE, np.inf)
        for _ in range(_STEPS):
            for group in self.groups:
                same = (belief[group].sum() + group.sum() + 1) / (2 * group.sum() + 2)
                prior[group] = np.log(same / (1 - same))
            parts = zip(self.links, self.windows, strict=True)
            likeness = np.concatenate([link @ belief[window].astype(link.dtype) for link, window in parts])
            typical = np.full(len(belief), max(float(np.mean(likeness * belief)), 0))
            from_links = np.clip(_odds(typical, likeness, belief), -limit, limit)
            odds = prior + from_names + from_lines + _odds(self.before, self.after, belief) + from_links
            belief, earlier_belief = np.tanh(odds / 2), belief
            if np.abs(belief - earlier_belief).max() < 1e-3:
                break
        return odds, prior


def _leans(leanings: Floats) -> bool:
    return bool(leanings.sum() > _WHOLE_FILE_PROOF * np.linalg.norm(leanings))


def _strangers(by_line: Floats, other_odds: Floats) -> Bools:
    """The pairs of samples that share a name and are not one line, such as each year's Tube 1."""
    others = other_odds + by_line.sum(axis=0) - by_line
    homozygous = np.abs(by_line) > _SHARED_CALL_ODDS
    compared = homozygous.sum(axis=1)
    contradicting = (homozygous & (by_line * others < 0)).sum(axis=1)
    strangers: Bools = (compared >= _FEWEST_MARKERS) & (contradicting > _STRANGER * compared)
    return strangers


def _known(calls: Calls) -> Floats:
    return np.where(calls == MISSING, 0, signed(calls))


def _agreement(expected: Floats, seen: Floats) -> Floats:
    closer: Floats = np.abs(expected + seen) - np.abs(expected - seen)
    return closer


def _odds(expected: Floats, seen: Floats, belief: Floats) -> Floats:
    """The log odds that `seen` is `expected` and not its negative, given Laplace noise."""
    misfit = (1 + belief) * np.abs(expected - seen) + (1 - belief) * np.abs(expected + seen)
    scale = (misfit.sum() / 2 + 1) / (np.count_nonzero(expected) + 1)
    odds: Floats = _agreement(expected, seen) / scale
    return odds


def _links(earlier: Calls, later: Calls, window: Ints) -> Floats:
    """Row j sums to the cosine between marker j's correlations in one panel and in the other."""
    profiles = []
    for calls in (earlier, later):
        values = centred(calls[:: -(-len(calls) // _MOST_LINES), window])[0]
        values /= np.maximum(np.linalg.norm(values, axis=0), 1e-6)
        correlations = values.T @ values
        np.fill_diagonal(correlations, 0)
        # Strong correlations come from linkage, which lasts; weak ones from one year's families.
        correlations *= np.abs(correlations)
        profiles.append(correlations / np.maximum(np.linalg.norm(correlations, axis=1, keepdims=True), 1e-6))
    links: Floats = profiles[0] * profiles[1]
    return links
