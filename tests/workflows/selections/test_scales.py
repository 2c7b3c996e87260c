import numpy as np
import pytest

from tests.databases import on_sqlite
from workflows.selections import scales
from workflows.selections.settings import Limit
from workflows.shortlist import chosen

pytestmark = on_sqlite


@pytest.mark.parametrize(
    ("values", "places"),
    [
        ([-8.123, 0.4, 9.77], 1),
        ([13.1, 13.8, 14.2], 1),
        ([13.123, 13.8, 14.2], 2),
        ([3, 4], 0),
        ([100.5, 150.2], 0),
    ],
)
def test_decimals_tell_lines_apart_without_inventing_digits(values, places):
    assert scales.decimals(np.array([*values, np.nan])) == places


def test_of_many_checks_those_in_use_and_the_best_are_in_view(empty, upload, work):
    checks = "".join(f"C{n},2024,{n}.5,1\n" for n in range(10))
    upload("lines.csv", f"line,cohort,yield,is_check\nA,2024,3.5,0\nB,2024,6.5,0\n{checks}")
    mine = work(empty, "2024", against_check="C1", limits=(Limit("yield", 100, None, "percent", "C3"),))
    mine.decide("accept", "B")
    in_view = [mine.cohort.names[row] for row in scales.checks_in_view(mine.cohort, mine.state.settings)]
    assert in_view == ["C1", "C3", "C6", "C7", "C8", "C9"]
    assert chosen.means_table(mine.cohort, mine.state).header[4:] == in_view
