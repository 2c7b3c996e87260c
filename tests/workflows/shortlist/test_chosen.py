import numpy as np
import pytest

from recommender.simulation import Design
from tests.databases import on_sqlite
from tests.programmes import fill
from workflows.ranking import diversity
from workflows.selections import log, verdicts
from workflows.shortlist import chosen

pytestmark = on_sqlite


def test_the_set_is_compared_with_the_candidates_and_the_checks(sheet, work):
    mine = work(sheet, "2024", target=4)
    mine.decide("accept", "A", "B", "E")
    assert chosen.means_table(mine.cohort, mine.state) == (
        ["Trait", "Chosen", "Cohort", "Chosen − cohort", "Std"],
        [["yield", "11.5", "9.4", "+2.1", "10"], ["rust", "−0.83", "0.10", "−0.93", "1.0"]],
    )
    gain, spread = chosen.gains(mine.cohort, mine.state)[0], np.std([12, 11, 9, 8, 7])
    assert (gain.chosen, gain.checks["Std"], gain.merit) == pytest.approx((2.1 / spread, 0.6 / spread, 1))
    assert chosen.families(mine.cohort, mine.state) == [chosen.Family("F1", 2, 3), chosen.Family("F2", 1, 3)]
    assert list(verdicts.tally(mine.cohort, mine.state).values()) == ["3 of 4", "0", "0", "3"]


def test_a_set_from_one_family_is_narrowing_and_one_from_many_is_not(empty, work):
    fill(empty, Design(sizes=(400,), markers=200, family_size=25, first_year=2023))
    mine = work(empty, "2023")
    cohort = mine.cohort
    largest = max(set(cohort.families), key=cohort.families.count)
    mine.decide(
        "accept",
        *(name for name, family in zip(cohort.names, cohort.families, strict=True) if family == largest),
    )
    narrow = diversity.breadth_of(empty, cohort, mine.state)
    assert "1.0 effective families" in narrow.warning and "mean relationship" in narrow.warning
    log.undo(empty, mine.selection)
    mine.decide("accept", *cohort.names[3::16])
    broad = diversity.breadth_of(empty, cohort, mine.state)
    assert (broad.warning, broad.genotyped) == ("", 25)
    assert abs(broad.relationship) < 0.06 < 0.25 < narrow.relationship
