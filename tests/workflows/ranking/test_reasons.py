from dataclasses import fields, replace

import numpy as np
import pytest

from recommender.models.explainer import Contributions, LinesLeft, Relative
from recommender.problem import Answer
from tests.databases import on_sqlite
from workflows.catalogue.cohorts import find_cohort
from workflows.ranking.ranking import learner_for
from workflows.ranking.reasons import lines_left_sentence, reasons
from workflows.selections import lookup

pytestmark = on_sqlite
LINES = "line,cohort,family,height,yield\n" + "".join(
    f"L{row:02},2024,{'A*B' if row < 4 else ''},{row if row else ''},{100 - row}\n" for row in range(20)
)


@pytest.fixture
def told(empty, upload):
    upload("lines.csv", LINES)
    inputs = learner_for(empty, lookup.supposing(empty, find_cohort(empty, "2024"), None)).inputs

    def tell(row, answers=(), relatives=(), **parts):
        nothing = Contributions(
            np.array([row]),
            np.zeros(1),
            np.zeros((1, 2)),
            *np.zeros((6, 1)),
            [relatives],
            categories=np.zeros((1, 0)),
            ancestors=np.zeros((1, 6)),
            ancestor_verdicts=np.zeros(1),
            earlier=np.zeros((1, 0)),
            failed=np.zeros(1),
            sureness=np.zeros(1),
        )
        given = replace(nothing, **{name: np.array([value]) for name, value in parts.items()})
        return [reason.text for reason in reasons(inputs, answers, given)[0]]

    return tell


def test_what_speaks_for_a_line_comes_first_and_trifles_are_left_out(told):
    assert told(1, traits=[-0.9, 0.3], markers=0.01) == [
        "yield is high (top 10%).",
        "height is low (lowest 6%).",
    ]


def test_a_missing_value_is_not_passed_off_as_known(told):
    assert told(0, traits=[0.5, 0]) == ["height is unknown, and judged from its other traits."]


def test_a_family_is_told_by_its_other_decided_lines(told):
    answers = (Answer(0, True), Answer(1, True), Answer(2, False), Answer(9, True))
    assert told(0, answers, family=0.4) == [
        "Family A*B has fared better than expected: 1 of 2 decided sibs accepted."
    ]
    assert told(9, answers, family=0.4) == told(0, answers[:1], family=0.4) == []


def test_a_series_is_named_by_its_letters(told):
    assert told(0, series=-0.3) == [
        "Families whose names begin with A have fared worse than their traits suggest."
    ]


def test_markers_name_the_relatives_that_bear_them_out(told):
    relatives = (Relative(0, 5, True), Relative(0, 6, False))
    assert told(7, relatives=relatives, markers=-0.2) == [
        "Its markers resemble lines you rejected, such as L06 (1 of its 2 closest decided relatives)."
    ]


def test_text_parents_earlier_results_and_gaps_are_named(empty, upload):
    first = "".join(f"P{row},2023,{int(row < 2)},{row}\n" for row in range(6))
    upload("first.csv", f"line,cohort,selected,oil\n{first}", stage="PYT")
    names = ["P1", *(f"Q{row}" for row in range(7))]
    rows = (f"{name},2024,P0,P5,{'RS'[at % 2]},{at},{at or ''}\n" for at, name in enumerate(names))
    upload("next.csv", "line,cohort,female,male,Lr34,yield,height\n" + "".join(rows), stage="AYT")
    learner = learner_for(empty, lookup.supposing(empty, find_cohort(empty, "2024"), None))
    given = learner.loop.ranker.contributions((), (), np.array([0]))
    parts = [each.name for each in fields(given) if each.name not in ("rows", "relatives")]
    nothing = replace(given, **{name: np.zeros_like(getattr(given, name)) for name in parts})

    def told(**part):
        own = replace(nothing, **{name: np.array([value]) for name, value in part.items()})
        answers = (Answer(1, False), Answer(2, True), Answer(4, False))
        return [reason.text for reason in reasons(learner.inputs, answers, own)[0]]

    assert told(categories=[0.5], ancestors=[0, -0.3, 0, 0, 0, 0], ancestor_verdicts=0.2) == [
        "Lr34 is “R”: 1 of 2 such lines accepted.",
        "Its parent P0 was accepted, and its parent P5 was rejected.",
        "P5 is its parent: 1 of 3 such lines accepted.",
    ]
    assert told(earlier=[0.3], failed=-0.4) == [
        "At the last stage, its oil was below average.",
        "It has no height, which most lines have.",
    ]


def test_lines_left_in_words():
    sentence = lines_left_sentence(LinesLeft(12.4, 7, 19), 1500)
    assert lines_left_sentence(LinesLeft(12.4, 7, 19, supported=False), 1500) == ""
    assert sentence == "You would accept about 12 of the 1,500 unreviewed lines (80% range: 7 to 19)."
    assert (
        lines_left_sentence(LinesLeft(0.1, 0, 0), 9)
        == "You would probably accept none of the 9 unreviewed lines."
    )
