import numpy as np
import pytest

from recommender import loop
from recommender.problem import standardise


class Watcher:
    """Ranks by row, and notes every answer that it is told."""

    learns_per_decision = False

    def __init__(self, size, predictors, seed):
        self.size, self.calls = size, []

    def index(self, settled, recent):
        self.calls.append(settled + recent)
        return np.linspace(0.9, 0.1, self.size)


@pytest.fixture
def watched(monkeypatch):
    monkeypatch.setattr(loop, "ranker_type", lambda name: Watcher)
    return loop.Loop


def test_replay_runs_the_papers_rounds_and_never_tells_an_answer_early(watched):
    selected = np.array([1, 0, 0, 1, 0, 1, 0, 0], dtype=bool)
    driven = watched(8)
    result = loop.replay(driven, selected)
    assert result.rows.tolist() == list(range(8))
    assert result.rounds.tolist() == [1, 1, 1, 2, 2, 3, 0, 0]
    assert [[row for row, *_ in told] for told in driven.ranker.calls] == [
        list(range(n)) for n in (0, 3, 5, 6)
    ]


def test_a_model_that_learns_per_decision_is_asked_after_each(watched, monkeypatch):
    monkeypatch.setattr(Watcher, "learns_per_decision", True)
    driven = watched(4)
    loop.replay(driven, np.array([0, 1, 0, 1], dtype=bool))
    assert [len(told) for told in driven.ranker.calls] == [0, 1, 2, 3]


def test_replay_stops_after_twenty_rounds_and_shows_only_answered_lines(watched):
    result = loop.replay(watched(60), np.arange(60) == 59, among=np.arange(60) % 2 == 1)
    assert result.rows.tolist() == list(range(1, 60, 2))
    assert result.rounds.tolist() == [*range(1, 21), *[0] * 10]


def test_the_earlier_row_wins_a_tie():
    assert loop.best_first(np.array([0.2, 0.5, 0.5, 0.9]), np.array([1, 1, 1, 0], dtype=bool)).tolist() == [
        1,
        2,
        0,
    ]


def test_standardising_keeps_gaps_and_survives_constant_and_empty_columns():
    values = np.array([[1, 0.1, np.nan], [3, 0.1, np.nan], [np.nan, 0.1, np.nan]])
    np.testing.assert_array_equal(standardise(values), [[-1, 0, np.nan], [1, 0, np.nan], [np.nan, 0, np.nan]])
