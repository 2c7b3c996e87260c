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
    assert not read(HEADER + rows(CODES).replace("BO-7,", "BO-0,,,\nBruna,,,\nBO-7,")).questions
    assert not read(HEADER + "Aino,80,12,90\n" + rows(CODES).replace("BO-7,", "Bruna,,,\nBO-7,")).questions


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


def test_a_pivot_table_has_its_means_above_its_lines(read):
    parts = (("Aino/Bruna", slice(6)), ("Calle/Doris", slice(6, 12)))
    table = read(
        HEADER + "".join(mean(cross, VALUES[part]) + rows(CODES[part], VALUES[part]) for cross, part in parts)
    )
    assert (table.lines, table.questions) == (CODES, [])


def test_a_table_pasted_under_another_may_have_its_columns_in_another_order(read):
    second = "lajike,pituus,valkuainen,sato\n" + rows(CODES[6:], VALUES[6:, ::-1])
    table = read(HEADER + rows(CODES[:6], VALUES[:6]) + second)
    assert (table.traits["sato"].tolist(), table.questions) == (VALUES[:, 0].tolist(), [])


@pytest.mark.parametrize(
    ("header", "levels"), [("Rep", ["1", "2", "Ka"]), ("Site", ["Oulu", "Turku", "Yli"])]
)
def test_each_lines_mean_is_no_further_plot(read, header, levels):
    pairs = zip(CODES, VALUES[:, 0], VALUES[:, 2], strict=True)
    body = (
        f"{name},{level},{value:.1f}\n"
        for name, a, b in pairs
        for level, value in zip(levels, (a, b, (a + b) / 2), strict=True)
    )
    table = read(f"Line,{header},Yield\n" + "".join(body))
    assert table.traits["Yield"].tolist() == VALUES[:, [0, 2]].ravel().tolist()


def test_a_family_beside_its_first_line_alone_is_asked_about(read):
    text = "family,line,a,b,c\n" + rows(
        f"{'' if at % 6 else f'F{at}'},{name}" for at, name in enumerate(CODES)
    )
    table = read(text)
    assert table.families == ["F0"] * 6 + ["F6"] * 6
    above, none = (read(text, cells=answer.hints.cells) for answer in table.questions[0].answers)
    assert (above.families, none.families.count(""), above.questions + none.questions) == (
        table.families,
        10,
        [],
    )


def test_errors_and_limits_of_detection_leave_a_column_a_trait(read):
    table = read("line,oil,toxin\na,41.5 ± 0.8,<0.2\nb,43.0±1.1,<0.2\nc,40.2 ± 0.9,1.4\n")
    assert table.traits["oil"].tolist() == [41.5, 43, 40.2]
    assert ['"<0.2"' in question.text for question in table.questions] == [True]


def test_the_base_of_relative_values_is_asked_about(read):
    table = read(HEADER + rows(NAMES) + "100 = kg/ha,84.1,12.9,88\n")
    assert (table.lines, len(table.questions)) == (NAMES, 1)
