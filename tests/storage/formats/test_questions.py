"""Tables that can be read in two ways raise a question, and each of its answers works."""

import io
import shlex

import numpy as np
import pytest
import xlsxwriter
from typer.testing import CliRunner

from breeders_eye.cli import cli
from recommender.errors import UserError
from storage.formats import questions
from storage.formats.contents import Hints
from storage.formats.registry import read_file, read_names

YIELDS = [71.2, 80.4, 76.9, 68.3, 83.5, 74.1, 79.6, 72.8]
OILS = [18.1, 20.3, 19.4, 21.2, 18.8, 20.9, 19.9, 17.6]
BODY = "".join(f"KS-{i},{a},{b}\n" for i, (a, b) in enumerate(zip(YIELDS, OILS, strict=True), 1))
TABLE = "line,yield,oil\n" + BODY
NAMES = [f"KS-{i}" for i in range(1, 9)]


def book(fill):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as made:
        fill(made)
    return stream.getvalue()


def sheets(**rows):
    def fill(made):
        for name, own in rows.items():
            sheet = made.add_worksheet(name)
            for number, row in enumerate(own):
                sheet.write_row(number, 0, row)
            if name == "Draft":
                sheet.hide()

    return book(fill)


def filtered(made):
    sheet = made.add_worksheet()
    sheet.write_column(0, 0, ["line", *NAMES])
    sheet.write_column(0, 1, ["yield", *YIELDS])
    sheet.set_row(2, None, None, {"hidden": True})


def twice(header, first, second, scale=1):
    rows = (
        f"{n},{first},{y}\n{n},{second},{(y + 2) * scale:.1f}\n" for n, y in zip(NAMES, YIELDS, strict=True)
    )
    return f"line,{header},mass\n" + "".join(rows)


# Each with what its question must name, and how many lines and which traits its likely answer gives.
DOUBTS = {
    "a word": (TABLE + "KS-9,hail,19\n", '"hail" in row 10', 9, "yield oil"),
    "another unit": ("line,height\na,80 cm\nb,1 m\nc,85 cm\n", '"1 m" in row 3', 3, "height"),
    "a fraction": ("line,oil\na,12%\nb,0.14\nc,13%\n", '"0.14" in row 3', 3, "oil"),
    "a comma": ('line,yield\na,"1,234"\nb,"2,500"\n', '"1,234" 1234 or 1.234', 2, "yield"),
    "a point": ("line;yield\na;1.234\nb;2.500\n", '"1.234" 1.234 or 1234', 2, "yield"),
    "a point among hundreds": ("line,yield\na,940\nb,2.500\n", '"2.500" 2.5 or 2500', 2, "yield"),
    "minus nine": ("line,days\na,0\nb,4\nc,-9\nd,7\n", "row 4, is -9 a value", 4, "days"),
    "no header": ("a,1.5,2.5\nb,3.5,4\n", "no header", 2, None),
    "no name": (TABLE.replace("KS-3", ""), "blank in row 4", 7, "yield oil"),
    "no cohort": ("line,year,oil\na,2031,4\nb,,5\n", '"year" is blank in row 3', 2, "oil"),
    "a near mean": (TABLE + "Keskiarvo,76.1,19.6\n", 'row 10 ("Keskiarvo")', 8, "yield oil"),
    "a heading": (TABLE.replace("KS-1,", "Aikaiset,,\nKS-1,"), 'row 2 ("Aikaiset")', 8, "yield oil"),
    "a row of words": (TABLE.replace("KS-1,", "nimi,sato,öljy\nKS-1,"), "part of the header", 8, None),
    "a repeat": (TABLE + "KS-2,70,18\n", '"KS-2" has different values in row 3, row 10', 8, "yield oil"),
    "sites": (twice("paikka", "Oulu", "Turku"), '"paikka" tells such rows apart', 8, "mass"),
    "traits": (twice("mitta", "sato", "korkeus", 9), '"mitta" tells such rows apart', 8, "sato korkeus"),
    "dates": (twice("when", "2031-07-01", "2031-06-01"), "different values", 8, "mass"),
    "two names": ("a,b,oil\nKS-1,X7,1.5\nKS-2,X9,2.5\n", "Which column names the lines", 2, "oil"),
    "side by side": ("line,oil,line,oil\na,1.5,c,3.5\nb,2.5,d,4.5\n", "side by side", 2, None),
    "a sheet a year": (
        sheets(**{"2030": [["line", "oil"], ["a", 1.5]], "2031": [["line", "oil"], ["a", 3.5]]}),
        'Sheets "2030", "2031"',
        1,
        "oil",
    ),
    "decisions": (
        "line,oil,tulos\na,1.5,keep\nb,2.5,drop\n",
        '"tulos" (drop, keep) hold decisions',
        2,
        "oil",
    ),
    "a list's title": ("Aineisto\n" + "\n".join(NAMES), 'row 1 ("Aineisto")', 8, ""),
    "hidden rows": (book(filtered), "Rows 3 are hidden", 8, "yield"),
    "formulas": (
        sheets(A=[["line", "oil", "keep"], ["a", 5, "=IF(B2>4,1,0)"]]),
        "never calculated",
        1,
        "oil",
    ),
    "two sheets": (
        sheets(Early=[["line", "oil"], ["a", 1.5], ["b", 2]], Late=[["Line", "Oil"], ["c", 3.5]]),
        'Sheets "Early", "Late"',
        3,
        "oil",
    ),
}


