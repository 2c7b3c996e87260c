from hypothesis import given
from hypothesis import strategies as st

from recommender.problem import Answer
from recommender.rounds import RoundRule, Rounds


def test_a_round_is_as_long_as_the_target_still_lacks():
    rounds = Rounds(RoundRule(target=5))
    for row, accepted in enumerate([True, False, None, True]):
        rounds.decide([(row, accepted)])
    assert (rounds.number, rounds.left, rounds.settled) == (1, 1, ())
    rounds.decide([(4, False)])
    assert (rounds.number, rounds.size, rounds.recent) == (2, 3, ())
    assert rounds.settled == (Answer(0, True), Answer(1, False), Answer(3, True), Answer(4, False))


def test_the_work_goes_on_past_the_target():
    rounds = Rounds(RoundRule(target=2, smallest=10))
    rounds.decide([(row, True) for row in range(25)])
    assert (rounds.number, rounds.size, rounds.accepted) == (2, 10, 25)


def test_a_changed_decision_replaces_its_answer_and_uses_up_nothing():
    rounds = Rounds(RoundRule(target=9, fixed=2))
    rounds.decide([(0, True), (1, True)])
    rounds.decide([(0, False)])
    assert (rounds.left, rounds.settled, rounds.recent) == (2, (Answer(1, True),), (Answer(0, False),))


@given(st.lists(st.tuples(st.integers(0, 12), st.sampled_from([True, False, None]))), st.integers(1, 8))
def test_the_answers_are_each_lines_last_one(decisions, target):
    rounds = Rounds(RoundRule(target))
    for decision in decisions:
        rounds.decide([decision])
    last = {row: accepted for row, accepted in dict(decisions).items() if accepted is not None}
    assert sorted(rounds.settled + rounds.recent) == sorted(Answer(*each) for each in last.items())
    assert rounds.accepted == sum(last.values())
    assert 0 < rounds.left <= rounds.size
