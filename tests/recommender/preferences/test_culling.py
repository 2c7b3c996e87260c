import numpy as np
import pytest

from recommender.preferences.culling import culling_limits


def decided(seed, noise, lines=150):
    """The best lines of 900, of which a breeder keeps those with a good index of the first three traits."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(900, 6))
    index = scores[:, :3] @ [0.8, 0.5, 0.3]
    appeal = index + noise * rng.normal(size=900)
    seen = np.argsort(-index - rng.normal(size=900) / 2)[:lines]
    return 88 + 8 * scores[seen], (appeal > np.quantile(appeal, 0.85))[seen], np.full(lines, -1)


@pytest.mark.parametrize("noise", [0, 0.7, 100])
def test_a_breeder_who_follows_an_index_or_chance_shows_no_limit(noise):
    assert sum(bool(list(culling_limits(*decided(seed, noise)))) for seed in range(40)) <= 1


@pytest.mark.parametrize("side", [1, -1])
def test_a_limit_is_found_at_a_round_number_and_its_count_is_true(side):
    found = []
    for seed in range(20):
        values, kept, faults = decided(seed, 0.7)
        kept &= values[:, 5] <= 95
        values[::7, 5] = np.nan
        for limit in culling_limits(side * values, kept, faults):
            beyond = values[:, limit.trait] > side * limit.value
            assert (limit.rejected, kept[beyond].any()) == (beyond.sum(), False)
            found.append(limit[:3])
    assert found.count((5, side, side * 95)) >= 16


def test_blaming_a_trait_shows_a_limit_that_a_slope_would_explain_too():
    values = np.arange(60.0)[:, None] / 10
    kept = np.isin(np.arange(60), [15, 21, 25, 28, 30, *range(32, 60)])
    assert not list(culling_limits(values, kept, np.full(60, -1)))
    assert list(culling_limits(values, kept, np.where(kept, -1, 0))) == [(0, -1, 1.5, 15)]
