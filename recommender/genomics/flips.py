"""Finding the markers at which two panels count different alleles, from the calls alone.

Each marker is flipped or not. Three kinds of evidence add up as log odds: lines on both panels, allele
frequencies, and the signs of the marker's correlations with other markers. How far the panels differ
anyway, and what share of markers is flipped, are estimated along the way, so that drift between two
cohorts is not taken for flips.
"""

import numpy as np

from recommender.arrays import Bools, Calls, Floats, Ints
from recommender.genomics.doses import MISSING, centred, signed
from recommender.genomics.filters import tally

_PROOF = 2.0
"""The log odds needed to treat a marker differently from most."""
_WHOLE_FILE_PROOF = 4.0
"""In standard errors, what it takes to start from a file turned round whole."""
_SHARED_CALL_ODDS = 2.0
"""Half the log odds that one homozygous call of a line on both panels carries."""
_MOST_LINES = 1000
_WINDOW = 1000
_STEPS = 25


def find_flips(earlier: Calls, later: Calls, earlier_rows: Ints, later_rows: Ints) -> Bools:
    """Both tables have the same markers; the two lists of rows pair the lines that are in both."""
    tallies = tally(earlier), tally(later)
    both_called = (tallies[0].called > 0) & (tallies[1].called > 0)
    before, after = (np.arcsin(2 * each.frequency - 1) * both_called for each in tallies)
    pairs = (_known(earlier[earlier_rows[:_MOST_LINES]]), _known(later[later_rows[:_MOST_LINES]]))
    from_lines = _SHARED_CALL_ODDS * _agreement(*pairs).sum(axis=0)
    windows = np.array_split(np.arange(later.shape[1]), -(-later.shape[1] // _WINDOW))
    links = [_links(earlier, later, window) for window in windows]

    # +1 for surely as it is, -1 for surely flipped. Starting from one answer for the whole file keeps
    # linked markers from talking each other into a flip.
    leanings = from_lines + _agreement(before, after)
    belief = np.full(
        len(leanings), -0.9 if leanings.sum() < -_WHOLE_FILE_PROOF * np.linalg.norm(leanings) else 0.9
    )
    for _ in range(_STEPS):
        same = (belief.sum() + len(belief) + 1) / (2 * len(belief) + 2)
        prior = np.log(same / (1 - same))
        likeness = np.concatenate(
            [link @ belief[window] for link, window in zip(links, windows, strict=True)]
        )
        typical = np.full_like(likeness, max(float(np.mean(likeness * belief)), 0))
        odds = prior + from_lines + _odds(before, after, belief) + _odds(typical, likeness, belief)
        belief = np.tanh(odds / 2)
    # Between a file left as it is and one turned round whole, the calls decide as soon as they lean.
    margin = _PROOF * np.clip(prior / 2, -1, 1)
    flipped: Bools = odds < -margin
    return flipped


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
