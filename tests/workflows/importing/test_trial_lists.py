import pytest

from recommender.errors import UserError
from tests.workflows.importing.reading import cohort, cohort_names, history
from workflows.importing.writing import decide_from_cohort


@pytest.fixture(autouse=True)
def undecided(upload):
    upload("2020.csv", "line,check,yield\nW-1,,5\nW-2,,4\nW-3,,3\nOld,,4\nStd,yes,4\n")


def test_lines_that_come_back_were_selected_but_checks_were_not(empty, upload):
    plots = "plot,germplasmName,entryType\n1,w 1,test\n2,Std,check\n3,Old,check\n4,w 1,test\n5,New,test\n"
    report = upload("field book.csv", plots, follows="2020")
    assert history(empty, "2020") == {"W-1": True, "W-2": False, "W-3": False}
    assert (report.unmatched, cohort_names(empty)) == (["New"], ["2020"])
    assert not upload("field book.csv", plots, follows="2020").stored


def test_a_renamed_line_and_an_unmarked_check_can_be_named(empty, upload):
    upload("list.csv", "line\nRoyal\nOld\n", follows="2020", names={"Royal": "W-2"}, checks=["Old"])
    assert history(empty, "2020") == {"W-1": False, "W-2": True, "W-3": False}


def test_a_list_that_shares_no_candidate_is_refused(empty, upload):
    with pytest.raises(UserError, match="No candidate of 2020"):
        upload("list.csv", "line\nStd\nStranger\n", follows="2020")
    assert history(empty, "2020") == {}


def test_a_later_cohort_serves_as_the_list(empty, upload):
    upload("2021.csv", "line,yield\nW-3,5\nStd,4\n")
    later = cohort(empty, "2021").info.id
    decide_from_cohort(empty, "2020", later, keep=False)
    assert history(empty, "2020") == {}
    decide_from_cohort(empty, "2020", later)
    assert history(empty, "2020") == {"Old": False, "W-1": False, "W-2": False, "W-3": True}


def test_a_list_may_write_its_numbers_with_other_zeros_and_have_gaps(empty, upload):
    report = upload("list.csv", "Plot,Rep,Name\n101,1,W-002\n102,1,\n103,1,Old\n", follows="2020")
    assert history(empty, "2020") == {"W-1": False, "W-2": True, "W-3": False, "Old": True}
    assert report.spellings == {"W-002": "W-2"}
