from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from workflows.core.cache import Cache, cached, size_of


def megabyte():
    return np.zeros(1_000_000, dtype=np.uint8)


def test_what_was_used_longest_ago_goes_once_the_bytes_are_spent():
    cache = Cache(most_bytes=3_500_000)
    for slot in "abc":
        cache.put(slot, megabyte())
    cache.get("a")
    cache.put("d", megabyte())
    assert [slot for slot in "abcd" if cache.get(slot) is not None] == ["a", "c", "d"]
    assert cache.size == pytest.approx(3_000_000, rel=0.01)


def test_a_new_version_takes_the_place_of_the_old():
    cache = Cache(most_bytes=10_000_000)
    cache.put("slot", megabyte(), version=1)
    cache.put("slot", megabyte(), version=2)
    assert cache.get("slot", version=1) is None
    assert cache.size == pytest.approx(1_000_000, rel=0.01)


def test_a_value_over_the_bound_is_kept_beside_small_ones_until_another_comes():
    cache = Cache(most_bytes=100_000)
    cache.put("before", 1)
    large = cache.put("large", megabyte())
    cache.put("after", 2)
    assert cache.get("large") is large
    assert (cache.get("before"), cache.get("after")) == (1, 2)
    cache.put("another", megabyte())
    assert cache.get("large") is None


def test_what_many_items_share_is_counted_once():
    shared = megabyte()
    assert 1_000_000 < size_of({key: (key, shared) for key in range(2_000)}, set()) < 1_500_000


def test_arrays_are_counted_wherever_they_are_held_and_only_once():
    @dataclass
    class Model:
        parts: object

    shared = megabyte()
    model = Model({"twice": [shared, shared], "view": megabyte()[:5], "frame": pd.DataFrame(megabyte())})
    assert size_of(model, set()) == pytest.approx(3_000_000, rel=0.01)


def test_a_result_lasts_until_the_data_changes(empty):
    made = cached(lambda workspace, name: [name])
    first = made(empty, "a")
    assert made(empty.acting_as("Ben"), "a") is first
    assert made(empty, "b") == ["b"]
    with empty.change_data():
        pass
    assert made(empty, "a") is not first


def test_a_value_that_keeps_growing_is_measured_again():
    cache = Cache(most_bytes=100_000_000)
    for _ in range(40):
        cache.fetch_growing("model", 1, list).append(megabyte())
    assert 30_000_000 < cache.size <= 40_000_000
