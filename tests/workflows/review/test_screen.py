import threading

import pytest

from workflows.ranking import background
from workflows.review.screen import View, screen
from workflows.shortlist import exploring


@pytest.fixture
def mine(sheet, work):
    return work(sheet, "2024")


def look(mine, **view):
    return screen(mine.workspace, mine.selection, View(**view))


def listed(shown):
    return sorted(shown["lines"][entry]["name"] for entry in shown["list"]["ids"])


def test_a_search_finds_imported_notes_and_the_breeders_own(mine, upload):
    upload("notes.csv", "line,cohort,yield,notes\nB,2024,11,Lodged in the storm\n")
    mine.mark("D", note="STORM damage")
    assert listed(look(mine, query="storm ")) == ["B", "D"]


def test_a_held_line_that_becomes_a_check_is_neither_listed_nor_counted(mine):
    mine.decide("hold", "A", "B")
    exploring.change_checks(mine.workspace, mine.cohort, [mine.cohort.names.index("A")])
    shown = look(mine, tab="hold")
    assert (shown["counts"]["hold"], listed(shown)) == (1, ["B"])


def test_bars_and_numbers_share_one_base_and_the_breeders_order(mine):
    mine.change(against_check="Std", trait_order=("rust", "yield"))
    shown = look(mine, keep=(mine.entry("C"),))
    card = shown["lines"][mine.entry("C")]
    assert [trait["heading"] for trait in shown["traits"]] == ["rust, difference from Std", "yield, % of Std"]
    assert [float(text.strip("%")) for text in card["values"]] == [1, 90]
    assert card["scores"][0] > 0 > card["scores"][1]


def test_a_carried_line_shows_its_last_stage(mine, upload, work):
    upload("next.csv", "line,cohort,height\nA,2025,80\nNew,2025,85\n")
    later = work(mine.workspace, "2025")
    cards = look(later, keep=(later.entry("A"), later.entry("New")))["lines"]
    earlier = cards[later.entry("A")]["lastStage"]
    assert (earlier["label"], earlier["values"][0]) == ("2024", ("yield", "12"))
    assert cards[later.entry("New")]["lastStage"] is None


def test_no_line_is_offered_from_the_old_model_while_the_new_one_is_fitted(mine, monkeypatch):
    background.latest_ranking(mine.workspace, mine.state, patience=60)
    assert look(mine)["queue"]
    fitted, learner_for = threading.Event(), background.learner_for
    monkeypatch.setattr(background, "learner_for", lambda *what: fitted.wait() and learner_for(*what))
    mine.change(model="forest")
    shown = look(mine)
    fitted.set()
    assert (shown["ranked"], shown["queue"], shown["resume"]) == (False, [], None)
    assert background.latest_ranking(mine.workspace, mine.state, patience=60)
