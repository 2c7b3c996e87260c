"""Grids of numbers or letters: telling them from tables of traits, their way round, and their coding."""

import numpy as np
import pytest

from recommender.errors import UserError
from recommender.genomics.doses import MISSING


def grid(corner, across, down, values):
    cells = np.random.default_rng(0).choice(values, (len(down), len(across)))
    rows = [[corner, *across], *([name, *row] for name, row in zip(down, cells, strict=True))]
    return "\n".join(",".join(map(str, row)) for row in rows)


def named(stem, count):
    return [f"{stem}{i}" for i in range(count)]


LINES = named("W-", 30)


@pytest.mark.parametrize(
    ("across", "values", "kind"),
    [
        (named("rust_score_", 60), [0, 1, 2], "lines"),
        (named("trait", 300), [0, 1, 2, 3, 4], "lines"),
        (named("Y", 60), [1, 2, 3, 5, 9], "lines"),
        (named("E", 250), [-1.2, 0.3, 0.5, 1.9, -0.4], "lines"),
        (named("env", 40), [0.2, 1.4, 1.9], "lines"),
        (["awns", "hairs", "glaucous"], [0, 1], "lines"),
        (["Lr34", "Sr2"], ["R", "S"], "lines"),
        (["taste", "shape"], ["A", "B", "C"], "lines"),
        (named("snp", 3), [0, 1, 2], "markers"),
        (named("M", 5), [0, 1, 2, 3, 4], "markers"),
        (named("q", 12), [-1, 0, 1], "markers"),
        (named("X", 80), [0, 1, 2, 3, 4], "markers"),
        (["Fhb1", "Rht-B1"], ["A:A", "A:G", "G:G"], "markers"),
    ],
)
def test_scores_are_not_doses(read, across, values, kind):
    assert read(grid("line", across, LINES, values)).kind == kind


def test_the_kind_can_be_given(read):
    assert read(grid("line", ["awns", "hairs"], LINES, [0, 2]), kind="markers").markers == ["awns", "hairs"]
    assert len(read(grid("line", named("snp", 9), LINES, [0, 2]), kind="lines").traits) == 9


def test_a_sheet_with_a_few_markers_is_a_lines_table(read):
    table = read("line,yield,snp1,snp2\na,5.5,A:A,A:G\nb,6.5,G:G,A:A\n")
    assert (list(table.traits), list(table.texts)) == (["yield"], ["snp1", "snp2"])


def test_traits_and_markers_in_one_file_can_be_read_as_either(read):
    content = (
        "line,selected,yield,"
        + ",".join(named("snp", 120))
        + "\na,1,55.5"
        + ",2" * 120
        + "\nb,0,60"
        + ",0" * 120
    )
    assert read(content).calls.shape == (2, 120)
    assert list(read(content, kind="lines").traits) == ["yield"]


@pytest.mark.parametrize(
    ("corner", "across", "down", "hints", "lines_in"),
    [
        ("", named("q", 50), LINES, {}, "rows"),
        ("", LINES, named("q", 50), {}, "columns"),
        ("", named("q", 12), LINES, {"known_lines": ["w 1", "W-2"]}, "rows"),
        ("marker", named("q", 50), LINES, {}, "columns"),
        ("taxa", named("q", 12), LINES, {}, "rows"),
        ("marker", named("S1_1000", 12), LINES, {}, "rows"),
        ("id", LINES, named("AX-10", 12), {}, "columns"),
        ("line", named("snp", 12), LINES, {"lines_in": "columns"}, "columns"),
    ],
)
def test_which_way_round(read, corner, across, down, hints, lines_in):
    found = read(grid(corner, across, down, [0, 1, 2]), **hints)
    assert (found.lines_in, found.lines) == (lines_in, down if lines_in == "rows" else across)
    assert any("Lines were taken to be in" in each for each in found.assumed) == bool(corner and not hints)
    answers = [answer.hints.lines_in for question in found.questions for answer in question.answers]
    assert answers == ([] if corner or hints else [lines_in, *{"rows", "columns"} - {lines_in}])


