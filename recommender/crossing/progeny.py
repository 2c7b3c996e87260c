"""The mean and the covariance of each pair's progeny.

With x a parent's signed doses, a the marker effects and u = a (x1 - x2) / 2, lines bred from two inbred
parents vary by u' C u (Lehermeier et al. 2017). With q the markers' correlation in a gamete, C is q for
doubled haploids and q / (2 - q) for inbred lines. So one product of matrices gives every pair.

A heterozygous parent adds the variance among its own gametes, which is all that an F1 has. Its phase is not
known, so two markers are taken to be in coupling as often as they are among all the lines. A polyploid's
chromosomes are taken to pair at random, without double reduction.

Where markers cannot tell, the spread is that among all the lines, less what the parents have in common.
The same rule adds to the spread of a trait that markers hardly explain.
"""

from collections.abc import Iterator

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.crossing.coancestry import coancestries
from recommender.crossing.inheritance import Inheritance
from recommender.crossing.lines import Progeny, evenly, heterozygosity
from recommender.crossing.linkage import LinkageGroup
from recommender.crossing.unmapped import unit_columns
from recommender.genomics.doses import signed

_TILE = 256
"""Pairs are worked out for this many females by this many males at a time."""
_MOST_AT_ONCE = 8_000_000
"""Covariances, so that very many traits take time and not memory."""
_MOST_EXACT_CELLS = 10_000_000
"""Beyond this many parents x markers x traits, single precision halves the time and the memory."""
_REFERENCE_LINES = 500


def all_pairs(parents: Ints, males: Ints | None = None) -> tuple[Ints, Ints]:
    """Each female and male, within one pool or between two; never a line with itself, nor a pair twice."""
    if males is None:
        first, second = np.triu_indices(len(parents), 1)
        return parents[first], parents[second]
    female, male = np.repeat(parents, len(males)), np.tile(males, len(parents))
    either_way = np.isin(female, males) & np.isin(male, parents)
    kept = ~either_way | (female < male)
    return female[kept], male[kept]


