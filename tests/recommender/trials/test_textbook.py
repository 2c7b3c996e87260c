"""Published trials, against the answers of lme4 and SpATS."""

import numpy as np
import pandas as pd
import pytest

from recommender.trials.gain import by_first_year
from recommender.trials.series import fit_series
from tests.series import fit_trials, read_textbook


def answers(shared, name, names):
    return pd.read_csv(shared / "trials" / "textbook" / f"{name}.csv", index_col="line").loc[names]


def test_an_alpha_design_gives_lme4s_answers(shared):
    plots, names = read_textbook(shared, "john.alpha")
    (fit,), records = fit_trials(plots)
    theirs, series = answers(shared, "john.alpha.lme4", names), fit_series(records)
    found = [
        fit.heritability,
        np.sqrt(2 * fit.mean_variances.mean()),
        fit.genetic_variance,
        fit.error_variance,
    ]
    assert found == pytest.approx([0.809, 0.2648, 0.1429, 0.0816], rel=0.005)
    assert series.blues == pytest.approx(theirs["blue"], rel=1e-4)
    assert series.blue_errors == pytest.approx(theirs["blue_se"], rel=0.005)
    assert series.blups == pytest.approx(theirs["blup"] + theirs["blue"].mean(), rel=0.01)
    assert series.reliabilities == pytest.approx(theirs["reliability"], abs=0.02)


def test_a_series_with_pooled_errors_gives_lme4s_answers(shared):
    plots, names = read_textbook(shared, "besag.met")
    series = fit_series(fit_trials(plots, spatial=False, pool=True)[1])
    theirs = answers(shared, "besag.met.lme4", names)
    assert series.blues == pytest.approx(theirs["blue"], rel=0.01)
    assert series.blups == pytest.approx(theirs["blup"] + theirs["blue"].mean(), rel=0.01)
    assert series.heritability == pytest.approx(0.719, rel=0.01)
    assert series.blue_errors.mean() * 2**0.5 == pytest.approx(5.36, rel=0.01)


@pytest.mark.parametrize(("name", "heritability"), [("gilmour.serpentine", 0.77), ("stroup.nin", 0.38)])
def test_uneven_fields_give_spats_values(shared, name, heritability):
    plots, names = read_textbook(shared, name)
    (fit,), records = fit_trials(plots)
    assert (
        np.corrcoef(fit_series(records).blups, answers(shared, f"{name}.spats", names)["blup"])[0, 1] > 0.97
    )
    assert fit.heritability == pytest.approx(heritability, abs=0.04)


def test_gain_in_oats_is_lme4s(shared, monkeypatch):
    records = fit_trials(read_textbook(shared, "edwards.oats")[0])[1]
    assert by_first_year(records).slope == pytest.approx(1.45, abs=0.15)
    # lme4's model has no effect for the years after a line's first.
    monkeypatch.setattr("recommender.trials.gain.MOST_WIDENING", 0)
    trend = by_first_year(records)
    assert trend.slope == pytest.approx(1.45, abs=0.15)
    assert trend.standard_error == pytest.approx(0.47, abs=0.05)
