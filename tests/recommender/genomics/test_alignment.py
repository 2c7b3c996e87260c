import numpy as np
import pytest

from recommender.genomics.alignment import Disagreement, Panel, consensus, merge, turn
from recommender.genomics.alleles import Markers, Trust
from recommender.genomics.doses import FULL, MISSING
from recommender.genomics.filters import MarkerFilters, tally
from recommender.genomics.flips import find_flips
from storage.formats.registry import read_file

NOBODY = np.array([], dtype=int)


def flips(earlier, later, trust=Trust.UNNAMED):
    return find_flips(earlier, later, NOBODY, NOBODY, np.full(later.shape[1], trust)).flipped


def inbreds(lines, markers, seed=0, frequencies=None):
    rng = np.random.default_rng(seed)
    frequencies = rng.uniform(0.05, 0.95, markers) if frequencies is None else frequencies
    return ((rng.random((lines, markers)) < frequencies) * FULL).astype(np.uint8)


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


def test_panels_merge_by_name_and_the_earlier_call_stands():
    alleles = [("A", "C")] * 2
    first = panel([[0, 0], [120, 120]], [0, 1], ["a", "b"], alleles)
    second = panel([[FULL, 120], [0, MISSING], [0, 0]], [0, 1, 2], ["c", "b"], alleles)
    merged = merge([first, second], 3)
    assert merged.markers == ["a", "b", "c"]
    assert merged.calls.tolist() == [[0, 0, FULL], [120, 120, 0], [MISSING, 0, 0]]
    assert merged.alignments[1].disagreements == [Disagreement(0, 1, 1)]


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
    found = flips(calls[:120], turn(calls[-135:], flipped))
    assert (found != flipped).sum() <= 0.05 * min(flipped.sum(), (~flipped).sum())


def test_different_families_are_not_taken_for_flips(shared):
    calls = read_file(shared / "trials/soynam/markers.csv.gz").calls[:, :800]
    for first, second in ((0, 3100), (1000, 4100), (2000, 5100)):
        for trust in (Trust.UNNAMED, Trust.NAMED):
            assert not flips(calls[first : first + 100], calls[second : second + 100], trust).any()


def test_a_file_that_counts_the_other_allele_than_it_names_is_turned_whole():
    calls, alleles = inbreds(80, 150), [("G", "A")] * 150
    merged = merge(
        [panel(calls[:60], range(60), None, alleles), panel(FULL - calls[60:], range(60, 80), None, alleles)],
        80,
    )
    assert (merged.calls == calls).all()
    assert merged.alignments[1].overruled == 150


def test_shared_lines_overrule_named_alleles_marker_by_marker():
    calls, alleles = inbreds(80, 200, frequencies=0.5), [("G", "A")] * 200
    flipped = np.arange(200) % 20 == 0
    later = panel(turn(calls[36:], flipped), range(36, 80), None, alleles)
    merged = merge([panel(calls[:42], range(42), None, alleles), later], 80)
    assert (merged.calls == calls).all()


def test_mirrored_frequencies_overrule_named_alleles():
    frequencies = np.tile([0.12, 0.3, 0.5, 0.7, 0.88], 40)
    calls, flipped = inbreds(400, 200, frequencies=frequencies), np.arange(200) % 25 == 0
    assert (flips(calls[:200], turn(calls[200:], flipped), Trust.NAMED) == flipped).all()


def test_related_families_that_fix_other_alleles_keep_their_named_alleles():
    fixed = np.tile([0, 1, 0, 1, 0.5], 60)
    other = np.where(np.arange(300) % 25 == 0, 1 - fixed, fixed)
    assert not flips(inbreds(60, 300, 1, fixed), inbreds(60, 300, 2, other), Trust.NAMED).any()


def test_a_t_markers_on_unknown_strands_are_settled_by_the_calls_or_left_out():
    frequencies = np.tile([0.1, 0.9, 0.15, 0.85, 0.5], 40)
    calls = inbreds(300, 200, frequencies=frequencies)
    other_strand, a_t = np.arange(200) % 2 == 0, np.arange(200) >= 140
    first = [("A", "T") if each else ("A", "G") for each in a_t]
    second = [
        ("T", "A" if each else "C") if turned else pair
        for pair, each, turned in zip(first, a_t, other_strand, strict=True)
    ]
    merged = merge(
        [panel(calls[:150], range(150), None, first), panel(calls[150:], range(150, 300), None, second)], 300
    )
    clear = ~a_t | (frequencies != 0.5)
    assert (merged.calls[:, clear] == calls[:, clear]).all()
    assert merged.alignments[1].undecided == (merged.calls[-1] == MISSING).sum() >= 9


def test_the_alleles_of_a_split_site_meet_their_own():
    first = panel([[0, FULL]], [0], ["1_5", "1_5 (2)"], [("G", "A"), ("T", "A")])
    second = panel([[60]], [1], ["1_5"], [("T", "A")])
    third = panel([[120]], [2], ["1_5"], [("AGG", "A")])
    merged = merge([first, second, third], 3)
    assert merged.markers == ["1_5", "1_5 (2)", "1_5 (3)"]
    assert merged.calls.tolist() == [[0, FULL, MISSING], [MISSING, 60, MISSING], [MISSING, MISSING, 120]]


def test_made_up_alleles_do_not_part_markers():
    calls = inbreds(80, 100)
    later = panel(calls[40:], range(40, 80), None, [("T", "A")] * 100)
    assert (merge([panel(calls[:40], range(40), None, [("G", "A")] * 100), later], 80).calls == calls).all()


@pytest.mark.parametrize("alleles", [None, [("G", "A")] * 300])
@pytest.mark.parametrize("namesakes", [1, 3, 30])
def test_other_lines_under_the_same_names_turn_no_marker_and_change_no_call(alleles, namesakes):
    calls = inbreds(120, 300)
    later = panel(calls[60:], [*range(namesakes), *range(60 + namesakes, 120)], None, alleles)
    merged = merge([panel(calls[:60], range(60), None, alleles), later], 120)
    assert merged.alignments[1].turned == 0
    assert (merged.calls[:60] == calls[:60]).all()
    assert [each.row for each in merged.alignments[1].disagreements if each.is_other_line] == [
        *range(namesakes)
    ]


def test_one_shared_line_shows_a_file_turned_whole_where_frequencies_cannot():
    calls = inbreds(80, 200, frequencies=0.5)
    merged = merge([panel(calls[:41], range(41)), panel(FULL - calls[40:], range(40, 80))], 80)
    assert (merged.calls == calls).all()
