import numpy as np
import pytest

from tests.promises import means_of, promise
from tests.series import SeriesPlan

TWO_YEARS = SeriesPlan(120, reps=1, sites=3, years=2, interaction=0.7)
FIVE_YEARS = SeriesPlan(60, checks=3, reps=1, sites=2, years=5, kept=0.25, interaction=0.7)


@pytest.mark.parametrize("markers", [False, True], ids=["plots alone", "with markers"])
@pytest.mark.parametrize("plan", [TWO_YEARS, FIVE_YEARS], ids=["two years", "five years"])
def test_the_promised_accuracy_comes_true_beside_line_by_year(plan, markers):
    promised, realised = means_of([promise(plan, seed, markers) for seed in range(4)])
    assert promised == pytest.approx(realised, abs=0.05)


def test_one_year_promises_less_than_it_shows():
    found = promise(SeriesPlan(120, reps=4, genetic=3), 0)
    assert found.realised > 0.97
    assert found.promised == pytest.approx(0.75**0.5 * found.realised, abs=0.02)


@pytest.mark.parametrize("markers", [False, True], ids=["plots alone", "with markers"])
def test_pure_noise_is_promised_no_accuracy(markers):
    found = [promise(SeriesPlan(20, genetic=0), seed, markers) for seed in range(20)]
    assert sum(not each.shown and np.isnan(each.promised) for each in found) >= 18
