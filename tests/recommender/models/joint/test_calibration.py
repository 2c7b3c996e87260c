"""The index of sharp and noisy breeders, in their first season."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from recommender.loop import Loop, best_first
from recommender.problem import Answer
from recommender.simulation.sheets import Manner, simulated_sheet


def reviewed(loop, selected, count):
    """The answers on the best line each time, within one round, and who is left."""
    answers, unseen = (), np.ones(len(selected), bool)
    for _ in range(count):
        row = int(best_first(loop.index((), answers), unseen)[0])
        answers, unseen[row] = (*answers, Answer(row, bool(selected[row]))), False
    return answers, np.flatnonzero(unseen)


@pytest.mark.parametrize(("manner", "tolerance"), [(Manner.RULE, 3), (Manner.NOISY, 10)])
def test_lines_left_is_right_for_both_without_a_jump_at_the_rounds_end(manner, tolerance):
    found = []
    for seed in range(15):
        sheet = simulated_sheet(manner, (400,), seed)
        loop = Loop(sheet.problem)
        answers, rest = reviewed(loop, sheet.selected, int(sheet.selected.sum()) + 5)
        before, after = (loop.index(*split)[rest].sum() for split in (((), answers), (answers, ())))
        found.append((before, after, sheet.selected[rest].sum()))
    before, after, truth = np.array(found).T
    assert after[:5].mean() == pytest.approx(truth[:5].mean(), abs=tolerance)
    # One selection's move is mostly chance, so it takes more of them to show a jump.
    assert before.mean() == pytest.approx(after.mean(), abs=2)


def test_a_run_of_accepts_raises_the_index_and_keeps_to_the_top_of_the_first_ranking():
    problem = replace(simulated_sheet(Manner.RULE, (600,), 0).problem, directions=np.array([1.0, 0, 0, 0]))
    loop = Loop(problem)
    places = np.argsort(np.argsort(-loop.index()))
    answers, rest = reviewed(loop, np.ones(600, bool), 30)
    assert np.median(places[[answer.row for answer in answers[20:]]]) < 60
    assert loop.index((), answers)[rest].max() > 0.85


@pytest.mark.parametrize("seed", range(3))
def test_a_run_of_accepts_neither_wanders_among_the_traits_nor_leaps_at_the_rounds_end(seed):
    problem = simulated_sheet(Manner.RULE, (400,), seed).problem
    loop = Loop(replace(problem, directions=np.ones(4), target=25))
    start = loop.index()
    answers, rest = reviewed(loop, np.ones(400, bool), 25)
    before, after = loop.index((), answers), loop.index(answers, ())
    assert spearmanr(start, after).statistic > 0.9
    assert after[rest].sum() < 1.5 * before[rest].sum()


def test_lines_left_is_not_supported_until_the_bar_has_shown():
    model = Loop(simulated_sheet(Manner.NOISY, (100,), 0).problem).ranker

    def supported(accepts, rejects):
        answers = tuple(Answer(row, row < accepts) for row in range(accepts + rejects))
        return model.lines_left((), answers, np.arange(50, 100)).supported

    assert not any(supported(*counts) for counts in ((0, 0), (30, 0), (0, 30), (2, 3)))
    assert supported(6, 6)