@pytest.mark.parametrize("case", DOUBTS)
def test_a_doubt_is_one_question_and_each_answer_settles_it(read, tmp_path, case):
    content, named, count, traits = DOUBTS[case]
    table = read(content)
    (question,) = table.questions
    assert named in question.text
    assert len(set(table.lines)) == count
    assert traits is None or list(table.traits) == traits.split()
    for place, answer in enumerate(question.answers):
        answered = read_file(tmp_path / "data.csv", hints=Hints().plus(answer.hints))
        assert question.text not in [each.text for each in answered.questions]
        if not place:
            assert not answered.questions
            np.testing.assert_equal((answered.lines, answered.traits), (table.lines, table.traits))
        typed = shlex.split(questions.options(answer.hints))
        said = CliRunner().invoke(
            cli, ["inspect", str(tmp_path / "data.csv"), *typed], catch_exceptions=False
        )
        assert said.exit_code == 0
        assert question.text not in said.stdout


@pytest.mark.parametrize(
    "rows",
    [
        "Keskiarvo,75.85,19.5\nPME,3.1,0.4\n",
        "Suurin,83.5,21.2\nPienin,68.3,17.6\n",
        "\nSrednia ogolna,76,19.6\nNIR,2.9,NS\n",
        "* kylvetty vasta kesäkuun lopussa\n",
    ],
)
def test_summaries_are_told_in_any_language(read, rows):
    table = read(TABLE + rows)
    assert (table.lines, table.questions) == (NAMES, [])


@pytest.mark.parametrize(
    "rows",
    [
        "Max,81.0,18.2\n",
        "\nKestrel,70.3,20.8\n",
        "KS-9,,\n",
        "\nN 22,70.3,20.8\n",
        "Kestrel,,\n",
        "KS-9,83.5,21.2\n",
    ],
)
def test_a_line_at_the_end_stays(read, rows):
    table = read(TABLE + rows)
    assert (table.lines, table.questions) == ([*NAMES, rows.strip().split(",")[0]], [])


def test_an_adjusted_mean_above_its_lsd_is_asked_about(read):
    table = read(
        "line,oil\n" + "".join(f"KS-{i},{oil}\n" for i, oil in enumerate(OILS)) + "Ka,19.7\nPME,0.4\n"
    )
    assert (len(table.lines), [question.rows for question in table.questions]) == (8, [[10], [11]])


def test_a_check_near_the_mean_is_not_dropped_with_it(read):
    table = read(TABLE + "Kestrel,76.2,19.6\nMean,75.9,19.5\nMin,68,17\nMax,84,22\n")
    assert [question.rows for question in table.questions] == [[10]]


def test_a_line_under_the_mean_is_not_dropped(read):
    table = read(TABLE + "Mean,75.85,19.5\nKestrel,70.3,20.8\nLSD,3,0.4\n")
    assert (table.lines[-1], [q.rows for q in table.questions]) == ("Kestrel", [[11]])
    assert not read(TABLE + "Mean,75.85,19.5\nKestrel,70.3,20.8\n", known_lines={"Kestrel"}).questions


