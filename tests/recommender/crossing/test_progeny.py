from dataclasses import replace

import numpy as np
import pytest

from benchmarks.cross_accuracy import barley, like_popvar, weakest_agreement
from benchmarks.cross_meioses import Meioses, compare
from benchmarks.cross_plans import related_lines
from recommender.crossing import progeny
from recommender.crossing.coancestry import by_pedigree
from recommender.crossing.effects import solve_effects
from recommender.crossing.inheritance import learn_inheritance
from recommender.crossing.lines import CrossingLines, Progeny, usual_progeny
from recommender.crossing.linkage import LinkageSource
from recommender.crossing.progeny import CrossModel, all_pairs
from recommender.genomics.doses import FULL, from_doses, signed
from tests.needs import shared_data


@pytest.fixture(scope="module")
def lines():
    return related_lines(200, 420, 2, np.random.default_rng(0))


def covariances(lines, kind=Progeny.DH, step=7):
    parents = np.arange(0, len(lines.values), step)
    return CrossModel(learn_inheritance(lines), parents, kind).covariance(*all_pairs(parents))


def sds(lines, kind=Progeny.DH):
    return np.sqrt(covariances(lines, kind)[:, 0, 0])


def test_the_same_effects_give_popvars_variances_and_correlations():
    popvar, lines, effects = barley(shared_data())
    ours = like_popvar(learn_inheritance(lines, effects), popvar)
    assert set(popvar.progeny) == {"dh", "ril"}
    np.testing.assert_allclose(ours.variance, popvar.variance, rtol=1e-5)
    np.testing.assert_allclose(ours.correlation, popvar.correlation, atol=1e-5)


def test_gebvs_alone_give_popvars_spread():
    popvar, lines, _ = barley(shared_data())
    inheritance = learn_inheritance(lines)
    assert weakest_agreement(like_popvar(inheritance, popvar), popvar) > 0.999
    assert inheritance.effects.fit.min() > 0.98


@pytest.mark.parametrize(
    ("kind", "ploidy", "inbred", "error"),
    [
        (Progeny.DH, 2, True, 0.025),
        (Progeny.RIL, 2, True, 0.025),
        (Progeny.DH, 2, False, 0.06),
        (Progeny.RIL, 2, False, 0.06),
        (Progeny.F1, 2, False, 0.09),
        (Progeny.F1, 4, False, 0.08),
    ],
)
def test_spread_and_share_accepted_agree_with_simulated_meioses(kind, ploidy, inbred, error):
    predicted, simulated = compare(kind, ploidy, inbred, crosses=12, count=1200)
    ratio = predicted[:, :3] / simulated[:, :3]
    assert ratio.mean() == pytest.approx(1, abs=error / 2)
    assert np.abs(ratio - 1).mean() < error
    assert np.ptp(simulated[:, 3]) > 0.2
    assert np.abs(predicted - simulated)[:, 3].mean() < 0.02


def test_the_f1_of_inbred_parents_does_not_vary_even_with_imputed_calls(lines):
    doubtful = np.where(np.random.default_rng(0).random(lines.calls.shape) < 0.1, 30, 0).astype(np.uint8)
    imputed = replace(lines, calls=np.where(lines.calls, lines.calls - doubtful, doubtful))
    assert not covariances(imputed, Progeny.F1).any()


def test_the_usual_progeny_follows_the_lines(lines):
    clones = from_doses(
        Meioses(4, 10, np.random.default_rng(0)).population(50, 2, False).sum(axis=1) * 1.0, 2
    )
    assert usual_progeny(lines) == usual_progeny(CrossingLines(lines.values)) == Progeny.DH
    assert usual_progeny(CrossingLines(np.zeros((50, 1)), clones)) == Progeny.F1


@pytest.mark.parametrize("markers", [12, 60])
def test_effects_are_the_ridge_that_predicts_left_out_lines_best(markers):
    rng = np.random.default_rng(markers)
    calls = (rng.integers(0, 3, (30, markers)) * 120).astype(np.uint8)
    doses = signed(calls).astype(float)
    values = doses[:, :8].sum(axis=1) + rng.normal(size=30)

    def ridge(rows, penalty):
        centred = doses[rows] - doses[rows].mean(axis=0)
        effects = np.linalg.solve(centred.T @ centred + penalty * np.eye(markers), centred.T @ values[rows])
        return effects, values[rows].mean() + (doses - doses[rows].mean(axis=0)) @ effects

    penalties = np.logspace(-6, 1.5, 31) * doses.var(axis=0).sum()
    unseen = np.array([[ridge(np.arange(30) != i, each)[1][i] for i in range(30)] for each in penalties])
    best = np.argmin(np.sum((unseen - values) ** 2, axis=1))
    found = solve_effects(calls, values[:, None])
    np.testing.assert_allclose(found.values[:, 0], ridge(np.arange(30), penalties[best])[0], atol=1e-6)
    assert found.fit[0] == pytest.approx(np.corrcoef(unseen[best], values)[0, 1])


