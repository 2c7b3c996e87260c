from dataclasses import replace

import numpy as np
import pytest

from recommender.evaluation import studies
from recommender.evaluation.cases import Case, thinned
from recommender.evaluation.plans import EvaluationPlan, Study
from recommender.loop import Loop
from recommender.problem import Predictors
from recommender.simulation import Design, as_problem, simulate


def simulated(*sizes):
    programme = simulate(Design(sizes=sizes, markers=42))
    return Case("last", as_problem(programme), list(programme.cohorts.values())[-1].selected)


LARGE = simulated(200, 640, 640, 800)


@pytest.fixture
def asked(monkeypatch):
    """The problem and the settled answers of every call on a loop."""
    calls = []

    class Watched(Loop):
        def index(self, settled=(), recent=()):
            calls.append((self.problem, settled))
            return super().index(settled, recent)

    monkeypatch.setattr(studies, "Loop", Watched)
    return calls


def scores(case, study, model="random", repeat=0):
    return studies.StudySample(case, EvaluationPlan(full=True), model, Predictors.TRAITS, repeat).scores(
        study
    )


def counts(answers):
    return len(answers), sum(answer.accepted for answer in answers)


def test_forward_prediction_has_the_papers_sizes_and_tests_both_schemes_on_the_same_unseen_lines(asked):
    scores(LARGE, Study.FORWARD)
    (scheme_a, none), (scheme_b, known) = asked
    assert [counts(past.answers) for past in scheme_a.history] == [(400, 50)] * 2
    assert (len(scheme_a.candidates), scheme_a.target, none) == (80, 10, ())
    assert (len(scheme_b.candidates), counts(known)) == (480, (400, 50))
    hidden = np.delete(scheme_b.candidates.values, [answer.row for answer in known], axis=0)
    assert sorted(hidden.tolist()) == sorted(scheme_a.candidates.values.tolist())


def test_a_quick_run_learns_each_history_once_and_never_from_a_hidden_line(asked):
    sample = studies.StudySample(LARGE, EvaluationPlan(), "bayes", Predictors.TRAITS, 0)
    together = sample.scores(Study.FORWARD, Study.TRAINING_SIZE)
    assert (len(asked), len({id(problem) for problem, _ in asked})) == (8, 5)
    hidden = LARGE.problem.candidates.values[sample._hidden].tolist()
    for problem, settled in asked:
        assert not any(problem.candidates.values[answer.row].tolist() in hidden for answer in settled)
    assert together == sample.scores(Study.FORWARD) + sample.scores(Study.TRAINING_SIZE)


def test_both_schemes_of_the_size_curve_get_the_stated_number_of_lines():
    found = scores(LARGE, Study.TRAINING_SIZE)
    assert {score.size for score in found} == {400, 500, 600, 700, 800}
    assert all(abs(score.training_lines - score.size) <= 8 for score in found)


def test_small_cohorts_are_sampled_at_the_same_intensity(asked):
    scores(simulated(100, 60, 130), Study.FORWARD)
    problem, known = asked[-1]
    for lines, accepted in [counts(known), *(counts(past.answers) for past in problem.history)]:
        assert lines == 8 * accepted > 0
    assert len(problem.candidates) == 8 * problem.target > len(known)


def test_fine_tuning_by_chance_follows_the_expected_curve(asked):
    found = [score for repeat in range(30) for score in scores(LARGE, Study.FINE_TUNING, repeat=repeat)]
    assert (len(asked[0][0].candidates), asked[0][0].target) == (480, 60)
    for measure in ("found_by_round", "reviewed_by_round"):
        fifth = np.mean([score.value for score in found if (score.measure, score.round) == (measure, 5)])
        assert fifth == pytest.approx(1 - (7 / 8) ** 5, abs=0.03)


def test_a_model_that_knows_nothing_gains_nothing_from_the_order_of_the_sample():
    cohort = LARGE.problem.candidates
    unlinked = replace(LARGE, selected=np.random.default_rng(0).permutation(LARGE.selected))
    two_levels = replace(cohort, scores=np.sign(cohort.scores) * [1, 0, 0, 0, 0])
    case = replace(unlinked, problem=replace(LARGE.problem, candidates=two_levels))
    found = [score for repeat in range(20) for score in scores(case, Study.FORWARD, "bayes", repeat)]
    assert np.mean([score.value for score in found if score.measure == "precision"]) < 0.19


def test_thinning_keeps_lines_with_their_markers_and_leaves_out_the_unreviewed():
    unreviewed = np.arange(800) % 2 == 0
    case = thinned(replace(LARGE, unreviewed=unreviewed), 200, 900, np.random.default_rng(0))
    assert len(case.selected) in (200, 201)
    assert case.selected.mean() == pytest.approx(LARGE.selected[~unreviewed].mean(), abs=0.01)
    assert [len(past.answers) for past in case.problem.history] == [260, 640]

    whole, part = LARGE.problem, case.problem
    rows = (part.candidates.values[:, None] == whole.candidates.values).all(axis=2).argmax(axis=1)
    assert not unreviewed[rows].any()
    assert np.array_equal(case.selected, LARGE.selected[rows])
    assert np.array_equal(
        part.calls[part.candidates.genotypes], whole.calls[whole.candidates.genotypes[rows]]
    )
