import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING
from recommender.genomics.duplicates import find_duplicates
from recommender.genomics.filters import MarkerFilters, line_quality, tally
from recommender.genomics.imputation import impute
from recommender.simulation import Design, simulate


@given(arrays(np.uint8, (20, 7), elements=st.sampled_from([0, 60, 120, FULL, MISSING])))
def test_tallies_agree_with_masked_arithmetic(calls):
    shares = np.ma.masked_equal(calls, MISSING) / FULL
    counts = tally(calls)
    assert np.allclose(counts.frequency, shares.mean(axis=0).filled(0))
    assert np.allclose(counts.missing_share, (calls == MISSING).mean(axis=0))
    assert (counts.varies == (shares.max(axis=0) > shares.min(axis=0)).filled(False)).all()
    call_rates, heterozygosities = line_quality(calls)
    assert np.allclose(call_rates, shares.count(axis=1) / 7)
    assert np.allclose(heterozygosities, ((shares > 0) & (shares < 1)).mean(axis=1).filled(0))


def test_the_limits_themselves_pass():
    calls = np.zeros((100, 5), dtype=np.uint8)
    calls[:50, :2] = FULL
    calls[:10, 0] = calls[:11, 1] = MISSING
    calls[:5, 2] = calls[:4, 3] = calls[:95, 4] = FULL
    assert tally(calls).passes(MarkerFilters()).tolist() == [True, False, True, False, True]


def test_a_percentage_given_for_a_share_is_refused():
    with pytest.raises(UserError, match=r"Write 10% as 0\.1"):
        MarkerFilters(max_missing=10)


def test_a_repeated_sample_is_found_among_sisters_despite_errors_and_gaps():
    rng = np.random.default_rng(0)
    calls = simulate(Design(sizes=(700,), markers=600)).cohorts["2015"].calls.copy()
    calls[650] = calls[3]
    calls[650, :4] = FULL - calls[3, :4]
    calls[rng.random(calls.shape) < 0.08] = MISSING
    assert [pair[:2] for pair in find_duplicates(calls, impute(calls))] == [(3, 650)]
