import numpy as np
import pytest

from recommender.errors import UserError
from tests.databases import on_sqlite
from workflows.selections import adjusting, limits
from workflows.selections.settings import Limit

pytestmark = on_sqlite


@pytest.mark.parametrize(
    ("typed", "like", "number"),
    [
        ("40,5", 50, 40.5),
        (" 40.5 ", 5000, 40.5),
        ("−0,25", 1, -0.25),
        ("4,500", 5200, 4500),
        ("4.500", 5200, 4500),
        ("1,085", 1.1, 1.085),
        ("1.234,5", 1, 1234.5),
        ("102%", 110, 102),
        ("0", 3, 0),
        (" ", 1, None),
    ],
)
def test_a_number_is_read_as_it_was_meant(typed, like, number):
    assert adjusting.typed_number(typed, np.array([like, np.nan])) == number


@pytest.mark.parametrize("typed", ["high", "4,5,6", "nan", "inf", "3-5"])
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(UserError, match="is not a number"):
        adjusting.typed_number(typed)


def test_a_form_leaves_what_a_colleague_changed_while_it_was_open(sheet, work):
    mine = work(sheet, "2024", target=2, round_size=4)
    seen = mine.state.settings
    mine.change(target=3)
    adjusting.replace_limit(sheet, mine.selection, None, Limit("rust", maximum=1))
    adjusting.replace_limit(sheet, mine.selection, None, Limit("yield", 8))
    adjusting.save_form(sheet, mine.selection, seen, {"target": 2, "round_size": None})
    now = mine.state.settings
    assert (now.target, now.round_size, len(now.limits)) == (3, None, 2)
    with pytest.raises(UserError, match="only 6 lines"):
        adjusting.save_form(sheet, mine.selection, now, {"target": 7})
    with pytest.raises(UserError, match="at least one trait"):
        adjusting.save_form(sheet, mine.selection, now, {"hidden_traits": ("rust", "yield")})


def test_rules_on_data_that_has_gone_set_nothing_aside_and_can_be_removed(sheet, work):
    kept = Limit("yield", 8)
    rules = {"limits": (kept, Limit("oil", 40), Limit("yield", None, 11)), "filters": {"colour": ["red"]}}
    mine = work(sheet, "2024", weights={"oil": 1}, **rules)
    assert [rule.label for rule in limits.rules(mine.cohort, mine.state)] == [
        "yield under 8",
        "yield over 11",
    ]
    others = limits.other_rules(mine.cohort, mine.state.settings)
    assert ["not in force" in other.label for other in others] == [True, False, True, True]
    while others := limits.other_rules(mine.cohort, mine.state.settings):
        mine.change(**others[0].without)
    now = mine.state.settings
    assert (now.limits, now.weights, now.filters) == ((kept,), {}, {})