@pytest.mark.parametrize(
    ("cells", "hints", "ploidy", "calls"),
    [
        ("-1 0 1 NA", {}, 2, [0, 120, 240, MISSING]),
        ("0 1 1 0", {}, 2, [0, 240, 240, 0]),
        ("0 0.5 1 .", {}, 2, [0, 120, 240, MISSING]),
        ("0 0.25 2.04 1", {}, 2, [0, 30, 240, 120]),
        ("0.123456789012 1.5 2 0", {}, 2, [15, 180, 240, 0]),
        ("0 1 2 -1", {}, 2, [0, 120, 240, MISSING]),
        ("0 1 2 9", {}, 2, [0, 120, 240, MISSING]),
        ("0 1 2 -9", {}, 2, [0, 120, 240, MISSING]),
        ("0 1 3 4", {}, 4, [0, 60, 180, 240]),
        ("0 1 2 3", {}, 3, [0, 80, 160, 240]),
        ("0 1 2 3", {"ploidy": 2}, 2, [0, 120, 240, MISSING]),
        ("1 2 3 3", {}, 2, [0, 120, 240, 240]),
        ("0 1 2 2", {"ploidy": 4}, 4, [0, 60, 120, 120]),
        ("0 1 5 6", {}, 6, [0, 40, 200, 240]),
        ("0 1 2 99", {}, 2, [0, 120, 240, MISSING]),
        ("G G H T", {}, 2, [0, 0, 120, 240]),
        ("FAM FAM HET HEX", {}, 2, [0, 0, 120, 240]),
        ("A A H B", {}, 2, [0, 0, 120, 240]),
        ("AA AA AB --", {}, 2, [0, 0, 120, MISSING]),
        ("a a r n", {}, 2, [0, 0, 120, MISSING]),
        ("TTTG TTTT TTGG NNNN", {}, 4, [60, 0, 120, MISSING]),
        ("-:- -:- TA:- ?", {}, 2, [0, 0, 120, MISSING]),
        ("AT AT AT/A A", {}, 2, [0, 0, 120, 240]),
        ("1 1/2 1 2", {}, 2, [0, 120, 0, 240]),
    ],
)
def test_codings(read, cells, hints, ploidy, calls):
    found = read("line,snp1\n" + "".join(f"W{i},{cell}\n" for i, cell in enumerate(cells.split())), **hints)
    assert (found.ploidy, found.calls.ravel().tolist()) == (ploidy, calls)


def test_map_columns_remarks_and_totals_are_no_calls(read):
    found = read("marker,chrom,pos,a,b,Remarks\nm1,1,0,0,2,fine\nm2,2,1,1,2,noisy\nTotal,,,1,4,\n")
    assert found.lines == ["a", "b"]
    assert found.calls.tolist() == [[0, 120], [240, 240]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("line,snp1,snp2\na,0,1\nb,2,x\nc,1,1\n", 'row 3, column "snp2": "x" is not a genotype call'),
        ("line,snp1,snp2\na,0,1\nb,2,21\nc,1,1\n", '"21" is not a genotype call'),
        ("line,snp1,snp2\na,0,1\nb,2", "row 3 has 2 cells where the header has 3"),
        ("line,snp1,snp2\na,0,1\n,2,2\n", "row 3 has no name"),
        ("snp1,snp2,line\n0,1,a\n2,2,b\n", "first row and its first column"),
        (("0,1,2," * 20 + "0\n") * 12, "first row and its first column"),
        (
            grid("line", named("snp", 50), LINES, [0, 1, 2]) + "\nz" + ",0" * 49 + ",4",
            "only 1 calls as high as 4",
        ),
        (",a,b,c\na,1.0,0.2,-0.1\nb,0.2,1.1,0.4\nc,-0.1,0.4,0.9\n", "is a relationship matrix"),
    ],
    ids=range(8),
)
def test_refusals(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


@pytest.mark.parametrize("endings", [("", ""), ("", ".1"), ("_1", "_2"), ("_a", "_b")])
def test_two_columns_a_marker(read, endings):
    header = ",".join(["line", *(f"snp{number}{ending}" for number in (1, 2, 3) for ending in endings)])
    apart = read(f"{header}\na,A,A,C,T,G,G\nb,A,G,C,C,N,N\nc,G,G,C,C,G,T\nd,A,A,T,C,G,G\n")
    joined = read("line,snp1,snp2,snp3\na,AA,CT,GG\nb,AG,CC,NN\nc,GG,CC,GT\nd,AA,TC,GG\n")
    assert (apart.markers, apart.calls.tolist()) == (joined.markers, joined.calls.tolist())
    assert (apart.het_share, apart.missing_share) == (joined.het_share, joined.missing_share)
    with pytest.raises(UserError, match="each marker twice"):
        read(f"{header}\na,1,1,1,2,2,2\nb,1,2,1,1,2,2\nc,2,2,1,1,1,2\n")
