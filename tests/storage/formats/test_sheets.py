"""One small table, saved and typed in many ways."""

import datetime
import gzip
import io
import unicodedata
import zipfile

import numpy as np
import pytest
import xlsxwriter

from recommender.errors import UserError
from storage.formats import telling, text
from storage.formats.out.tables import Table
from storage.formats.out.workbook import Worksheet, workbook_bytes

HEADER = ["Genotype", "Cross", "Yield", "FHB", "Keep"]
ROWS = [
    ["Köln 1", "A/B", 6120.5, -0.25, "yes"],
    ["007", "A/B", 980.25, 1.5, "no"],
    ["NA", "C/D", 5002.0, 0.125, "no"],
    ["Max", "C/D", 7400.75, 2.0, "yes"],
]


def written(rows=(HEADER, *ROWS), separator=",", number=str):
    return "".join(
        separator.join(number(c) if isinstance(c, float) else c for c in row) + "\n" for row in rows
    )


def european(value):
    return f"{value:,}".translate(str.maketrans(",.", ".,"))


def workbook(fill):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        fill(book)
    return stream.getvalue()


def put(sheet, rows, top=0, left=0):
    for number, row in enumerate(rows, top):
        sheet.write_row(number, left, row)


def among_other_sheets(book):
    put(book.add_worksheet("Read me"), [["Harvest 2024"], ["Ask in the office before changing anything"]])
    book.add_worksheet("Empty")
    put(book.add_worksheet("h2"), [["trait", "h2"], ["Yield", 0.4], ["FHB", 0.6]])
    put(book.add_worksheet("List"), [["Stage 2"], [], HEADER, *ROWS, [], ["Mean", "", 4875.9, 0.8]], 1, 2)


def with_merged_crosses(book):
    sheet = book.add_worksheet()
    sheet.merge_range(2, 2, 3, 2, "A/B")
    sheet.merge_range(4, 2, 5, 2, "C/D")
    put(sheet, [HEADER], 1, 1)
    put(sheet, [row[:1] for row in ROWS], 2, 1)
    put(sheet, [row[2:] for row in ROWS], 2, 3)


