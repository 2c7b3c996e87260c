import numpy as np
import pytest

from recommender.errors import UserError
from storage.formats.contents import LayoutError
from storage.formats.directions import guess_direction
from storage.formats.registry import read_names


def roles(table):
    return [column.role for column in table.layout.columns]


def decided(read, header, cells, /, **hints):
    rows = "".join(f"L{i},{i}.5,{cell}\n" for i, cell in enumerate(cells))
    return read(f"line,yield,{header}\n{rows}", **hints)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "germplasmName,Year,Pedigree,Female,Male,Stage,Decision,Entry type,Notes,Lipid,Colour,Plot ID\n"
            "a,2020,x/y,x,y,PYT,keep,test,fine,1.5,red,17\nb,2020,x/y,x,y,PYT,drop,check,,2.5,white,18\n",
            "line cohort family female_parent male_parent stage decision check note trait text text",
        ),
        ("Rank,Code,Yield\n1,5012,7.5\n2,4377,7.1\n", "ignore line trait"),
        ("Entry,Material,Yield\n1,a,7\n2,b,8\n", "text line trait"),
        ("Material,Type,Yield\na,Line,7\nb,Check,8\n", "line check trait"),
        ("line,marker GEBV,SNP index\na,1.5,0.2\nb,0.5,1\n", "line trait trait"),
        ("Entry,Yield\n1,7\n2,8\n", "line trait"),
        ("ID,Name,Yield\n501,a,7\n502,b,8\n", "text line trait"),
        ("DESIG,GID,Rust status,index\na,71,R,1.2\nb,72,S,0.4\n", "line text text trait"),
        (
            "line,rank,breeder_index,decision,oil\na,1,0.9,not reviewed,3\n",
            "line ignore ignore decision trait",
        ),
        ("line,Selection index,Selected 2024,Empty\na,1.5,x,\nb,0.5,,\n", "line trait decision ignore"),
    ],
)
def test_roles_are_guessed(read, content, expected):
    assert roles(read(content)) == expected.split()


def test_the_breeder_overrules_a_guess(read):
    content = "line,Name,Year,Score\n1,a,2020,3\n2,b,2021,4\n"
    table = read(content, roles={"name": "line", "Year": "ignore", "Score": "text"})
    assert (table.lines, table.cohorts, table.traits) == (["a", "b"], ["", ""], {})
    assert table.texts["Score"] == ["3", "4"]
    with pytest.raises(UserError, match="Choose one"):
        read(content, roles={"Name": "line", "line": "line"})
    with pytest.raises(UserError, match='no column "Yield"'):
        read(content, roles={"Yield": "trait"})


def test_a_refusal_brings_the_layout_that_can_mend_it(read):
    content = "x,rust\n1.5,1\n2.5,7\n3.5,3\n"
    with pytest.raises(LayoutError, match="--role COLUMN=line") as refusal:
        read(content)
    assert [list(row) for row in refusal.value.layout.preview] == [["1.5", "1"], ["2.5", "7"], ["3.5", "3"]]
    assert read(content, roles={"x": "line"}).lines == ["1.5", "2.5", "3.5"]


@pytest.mark.parametrize(
    "cells",
    ["1 0", "1.0 0.0", "Yes No", "TRUE FALSE", "Keep Drop", "ja nein", "advance discard", "✓ ✗", "x -"],
)
def test_spellings_of_a_decision(read, cells):
    assert decided(read, "selected", cells.split()).decisions == ["accept", "reject"]


def test_a_column_of_discards_is_read_the_other_way(read):
    assert decided(read, "Discard", ["yes", "no"]).decisions == ["reject", "accept"]


@pytest.mark.parametrize(("cells", "row"), [(["1", "2"], 3), (["keep", "x"], 3), (["perhaps", "no"], 2)])
def test_an_unclear_decision_is_asked_about(read, cells, row):
    table = decided(read, "selected", cells)
    (question,) = table.questions
    assert (question.columns, question.rows, table.decisions[row - 2]) == (["selected"], [row], None)
    answered = decided(read, "selected", cells, cells=question.answers[3].hints.cells)
    assert (answered.questions, answered.decisions[row - 2]) == ([], "hold")


def test_blanks_are_rejections_only_where_accepts_alone_were_marked(read):
    rows = [
        "a,1,yes",
        "b,1,",
        "c,1,check",
        "d,2,yes",
        "e,2,no",
        "f,2,",
        "g,3,",
        "h,1,not reviewed",
        "i,1,hold",
    ]
    content = "\n".join(["line,cohort,selected", *rows])

    def blanks(**hints):
        table = read(content, **hints)
        return [table.decisions[i] for i in (1, 2, 5, 6, 7)], table.blanks_rejected

    assert blanks() == (["reject", None, None, None, None], 1)
    assert blanks(blank_is_rejected=False) == ([None] * 5, 0)
    assert blanks(blank_is_rejected=True) == (["reject", None, "reject", None, None], 2)


