import json
from dataclasses import replace

import numpy as np
import pytest

from tests.databases import on_sqlite
from workflows.selections import limits, scales
from workflows.selections.settings import CHECKS_MEAN, Limit, Settings
from workflows.shortlist import chosen

pytestmark = on_sqlite


@pytest.mark.parametrize(
    ("values", "places"),
    [
        ([-8.123, 0.4, 9.77], 3),
        ([13.1, 13.8, 14.2], 1),
        ([3, 4], 0),
        ([100.5, 150.2], 1),
        ([0.1 + 0.2, 70.0], 1),
        ([100.5, 150.2, 371 / 3], 1),
        ([40 / 3, 97 / 7, 128 / 9], 2),
        ([4000 / 3, 9700 / 7], 0),
        ([1 / 3], 2),
        ([], 0),
    ],
)
def test_given_values_keep_their_decimals_and_calculated_ones_tell_lines_apart(values, places):
    assert scales.decimals(np.array([*values, np.nan])) == places


def test_of_many_checks_those_in_use_and_the_best_are_in_view(empty, upload, work):
    checks = "".join(f"C{n},2024,{n}.5,1\n" for n in range(10))
    upload("lines.csv", f"line,cohort,yield,is_check\nA,2024,3.5,0\nB,2024,6.5,0\n{checks}")
    mine = work(empty, "2024", against_check="C1", limits=(Limit("yield", 100, None, "percent", "C3"),))
    mine.decide("accept", "B")
    in_view = [mine.cohort.names[row] for row in scales.checks_in_view(mine.cohort, mine.state.settings)]
    assert in_view == ["C1", "C3", "C6", "C7", "C8", "C9"]
    assert chosen.means_table(mine.cohort, mine.state).header[4:] == [f"C{n}" for n in range(10)]


@pytest.fixture
def barley(empty, upload, work):
    upload(
        "barley.csv",
        "line,cohort,is_check,smut,height,Grain yield,vigour\n"
        "A,2024,0,1,61,88.9,-1.5\nB,2024,0,,70,94.5,0.5\nC,2024,0,,66,40.2,2\nD,2024,0,,75,120,1\n"
        "Old,2024,1,,60,80,1\nNew,2024,1,,,100,2.5\n",
    )
    return work(empty, "2024").cohort


def names(cohort, **settings):
    return [each.trait.name for each in scales.on_show(cohort, Settings(1, **settings))]


def test_yield_comes_first_and_a_nearly_empty_trait_last_until_the_breeder_chooses(barley):
    assert names(barley) == ["Grain yield", "height", "vigour", "smut"]
    chosen_order = {"trait_order": ("vigour", "gone", "smut"), "hidden_traits": ("height",)}
    assert names(barley, **chosen_order) == ["vigour", "smut", "Grain yield"]
    assert [each.text(0) for each in scales.on_show(barley, Settings(1))] == ["88.9", "61", "−1.5", "1"]


def test_numbers_bars_and_limits_share_the_checks_mean(barley):
    settings = Settings(1, against_check=CHECKS_MEAN)
    grain, height, vigour, smut = scales.on_show(barley, settings)
    assert [each.text(0) for each in (grain, height, vigour, smut)] == ["98.8%", "101.7%", "−3.25", "1"]
    assert (grain.heading, smut.heading) == ("Grain yield, % of the checks' mean", "smut")
    # Above the cohort's mean and below the checks': the bar must side with the number.
    assert grain.scores[0] == pytest.approx(-1.1 / np.std([88.9, 94.5, 40.2, 120]))
    rule = limits.limit_rule(barley, Limit("Grain yield", 100, None, "percent", CHECKS_MEAN))
    assert rule.label == "Grain yield under 100% of the checks' mean"
    assert np.array(barley.names)[rule.broken].tolist() == ["A", "C"]
    assert scales.base_sentence(barley, settings).endswith("from the cohort's mean: smut.")


def test_a_base_or_a_weighted_trait_that_is_gone_is_not_claimed(barley):
    assert scales.base_in_force(barley, Settings(1, against_check="Gone")) is None
    assert scales.own_index(barley, {"gone": 2}) is scales.own_index(barley, {}) is None


def test_settings_come_back_as_stored_with_or_without_the_traits_on_show():
    settings = Settings(3, trait_order=("b", "a"), hidden_traits=("c",))
    stored = json.loads(json.dumps(settings.to_json()))
    assert Settings.from_json(stored) == settings
    del stored["trait_order"], stored["hidden_traits"]
    assert Settings.from_json(stored) == Settings(3)


@pytest.mark.parametrize(
    ("name", "scale", "title"),
    [("height", "value", "height (t)"), ("yield_t", "value", "yield_t"), ("height", "percent", "height")],
)
def test_a_unit_is_said_once_and_only_of_numbers_in_it(barley, name, scale, title):
    shown = scales.shown(barley)[0]
    assert replace(shown, trait=replace(shown.trait, name=name, unit="t"), scale=scale).title == title
