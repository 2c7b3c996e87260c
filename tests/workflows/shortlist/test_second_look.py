import numpy as np
import pytest

from tests.databases import on_sqlite
from workflows.selections.settings import Limit
from workflows.shortlist import second_look as looking

pytestmark = on_sqlite


def groups(mine):
    """By title, each line's remark, in the order shown."""
    opinion = looking.second_opinion(mine.workspace, mine.state)
    return {
        group.title: {mine.cohort.names[row]: group.remarks.get(row) for row in group.rows}
        for group in looking.second_look(mine.cohort, mine.state, opinion.index)
    }


def test_slips_either_way_are_found_until_they_are_confirmed(filled, work):
    mine = work(filled, "2023", target=12)
    best, second, third, *rest, worst = (row[0] for row in mine.ranked())
    mine.decide("accept", *rest[:12], worst)
    mine.decide("reject", best, *rest[40:70])
    mine.mark(second, "reject", reason="No seed")
    mine.mark(rest[20], "hold")
    found = groups(mine)
    assert {best, third} <= found["You might want"].keys()
    assert second not in found["You might want"], "there is no seed of it"
    assert next(iter(found["Out of character"])) == next(iter(found["Weakest"])) == worst
    assert list(found["On hold"]) == [rest[20]]

    mine.mark(best, "reject")
    mine.mark(worst, "accept")
    mine.change(target=13)
    found = groups(mine)
    assert not {best, worst} & {name for lines in found.values() for name in lines}
    assert "Weakest" not in found


def test_a_decided_line_is_judged_without_its_own_decision_whichever_model_ranks(filled, work):
    opinions = []
    for model, verdict in (("combined", "reject"), ("forest", "accept")):
        mine = work(filled, "2023", model=model)
        mine.mark(mine.cohort.names[9], verdict)
        opinions.append(looking.second_opinion(filled, mine.state).index)
    assert opinions[0][9] == pytest.approx(opinions[1][9])
    assert not np.allclose(*opinions, equal_nan=True)


def test_late_results_come_worst_news_first_and_leave_once_seen(sheet, upload, work):
    mine = work(sheet, "2024", target=3)
    mine.decide("accept", "A", "B", "E")
    mine.mark("F", "reject")
    upload("late.csv", "line,cohort,yield\nA,2024,13\nB,2024,6\nC,2024,1\nE,2024,9\nF,2024,7\n")
    changed = groups(mine)["Data changed"]
    assert changed == {"B": "yield 6 (was 11)", "E": "yield 9 (new)", "A": "yield 13 (was 12)"}
    assert next(iter(changed)) == "B"
    mine.mark("B", "accept")
    assert "B" not in groups(mine)["Data changed"]


def test_an_accepted_line_that_breaks_a_later_limit_is_shown_unless_it_was_rescued(sheet, work):
    mine = work(sheet, "2024", target=3)
    mine.decide("accept", "A", "F")
    mine.mark("D", "accept", tags=["rescued"])
    mine.change(limits=(Limit("yield", minimum=9),))
    assert groups(mine)["Out of character"] == {"F": "yield under 9"}
    mine.change(limits=(), family_cap=1)
    assert groups(mine)["Out of character"] == {"F": "family has more than 1 accepted"}


def test_without_the_model_the_lists_are_still_made_and_say_so(sheet, work, monkeypatch):
    monkeypatch.setattr(looking, "learner_for", lambda *_: 1 / 0)
    mine = work(sheet, "2024", target=1)
    mine.decide("accept", "A", "F")
    assert "could not run" in looking.second_opinion(sheet, mine.state).warning
    assert list(groups(mine)["Weakest"]) == ["F", "A"]
