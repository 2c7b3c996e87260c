import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import multivariate_normal, norm

from benchmarks.cross_plans import related_lines
from recommender.crossing import acceptance
from recommender.crossing.inheritance import learn_inheritance
from recommender.crossing.lines import Progeny
from recommender.crossing.progeny import CrossModel, all_pairs
from recommender.crossing.scores import CrossGoal, carrying, progeny_to_raise, score_crosses

PAIRS = all_pairs(np.arange(0, 60, 5))
WEIGHTS = np.array([0.2, -0.1, 0.15])


@pytest.fixture(scope="module")
def inheritance():
    return learn_inheritance(related_lines(60, 210, 3, np.random.default_rng(0)))


@pytest.fixture(scope="module")
def model(inheritance):
    return CrossModel(inheritance, np.arange(60), Progeny.DH)


def test_usefulness_is_the_mean_of_the_best_tenth(model):
    scores = score_crosses(model, *PAIRS, CrossGoal(WEIGHTS))
    progeny = np.random.default_rng(0).multivariate_normal(
        scores.mean[0], model.covariance(*PAIRS)[0], 200_000
    )
    assert scores.merit[0] == pytest.approx(np.sort(progeny @ WEIGHTS)[-20_000:].mean(), abs=0.02)
    assert scores.usefulness(np.sign(WEIGHTS))[0, 1] == pytest.approx(
        np.sort(progeny[:, 1])[:20_000].mean(), abs=0.1
    )
    assert (scores.share_accepted == 1).all()


@pytest.mark.parametrize(("draws", "error"), [(4096, 0.002), (acceptance.FEWEST_DRAWS, 0.03)])
@pytest.mark.parametrize("sharpness", [1, 4])
def test_the_share_accepted_under_a_linear_index_has_a_closed_form(
    model, monkeypatch, draws, error, sharpness
):
    monkeypatch.setattr(acceptance, "MOST_DRAWS", draws)
    weights = WEIGHTS * sharpness
    bar = np.quantile(model.inheritance.values @ weights, 0.7)
    scores = score_crosses(model, *PAIRS, CrossGoal(weights, lambda values: ndtr(values @ weights - bar)))
    expected = ndtr((scores.index_mean - bar) / np.sqrt(1 + scores.index_sd**2))
    assert np.ptp(expected) > 0.3
    np.testing.assert_allclose(scores.share_accepted, expected, atol=error * sharpness**0.5)


def test_limits_on_correlated_traits_count_together(model):
    low, high = np.quantile(model.inheritance.values, [0.3, 0.8], axis=0)
    lower, upper = np.array([low[0], -np.inf, low[2]]), np.array([np.inf, high[1], high[2]])
    scores = score_crosses(model, *PAIRS, CrossGoal(WEIGHTS, lower=lower, upper=upper))
    normals = map(multivariate_normal, scores.mean[:10], model.covariance(*PAIRS)[:10])
    expected = [each.cdf(upper, lower_limit=lower, rng=0) for each in normals]
    np.testing.assert_allclose(scores.within_limits[:10], expected, atol=0.005)


def test_a_cross_cannot_meet_a_limit_far_beyond_its_progeny(model):
    best = np.quantile(model.inheritance.values[:, 0], 0.9)
    scores = score_crosses(model, *PAIRS, CrossGoal(WEIGHTS, lower=np.array([best, -np.inf, -np.inf])))
    expected = norm.sf(best, scores.mean[:, 0], scores.sd[:, 0])
    assert scores.possible[expected > 0.052].all()
    assert not scores.possible[expected < 0.048].any()
    assert 0 < scores.possible.sum() < len(expected)


def test_a_hybrid_of_inbreds_gets_the_index_of_its_one_value(inheritance):
    model, centre = CrossModel(inheritance, np.arange(60), Progeny.F1), inheritance.values.mean(axis=0)
    mean = model.mean(*PAIRS)
    limit = np.sort(mean[:, 0])[20]

    def index(values):
        return ndtr(np.tanh((values - centre) * WEIGHTS).sum(axis=1))

    scores = score_crosses(model, *PAIRS, CrossGoal(WEIGHTS, index, np.array([limit, -np.inf, -np.inf])))
    np.testing.assert_allclose(scores.share_accepted, index(mean) * (mean[:, 0] >= limit), atol=0.01)


@pytest.mark.parametrize(
    ("kind", "ploidy", "female", "male", "share"),
    [
        (Progeny.DH, 2, 1, 0, 1 / 2),
        (Progeny.RIL, 2, 1 / 2, 0, 1 / 4),
        (Progeny.F1, 2, 1, 0, 1),
        (Progeny.F1, 2, 1 / 2, 1 / 2, 3 / 4),
        (Progeny.F1, 4, 1 / 4, 0, 1 / 2),
        (Progeny.F1, 4, 1 / 2, 0, 5 / 6),
        (Progeny.F1, 4, 3 / 4, 0, 1),
    ],
)
def test_genes_segregate_by_mendels_ratios(kind, ploidy, female, male, share):
    assert carrying(np.array([female, male]), [0], [1], kind, ploidy) == pytest.approx([share])


def test_every_gene_is_needed_and_an_untested_parent_is_like_the_others(model):
    genes = np.full((60, 2), np.nan)
    genes[:4] = [[1, 0], [0, 1], [0, 0], [0, 1]]
    scores = score_crosses(model, np.array([0, 1, 2]), np.array([1, 2, 4]), CrossGoal(WEIGHTS, genes=genes))
    assert scores.carriers.tolist() == scores.share_accepted.tolist() == [1 / 4, 0, 1 / 32]
    assert scores.possible.tolist() == [True, False, True]
    assert progeny_to_raise(scores.share_accepted, 5).tolist() == [20, np.inf, 160]


def test_no_pairs_give_no_scores(model):
    assert score_crosses(model, *all_pairs(np.array([3])), CrossGoal(WEIGHTS)).sd.shape == (0, 3)
