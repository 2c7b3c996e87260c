"""The rules that the browser repeats. tests/javascript/rules.test.js holds it to the same cases."""

import json

import pytest

from tests.needs import ROOT
from workflows.review.cards import marked
from workflows.selections import limits

CASES = json.loads((ROOT / "tests" / "javascript" / "cases.json").read_bytes())


def each_case(kind):
    return pytest.mark.parametrize("case", CASES[kind], ids=lambda case: case["rule"])


@pytest.fixture
def mine(upload, empty, work):
    rows = (f"{name},{family or ''},2024,{n}\n" for n, (name, family) in enumerate(CASES["families"].items()))
    upload("lines.csv", "line,family,cohort,yield\n" + "".join(rows))
    return work(empty, "2024")


@each_case("marks")
def test_what_marks_add_up_to(mine, case):
    for mark in case["marks"]:
        mine.mark("A1", **mark)
    found = json.loads(json.dumps(marked(mine.of("A1"))))
    assert found == found | case["standing"]


@each_case("queues")
def test_which_lines_still_wait(mine, case):
    mine.change(family_cap=case["cap"])
    for name, mark in case["marks"]:
        mine.mark(name, **mark)
    cohort = mine.cohort
    assert [cohort.names[row] for row in limits.waiting(cohort, mine.state).nonzero()[0]] == case["waiting"]
