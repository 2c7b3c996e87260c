import pytest

from workflows.catalogue.spelling import match, match_samples
from workflows.importing.markers.naming import suggest


@pytest.mark.parametrize(
    ("sample", "line"),
    [
        ("ab 12", "AB-12"),
        ("AB12", "AB_12"),
        ("w1500001", "W15-00001"),
        ("TMS30572:C9K3:4:250", "TMS30572"),
        ("tms 30572|77", "TMS-30572"),
        ("A:B:flowcell:1", "A:B"),
        ("X33.16", "33-16"),
        ("W 7_W 7", "W 7"),
        ("W7.CEL_call_code", "W7"),
        ("W7.1.GType", "W7.1"),
        ("ÅSA 1", "åsa-1"),
    ],
)
def test_a_sample_finds_its_line(sample, line):
    assert match_samples([sample], {line, "Another"}) == {sample: line}


@pytest.mark.parametrize(
    ("sample", "line"),
    [("W1-11", "W11-1"), ("1.10", "110"), ("007", "7"), ("1.10", "1.1"), ("A+", "A"), ("***", "--")],
)
def test_different_names_stay_apart(sample, line):
    assert match_samples([sample], {line}) == {}


def test_nothing_ambiguous_is_matched():
    assert match(["ab1"], {"AB-1", "AB 1"}) == {}
    assert match(["ab1", "Ab1"], {"AB-1"}) == {}
    assert match(["ab1", "AB-1"], {"AB-1"}) == {"AB-1": "AB-1"}


def test_suffixed_samples_may_share_a_line():
    assert set(match_samples(["A1:x:1", "A1:y:2", "A1"], {"A1"}).values()) == {"A1"}


def test_only_a_clear_favourite_is_suggested():
    lines = ["007", "Capo-Elite", "W-101", "W-102"]
    assert suggest(["7", "Cappo Elite", "W-10", "Zebra"], lines) == {"7": "007", "Cappo Elite": "Capo-Elite"}


def test_a_name_with_another_number_is_not_suggested():
    lines = ["DS11-28316", "DS11-40007"]
    assert suggest(["DS11-02016", "DS11-40007 plate 3"], lines) == {"DS11-40007 plate 3": "DS11-40007"}
