"""What `joint` and `combined` promise beyond every model."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from recommender.evaluation.metrics import auc
from recommender.loop import Loop, replay
from recommender.models.combined import Combined, earned_weights
from recommender.models.explainer import Explainer
from recommender.models.joint import Joint
from recommender.problem import Answer, Predictors, answers_from
from recommender.simulation import Breeder, Design, as_problem, simulate

DESIGN = Design(sizes=(200, 200), markers=60)
PROGRAMME = simulate(DESIGN)
PROBLEM, SELECTED = as_problem(PROGRAMME), PROGRAMME.cohorts["2016"].selected
ANSWERS = tuple(Answer(int(row), bool(SELECTED[row])) for row in np.random.default_rng(0).permutation(200))
both = pytest.mark.parametrize("model", [Joint, Combined])


def made(model, problem=PROBLEM):
    return model(problem, Predictors.ALL, 0)


def with_cohorts(problem, change):
    history = tuple(replace(past, cohort=change(past.cohort)) for past in problem.history)
    return replace(problem, candidates=change(problem.candidates), history=history)


@both
def test_any_path_of_decisions_and_undos_gives_the_same_bits(model):
    visits = [(0, 0), (0, 1), (0, 17), (0, 16), (0, 15), (0, 40), (0, 0), (40, 3), (60, 33), (40, 2), (0, 39)]
    asked = [(ANSWERS[:settled], ANSWERS[settled : settled + recent]) for settled, recent in visits]
    asked.append((ANSWERS[:0], ANSWERS[1:39]))
    forward, backward = made(model), made(model)
    first = [forward.index(*answers) for answers in asked]
    second = [backward.index(*answers) for answers in reversed(asked)]
    assert np.array_equal(first, second[::-1])


@both
def test_the_first_click_moves_the_lines_sibs_even_without_history(model):
    ranker, families = made(model, replace(PROBLEM, history=())), PROBLEM.candidates.families
    sibs = np.flatnonzero(families == families[0])[1:]
    liked, before, disliked = (
        ranker.index((), given)[sibs] for given in ((Answer(0, True),), (), (Answer(0, False),))
    )
    assert (liked > before).all()
    assert (disliked < before).all()


@both
def test_before_any_answer_the_index_adds_up_to_the_target(model):
    assert made(model).index((), ()).sum() == pytest.approx(PROBLEM.target, rel=0.05)


def test_being_genotyped_changes_nothing_where_the_markers_tell_nothing():
    kept = np.concatenate([lines.selected for lines in PROGRAMME.cohorts.values()])
    only_kept = with_cohorts(
        PROBLEM, lambda c: replace(c, genotypes=np.where(kept[c.genotypes], c.genotypes, -1))
    )
    alike = replace(only_kept, calls=np.tile(PROBLEM.calls[0], (400, 1)))
    nobody = with_cohorts(PROBLEM, lambda cohort: replace(cohort, genotypes=np.full(200, -1)))
    assert np.array_equal(
        *(made(Joint, each).index(ANSWERS[:30], ANSWERS[30:40]) for each in (alike, nobody))
    )


def test_a_favoured_series_of_families_is_recognised_in_new_families():
    codes = range(PROBLEM.candidates.families.max() + 1)
    named = replace(PROBLEM, family_names=tuple(f"{'ab' if code % 3 else 'Cd'}-{code}" for code in codes))
    (past,) = named.history
    answers = answers_from(past.cohort.families % 3 == 0)
    index = made(Joint, replace(named, history=(replace(past, answers=answers),))).index((), ())
    assert auc((named.candidates.families % 3 == 0)[np.argsort(-index)]) > 0.98


def test_family_names_of_one_series_change_nothing():
    named = replace(PROBLEM, family_names=tuple(f"X{code}" for code in range(400)))
    assert made(Joint, named).index((), ()) == pytest.approx(made(Joint).index((), ()), abs=1e-5)


def test_culling_limits_are_learnt():
    programme = simulate(Design(sizes=(500, 300), markers=0, breeder=Breeder.CULLING))
    selected = programme.cohorts["2016"].selected
    joint, straight = (
        auc(selected[np.argsort(-Loop(as_problem(programme), model).index())])
        for model in ("joint", "elastic-net")
    )
    assert joint > max(0.93, straight + 0.03)


def test_the_index_and_the_range_hold_when_history_has_only_the_top_lines():
    shown, accepted, covered = [], [], []
    for seed in range(12):
        programme = simulate(replace(DESIGN, markers=0), seed)
        problem, selected = as_problem(programme), programme.cohorts["2016"].selected
        (past,) = problem.history
        top = np.argsort(-Loop(as_problem(programme, "2015"), "joint").index())[:70]
        loop = Loop(
            replace(problem, history=(replace(past, answers=tuple(past.answers[row] for row in top)),)),
            "joint",
        )
        played = replay(loop, selected, max_rounds=2)
        shown += list(played.shown_index)
        accepted += list(selected[played.rows])
        for seen in (30, 80):
            answers = tuple(Answer(row, selected[row]) for row in played.rows[:seen])
            left = loop.ranker.lines_left(answers, (), played.rows[seen:])
            covered.append(left.low <= selected[played.rows[seen:]].sum() <= left.high)
    shown, accepted = np.array(shown), np.array(accepted)
    for part in (shown < 0.1, shown > 0.3):
        assert shown[part].mean() == pytest.approx(accepted[part].mean(), abs=0.015, rel=0.15)
    assert np.mean(covered) >= 0.7


def test_the_range_of_lines_left_is_that_of_draws_from_the_posterior():
    ranker, rng = made(Joint), np.random.default_rng(0)
    rest = np.array([answer.row for answer in ANSWERS[40:]])
    mixture, counts = ranker.mixture(ANSWERS[:40], ()), []
    for share, scenario in zip(mixture.weights, mixture.posteriors, strict=True):
        posterior, lines = scenario.posterior, scenario.lines
        weights = rng.multivariate_normal(posterior.mean, posterior.covariance, round(4000 * share))
        families = rng.normal(
            posterior.family_mean - weights @ posterior.family_slope.T, np.sqrt(posterior.family_variance)
        )
        appeal = weights @ lines.features.T + families[:, lines.families]
        counts += list((rng.normal(appeal)[:, rest] > 0).sum(axis=1))
    left = ranker.lines_left(ANSWERS[:40], (), rest)
    assert left[:3] == pytest.approx((np.mean(counts), *np.quantile(counts, [0.1, 0.9])), abs=1.01)
    assert ranker.lines_left(ANSWERS, (), rest[:0])[:3] == (0, 0, 0)


@both
def test_contributions_add_up_to_the_index(model):
    ranker, answers, rows = made(model), (ANSWERS[:30], ANSWERS[30:35]), np.arange(0, 200, 7)
    assert isinstance(ranker, Explainer)
    parts = ranker.contributions(*answers, rows)
    family = parts.sibs + parts.family_size + parts.series + parts.family
    total = parts.base + parts.traits.sum(axis=1) + family + parts.markers
    assert ndtr(total + parts.other_models) == pytest.approx(ranker.index(*answers)[rows], abs=1e-5)


def test_the_nearest_decided_relative_of_a_twin_is_its_twin_and_never_itself():
    calls = PROBLEM.calls.copy()
    calls[200], calls[201] = calls[17], calls[300]
    answers = (Answer(100, True), Answer(1, False))
    first, second = (
        made(Joint, replace(PROBLEM, calls=calls)).contributions((), answers, np.arange(2)).relatives
    )
    assert (first[0], second[0]) == ((0, *PROBLEM.history[0].answers[17][:2]), (1, 100, True))
    assert (1, 1, False) not in second


@both
@pytest.mark.parametrize("lines", [1, 2, 30])
def test_bare_names_can_be_ranked_explained_and_decided_to_the_end(model, lines):
    nothing, absent = np.empty((lines, 0)), np.full(lines, -1)
    cohort = replace(PROBLEM.candidates, values=nothing, scores=nothing, families=absent, genotypes=absent)
    problem = replace(
        PROBLEM, candidates=cohort, history=(), calls=PROBLEM.calls[:0, :0], directions=np.empty(0), target=1
    )
    ranker, everything = made(model, problem), tuple(Answer(row, row == 0) for row in range(lines))
    assert np.ptp(ranker.index((), ())) == 0
    assert np.isfinite(ranker.index(everything, ())).all()
    assert ranker.contributions((), (), np.arange(lines)).relatives == [()] * lines
    assert ranker.lines_left((), (), np.arange(lines)).high <= lines


def test_a_change_of_mind_within_a_selection_is_followed():
    scores = PROBLEM.candidates.scores[:, 0]
    high, low = ([Answer(row, bool(sign * scores[row] > 0.5)) for row, *_ in ANSWERS] for sign in (1, -1))
    ranker = made(Joint, replace(PROBLEM, history=(), directions=np.zeros(5)))
    rest = [answer.row for answer in ANSWERS[120:]]
    now_low, now_high = (
        np.corrcoef(ranker.index(answers, ())[rest], scores[rest])[0, 1]
        for answers in ((*high[:60], *low[60:120]), (*low[60:120], *high[:60]))
    )
    assert now_low < -0.3 < 0.3 < now_high


def test_a_major_gene_is_found_among_many_markers():
    problem = as_problem(simulate(Design(sizes=(400, 200), markers=800)))
    carriers = problem.calls > 0
    wanted = carriers[:, np.abs(carriers.mean(axis=0) - 0.4).argmin()]
    kept = wanted[:400] & (np.random.default_rng(0).random(400) < 0.5)
    history = (replace(problem.history[0], answers=answers_from(kept)),)
    joint, combined = (
        auc(wanted[400:][np.argsort(-made(model, replace(problem, history=history)).index((), ()))])
        for model in (Joint, Combined)
    )
    assert combined > max(0.97, joint + 0.05)


def test_an_opinion_gets_a_say_only_where_it_foretold_what_the_joint_model_missed():
    rng = np.random.default_rng(0)
    foreseen, telling, idle, misleading = rng.normal(size=(4, 20_000))
    accepted = foreseen + 0.3 * telling - 0.3 * misleading + rng.normal(size=20_000) > 0
    weights = earned_weights(np.array([telling, idle, misleading]), accepted, foreseen)
    assert weights == pytest.approx([0.3, 0, 0], abs=0.06)


@both
def test_what_was_learnt_from_history_can_be_stored_and_gives_the_same_bits(model, tmp_path):
    first = Loop(PROBLEM, model.__name__.lower())
    np.savez(tmp_path / "kept.npz", **first.arrays())
    with np.load(tmp_path / "kept.npz", allow_pickle=False) as kept:
        second = Loop(PROBLEM, model.__name__.lower(), kept=dict(kept))
    for answers in (((), ()), (ANSWERS[:30], ANSWERS[30:40])):
        assert np.array_equal(first.index(*answers), second.index(*answers))


@both
def test_genotyping_only_what_was_kept_lifts_no_line(model):
    rng = np.random.default_rng(0)
    kept = np.concatenate([lines.selected for lines in PROGRAMME.cohorts.values()])
    rows = np.where(rng.random(400) < np.where(kept, 0.97, 0.03), rng.permutation(400), -1)
    problem = with_cohorts(PROBLEM, lambda cohort: replace(cohort, genotypes=rows[cohort.genotypes]))
    genotyped = problem.candidates.genotypes >= 0
    with_markers, without = (model(problem, kind, 0).index((), ()) for kind in ("all", "traits"))
    assert with_markers[genotyped].mean() == pytest.approx(without[genotyped].mean(), rel=0.1)


def test_a_major_gene_is_found_within_a_first_season_and_moves_chances_without_changing_them():
    problem = as_problem(simulate(Design(sizes=(400,), markers=800)))
    carriers = problem.calls[problem.candidates.genotypes] > 0
    wanted = carriers[:, np.abs(carriers.mean(axis=0) - 0.4).argmin()]
    answers = answers_from(wanted & (np.random.default_rng(0).random(400) < 0.6))[::2]
    joint, combined = (made(model, problem).index(answers, ())[1::2] for model in (Joint, Combined))
    plain, scanned = (auc(wanted[1::2][np.argsort(-index)]) for index in (joint, combined))
    assert scanned > max(0.97, plain + 0.05)
    assert combined.sum() == pytest.approx(joint.sum(), rel=0.05)
