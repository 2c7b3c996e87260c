import numpy as np
import pytest

from recommender.errors import UserError
from workflows.importing.corrections import edit_traits
from workflows.selections import limits, scales
from workflows.selections.settings import Limit


def aside(mine):
    return "".join(np.array(mine.cohort.names)[limits.set_aside(mine.cohort, mine.state)])


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (Limit("yield", minimum=9), "DF"),
        (Limit("rust", maximum=0.5), "CF"),
        (Limit("yield", 8, 11), "AF"),
        (Limit("yield", minimum=110, scale="percent", check="Std"), "CDF"),
        (Limit("rust", maximum=-0.5, scale="difference", check="Std"), "CF"),
        (Limit("removed trait", minimum=1), ""),
    ],
)
def test_a_limit_sets_aside_the_lines_outside_it_and_none_without_a_value(sheet, work, limit, expected):
    assert aside(work(sheet, "2024", limits=(limit,))) == expected


def test_a_line_set_aside_is_not_ranked_or_learnt_from_until_it_is_rescued(sheet, work):
    mine = work(sheet, "2024", filters={"class": ["red"]})
    assert aside(mine) == "CDE"
    mine.mark("D", tags=["rescued"])
    assert sorted(row[0] for row in mine.ranked()) == ["A", "B", "D", "F"]
    assert mine.state.rounds.recent == ()


def test_a_full_family_is_set_aside(sheet, work):
    mine = work(sheet, "2024", family_cap=2)
    mine.mark("A", "accept")
    assert aside(mine) == ""
    mine.mark("C", "accept")
    assert aside(mine) == "B"


def test_a_window_the_wrong_way_round_is_refused(sheet, work):
    with pytest.raises(UserError, match="yield is above its maximum"):
        work(sheet, "2024", limits=(Limit("yield", 9, 8),))


def test_against_a_check_is_a_percentage_unless_values_lie_around_zero(sheet, work):
    shown = scales.shown(work(sheet, "2024").cohort, "Std")
    assert [each.text(0) for each in shown] == ["120%", "−2.0"]
    assert shown[0].text(4) == "–"


def test_the_own_index_weighs_standard_deviations_among_candidates(sheet, work):
    index = scales.own_index(work(sheet, "2024").cohort, {"yield": 2})
    yields = np.array([12, 11, 9, 8, 7])
    np.testing.assert_allclose(index[[0, 1, 2, 3, 5]], 2 * (yields - yields.mean()) / yields.std())
    assert np.isnan(index[4])


def test_a_limit_and_a_weight_follow_a_trait_that_is_joined_to_another(sheet, upload, work):
    upload("old.csv", "line,cohort,Ertrag\nP,2020,1\nQ,2020,2\n")
    mine = work(sheet, "2024", limits=(Limit("yield", minimum=9),), weights={"yield": 2, "rust": -1})
    edit_traits(sheet, joins={"yield": "Ertrag"})
    assert (aside(mine), mine.state.settings.weights) == ("DF", {"Ertrag": 2, "rust": -1})
