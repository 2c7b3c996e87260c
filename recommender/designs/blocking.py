"""One site's plots, put in replicates and blocks."""

import math
from typing import NamedTuple

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.designs.allocation import DesignKind, TrialPlan, by_family
from recommender.designs.blocks import resolvable_blocks


class BlockedPlots(NamedTuple):
    """An item for each plot, block after block. Replicates and blocks count from 0 through the site."""

    lines: Ints
    replicates: Ints
    blocks: Ints


def put_in_blocks(
    plan: TrialPlan, plots: Ints, families: Ints, is_check: Bools, rng: np.random.Generator
) -> BlockedPlots:
    """`plots` is how many each line has here. Within a block the order is random."""
    # The checks are kept apart as sibs are.
    groups = np.where(is_check, families.max() + 1, families)
    arrange = _in_replicates if plan.kind.has_replicates else _dealt
    lines, replicates, blocks = arrange(plan, plots, groups, rng)
    order = np.lexsort((rng.permutation(len(lines)), blocks))
    return BlockedPlots(
        lines[order], *(np.unique(each[order], return_inverse=True)[1] for each in (replicates, blocks))
    )


def _in_replicates(plan: TrialPlan, plots: Ints, groups: Ints, rng: np.random.Generator) -> BlockedPlots:
    here = np.flatnonzero(plots)
    blocks = np.zeros((plan.replicates, len(here)), int)
    if plan.kind == DesignKind.ALPHA and plan.block_size:
        blocks = resolvable_blocks(len(here), plan.replicates, plan.block_size, rng, groups[here])
    blocks = blocks + (blocks.max() + 1) * np.arange(plan.replicates)[:, None]
    sown, sizes = np.ones(blocks.shape, bool), np.bincount(blocks.ravel())
    for line in rng.permutation(np.flatnonzero(plots[here] < plan.replicates)):
        # A line that is short of seed leaves the fullest of its blocks.
        emptiest = np.lexsort((rng.random(plan.replicates), sizes[blocks[:, line]]))
        absent = emptiest[plots[here[line]] :]
        sown[absent, line] = False
        sizes[blocks[absent, line]] -= 1
    replicate, line = np.nonzero(sown)
    return BlockedPlots(here[line], replicate, blocks[sown])


def _dealt(plan: TrialPlan, plots: Ints, groups: Ints, rng: np.random.Generator) -> BlockedPlots:
    """Dealing plots to the blocks in turn parts sibs, and a line's own plots too."""
    count = plan.replicates
    if plan.block_size:
        count = max(math.ceil(plots.sum() / plan.block_size), count)
    order = by_family(groups, rng)
    lines = np.repeat(order, plots[order])
    return BlockedPlots(
        lines, np.zeros(len(lines), int), rng.permutation(count)[np.arange(len(lines)) % count]
    )
