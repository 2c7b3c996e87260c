import math

import numpy as np
import pytest

from recommender.designs.blocks import _Blocking, resolvable_blocks
from recommender.designs.efficiency import a_efficiency
from recommender.designs.sibs import part_sibs


def plots(blocks):
    replicates, lines = blocks.shape
    return np.tile(np.arange(lines), replicates), (blocks + lines * np.arange(replicates)[:, None]).ravel()


def by_definition(line, block):
    incidence = np.zeros((line.max() + 1, block.max() + 1))
    np.add.at(incidence, (line, block), 1)
    incidence = incidence[:, incidence.any(axis=0)]
    scaled = incidence / np.sqrt(np.outer(incidence.sum(axis=1), incidence.sum(axis=0)))
    return 1 / np.mean(1 / np.linalg.eigvalsh(np.eye(len(scaled)) - scaled @ scaled.T)[1:])


def meetings(blocks, families):
    sibs = np.triu((families[:, None] == families) & (families >= 0), 1)
    return sum((sibs & (row[:, None] == row)).sum() for row in blocks)


@pytest.mark.parametrize(("lines", "blocks"), [(30, 7), (6, 15)])
def test_efficiency_follows_its_definition_for_uneven_designs(lines, blocks):
    rng = np.random.default_rng(lines)
    line, block = np.r_[:lines, rng.integers(lines, size=60)], rng.integers(blocks, size=lines + 60)
    assert a_efficiency(line, block) == pytest.approx(by_definition(line, block))


def test_lines_that_cannot_be_compared_have_no_efficiency():
    assert a_efficiency(np.array([0, 1, 2, 3] * 2), np.array([0, 0, 1, 1, 2, 2, 3, 3])) == 0


def test_an_exchange_gains_what_was_foreseen():
    rng = np.random.default_rng(0)
    design = _Blocking(np.array([rng.permutation(23) % 4 for _ in range(3)]), 4)
    lines = np.array([3, 17])
    found = [[design._exchanged(1, np.array([[i, j]])).cost for j in range(23)] for i in lines]
    assert design._gains(1, lines) == pytest.approx(design.cost - np.array(found), abs=1e-7)


# As blocksdesign 4.9 reaches; the last two are square lattices, which no design beats.
@pytest.mark.parametrize(
    ("lines", "replicates", "size", "reached"),
    [
        (90, 3, 10, 0.8796),
        (120, 2, 10, 0.8391),
        (300, 2, 15, 0.8837),
        (1000, 2, 20, 0.9055),
        (49, 4, 7, 24 / 28),
        (64, 3, 8, 18 / 21),
    ],
)
def test_as_efficient_as_the_peer_with_sibs_apart(lines, replicates, size, reached):
    blocks = resolvable_blocks(lines, replicates, size, np.random.default_rng(5), np.arange(lines) // 7)
    assert by_definition(*plots(blocks)) > reached - 0.0005


@pytest.mark.parametrize("seed", range(8))
def test_any_number_of_lines_gets_even_connected_blocks(seed):
    rng = np.random.default_rng(seed)
    lines, replicates, size = rng.integers([2, 1, 2], [60, 5, 12])
    families = rng.integers(-1, seed, size=lines)
    blocks = resolvable_blocks(lines, replicates, size, rng, families)
    for row in blocks:
        sizes = np.bincount(row)
        assert len(sizes) == math.ceil(lines / size)
        assert sizes.max() <= min(size, sizes.min() + 1)
    assert replicates == 1 or a_efficiency(*plots(blocks)) > 0


def test_a_seed_repeats_its_design():
    first, again, other = (resolvable_blocks(20, 2, 5, np.random.default_rng(seed)) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_sibs_are_parted_at_no_cost():
    rng = np.random.default_rng(3)
    families = np.r_[np.arange(100) // 10, [-1] * 20]
    blocks = resolvable_blocks(120, 2, 10, rng)
    parted = part_sibs(blocks, families, rng)
    assert meetings(blocks, families) > 40
    assert meetings(parted, families) == 0
    assert a_efficiency(*plots(parted)) == pytest.approx(a_efficiency(*plots(blocks)))