def zipped(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("lines.csv", content)
        archive.writestr("__MACOSX/._lines.csv", b"\0")
    return stream.getvalue()


SAME = {
    "plain": written(),
    "tabs": written(separator="\t"),
    "bars": written(separator="|"),
    "decimal commas": written(separator=";", number=lambda value: str(value).replace(".", ",")),
    "thousands points": written(separator=";", number=european),
    "thousands commas": written(number=lambda value: f'"{value:,}"'),
    "thousands spaces": written(separator="\t", number=lambda value: european(value).replace(".", "\u00a0")),
    "typographic minus": written(number=lambda value: str(value).replace("-", "−")),
    "exponents": written(number=lambda value: f"{value:.8E}"),
    "cp1252": written().encode("cp1252"),
    "utf-16": written(separator="\t").encode("utf-16"),
    "byte order mark": written().encode("utf-8-sig"),
    "macOS accents": unicodedata.normalize("NFD", written()),
    "bare CR": written().replace("\n", "\r"),
    "gzip": gzip.compress(written().encode(), mtime=0),
    "zip": zipped(written()),
    "spaces around cells": written(separator=" , "),
    "trailing separators": written().replace("\n", ",\n") + ",,,,,\n",
    "header one longer": written().replace("Keep", "Keep,"),
    "blank rows": written().replace("\n", "\n\n"),
    "titles": "sep=,\nStage 2, north\nVariety:,all\nExported,2024-08-01\n\n" + written(),
    "units row": written([HEADER, ["", "", "kg/ha", "(1-9)", ""], *ROWS]),
    "groups above": written([["Line data", "", "GEBVs", "", ""], HEADER, *ROWS]),
    "header repeated": written([HEADER, *ROWS[:2], HEADER, *ROWS[2:]]),
    "summaries": written() + "Mean,,4875.9,0.8,\nLSD (0.05),,310,0.2,\nCV %,,7,12,\n* Sown late in block 2\n",
    "statistics after a gap": written() + "\nSD,,310,0.2,\n",
    "family means": written([HEADER, *ROWS[:2], ["Family mean", "A/B", 3550.0, 0.6, ""], *ROWS[2:]]),
    "columns reversed": written([row[::-1] for row in (HEADER, *ROWS)]),
    "ranks and entry numbers": written(
        [
            ["Rank", "Entry", *HEADER, "Yield rank"],
            *([f"{i}", f"{9 - i}", *row, "1"] for i, row in enumerate(ROWS)),
        ]
    ),
    "R row numbers": written([HEADER, *([f"{i}", *row] for i, row in enumerate(ROWS, 1))]),
    "workbook": workbook(among_other_sheets),
    "merged cells": workbook(with_merged_crosses),
}


@pytest.mark.parametrize("way", SAME)
def test_the_same_table_however_it_was_saved(read, way):
    table = read(SAME[way])
    assert table.lines == [row[0] for row in ROWS]
    assert table.families == [row[1] for row in ROWS]
    assert {name: values.tolist() for name, values in table.traits.items()} == {
        "Yield": [row[2] for row in ROWS],
        "FHB": [row[3] for row in ROWS],
    }
    assert table.decisions == ["accept", "reject", "reject", "accept"]
    assert not table.questions


def test_every_sheet_row_and_column_is_accounted_for(read):
    layout = read(SAME["workbook"], roles={"FHB": "ignore"}).layout
    assert telling.used(layout) == [
        'Header in row 4, data in rows 5-8 of sheet "List".',
        'Columns: "Genotype" as line; "Cross" as family; "Yield" as trait; "Keep" as decision.',
    ]
    assert telling.left_out(layout) == [
        'Left out as a different table, sheets "Read me", "h2".',
        'Left out as a title, row 2 of sheet "List": "Stage 2".',
        'Left out as a summary, row 10 of sheet "List": "Mean".',
        'Left out as you asked, column "FHB".',
    ]


def test_a_sheet_can_be_chosen(read):
    table = read(SAME["workbook"], sheets=["H2"])
    assert (table.layout.sheet, table.layout.sheets) == ("h2", ["Read me", "h2", "List"])
    with pytest.raises(UserError, match="Choose from Read me, h2, List"):
        read(SAME["workbook"], sheets=["2023"])


def test_numbers_and_dates_in_a_workbook_stay_labels(read):
    def fill(book):
        sheet = book.add_worksheet()
        put(
            sheet,
            [["line", "cohort", "family", "sown", "gravity"], [1001, 2016, 7, "", 1.085], [12.5, 2016, 7]],
        )
        sheet.write_datetime(1, 3, datetime.date(2015, 10, 2), book.add_format({"num_format": "d/m/yy"}))

    table = read(workbook(fill))
    assert (table.lines, table.cohorts, table.families) == (["1001", "12.5"], ["2016"] * 2, ["7"] * 2)
    assert table.texts == {"sown": ["2015-10-02", ""]}
    assert table.traits["gravity"][0] == 1.085


def test_headings_over_several_columns_join_their_sub_headings(read):
    table = read("Line,Yield,,Protein\n,North,South,%\na,1.5,2.5,11\nb,2,3,12\n")
    assert list(table.traits) == ["Yield North", "Yield South", "Protein"]


def test_an_accent_far_down_a_file_sets_its_encoding(read, monkeypatch):
    monkeypatch.setattr(text, "CHUNK", 64)
    content = "line,yield\n" + "".join(f"L{i},1\n" for i in range(50)) + "Müller,2\n"
    for encoding in ("cp1252", "utf-8", "utf-16"):
        assert read(content.encode(encoding)).lines[-1] == "Müller"


@pytest.mark.parametrize(
    ("separator", "cells", "other", "hints", "expected"),
    [
        (";", ["1,234", "2,500"], "1", {}, [1.234, 2.5]),
        (",", ["1.234", "2.500"], "1", {}, [1.234, 2.5]),
        ("\t", ["1,234", "987"], "0.5", {}, [1234, 987]),
        (";", ["1.234", "987"], "0,5", {}, [1234, 987]),
        (";", ["1.234", "0.987"], "1", {}, [1.234, 0.987]),
        ("\t", ["1,234", "2,500"], "1", {"decimal": ","}, [1.234, 2.5]),
        ("\t", ["1,234", "2,500"], "1", {"decimal": "."}, [1234, 2500]),
        (",", ["12%", "7.5 %"], "1", {}, [12, 7.5]),
        (",", ["80 cm", "92 cm"], "1", {}, [80, 92]),
        (",", ["(1.5)", "2-"], "1", {}, [-1.5, -2]),
        (",", ["3", "n/a", ".", "#DIV/0!", "-"], "1", {}, [3, np.nan, np.nan, np.nan, np.nan]),
        (",", ["3", "-999", "5"], "1", {}, [3, np.nan, 5]),
        (",", ["3", "-9", "-6"], "1", {}, [3, -9, -6]),
    ],
)
def test_numbers(read, separator, cells, other, hints, expected):
    rows = [["line", "value", "other"], *([f"L{i}", cell, other] for i, cell in enumerate(cells))]
    np.testing.assert_array_equal(read(written(rows, separator), **hints).traits["value"], expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("line,yield\na,5,5\nb,6,1\nc,7,0\nd,7,2\n", "such as a decimal comma"),
        ("Hello Kim,\nthe seed went out on Monday\nand should be with you soon\nSam\n", "holds sentences"),
        ("line,yield,oil\na,1,2\nb,1,5,2\nc,3,4\n", "row 3 has 4 cells where the header has 3"),
        ("line,yield,oil\na,1,2\nb,3,4\nc,5", "row 4 has 2 cells"),
        ('line,yield,note\na,1,"tall\nb,3,x\nc,5,y\n', "row 2: a cell opens a quotation mark"),
        ('line,note,yield\na,"tall,1\nb,x,3\nc,"y",5\nd,z,6\n', "row 2: a cell opens a quotation mark"),
        ("line,yield\n", "no rows"),
        ("<html>\n<table>\n", "web page"),
        ("\n,,\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a table or a genotype file"),
        (SAME["gzip"][:-12], "damaged or cut short"),
        (SAME["workbook"][:-200], "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_refusals_name_file_and_cause(read, content, message):
    with pytest.raises(UserError, match=message) as refusal:
        read(content)
    assert str(refusal.value).startswith("data.csv")


def test_notes_may_hold_separators_and_line_breaks(read):
    table = read('line,yield,note\na,1,"tall, late;\nlodged, a little"\nb,2\n')
    assert table.notes == ["tall, late;\nlodged, a little", ""]


def test_repeated_headers_keep_both_columns(read):
    assert list(read("line,yield,yield\na,1,2\n").traits) == ["yield", "yield (2)"]


def test_nul_in_a_workbook_is_dropped(read):
    table = Table(["line", "yield"], [["Alba\0", 1.5], ["Corin", 2.5]])
    assert read(workbook_bytes({"Lines": Worksheet(table)})).lines == ["Alba", "Corin"]
