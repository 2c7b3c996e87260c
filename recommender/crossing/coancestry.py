"""The chance that alleles drawn from two lines are copies of one: from markers, the pedigree, or both."""

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.crossing.inheritance import Inheritance
from recommender.crossing.lines import CrossingLines
from recommender.genomics.doses import FULL, signed

GENERATIONS = 8
"""How far the pedigree is followed. An ancestor further back gives a line under 0.2% of its genes."""


def coancestries(inheritance: Inheritance, rows: Ints, inbred: bool) -> Floats:
    """(rows, rows). By markers it is VanRaden's G over the ploidy, so that it is 0 for an average pair.

    Lines without markers take after their genotyped relatives, as in Legarra et al. (2009).
    """
    genotyped = inheritance.genotyped[rows]
    if genotyped.all():
        return _by_markers(inheritance, rows)
    found = by_pedigree(inheritance.lines, rows, inbred)
    if genotyped.any():
        among = found[np.ix_(genotyped, genotyped)]
        shares = np.linalg.solve(among + 1e-8 * np.eye(len(among)), found[genotyped])
        found += shares.T @ (_by_markers(inheritance, rows[genotyped]) - among) @ shares
    return found


def _by_markers(inheritance: Inheritance, rows: Ints) -> Floats:
    centre = inheritance.calls.mean(axis=0) * (2 / FULL) - 1
    doses = signed(inheritance.calls[inheritance.call_rows[rows]]) - centre
    found: Floats = doses @ doses.T / max(np.sum(1 - centre**2), 1e-9)
    return found


def by_pedigree(lines: CrossingLines, rows: Ints, inbred: bool) -> Floats:
    """(rows, rows) by the tabular method. A family whose parents are unknown counts as full sibs."""
    pedigree = _with_families(lines)
    order = _parents_first(pedigree, rows)
    # The last row and column stay 0, and stand for every unknown parent.
    table = np.zeros((len(order) + 1, len(order) + 1))
    place = np.full(len(pedigree) + 1, -1)
    half = lines.ploidy / 2
    for at, line in enumerate(order):
        female, male = place[pedigree[line]]
        table[at, :at] = table[:at, at] = (table[female, :at] + table[male, :at]) / 2
        # Two alleles of a line are the very same, or came in one gamete, or came one from each parent.
        in_gamete = sum(max(2 * half * table[each, each] - 1, 0) for each in (female, male)) / (4 * half - 2)
        table[at, at] = (
            1 if inbred else (1 + (half - 1) * in_gamete + half * table[female, male]) / (2 * half)
        )
        place[line] = at
    found: Floats = table[np.ix_(place[rows], place[rows])]
    return found


def _with_families(lines: CrossingLines) -> Ints:
    """The pedigree, with two more founders for each family."""
    pedigree = np.full((len(lines.values), 2), -1) if lines.pedigree is None else lines.pedigree
    if lines.families is None:
        return pedigree
    orphans = np.flatnonzero((lines.families >= 0) & (pedigree[: len(lines.values)] < 0).all(axis=1))
    names, families = np.unique(lines.families[orphans], return_inverse=True)
    longer = np.vstack([pedigree, np.full((2 * len(names), 2), -1)])
    longer[orphans] = len(pedigree) + 2 * families[:, None] + [0, 1]
    return longer


def _parents_first(pedigree: Ints, rows: Ints) -> list[int]:
    """These lines and their ancestors. Where a wrong pedigree runs in a circle, one link is lost."""
    wanted = generation = set(rows.tolist())
    for _ in range(GENERATIONS):
        generation = set(pedigree[list(generation)].ravel().tolist()) - wanted - {-1}
        wanted = wanted | generation
    order: list[int] = []
    waiting = [(line, False) for line in sorted(wanted)]
    while waiting:
        line, ready = waiting.pop()
        if ready:
            order.append(line)
        elif line in wanted:
            wanted.remove(line)
            waiting += [(line, True), *((parent, False) for parent in pedigree[line].tolist())]
    return order