def test_nothing_depends_on_the_counted_allele_the_markers_order_or_the_unit(lines):
    rng = np.random.default_rng(1)
    order, turned = rng.permutation(420), rng.random(420) < 0.5
    other = CrossingLines(
        lines.values * [1e4, 1e-3] + 50,
        np.where(turned, FULL - lines.calls, lines.calls)[:, order],
        chromosomes=lines.chromosomes[order],
        centimorgans=lines.centimorgans[order],
    )
    units = np.outer([1e4, 1e-3], [1e4, 1e-3])
    np.testing.assert_allclose(covariances(other) / units, covariances(lines), atol=1e-4)


def test_many_parents_get_the_same_answer_in_tiles_and_single_precision(lines, monkeypatch):
    exact = covariances(lines)
    monkeypatch.setattr(progeny, "_TILE", 8)
    monkeypatch.setattr(progeny, "_MOST_EXACT_CELLS", 0)
    np.testing.assert_allclose(covariances(lines), exact, atol=1e-5 * exact.max())


@pytest.mark.parametrize(
    ("case", "source", "least"),
    [
        ("physical", LinkageSource.POSITIONS, 0.99),
        ("zeros for a map", LinkageSource.POSITIONS, 0.99),
        ("half mapped, all physical", LinkageSource.MAP, 0.99),
        ("some unplaced", LinkageSource.MAP, 0.95),
        ("families", LinkageSource.FAMILIES, 0.85),
        ("nothing", LinkageSource.LINES, 0.7),
    ],
)
def test_less_than_a_whole_map_still_gives_the_spread(lines, case, source, least):
    physical, at = lines.centimorgans * 7e5, np.arange(420)
    changes = {
        "physical": {"centimorgans": None, "base_pairs": physical},
        "zeros for a map": {"centimorgans": np.zeros(420), "base_pairs": physical},
        "half mapped, all physical": {
            "centimorgans": np.where(at % 2, np.nan, lines.centimorgans),
            "base_pairs": physical,
        },
        "some unplaced": {"chromosomes": np.where(at % 10, lines.chromosomes, -1)},
        "families": {"chromosomes": None, "families": np.arange(200) // 10},
        "nothing": {"chromosomes": None},
    }
    less = replace(lines, **changes[case])
    linkage = learn_inheritance(less).linkage
    assert (linkage.source, linkage.unplaced) == (source, 42 if case == "some unplaced" else 0)
    assert sorted(np.concatenate([group.markers for group in linkage.groups])) == list(at)
    assert np.corrcoef(sds(less), sds(lines))[0, 1] > least
    assert sds(less).mean() == pytest.approx(sds(lines).mean(), rel=0.1)


def test_the_mean_is_that_of_the_shown_values_and_a_gap_is_filled_from_markers(lines):
    values = lines.values + np.random.default_rng(0).normal(size=(200, 2))
    values[3, 0] = np.nan
    model = CrossModel(learn_inheritance(replace(lines, values=values)), np.arange(4), Progeny.DH)
    mean = model.mean(np.array([0, 2]), np.array([1, 3]))
    np.testing.assert_allclose(mean[0], values[:2].mean(axis=0))
    assert 2 * mean[1, 0] - values[2, 0] == pytest.approx(lines.values[3, 0], abs=lines.values.std() / 2)


def test_a_trait_that_markers_cannot_predict_still_spreads_as_if_a_fifth_were_inherited(lines):
    noise = np.random.default_rng(0).normal(size=200)
    found = covariances(replace(lines, values=np.column_stack([lines.values[:, 0], noise])))
    # Doubled haploids of two unrelated lines have half the variance that there is among such lines.
    assert found[:, 1, 1].mean() == pytest.approx(noise.var() / 5 / 2, rel=0.15)
    np.testing.assert_allclose(found[:, 0, 0], covariances(lines)[:, 0, 0])
    assert np.linalg.eigvalsh(found).min() > 0


def test_coancestry_by_markers_is_half_of_vanradens_relationship(lines):
    doses = lines.calls / 120
    share = doses.mean(axis=0) / 2
    relationship = (doses - 2 * share) @ (doses - 2 * share).T / (2 * share @ (1 - share))
    model = CrossModel(learn_inheritance(lines), np.arange(30), Progeny.DH)
    np.testing.assert_allclose(model.coancestries, relationship[:30, :30] / 2, atol=1e-6)


def test_coancestry_by_pedigree_has_the_textbook_values():
    # Line 0 comes from the full sibs 1 and 2. Line 3 is their half sib.
    pedigree = np.array([[1, 2], [4, 5], [4, 5], [4, -1], [-1, -1], [-1, -1]])
    lines = CrossingLines(np.zeros((4, 1)), pedigree=pedigree)
    outbred, inbred = (by_pedigree(lines, np.arange(4), each) for each in (False, True))
    assert (outbred[1, 2], outbred[1, 3], outbred[1, 1], outbred[0, 0]) == (1 / 4, 1 / 8, 1 / 2, 5 / 8)
    assert (inbred[1, 2], inbred[1, 3], inbred[0, 1], inbred[0, 0]) == (1 / 2, 1 / 4, 3 / 4, 1)
    tetraploid = by_pedigree(replace(lines, ploidy=4), np.arange(4), False)
    assert (tetraploid[1, 1], tetraploid[1, 2]) == (1 / 4, 1 / 8)


def test_a_pedigree_that_runs_in_a_circle_still_gives_coancestry():
    lines = CrossingLines(np.zeros((3, 1)), pedigree=np.array([[1, -1], [2, -1], [0, 2]]))
    found = by_pedigree(lines, np.arange(3), True)
    assert found.diagonal().tolist() == [1, 1, 1]
    assert 0 < found.min() < 1


def test_without_markers_sibs_give_half_the_variance_of_unrelated_parents():
    values = np.random.default_rng(0).normal(size=(400, 2)) * [1, 3]
    inheritance = learn_inheritance(CrossingLines(values, families=np.arange(400) // 4))
    female, male = np.array([0, 0]), np.array([1, 4])
    for kind, shares in ((Progeny.DH, [1 / 4, 1 / 2]), (Progeny.F1, [1 / 2, 1 / 2])):
        model = CrossModel(inheritance, np.arange(5), kind)
        expected = np.multiply.outer(shares, np.cov(values.T))
        np.testing.assert_allclose(model.covariance(female, male), expected, rtol=0.01)


def test_a_parent_without_markers_takes_after_its_sibs_and_leaves_other_pairs_alone(lines):
    some = replace(lines, genotypes=np.r_[-1, np.arange(1, 200)], families=np.arange(200) // 10)
    model = CrossModel(learn_inheritance(some), np.arange(200), Progeny.DH)
    whole = CrossModel(learn_inheritance(lines), np.arange(200), Progeny.DH)
    female, male = all_pairs(np.arange(0, 200, 5))
    known = female != 0
    ours, true = (each.covariance(female, male)[:, 0, 0] for each in (model, whole))
    assert np.corrcoef(ours[known], true[known])[0, 1] > 0.99
    assert ours[~known].mean() == pytest.approx(true[~known].mean(), rel=0.35)
    assert np.corrcoef(model.coancestries[0, 1:], whole.coancestries[0, 1:])[0, 1] > 0.7


def test_traits_that_are_constant_empty_or_seldom_measured_break_nothing(lines):
    seldom = np.where(np.arange(200) < 8, lines.values[:, 1], np.nan)
    odd = replace(
        lines, values=np.column_stack([lines.values[:, 0], np.ones(200), np.full(200, np.nan), seldom])
    )
    found = covariances(odd)
    assert learn_inheritance(odd).effects.fitted.tolist() == [True, True, False, False]
    np.testing.assert_allclose(found[:, 0, 0], covariances(lines)[:, 0, 0])
    assert not found[:, 1:3].any()
    assert (found[:, 3, 3] > 0).all()


def test_two_pools_give_each_pair_once_and_no_line_with_itself():
    female, male = all_pairs(np.array([1, 2, 3]), np.array([2, 3, 4]))
    assert np.column_stack([female, male]).tolist() == [[1, 2], [1, 3], [1, 4], [2, 3], [2, 4], [3, 4]]
