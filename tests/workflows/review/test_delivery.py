import pytest

from workflows.review.delivery import deliver


@pytest.fixture
def mine(sheet, work):
    return work(sheet, "2024")


def sent(mine, uid, name, verdict, **more):
    return {"id": uid, "kind": "mark", "line": mine.entry(name), "verdict": verdict, "sender": "one"} | more


def hand_in(mine, *events):
    return deliver(mine.workspace, mine.selection, list(events))


def test_an_event_sent_again_counts_once(mine):
    first, second = sent(mine, "1", "A", "accept"), sent(mine, "2", "A", "reject")
    hand_in(mine, first, second, first)
    assert hand_in(mine, first).stored == ["1"]
    assert (mine.state.counts, len(mine.state.steps)) == ({"reject": 1}, 2)


def test_an_undo_sent_again_takes_back_one_step(mine):
    undo = {"id": "3", "kind": "undo", "undoes": "2"}
    hand_in(mine, sent(mine, "1", "A", "accept"), sent(mine, "2", "B", "reject"), undo)
    hand_in(mine, undo)
    assert mine.state.counts == {"accept": 1}


def test_a_decision_that_arrives_late_does_not_overturn_a_later_one(mine):
    mine.mark("A", "reject")
    receipt = hand_in(mine, sent(mine, "1", "A", "accept", age=3_600_000, position=1))
    assert "later decision" in receipt.refused["1"]
    assert mine.state.counts == {"reject": 1}
    assert mine.state.events[-1].marks[0].verdict == "accept"


def test_one_tabs_decisions_keep_their_order_whatever_the_delay(mine):
    hand_in(mine, sent(mine, "1", "A", "accept", age=0))
    hand_in(mine, sent(mine, "2", "A", "reject", age=5000))
    assert mine.state.counts == {"reject": 1}


@pytest.mark.parametrize(
    "fault",
    [
        {"line": 10**9},
        {"line": "A"},
        {"verdict": "maybe"},
        {"kind": "finish"},
        {"note": 5},
        {"note": "pasted\0"},
        {"note": "half an emoji \ud83d"},
    ],
)
def test_a_bad_event_is_refused_and_holds_up_no_other(mine, fault):
    receipt = hand_in(mine, sent(mine, "1", "A", "accept") | fault, sent(mine, "2", "B", "accept"))
    assert (list(receipt.refused), receipt.stored) == (["1"], ["2"])
    assert mine.state.with_verdict("accept") == [mine.entry("B")]
