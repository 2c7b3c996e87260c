"""Rows and columns that only their structure gives away, under headers in other languages."""

import numpy as np
import pytest

from tests.storage.formats.test_questions import sheets

NAMES = [
    "Aino",
    "Bruna",
    "Calle",
    "Doris",
    "Eero",
    "Fanni",
    "Greta",
    "Heikki",
    "Ilona",
    "Jussi",
    "Kaisa",
    "Lauri",
]
CODES = [f"BO-{number}" for number in range(1, 13)]
VALUES = np.random.default_rng(3).normal([80, 12, 95], [6, 1, 8], (12, 3)).round(1)
HEADER = "lajike,sato,valkuainen,pituus\n"


def rows(names, values=VALUES):
    return "".join(f"{name},{','.join(map(str, own))}\n" for name, own in zip(names, values, strict=True))


def mean(label, values):
    return rows([label], [values.mean(axis=0).round(1)])


def test_the_means_of_groups_are_left_out_among_plain_names(read):
    early, late = (
        rows(NAMES[part], VALUES[part]) + mean(label, VALUES[part])
        for label, part in (("Ka aikaiset", slice(6)), ("Ka muut", slice(6, 12)))
    )
    table = read(HEADER + early + late)
    assert (table.lines, table.questions) == (NAMES, [])


@pytest.mark.parametrize("top", [mean("Keskiarvo", VALUES), "Kokeiden määrä,9,4,7\n"])
def test_a_summary_at_the_top_is_asked_about(read, top):
    table = read(HEADER + top + rows(NAMES))
    assert (table.lines, [question.rows for question in table.questions]) == (NAMES, [[2]])


def test_checks_far_from_the_lines_are_never_dropped_unasked(read):
    table = read(HEADER + rows(CODES) + "\nVanha maatiainen,41,17.5,150\nPitkä ruis,45,17,160\n")
    assert [question.rows for question in table.questions] == [[15], [16]]


def test_varieties_without_values_are_not_taken_for_headings(read):
    body = rows(CODES).replace("BO-7,", "Boreal Helmi,,,\nBO-7,")
    table = read(HEADER + "SW Magnifik,,,\n" + body)
    assert (len(table.lines), len(table.questions)) == (14, 2)


def test_a_word_alone_among_numbered_lines_is_asked_about(read):
    table = read(HEADER + rows(CODES).replace("BO-7,", "Myöhäiset,,,\nBO-7,"))
    assert [question.rows for question in table.questions] == [[8]]


def test_years_in_a_column_or_in_headings_are_offered_as_cohorts(read):
    years = ["2030"] * 6 + ["2031"] * 6
    dated = read("lajike,vuosi,a,b,c\n" + rows(map(",".join, zip(CODES, years, strict=True))))
    assert (dated.cohorts, list(dated.traits), len(dated.questions)) == (years, ["a", "b", "c"], 1)
    headed = HEADER + "Koe 2030,,,\n" + rows(CODES).replace("BO-7,", "Koe 2031,,,\nBO-7,")
    table = read(headed, leave_out=["2", "9"])
    assert (table.cohorts, len(table.questions)) == ([f"Koe {year}" for year in years], 1)


def test_plot_numbers_beside_entry_numbers_name_no_lines(read):
    entries = [3, 1, 6, 2, 5, 4, 2, 4, 1, 5, 3, 6]
    table = read("ruutu,jäsen,a,b,c\n" + rows(f"{plot},{entry}" for plot, entry in enumerate(entries, 101)))
    assert (table.kind, table.lines) == ("plots", list(map(str, entries)))
    assert "Which column names the lines" in table.questions[0].text


def test_the_last_measure_goes_by_a_date_with_slashes(read):
    table = read("line,when,rust\na,7/20/2031,7\na,6/1/2031,2\n", repeats={"": "last"})
    assert table.traits["rust"].tolist() == [7]


def test_a_trial_with_further_traits_is_offered_with_the_others(read):
    def trial(level, *more):
        plots = [
            [
                plot,
                plot // 4 + 1,
                CODES[(plot + level) % 4],
                level + plot / 3,
                *[plot * plot % 7 + 0.5] * len(more),
            ]
            for plot in range(8)
        ]
        return [["Plot", "Rep", "Line", "Yield", *more], *plots]

    table = read(sheets(Oulu=trial(50), Turku=trial(71, "Lodging", "Rust")))
    assert (len(table.lines), len(table.trials), len(table.questions)) == (16, 2, 1)


def test_sites_can_be_chosen_under_a_header_that_often_names_traits(read):
    body = "".join(f"{name},{site},{50.5 + at}\n" for site in "AB" for at, name in enumerate(CODES))
    assert len(read("line,variable,value\n" + body, roles={"variable": "env"}).trials) == 2


def test_header_rows_are_not_sought_on_a_cover_sheet(read):
    body = [
        ["Koe 2031"],
        [],
        ["Line", "Yield"],
        ["n", 12],
        *([name, 70.5 + at] for at, name in enumerate(CODES)),
    ]
    table = read(sheets(Cover=[["Made by", "Aino"]], Results=body), header_rows=(3, 4))
    assert (table.layout.sheet, table.lines) == ("Results", CODES)