def test_headings_checks_and_letters(read):
    content = "line,cross,yield\nEARLY ONES,,\nKS-1,A/B,71.2 a\nKS-2,A/B,70.5ab\nLATE ONES,,\nKS-3,A/C,66 b\n"
    table = read(content + "Kestrel (check),,68.1*\nMerlin,CHECK,69.3 ab\n")
    assert (table.lines, table.questions) == ([*NAMES[:3], "Kestrel", "Merlin"], [])
    assert (table.checks, table.families[-1]) == ([False] * 3 + [True] * 2, "")
    assert table.traits["yield"].tolist() == [71.2, 70.5, 66, 68.1, 69.3]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (",Oil,\nline,2030,2031", {"Oil 2030": "", "Oil 2031": ""}),
        ("line,Oil (%),\n,2030,2031", {"Oil 2030": "%", "Oil 2031": "%"}),
        ("line,Seed,Seed\n,mass,oil\n,mg,%", {"Seed mass": "mg", "Seed oil": "%"}),
        (",Lodging,\nline,Root,Stalk", {"Lodging Root": "", "Lodging Stalk": ""}),
        ("line,Yield,\n,t/ha,%", {"Yield t/ha": "t/ha", "Yield %": "%"}),
    ],
)
def test_headers_of_several_rows(read, header, expected):
    table = read(f"{header}\n{BODY}")
    assert {c.name: c.unit for c in table.layout.columns if c.role == "trait"} == expected
    assert (table.lines, table.questions) == (NAMES, [])


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("mean", {"mass": 72.2}),
        ("first", {"mass": 73.2}),
        ("last", {"mass": 71.2}),
        ("by-time", {"mass 2031-06-01": 73.2, "mass 2031-07-01": 71.2}),
    ],
)
def test_repeats_go_by_their_dates(read, rule, expected):
    table = read(DOUBTS["dates"][0], repeats={"": rule})
    assert {name: values[0] for name, values in table.traits.items()} == pytest.approx(expected)


def test_a_name_is_one_line_however_it_is_spelt_unless_both_have_a_row(read):
    content = "line,year,oil\nKS-1,2030,1.5\nks 1,2031,2.5\nKS-2,2031,3.5\nKS 2,2031,4.5\n"
    assert read(content).lines == ["KS-1", "KS-1", "KS-2", "KS 2"]
    assert read(content, known_lines={"KS-1", "ks 1"}).lines[:2] == ["KS-1", "ks 1"]
    assert read(content, repeats={"": "mean"}).traits["oil"].tolist() == [1.5, 2.5, 4]


def test_generations_in_one_cohort_are_no_stages(read):
    assert read("line,generation,oil\na,F5,1.5\nb,DH,2.5\n").stages == ["", ""]
    assert read("line,year,generation,oil\na,2030,F5,1.5\na,2031,F6,2.5\n").stages == ["F5", "F6"]


def test_a_workbook_is_read_as_excel_shows_it(read):
    def fill(made):
        sheet = made.add_worksheet()
        sheet.write_row(1, 1, ["line", "oil", "yield", "gravity", "protein"])
        sheet.write_column(2, 1, [7, 120], made.add_format({"num_format": "0000"}))
        sheet.write_column(2, 2, [0.187, 0.2], made.add_format({"num_format": "0.0%"}))
        for column, cells in enumerate([["4.250", "980"], [1.085, 1.092], ["11,5", "12"]], 3):
            sheet.write_column(2, column, cells)

    table = read(book(fill))
    assert (table.lines, table.questions, table.layout.columns[1].unit) == (["0007", "0120"], [], "%")
    assert [values[0] for values in table.traits.values()] == [18.7, 4250, 1.085, 11.5]


def test_sheets_of_two_years_are_read_together_and_a_hidden_one_is_not(read):
    header = ["line", "year", "oil"]
    draft = [header, *([name, 2029, 0.5] for name in NAMES)]
    table = read(sheets(A=[header, ["a", 2030, 1.5]], B=[header, ["b", 2031, 2.5]], Draft=draft))
    assert (table.lines, table.cohorts, table.questions) == (["a", "b"], ["2030", "2031"], [])
    assert [(sheet.name, sheet.why) for sheet in table.layout.account] == [
        ("A", ""),
        ("B", ""),
        ("Draft", "hidden"),
    ]


