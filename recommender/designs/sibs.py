"""Keeping sibs apart, so that a bad block does not condemn a family."""

import numpy as np

from recommender.arrays import Ints

_MOST_PASSES = 8
_MOST_PARTNERS = 1_000


def part_sibs(blocks: Ints, families: Ints, rng: np.random.Generator) -> Ints:
    """`blocks`, (replicates, lines), after lines have traded all their places to meet fewer sibs.

    Only the names on the design change, so it is as efficient as before.
    """
    blocks, replicates = blocks.copy(), np.arange(len(blocks))[:, None]
    _, family, size = np.unique(families, return_inverse=True, return_counts=True)
    has_sibs = (families >= 0) & (size[family] > 1)
    # All lines without sibs share one code, and count for nothing.
    family = np.unique(np.where(has_sibs, families, -1), return_inverse=True)[1]
    counts = has_sibs.astype(np.int32)
    held = np.zeros((len(blocks), blocks.max() + 1, family.max() + 1), np.int32)
    np.add.at(held, (replicates, blocks, family), counts)
    fair = len(blocks) * np.maximum(np.bincount(family, counts)[family] // held.shape[1], 1)
    for _ in range(_MOST_PASSES):
        for line in rng.permutation(np.flatnonzero(has_sibs)):
            here = blocks[:, [line]]
            met = held[replicates, here, family[line]].sum()
            if met <= fair[line]:
                continue
            others = rng.permutation(np.flatnonzero(family != family[line]))[:_MOST_PARTNERS]
            if not len(others):
                return blocks
            there, theirs = blocks[:, others], family[others]
            change = (
                (held[replicates, there, family[line]] + held[replicates, here, theirs]).sum(axis=0)
                - (held[replicates, there, theirs].sum(axis=0) + met)
                + (here != there).sum(axis=0) * (1 + counts[others])
            )
            # A trade that changes nothing is made too, since it can open the way to a better one.
            if change.min() <= 0:
                pair = np.array([line, others[change.argmin()]])
                held[replicates, blocks[:, pair], family[pair]] -= counts[pair]
                blocks[:, pair] = blocks[:, pair[::-1]]
                held[replicates, blocks[:, pair], family[pair]] += counts[pair]
    return blocks
