"""The block-wise solver against expectation propagation on the dense line-by-line covariance."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

from recommender.models.joint.inference import Prior, fit
from recommender.models.joint.lines import Lines
from recommender.models.joint.variances import Firmness, Variances
from recommender.models.probit import evidence

GROUPS = np.array([0, 1, 1, 1, 2, 2])
VARIANCES = Variances(np.array([0.2, 0.5, 0.1]), np.array([1.0, 0.1, 0.3]), 0.4)


def firmness(of_groups, of_families):
    return Firmness(np.arange(3), np.full(3, 1e9), np.full(3, of_groups), of_families)


FIXED = Prior(GROUPS, VARIANCES, firmness(1e9, 1e9), np.array([-1, 0.5, 0, 0, 0.2, 0]))


def cohort(rng, size, families):
    features = np.c_[np.ones(size), rng.normal(size=(size, 5))].astype(np.float32)
    lines = Lines(
        features, rng.integers(families, size=size), families, np.zeros((size, 0)), np.zeros((0, 6))
    )
    return lines, np.sign(features[:, 1] - 0.5 + rng.normal(size=size))


def tilted(sign, mean, variance):
    """The textbook moments (Rasmussen & Williams, eq. 3.58)."""
    z = sign * mean / np.sqrt(1 + variance)
    ratio = norm.pdf(z) / norm.cdf(z)
    return mean + sign * variance * ratio / np.sqrt(1 + variance), variance - variance**2 * ratio * (
        z + ratio
    ) / (1 + variance)


def dense_prior(cohorts):
    features = np.vstack([lines.features for lines in cohorts]).astype(float)
    season = np.repeat(range(len(cohorts)), [len(lines.families) for lines in cohorts])
    family = np.concatenate([lines.families for lines in cohorts])
    own = features * VARIANCES.seasonal[GROUPS] @ features.T + VARIANCES.family * (family[:, None] == family)
    return features @ FIXED.mean, features * VARIANCES.lasting[GROUPS] @ features.T + (
        season[:, None] == season
    ) * own


def dense_sweeps(mean, covariance, signs, sweeps):
    precision, shift = np.zeros((2, len(signs)))
    for line, sign in list(enumerate(signs)) * sweeps:
        cavity = 1 / (1 / covariance[line, line] - precision[line])
        cavity_mean = cavity * (mean[line] / covariance[line, line] - shift[line])
        new_mean, new_variance = tilted(sign, cavity_mean, cavity)
        precision[line], shift[line] = (
            1 / new_variance - 1 / cavity,
            new_mean / new_variance - cavity_mean / cavity,
        )
        gain = covariance[line] / covariance[line, line]
        mean = mean + gain * (new_mean - mean[line])
        covariance = covariance + np.outer(gain, gain) * (new_variance - covariance[line, line])
    return mean, covariance.diagonal()


def moments(posterior, lines):
    return posterior.appeal(lines), posterior.weight_variance(lines) + posterior.family_variance[
        lines.families
    ]


@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_one_answer_moves_the_posterior_as_integration_does(sign):
    mass, first, second = (
        quad(lambda x, k=k: x**k * norm.pdf(x, -0.7, 1.2) * norm.cdf(sign * x / np.sqrt(1.5)), -15, 15)[0]
        for k in range(3)
    )
    precision, shift = evidence(sign, -0.7, 1.44, 1.5)
    variance = 1 / (1 / 1.44 + precision)
    assert (variance * (shift - 0.7 / 1.44), variance) == pytest.approx(
        (first / mass, second / mass - (first / mass) ** 2)
    )


@pytest.mark.parametrize("seed", range(3))
def test_several_cohorts_agree_with_the_dense_formula(seed):
    rng = np.random.default_rng(seed)
    cohorts = [cohort(rng, 40, 6), cohort(rng, 3, 30), cohort(rng, 25, 1)]
    lines, signs = zip(*cohorts, strict=True)
    found = np.hstack(
        [moments(*pair) for pair in zip(fit(cohorts, FIXED, 30).posteriors, lines, strict=True)]
    )
    assert found == pytest.approx(
        np.array(dense_sweeps(*dense_prior(lines), np.concatenate(signs), 8)), abs=1e-3
    )


def test_the_evidence_is_the_share_of_draws_from_the_prior_that_give_these_answers():
    rng = np.random.default_rng(0)
    cohorts = [cohort(rng, 5, 2), cohort(rng, 4, 3)]
    lines, signs = zip(*cohorts, strict=True)
    draws = rng.multivariate_normal(*dense_prior(lines), 100_000)
    chance = norm.cdf(draws * np.concatenate(signs)).prod(axis=1).mean()
    assert fit(cohorts, FIXED, 10).log_evidence == pytest.approx(np.log(chance), abs=0.05)


def test_rank_one_updates_agree_with_the_dense_formula():
    lines, signs = cohort(np.random.default_rng(0), 50, 7)
    (posterior,) = fit([lines.answered(())], FIXED, 1).posteriors
    for row in range(30):
        posterior.observe(lines.features[row], lines.families[row], signs[row], 1.0)
    assert moments(posterior, lines) == pytest.approx(
        np.array(dense_sweeps(*dense_prior([lines]), signs[:30], 1)), abs=1e-4
    )


@pytest.mark.parametrize("family_variance", [0.05, 1.0])
def test_variances_are_learnt_from_the_answers(family_variance):
    rng = np.random.default_rng(0)
    cohorts = []
    for _ in range(12):
        lines, _ = cohort(rng, 400, 40)
        weights = FIXED.mean + rng.normal(size=6) * np.sqrt([1.0, 0.01, 0.3])[GROUPS]
        families = rng.normal(size=40) * np.sqrt(family_variance)
        cohorts.append(
            (lines, np.sign(lines.features @ weights + families[lines.families] + rng.normal(size=400)))
        )
    learnt = fit(cohorts, replace(FIXED, firmness=firmness(0.5, 1.0)), 25).variances
    assert learnt.family == pytest.approx(family_variance, abs=0.04, rel=0.2)
    assert learnt.seasonal[1] < 0.04 < 0.15 < learnt.seasonal[2]
