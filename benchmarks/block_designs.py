"""Resolvable incomplete blocks beside blocksdesign: `python -m benchmarks.block_designs`.

Both designs are scored by the same function, and each side is timed to a finished, randomised design.
"""

import math
from collections.abc import Iterator

import numpy as np

from benchmarks.timing import cpu_seconds, print_table, r_result
from recommender.designs.blocks import resolvable_blocks
from recommender.designs.efficiency import a_efficiency

SIZES = [(37, 3, 5), (60, 4, 6), (90, 3, 10), (120, 2, 10), (213, 3, 8), (300, 2, 15), (1000, 2, 20)]
PEER = """
library(blocksdesign)
took <- system.time(made <- blocks({lines}, {replicates}, list({replicates}, {count}), seed = 1)$Design)
result <- c(sum(took[1:2]), as.integer(made$treatments), as.integer(interaction(made[[1]], made[[2]])))
"""


def compare(lines: int, replicates: int, size: int) -> Iterator[object]:
    def design() -> np.ndarray:
        return resolvable_blocks(lines, replicates, size, np.random.default_rng(1))

    blocks = design() + lines * np.arange(replicates)[:, None]
    seconds = cpu_seconds(design, 3)
    peer = r_result(PEER.format(lines=lines, replicates=replicates, count=math.ceil(lines / size)))
    yield f"{lines:,}, {replicates}, {size}"
    yield f"{a_efficiency(np.tile(np.arange(lines), replicates), blocks.ravel()):.4f}"
    yield f"{a_efficiency(*peer[1:].astype(int).reshape(2, -1)):.4f}"
    yield from (seconds, peer[0], peer[0] / seconds)


if __name__ == "__main__":
    print_table(
        [
            "Lines, replicates, block size",
            "A-efficiency",
            "blocksdesign's",
            "Ours, s",
            "Its, s",
            "Times as fast",
        ],
        (list(compare(*size)) for size in SIZES),
    )
