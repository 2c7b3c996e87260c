from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

from recommender.genomics.doses import from_doses, signed
from recommender.genomics.kernels import relationship_features
from recommender.prediction import spectrum
from recommender.prediction.gblup import fit_gblup
from recommender.prediction.population import relationships
from tests.dense import blup, deviance
from tests.trials import trials


@pytest.mark.parametrize("trait", ["yield_env1", "yield_env2", "yield_env4", "yield_env5"])
def test_it_equals_rrblup_on_real_wheat(shared, trait):
    lines, markers, expected, variances = (
        pd.read_csv(shared / "reference" / name, index_col=0)
        for name in ("lines.csv", "markers.csv.gz", "rrblup_gebv.csv", "rrblup_variances.csv")
    )
    features = relationship_features(signed(from_doses(markers.loc[lines.index].to_numpy(float), 2)))
    tested = np.flatnonzero(lines["held_out"] == 0)
    fit = fit_gblup(features, tested, lines[trait].to_numpy()[tested])
    assert fit.gebv == pytest.approx(expected[f"gebv_{trait}"].to_numpy(), abs=1e-3)
    errors = np.sqrt((1 - fit.reliability) * np.vecdot(features, features) * fit.genetic_variance)
    assert errors == pytest.approx(expected[f"se_{trait}"].to_numpy(), abs=1e-3)
    found = [fit.genetic_variance, fit.error_variance, fit.mean]
    assert found == pytest.approx(variances.loc[trait].tolist(), rel=0.01)


@pytest.mark.parametrize("markers", [15, 200], ids=["fewer markers than lines", "more"])
def test_weighted_records_give_the_dense_reml_solution(markers):
    rng = np.random.default_rng(markers)
    features = relationship_features(rng.choice([-1.0, 1.0], (90, markers)))
    tested, weights = np.arange(70), rng.uniform(0.3, 4, 70)
    y = 50 + features[tested] @ rng.normal(size=markers) + rng.normal(size=70) / weights**0.5
    fit = fit_gblup(features, tested, y, weights)

    related, noise, ones = features @ features.T, np.diag(1 / weights), np.ones((70, 1))
    best = minimize(
        lambda v: deviance(np.exp(v[0]) * related[:70, :70] + np.exp(v[1]) * noise, ones, y), [0, 0]
    )
    assert [fit.genetic_variance, fit.error_variance] == pytest.approx(np.exp(best.x), rel=0.01)
    genetic = fit.genetic_variance * related
    mean, gebv, explained = blup(genetic[:, :70], genetic[:70, :70] + fit.error_variance * noise, ones, y)
    assert fit.mean == pytest.approx(mean[0])
    assert fit.gebv == pytest.approx(gebv, abs=1e-6)
    assert fit.reliability == pytest.approx(explained / genetic.diagonal(), abs=1e-6)


@pytest.mark.parametrize("heritability", [0.2, 0.6, 0.98])
@pytest.mark.parametrize("by_lines", [False, True], ids=["markers' equations", "lines' equations"])
def test_a_large_fit_needs_no_eigenvectors_to_agree_with_them(monkeypatch, heritability, by_lines):
    """There are more lines than markers, where a rough spectrum would take all for genetics."""
    rng, features, tested = np.random.default_rng(0), trials(600).population.features, np.arange(500)
    truth = features[tested] @ rng.normal(size=features.shape[1])
    y = truth + rng.normal(0, truth.std() * (1 / heritability - 1) ** 0.5, len(tested))
    weights = rng.uniform(0.5, 2, len(tested))
    exact = fit_gblup(features, tested, y, weights)
    monkeypatch.setattr(spectrum, "MOST_EXACT", 0)
    found = fit_gblup(features, tested, y, weights, partial(relationships, features) if by_lines else None)
    assert found.genetic_variance == pytest.approx(exact.genetic_variance, rel=0.1)
    assert found.error_variance == pytest.approx(exact.error_variance, rel=0.03)
    assert np.std(found.gebv - exact.gebv) < 0.03 * exact.gebv.std()
    assert found.reliability == pytest.approx(exact.reliability, abs=0.02)


@pytest.mark.parametrize("most_exact", [0, spectrum.MOST_EXACT])
@pytest.mark.parametrize("genotypes", [1, 3])
@pytest.mark.parametrize("noise", [0, 1])
def test_copies_of_a_few_genotypes_get_their_groups_means(monkeypatch, most_exact, genotypes, noise):
    monkeypatch.setattr(spectrum, "MOST_EXACT", most_exact)
    group = np.arange(120) % genotypes
    features = trials().population.features[np.r_[group, 50:60]]
    y = 5 * group + np.random.default_rng(0).normal(0, noise, 120)
    fit = fit_gblup(features, np.arange(120), y)
    assert fit.mean + fit.gebv[:120] == pytest.approx(pd.Series(y).groupby(group).transform("mean"), abs=0.05)
    assert np.abs(fit.gebv).max() < 20
    assert np.isfinite(fit.reliability).all()
