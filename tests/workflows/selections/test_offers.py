import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from workflows.selections import log
from workflows.selections.offers import decline_limit, offered_limit, take_limit
from workflows.selections.settings import Limit

pytestmark = on_sqlite

SHORT, TALL = [f"S{at:02}" for at in range(20)], [f"T{at:02}" for at in range(20)]
LIMIT = Limit("height (cm)", maximum=95)


@pytest.fixture
def mine(empty, upload, work):
    """Every short line but two accepted, and the 15 shortest of the tall ones rejected."""
    rows = (f"{name},2024,{75.5 + at},{at * 7 % 11}" for at, name in enumerate(SHORT + TALL))
    upload("lines.csv", "\n".join(["line,cohort,height (cm),yield", *rows]))
    mine = work(empty, "2024")
    mine.decide("accept", *SHORT[2:])
    mine.decide("reject", *TALL[:15])
    return mine


def offer(mine):
    return offered_limit(mine.workspace, mine.cohort, mine.state)


def test_an_offer_is_taken_once_and_joins_the_traits_other_end(mine):
    mine.change(limits=(Limit("height (cm)", minimum=60),))
    assert offer(mine).sentence == "You have rejected all 15 lines that you saw with height (cm) above 95."
    assert (offer(mine).maximum, offer(mine).waiting) == (95, 5)
    for _ in range(2):
        take_limit(mine.workspace, mine.selection, LIMIT)
    assert mine.state.settings.limits == (Limit("height (cm)", 60, 95),)
    assert offer(mine) is None


@pytest.mark.parametrize("verdict", ["accept", "hold"])
def test_an_offer_does_not_outlive_the_decisions_behind_it(mine, verdict):
    assert offer(mine)
    mine.mark(TALL[-1], verdict)
    assert offer(mine) is None
    with pytest.raises(UserError, match="no longer show"):
        take_limit(mine.workspace, mine.selection, LIMIT)
    log.undo(mine.workspace, mine.selection)
    assert offer(mine)
    log.undo(mine.workspace, mine.selection)
    assert offer(mine) is None


def test_an_offer_does_not_outlive_the_values_behind_it(mine, upload):
    assert offer(mine)
    upload("mended.csv", "line,cohort,height (cm)\nS05,2024,120\n")
    assert offer(mine) is None


def test_rejections_for_want_of_seed_show_no_limit(mine):
    mine.decide("reject", *TALL[:15], reason="No seed")
    assert offer(mine) is None


def test_a_declined_offer_stays_away_in_an_archive_too(mine, moved):
    decline_limit(mine.workspace, mine.selection, "height (cm)")
    mine.follow(moved(mine.workspace))
    assert (offer(mine), mine.state.settings.limits) == (None, ())
