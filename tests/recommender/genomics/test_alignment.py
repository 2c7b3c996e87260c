import numpy as np
import pytest

from recommender.genomics.alignment import Markers, Panel, consensus, merge, turn
from recommender.genomics.doses import FULL, MISSING
from recommender.genomics.filters import MarkerFilters, tally
from recommender.genomics.flips import find_flips
from storage.formats.registry import read_file

NOBODY = np.array([], dtype=int)


def panel(calls, rows, names=None, alleles=None):
    calls = np.array(calls, dtype=np.uint8)
    names = names or [f"m{column}" for column in range(calls.shape[1])]
    counted, other = zip(*(alleles or [("", "")] * len(names)), strict=True)
    return Panel(Markers(names, list(counted), list(other)), calls, np.array(rows))


@pytest.mark.parametrize(
    ("first", "second", "turned"),
    [
        (("A", "G"), ("A", "G"), False),
        (("A", "G"), ("G", "A"), True),
        (("A", "G"), ("t", "c"), False),
        (("A", "G"), ("C", "T"), True),
        (("A", "T"), ("T", "A"), True),
        (("A", "G"), ("", "A"), True),
        (("A", ""), ("G", ""), True),
        (("", "A"), ("G", ""), False),
        (("B", "A"), ("A", "B"), True),
    ],
)
def test_named_alleles_decide_which_is_counted(first, second, turned):
    merged = merge([panel([[60]], [0], alleles=[first]), panel([[60]], [1], alleles=[second])], 2)
    assert merged.calls[:, 0].tolist() == [60, 180 if turned else 60]


def test_markers_that_r_has_renamed_are_the_same_markers():
    first = panel([[0, 60, 120, 180]], [0], ["AX-1", "1:20", "a-1", "a+1"], [("A", "C")] * 4)
    second = panel([[240, 120, 60]], [1], ["X1.20", "AX.1", "a.1"], [("A", "C")] * 3)
    merged = merge([first, second], 2)
    assert merged.markers == ["AX-1", "1:20", "a-1", "a+1", "a.1"]
    assert merged.calls[1].tolist() == [120, 240, MISSING, MISSING, 60]


def test_panels_merge_by_name_and_the_later_call_stands():
    alleles = [("A", "C")] * 2
    first = panel([[0, 0], [120, 120]], [0, 1], ["a", "b"], alleles)
    second = panel([[FULL, 120], [0, MISSING], [0, 0]], [0, 1, 2], ["c", "b"], alleles)
    merged = merge([first, second], 3)
    assert merged.markers == ["a", "b", "c"]
    assert merged.calls.tolist() == [[0, 120, FULL], [120, 120, 0], [MISSING, 0, 0]]


def test_repeated_samples_fill_gaps_and_contradictions_become_gaps():
    calls = np.array([[0, MISSING, 0, MISSING], [9, 9, 9, 9], [0, FULL, FULL, MISSING]], dtype=np.uint8)
    rows, agreed = consensus(np.array([5, 2, 5]), calls)
    assert dict(zip(rows, agreed.tolist(), strict=True)) == {2: [9] * 4, 5: [0, FULL, MISSING, MISSING]}


def test_shared_lines_show_flips_that_frequencies_cannot():
    rng = np.random.default_rng(0)
    calls = (rng.integers(0, 2, (80, 200)) * FULL).astype(np.uint8)
    flipped = rng.random(200) < 0.1
    merged = merge([panel(calls[:42], range(42)), panel(turn(calls[38:], flipped), range(38, 80))], 80)
    assert (merged.calls == calls).all()
    assert merged.alignments[1].inferred == flipped.sum()


@pytest.mark.parametrize("share", [0, 0.05, 0.3, 1])
def test_flips_between_real_cohorts_are_found_without_shared_lines(shared, share):
    calls = read_file(shared / "decisions/potato/markers.csv.gz").calls[:, -800:]
    calls = calls[:, tally(calls).passes(MarkerFilters())]
    flipped = np.random.default_rng(2).random(calls.shape[1]) < share
    found = find_flips(calls[:120], turn(calls[-135:], flipped), NOBODY, NOBODY)
    assert (found != flipped).sum() <= 0.05 * min(flipped.sum(), (~flipped).sum())


def test_different_families_are_not_taken_for_flips(shared):
    calls = read_file(shared / "trials/soynam/markers.csv.gz").calls[:, :800]
    for first, second in ((0, 3100), (1000, 4100), (2000, 5100)):
        assert not find_flips(calls[first : first + 100], calls[second : second + 100], NOBODY, NOBODY).any()