class CrossModel:
    """For any pair among the `parents`. These, and each `female` and `male`, are rows of the lines."""

    def __init__(self, inheritance: Inheritance, parents: Ints, progeny: Progeny) -> None:
        self.inheritance, self.progeny = inheritance, progeny
        self.parents = np.unique(parents)
        inbred = progeny != Progeny.F1 if inheritance.inbred is None else inheritance.inbred
        self.coancestries = coancestries(inheritance, self.parents, inbred)
        """(parents, parents)"""
        self._places = np.full(len(inheritance.values), len(self.parents))
        self._places[self.parents] = np.arange(len(self.parents))
        self._genotyped = inheritance.genotyped[self.parents]
        # Traits are held in standard deviations, so that a large unit cannot swamp a small one.
        scales = np.sqrt(inheritance.covariance.diagonal())
        self._scales = np.where(scales > 0, scales, 1)

        some = coancestries(inheritance, evenly(np.arange(len(inheritance.values)), _REFERENCE_LINES), inbred)
        apart = (some.trace() - some.sum() / len(some)) / max(len(some) - 1, 1)
        self._among_unrelated = inheritance.releasable / max(apart, 0.05)
        """The covariance that unrelated inbred lines would show."""
        self._unexplained = inheritance.unexplained / max(apart, 0.05)
        self._weigh_markers()

    def places(self, rows: Ints) -> Ints:
        """Of these lines among the `parents`."""
        return self._places[rows]

    def mean(self, female: Ints, male: Ints) -> Floats:
        """(pairs, traits)"""
        return (self.inheritance.values[female] + self.inheritance.values[male]) / 2

    def coancestry(self, female: Ints, male: Ints) -> Floats:
        return self.coancestries[self.places(female), self.places(male)]

    def covariance(self, female: Ints, male: Ints) -> Floats:
        """(pairs, traits, traits). For very many pairs, take the `covariances` as they come."""
        found = np.empty((len(female), *self._among_unrelated.shape))
        for pairs, covariance in self.covariances(female, male):
            found[pairs] = covariance.transpose(2, 0, 1)
        return found

    def covariances(self, female: Ints, male: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Some of the pairs at a time: their places in the list, and (traits, traits, pairs)."""
        first, second = self.places(female), self.places(male)
        tiles = first // _TILE * len(self.parents) + second // _TILE
        order = np.argsort(tiles, kind="stable")
        for tile in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1) if len(order) else ():
            for pairs in np.array_split(tile, 1 + len(tile) * self._among_unrelated.size // _MOST_AT_ONCE):
                yield pairs, self._covariance(first[pairs], second[pairs])

    def _covariance(self, first: Ints, second: Ints) -> Floats:
        found = self._own.take(first, axis=2) + self._own.take(second, axis=2)
        if self.progeny != Progeny.F1:
            found -= self._shared(first, second)
        found *= np.outer(self._scales, self._scales)[:, :, None]

        both, unfitted = self._genotyped[first] & self._genotyped[second], ~self.inheritance.effects.fitted
        segregating = self._share_segregating(first, second)
        if unfitted.any() or not both.all():
            guessed = np.where(both, np.outer(unfitted, unfitted)[:, :, None], True)
            found = np.where(guessed, self._among_unrelated[:, :, None] * segregating, found)
        found += self._unexplained[:, :, None] * segregating
        traits = np.arange(len(found))
        found[traits, traits] = np.maximum(found[traits, traits], 0)
        return found

    def _share_segregating(self, first: Ints, second: Ints) -> Floats:
        """The progeny's variance, as a share of that among unrelated inbred lines."""
        # A line's own coancestry by markers strays to both sides of 1 even if it is fully inbred.
        own = self.coancestries.diagonal()
        mixed = np.zeros(len(own)) if self.inheritance.inbred else np.maximum(1 - own, 0)
        within = mixed[first] + mixed[second]
        if self.progeny == Progeny.F1:
            return within / (4 * (self.inheritance.lines.ploidy - 1))
        between = np.maximum(own[first] + own[second] - 2 * self.coancestries[first, second], 0)
        share: Floats = between / 4 + within / 2
        return share

    def _shared(self, first: Ints, second: Ints) -> Floats:
        """(traits, traits, pairs) what the parents' having the same alleles takes from the covariance."""
        (females, rows), (males, columns) = (np.unique(each, return_inverse=True) for each in (first, second))
        weighted, linked = self._doses[females] * self._effects[:, None], self._linked[:, males]
        cells, traits = rows * len(males) + columns, len(weighted)
        found = np.empty((traits, traits, len(first)))
        for one in range(traits):
            found[one, one] = (weighted[one] @ linked[one].T).take(cells) / 2
            # The variance of two traits' sum gives their covariance, in one product where it would take two.
            for other in range(one):
                summed = ((weighted[one] + weighted[other]) @ (linked[one] + linked[other]).T).take(cells) / 2
                found[one, other] = found[other, one] = (summed - found[one, one] - found[other, other]) / 2
        return found

    def _weigh_markers(self) -> None:
        """Work out all that belongs to one parent, so that a pair needs only a product."""
        inheritance, genotyped = self.inheritance, self._genotyped
        traits, markers = len(self._scales), inheritance.calls.shape[1]
        precision = float if len(self.parents) * markers * traits <= _MOST_EXACT_CELLS else np.float32
        self._effects = np.ascontiguousarray((inheritance.effects.values / self._scales).T, precision)
        self._doses = np.zeros((len(self.parents), markers), precision)
        self._linked = np.zeros((traits, *self._doses.shape), precision)
        self._own = np.zeros((traits, traits, len(self.parents)))
        if inheritance.linkage is None or not genotyped.any():
            return
        self._doses[genotyped] = signed(inheritance.calls[inheritance.call_rows[self.parents[genotyped]]])
        mixed = np.sqrt(heterozygosity(self._doses, inheritance.lines.ploidy)) * genotyped[:, None]
        self._doses -= self._doses[genotyped].mean(axis=0)
        gametes = np.zeros(self._own.shape)
        for group in inheritance.linkage.groups:
            in_gamete, effects = group.correlation.astype(precision), self._effects[:, None, group.markers]
            if self.progeny == Progeny.F1:
                passed_on = in_gamete / (4 * (inheritance.lines.ploidy - 1))
            else:
                in_line = in_gamete if self.progeny == Progeny.DH else in_gamete / (2 - in_gamete)
                # A parent's two alleles at two markers must get through its own meiosis and then the F1's.
                passed_on = in_gamete * (1 + in_line) / 4
                weighted = self._doses[:, group.markers] * effects
                self._linked[:, :, group.markers] = linked = weighted @ in_line
                self._own += np.einsum("spm,tpm->stp", weighted, linked) / 4
            if len(rows := np.flatnonzero(mixed[:, group.markers].any(axis=1))):
                weighted = mixed[np.ix_(rows, group.markers)] * effects
                linked = weighted @ (passed_on * _coupling(inheritance, group))
                gametes[:, :, rows] += np.einsum("spm,tpm->stp", weighted, linked)
        sizes, axes = np.linalg.eigh(gametes.transpose(2, 0, 1))
        self._own += np.einsum("psk,pk,ptk->stp", axes, np.maximum(sizes, 0), axes)


def _coupling(inheritance: Inheritance, group: LinkageGroup) -> Floats:
    """(markers, markers) the mean phase of a line that is heterozygous at both: 1 coupling, -1 repulsion.

    Under random mating, two markers' covariance among lines is also their mean covariance within a line,
    and only the lines that are heterozygous at both add to that.
    """
    calls = inheritance.calls[np.ix_(evenly(np.arange(len(inheritance.calls)), 1000), group.markers)]
    doses = unit_columns(calls)
    mixed = np.sqrt(heterozygosity(signed(calls), inheritance.lines.ploidy))
    mixed /= np.maximum(np.linalg.norm(mixed, axis=0), 1e-3)
    coupling: Floats = doses.T @ doses
    if not inheritance.inbred:
        coupling = np.clip(coupling / np.maximum(mixed.T @ mixed, 1e-3), -1, 1)
    np.fill_diagonal(coupling, 1)
    return coupling
