from collections import Counter

import numpy as np
import pytest

from benchmarks.cross_plans import beaten, best_lines_scored, measured, shortfalls
from recommender.crossing.plans import DEFAULT_DIVERSITY, Planner, UnmetPlanError


@pytest.fixture(scope="module")
def scored():
    return best_lines_scored(24, seed=0)


@pytest.fixture(scope="module")
def planner(scored):
    model, scores = scored
    return Planner(
        model, scores.female, scores.male, scores.merit, 8, 2, np.arange(len(scores.female)) % 7 > 0
    )


def planner_for(scored, crosses, cap, pairs):
    """`pairs` are of the parents by their rank."""
    model, _ = scored
    female, male = model.parents[np.array(pairs)].T
    return Planner(model, female, male, np.arange(len(pairs), 0, -1.0), crosses, cap)


@pytest.mark.parametrize("case", [(8, 4, 1, 100), (7, 5, 2, 100), (20, 4, 4, 10)])
def test_small_plans_are_within_a_hundredth_of_the_best_of_all(case):
    assert max(shortfalls(*case, seed=11)) < 0.01


def test_no_greedy_plan_has_both_more_merit_and_more_diversity():
    assert not any(beaten(50, 12, 3, seed=11))


def test_each_step_gives_up_merit_for_diversity_and_reports_both(scored, planner):
    curve = planner.curve()
    merit, coancestry, uses = measured(*scored, np.array([plan.pairs for plan in curve]))
    np.testing.assert_allclose([[plan.merit, plan.coancestry] for plan in curve], np.c_[merit, coancestry])
    assert (np.diff(merit) <= 1e-9).all()
    assert coancestry[-1] < coancestry[DEFAULT_DIVERSITY] < coancestry[0]
    assert uses.max() == 2
    assert planner.plan().pairs.tolist() == curve[DEFAULT_DIVERSITY].pairs.tolist()


def test_the_default_keeps_as_much_diversity_with_a_cap_as_without():
    model, scores = best_lines_scored(40, seed=0)
    free, capped = (Planner(model, scores.female, scores.male, scores.merit, 10, cap) for cap in (None, 2))
    assert capped.plan(0).coancestry < free.plan(0).coancestry - 0.03
    assert capped.plan().coancestry == pytest.approx(free.plan().coancestry, abs=0.005)


def test_accepting_a_proposed_cross_moves_no_other_and_an_undo_brings_the_plan_back(planner):
    first = planner.plan().pairs.tolist()
    second = planner.plan(decisions=[(first[0], False)]).pairs.tolist()
    third = planner.plan(decisions=[(first[0], False), (second[3], True)]).pairs.tolist()
    assert first[0] not in second
    assert (third[0], set(third)) == (second[3], set(second))
    assert planner.plan(decisions=[]).pairs.tolist() == first


@pytest.mark.parametrize("seed", range(4))
def test_any_decisions_leave_a_whole_plan_within_the_rules(scored, planner, seed):
    _, scores = scored
    rng, verdicts, step = np.random.default_rng(seed), {}, 3 * seed
    plan = planner.plan(step)
    for _ in range(20):
        own = rng.random() < 0.3
        undecided = np.setdiff1d(np.arange(len(scores.female)) if own else plan.pairs, list(verdicts))
        if len(undecided):
            verdicts[int(rng.choice(undecided))] = bool(own or rng.random() < 0.3)
        plan = planner.plan(step, list(verdicts.items()))
        accepted = [pair for pair, verdict in verdicts.items() if verdict]
        for each in (plan, planner.plan(0, list(verdicts.items()))):
            proposed = each.pairs[len(accepted) :]
            uses = Counter([*scores.female[each.pairs], *scores.male[each.pairs]])
            assert each.pairs[: len(accepted)].tolist() == accepted
            assert len(set(each.pairs)) == len(each.pairs) == max(8, len(accepted))
            assert all(pair % 7 and pair not in verdicts for pair in proposed)
            assert all(uses[parent] <= 2 for parent in [*scores.female[proposed], *scores.male[proposed]])


def test_the_breeders_own_reciprocal_takes_the_place_of_a_proposed_cross(scored):
    model, _ = scored
    female, male = model.parents[[[0, 2, 0, 1, 1], [1, 3, 2, 3, 0]]]
    planner = Planner(model, female, male, np.array([4.0, 3, 2, 1, 4]), 2, None, np.arange(5) < 4)
    assert planner.plan(0).pairs.tolist() == [0, 1]
    assert planner.plan(0, [(4, True)]).pairs.tolist() == [4, 1]


def test_a_plan_is_found_where_taking_the_best_cross_first_leaves_none(scored):
    assert planner_for(scored, 2, 1, [(1, 2), (0, 1), (2, 3)]).plan().pairs.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("cap", "most", "words"),
    [(None, 3, "make only 3 of the 4"), (2, 2, "at most 2 per parent, only 2 of the 4")],
)
def test_a_plan_that_cannot_be_met_names_the_constraint(scored, cap, most, words):
    with pytest.raises(UnmetPlanError, match=words) as caught:
        planner_for(scored, 4, cap, [(0, 1), (0, 2), (0, 3)]).plan()
    assert len(caught.value.plan.pairs) == most


def test_rejections_can_use_up_the_pairs(scored):
    with pytest.raises(UnmetPlanError, match="make only 1 of the 2") as caught:
        planner_for(scored, 2, None, [(0, 1), (0, 2), (0, 3)]).plan(0, [(0, False), (2, False)])
    assert caught.value.plan.pairs.tolist() == [1]


def test_with_nothing_allowed_the_breeders_own_cross_still_makes_a_plan(scored):
    model, scores = scored
    planner = Planner(model, scores.female, scores.male, scores.merit, 1, None, scores.merit > np.inf)
    with pytest.raises(UnmetPlanError, match="only 0 of the 1"):
        planner.plan()
    assert planner.plan(decisions=[(5, True)]).pairs.tolist() == [5]
