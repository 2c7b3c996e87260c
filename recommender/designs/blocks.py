"""Resolvable incomplete blocks for any number of lines, by exchanges that raise the A-efficiency.

A design is an array (replicates, lines) of each line's block. With N the incidence of lines in blocks, K the
blocks' sizes and r the replicates, the sum of the inverse efficiency factors is, but for a constant,
trace(K (K - N'N / r)^-1). An exchange of two lines changes N'N by a matrix of rank two. Woodbury's identity
gives its effect on that trace from a few lookups, for many exchanges at once.
"""

import math

import numpy as np

from recommender.algebra import inverse
from recommender.arrays import Floats, Ints
from recommender.designs.sibs import part_sibs
from recommender.threads import use_one_thread

_PAIRS_A_STEP = 30_000
_WORK = 2e6
"""What the search may spend, in exchanges weighed. It is no time limit, so a seed repeats its design."""
_STEP_OVERHEAD = 4_000
_LEAST_STEPS = 30
_MANY_BLOCKS = 1_000
"""A step costs the cube of their number. Beyond this the steps are fewer, and they gain little."""
_RIDGE = 1e-7
"""Makes a design that falls into parts very costly, where it would be singular."""
_LEAST_GAIN = 1e-7


def resolvable_blocks(
    lines: int, replicates: int, block_size: int, rng: np.random.Generator, families: Ints | None = None
) -> Ints:
    """(replicates, lines) each line's block within each replicate, randomised.

    Blocks hold at most `block_size` lines, and differ by at most one. Sibs meet as seldom as the design
    allows; `families` is -1 for a line without any.
    """
    use_one_thread()
    count = math.ceil(lines / block_size)
    if replicates == 1 or count in (1, lines):
        blocks = _cyclic(lines, count, np.zeros((replicates, lines), int))
    else:
        blocks = _search(lines, replicates, count, rng)
    blocks = np.array([rng.permutation(count)[row] for row in blocks[:, rng.permutation(lines)]])
    return blocks if families is None else part_sibs(blocks, families, rng)


def _cyclic(lines: int, count: int, shifts: Ints) -> Ints:
    """An alpha design: each run of `count` lines is dealt to the blocks, starting at its shift."""
    run, place = np.divmod(np.arange(lines), count)
    blocks: Ints = (place + shifts[:, run]) % count
    return blocks


def _search(lines: int, replicates: int, count: int, rng: np.random.Generator) -> Ints:
    """Climbs from the better of two alpha designs, then shakes the best design and climbs again."""
    lattice = np.outer(np.arange(replicates), np.arange(lines))
    starts = (lattice, rng.integers(count, size=(replicates, lines)))
    best = now = min((_Blocking(_cyclic(lines, count, shifts), count) for shifts in starts), key=_cost)
    rows = min(lines, max(_PAIRS_A_STEP // lines, 20))
    work = rows * lines + _STEP_OVERHEAD + (replicates * count) ** 3 / 1_000
    least = _LEAST_STEPS * min(_MANY_BLOCKS / (replicates * count), 1) ** 3
    stalled = 0
    for step in range(int(max(_WORK / work, least))):
        better = now.improved(step % replicates, rng.permutation(lines)[:rows])
        now, stalled = (better, 0) if better else (now, stalled + 1)
        best = min(now, best, key=_cost)
        if stalled >= replicates * math.ceil(lines / rows):
            now, stalled = best.shaken(rng), 0
    return best.blocks


def _cost(design: "_Blocking") -> float:
    return design.cost


class _Blocking:
    def __init__(self, blocks: Ints, count: int) -> None:
        self.blocks, self._count = blocks, count
        replicates, total = len(blocks), len(blocks) * count
        self._numbered = blocks + count * np.arange(replicates)[:, None]
        meetings = self._numbered[:, None] * total + self._numbered
        shared = np.bincount(meetings.ravel(), minlength=total**2).reshape(total, total)
        self._sizes = sizes = shared.diagonal().astype(float)
        information = (
            np.diag(sizes * (1 + _RIDGE)) - shared / replicates + np.outer(sizes, sizes) / sizes.sum()
        )
        self._inverse = inverse(information)
        self.cost = float(self._inverse.diagonal() @ sizes)

    def improved(self, replicate: int, lines: Ints) -> "_Blocking | None":
        """After the best exchanges of `lines` with any others in one replicate, if any is a gain."""
        gains = self._gains(replicate, lines)
        partners = gains.argmax(axis=1)
        best = gains[np.arange(len(lines)), partners]
        block, touched, pairs = self.blocks[replicate], set[int](), []
        for row in np.argsort(-best)[: np.count_nonzero(best > _LEAST_GAIN)]:
            pair = [lines[row], partners[row]]
            if touched.isdisjoint(block[pair]):
                touched.update(block[pair])
                pairs.append(pair)
        # Each was weighed alone, and together they can undo each other.
        while pairs:
            changed = self._exchanged(replicate, np.array(pairs))
            if changed.cost < self.cost - _LEAST_GAIN:
                return changed
            pairs = pairs[: len(pairs) // 2]
        return None

    def shaken(self, rng: np.random.Generator) -> "_Blocking":
        replicates, lines = self.blocks.shape
        pairs = rng.permutation(lines)[: 2 * min(lines // 2, 3)].reshape(-1, 2)
        return self._exchanged(int(rng.integers(replicates)), pairs)

    def _exchanged(self, replicate: int, pairs: Ints) -> "_Blocking":
        blocks = self.blocks.copy()
        blocks[replicate, pairs] = blocks[replicate, pairs[:, ::-1]]
        return _Blocking(blocks, self._count)

    def _gains(self, replicate: int, lines: Ints) -> Floats:
        """(len(lines), all lines) how far each exchange would lower the cost."""
        dd, dw, ww = self._forms(self._inverse, replicate, lines)
        weighted = self._inverse * np.sqrt(self._sizes)
        dd2, dw2, ww2 = self._forms(weighted @ weighted.T, replicate, lines)
        dw -= len(self.blocks)
        # The determinant is negative for any design in one piece.
        gains: Floats = (ww * dd2 - 2 * dw * dw2 + dd * ww2) / np.minimum(dd * ww - dw**2, -1e-12)
        return gains

    def _forms(self, matrix: Floats, replicate: int, lines: Ints) -> tuple[Floats, Floats, Floats]:
        """d'Md, d'Mw and w'Mw for each exchange.

        d is the difference of the two lines' blocks in this replicate, and w that in the other replicates.
        """
        own, others = self._numbered[replicate], np.delete(self._numbered, replicate, axis=0)
        of_own, of_others = matrix[own[lines]], matrix[others[:, lines]].sum(axis=0)

        def between(alone: Floats, together: Floats) -> Floats:
            return np.asarray(alone[lines, None] + alone - together)

        return (
            between(matrix[own, own], 2 * of_own[:, own]),
            -between(matrix[own, others].sum(axis=0), of_others[:, own] + of_own[:, others].sum(axis=1)),
            between(matrix[others[:, None], others].sum(axis=(0, 1)), 2 * of_others[:, others].sum(axis=1)),
        )