def test_sheets_in_different_units_are_not_pooled(read):
    def table(unit, *lines):
        return [["line", "yield"], ["", unit], *([line, 5.5] for line in lines)]

    with pytest.raises(UserError, match="in kg/ha, and an earlier sheet in t/ha"):
        read(sheets(A=table("t/ha", "a", "b"), B=table("kg/ha", "c", "d")), sheets=["A", "B"])


def test_a_trial_list_with_gaps_on_two_sheets(tmp_path):
    first = [["Plot", "Rep", "Name"], [101, 1, "KS-1"], [102, 1, ""], [103, 1, "KS-4"]]
    (tmp_path / "next.xlsx").write_bytes(sheets(North=first, South=[["Variety"], ["KS-6"]]))
    names = read_names(tmp_path / "next.xlsx", hints=Hints(known_lines=set(NAMES)))
    assert names.lines == ["KS-1", "KS-4", "KS-6"]
    assert [question.answers[0].hints.sheets for question in names.questions] == [("North", "South")]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ["Hélène", "Crème 4"]),
        ("cp1250", ["Żytnia", "Mąkosza", "Řepka"]),
        ("cp1251", ["Ермак", "Скипетр"]),
        ("gb18030", ["西农979", "烟农19"]),
    ],
)
def test_names_in_a_code_page_are_shown_as_read(read, encoding, names):
    content = (TABLE + "".join(f"{name},70.{i},18.{i}\n" for i, name in enumerate(names))).encode(encoding)
    table = read(content)
    assert (table.lines[8:], table.layout.encoding) == (names, encoding)
    assert ", ".join(names) in table.assumed[0]
    assert read(content, encoding="latin-1").lines[8] == names[0].encode(encoding).decode("latin-1")


@pytest.mark.parametrize(
    ("hints", "message"),
    [
        ({"leave_out": ["40"]}, "no row 40"),
        ({"keep": ["Kestrel"]}, "no row Kestrel"),
        ({"cells": {"mass:x": "missing"}}, "no column"),
        ({"units": {"mass": "g"}}, "no trait mass"),
        ({"header_rows": (50, 50)}, "nothing in row 50"),
        ({"encoding": "klingon"}, "no encoding"),
    ],
)
def test_a_hint_is_obeyed_or_refused(read, hints, message):
    with pytest.raises(UserError, match=message):
        read(TABLE, **hints)


def test_hints_from_another_file_pass_over_what_is_not_there(read):
    table = read(TABLE, lenient=True, leave_out=["Mean", "KS-8", "2-3"], roles={"mass": "text"})
    assert table.lines == NAMES[2:7]


def test_a_trial_list_that_goes_on_in_a_second_column(tmp_path):
    (tmp_path / "next.csv").write_text(
        "Entry,Materiaali,No,Jatkuu\n11,KS-1,13,KS-5\n12,KS-2,14,KS-7\n15,KS-3,,\n"
    )
    hints = Hints(known_lines=set(NAMES))
    (question,) = read_names(tmp_path / "next.csv", hints=hints).questions
    yes, no = (read_names(tmp_path / "next.csv", hints=hints.plus(each.hints)) for each in question.answers)
    assert (yes.lines, no.lines) == ([*NAMES[:3], "KS-5", "KS-7"], NAMES[:3])
    assert not yes.questions + no.questions


def test_a_trait_that_is_typed_in_two_ways_is_one(read):
    assert list(read("line,trait,blup\na,oil,1.5\nb,Oil.,2.5\nc,oil,3.5\n").traits) == ["oil"]


def test_predictions_between_a_programs_remarks(read):
    rows = "".join(
        f" {name}   mass   {a}  0.3 E\n {name}   oil   {b}  0.2 E\n"
        for name, a, b in zip(NAMES, YIELDS, OILS, strict=True)
    )
    header = " Run 7 of the spring analysis\n\n Genotype  Trait  Predicted_Value  Standard_Error  Ecode\n"
    table = read(header + rows + " SED: Overall Standard Error of Difference  0.41\n")
    assert (table.lines, table.questions) == (NAMES, [])
    assert {name: values.tolist() for name, values in table.traits.items()} == {"mass": YIELDS, "oil": OILS}