@pytest.mark.parametrize(
    ("header", "cells"),
    [("is_check", "1 0"), ("Check", "T F"), ("ENTRY_TYPE", "C T"), ("Type", "Check Line")],
)
def test_spellings_of_a_check(read, header, cells):
    assert decided(read, header, cells.split()).checks == [True, False]


def test_a_line_is_once_in_a_cohort(read):
    table = read("line,cohort,check,yield\na,1,0,5\na,2,0,6\na,2,0,6\nstd,2,1,4\nstd,2,1,7\n")
    assert list(zip(table.lines, table.cohorts, table.traits["yield"], strict=True)) == [
        ("a", "1", 5),
        ("a", "2", 6),
        ("std", "2", 5.5),
    ]
    assert not table.questions


@pytest.mark.parametrize("year", ["2016.0", '"2,016"'])
def test_a_formatted_year_is_the_same_cohort(read, year):
    assert read(f"line,cohort,yield\na,{year},4\n").cohorts == ["2016"]


def test_pedigree(read):
    table = read("id,parent1,parent2\na,NA,0\nb,a,unknown\nc,a,b\n")
    assert (table.format, table.female_parents, table.male_parents) == (
        "pedigree",
        ["", "a", "a"],
        ["", "", "b"],
    )


@pytest.mark.parametrize(
    "content",
    [
        "Line 7\nWA 8345 AX\n1.10\n",
        "Genotype\nLine 7\nWA 8345 AX\n1.10\n",
        "Entries for the 2025 trial\n\nLine 7\nWA 8345 AX\n1.10\nLine 7\n",
        "Plot,Rep,Entry,Name,Yield\n1,1,1,Line 7,dead\n2,1,2,WA 8345 AX,4\n3,1,3,1.10,5\n4,2,1,Line 7,6\n",
        "1,Line 7\n2,WA 8345 AX\n3,1.10\n",
    ],
)
def test_names_come_from_any_list(tmp_path, content):
    (tmp_path / "next.csv").write_text(content)
    assert read_names(tmp_path / "next.csv").lines == ["Line 7", "WA 8345 AX", "1.10"]


@pytest.mark.parametrize(
    ("trait", "direction"),
    [
        ("grain_yield", 1),
        ("GEBV_FHB", -1),
        ("RustResistance", 1),
        ("Plant height", 0),
        ("silk_dap", 0),
        ("protein", 1),
        ("x9", 1),
    ],
)
def test_directions(trait, direction):
    assert guess_direction(trait) == direction


def test_one_trait_beside_row_names_as_r_writes_it(read):
    table = read('"","x"\n"a",1.5\n"b",2.5\n"c",0.5\n')
    assert (table.lines, table.traits["x"].tolist()) == (["a", "b", "c"], [1.5, 2.5, 0.5])


def test_stars_of_significance_and_database_numbers(read):
    table = read("CID,SID,line,yield\n501,7,a,61.5**\n501,9,b,55\n502,3,c,58.5 *\n")
    assert {name: values.tolist() for name, values in table.traits.items()} == {"yield": [61.5, 55, 58.5]}


def test_one_row_for_each_line_and_trait(read):
    header = "designation,trait,mother,environment,predictedValue,reliability\n"
    rows = "a,yield,P,across,5.5,0.5\nb,yield,Q,across,6.5,0.6\nb,oil,Q,across,20,0.7\n"
    table = read(header + rows)
    assert (table.lines, table.female_parents, list(table.traits)) == (
        ["a", "b"],
        ["P", "Q"],
        ["yield", "oil"],
    )
    np.testing.assert_equal(list(table.traits.values()), [[5.5, 6.5], [np.nan, 20]])
    twice = read(header + rows + "b,oil,Q,north,21,0.7\n")
    assert ([q.columns for q in twice.questions], twice.traits["oil"][1]) == ([["environment"]], 20.5)


@pytest.mark.parametrize("corner", ["", "trait", "Genotype"])
def test_traits_in_rows_are_not_taken_for_lines(read, corner):
    with pytest.raises(UserError, match="a row for each trait"):
        read(f"{corner},W1,W2,W3,W4\nGrain yield,61.5,55.2,58.1,60.3\nProtein,12.1,13.4,12.8,11.9\n")
    assert read("line,t1,t2,t3\nPH-1,1.5,2.5,3.5\nPH-2,2.5,1.5,3.7\n").lines == ["PH-1", "PH-2"]
