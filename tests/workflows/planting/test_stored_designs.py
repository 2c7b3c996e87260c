import csv
import io
from dataclasses import replace

import openpyxl
import pytest

from recommender.errors import UserError
from storage.formats.contents import Hints
from tests.awkward import CHECK, NAMES, accept_awkward, import_awkward
from tests.databases import on_both, on_sqlite
from tests.planting import (
    as_designed,
    every_plot,
    file_of,
    harvest,
    held,
    lines_text,
    request,
    sow,
    stored,
    the_list,
    values_of,
)
from tests.work import Work
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.catalogue.trials import trial_data
from workflows.exporting.design_files import design_files
from workflows.exporting.files import EXPORTS
from workflows.importing import removal, run
from workflows.importing.inventory import list_imports
from workflows.planting import storing
from workflows.planting.design import plots_by_line
from workflows.planting.request import SeedStock
from workflows.planting.stored import designs_of, harvests_of, out_of_date

pytestmark = on_sqlite


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode())))


def test_a_design_is_read_back_as_it_was_shown_and_is_the_field_book(listed):
    state = the_list(listed)
    unstored = rows_of(EXPORTS["fieldbook"].content(listed, state.selection))
    assert len(unstored) == 26
    assert [row["line"] for row in unstored if row["line"][0] == "L"] != [f"L{at:02}" for at in range(24)]
    shown = storing.draft(listed, state, request("alpha", stock=SeedStock(50, "Seed", (("L02", 150),))), None)
    storing.save(listed, state, shown, None)
    (design,) = stored(listed)
    assert replace(design, import_id=0) == shown
    assert [plots_by_line(design.fields)[name] for name in ("L00", "L01", "L02", "L03", "Apache")] == [
        1,
        0,
        3,
        4,
        4,
    ]
    assert out_of_date(listed, state, [design]) == ""
    book = rows_of(EXPORTS["fieldbook"].content(listed, state.selection))
    assert [(row["plot_id"], row["line"]) for row in book] == [
        (p.plot_id, p.line) for p in every_plot(design) if p.line
    ]
    needs = {row["line"]: row for row in rows_of(file_of(listed, design, "seed.csv"))}
    assert [float(needs["L03"][each]) for each in ("seed at North", "seed in all", "seed left")] == [
        100,
        200,
        700,
    ]
    assert {(each.year, each.design) for each in trial_data(listed).trials.values()} == {(2025, "alpha")}


@pytest.mark.parametrize(
    ("spelt", "header"),
    [
        (str, "plot_id,grain"),
        (str.lower, "Barcode,grain"),
        (lambda name: f"'{name.replace('-', ' – ')}", "Plot ID,grain"),
    ],
)
def test_a_harvest_of_ids_and_traits_comes_back_without_its_fillers(listed, design, upload, spelt, header):
    report = upload("harvest.csv", harvest(design, spelt, header))
    assert held(listed) == as_designed(design)
    assert len(trial_data(listed).layout) == 104
    assert "4 plots that the design has as fillers" in " ".join(report.dropped)


def test_the_workbook_comes_back_and_a_second_file_adds_and_corrects(listed, design, upload, tmp_path):
    path, values = tmp_path / "book.xlsx", values_of(design)
    path.write_bytes(file_of(listed, design, ".xlsx"))
    assert not run.import_files(listed, [path])[0].stored
    book = openpyxl.load_workbook(path)
    for at, row in enumerate(list(book.active.values), start=1):
        book.active.cell(at, len(row) + 1, values.get(row[0], "grain"))
    book.save(path)
    run.import_files(listed, [path])
    assert held(listed) == as_designed(design)

    first, second = list(values)[:2]
    upload("later.csv", f"plot_id,grain,protein\n{first},99,11.5\n{second},,12.5\n{design.code}-1-999,1,1\n")
    assert [held(listed)[each][-1] for each in (first, second)] == [99, values[second]]
    assert [each[-1] for each in held(listed, "protein").values()] == [11.5, 12.5]
    assert len(trial_data(listed).layout) == 104


@pytest.mark.parametrize("form", ["table", "database"])
def test_field_books_own_exports_come_back(listed, design, upload, form):
    header, *rows = file_of(listed, design, "fieldbook.csv").decode().splitlines()
    values = values_of(design)
    if form == "table":
        text = [f"{header},grain", *(f"{row},{values[row.split(',')[0]]}" for row in rows)]
    else:
        tail = "2025-07-30 10:00:00.000+02:00,Ana,52.1 ; 5.2,1"
        text = [f"{header},trait,value,timestamp,person,location,number"]
        text += [f"{row},grain,{values[row.split(',')[0]]},{tail}" for row in rows]
    upload(f"2025-07-30-10-11-12_field_{form}.csv", "\n".join(text))
    assert held(listed) == as_designed(design)
    assert len(trial_data(listed).trials) == 2


def test_no_value_goes_to_another_plot_of_the_same_number_or_place(listed, design, upload):
    north, south = (field.sown for field in design.fields)
    values, rows = values_of(design), [*north[2:], *south[:2]]
    lines = (f"{p.plot_id},{p.plot},{p.col},{p.row},{values[p.plot_id]}" for p in rows)
    report = upload("combine.csv", "\n".join(["plot_id,plot,row,col,grain", *lines]))
    assert held(listed) == {p.plot_id: as_designed(design)[p.plot_id] for p in rows}
    assert "The design's row and column stand" in report.warnings[0]


def test_a_plot_sown_with_another_line_is_corrected_but_a_mangled_name_is_not(listed, design, upload):
    values, plots = values_of(design), design.fields[0].sown

    def text(names):
        rows = (f"{p.plot_id},{names.get(at, p.line)},{values[p.plot_id]}" for at, p in enumerate(plots))
        return "\n".join(["plot_id,line,grain", *rows])

    with pytest.raises(UserError, match="sorted alone"):
        upload("sorted.csv", text(dict(enumerate(sorted(p.line for p in plots)))))
    report = upload("resown.csv", text({0: "L29", 1: "1.00E+05"}))
    assert [held(listed)[p.plot_id][1] for p in plots] == ["L29", *(p.line for p in plots[1:])]
    assert "Sown with another line" in report.changed[0]


def test_a_garbled_id_beside_a_line_makes_no_trial_of_its_own(listed, design, upload):
    values, (first, *rest) = values_of(design), design.fields[0].sown
    rows = (f"{p.plot_id},{p.line},{values[p.plot_id]}" for p in rest)
    report = upload(
        "harvest.csv", "\n".join(["plot_id,line,grain", f"P{first.plot},{first.line},104.5", *rows])
    )
    assert report.dropped[-1] == "1 plot that the design does not have: P101."
    assert held(listed) == {p.plot_id: as_designed(design)[p.plot_id] for p in rest}


def test_a_plot_named_twice_is_asked_about_and_strange_ids_are_refused(listed, design, upload):
    first = every_plot(design)[0].plot_id
    with pytest.raises(UserError, match="several values"):
        upload("twice.csv", f"{harvest(design)}{first.lower()},50\n")
    with pytest.raises(UserError, match="no line's plot in the design"):
        upload("wrong.csv", harvest(design, lambda name: f"{name}0"))
    upload("twice.csv", f"{harvest(design)}{first.lower()},50\n", hints=Hints(repeats={"": "mean"}))
    assert held(listed)[first][-1] == 75


def test_ids_of_the_plots_that_seed_came_from_are_no_harvest(listed, design, upload):
    rows = (f"{p.line},Hill,2026,{p.rep},{p.plot_id},{p.plot / 7}" for p in design.fields[0].sown)
    upload("next.csv", "\n".join(["line,location,year,rep,source,grain", *rows]))
    assert harvests_of(listed, design) == []


def test_awkward_names_stay_text_in_every_file_and_come_back(empty, tmp_path):
    import_awkward(empty, tmp_path)
    state = accept_awkward(empty).state
    storing.save(empty, state, storing.draft(empty, state, request("rcbd", NAMES), None), None)
    (design,) = designs_of(empty, state)
    book, app, printed_map, seed, labels = (file.content() for file in design_files(empty, state, design))
    assert {row["line"] for row in rows_of(app)} == {*NAMES, CHECK}
    assert b"\n'=1+1," in seed
    assert all(b"<b>" not in page and b"&lt;b&gt;x&lt;/b&gt; A*B*C" in page for page in (printed_map, labels))
    sheets = openpyxl.load_workbook(io.BytesIO(book))
    assert {cell.data_type for sheet in sheets for row in sheet for cell in row} <= {"s", "n"}
    for at, row in enumerate(list(sheets.active.values), start=1):
        sheets.active.cell(at, len(row) + 1, values_of(design).get(row[0], "grain"))
    sheets.save(tmp_path / "book.xlsx")
    (report,) = run.import_files(empty, [tmp_path / "book.xlsx"])
    assert (report.warnings, trial_data(empty).values.count().to_dict()) == ([], {"grain": 60})


def test_a_further_trial_takes_only_the_seed_that_is_left(listed):
    first, second = (sow(listed, "rcbd", ["North"], stock=SeedStock(each, "seed")) for each in (400, 100))
    assert [plots_by_line(each.fields)["L05"] for each in (first, second)] == [2, 1]
    assert [each.fields[0].env for each in stored(listed)] == ["North_2025", "North_2025 (2)"]


def test_seed_in_store_limits_the_plots_and_is_no_trait(empty, upload):
    upload("lines.csv", lines_text().replace("yield,seed", "Seed yield,Seed in store (g)"))
    assert [each.name for each in load_cohort(empty, find_cohort(empty, "2024").id).traits] == ["Seed yield"]
    plots = plots_by_line(sow(empty, "rcbd", stock=SeedStock(50, "Seed in store (g)")).fields)
    assert [plots[name] for name in ("L00", "L01", "L02")] == [1, 0, 4]


def test_a_colleagues_list_has_its_own_design_and_a_changed_list_is_told(listed):
    hers, his = Work(listed.acting_as("Ana"), "2024"), Work(listed.acting_as("Ben"), "2024")
    hers.decide("accept", "L03", "L04", "L05")
    hers.mark("L06", "accept", destination="parent")
    design = sow(hers.workspace, "rcbd")
    assert set(plots_by_line(design.fields)) == {"L03", "L04", "L05", "Apache", "Julius"}
    assert designs_of(his.workspace, his.state) == []
    hers.mark("L03", "reject")
    assert out_of_date(listed, hers.state, [design]) == "In the design, but no longer in the list: L03."


@on_both
def test_a_design_moves_with_its_programme_and_outlives_its_cohort(listed, design, upload, moved):
    upload("harvest.csv", harvest(design))
    there = moved(listed)
    assert replace(stored(there)[0], import_id=0) == replace(design, import_id=0)
    assert held(there) == as_designed(design)
    assert "harvest.csv" in removal.remove_import(there, stored(there)[0].import_id, confirmed=False)[1]
    removal.remove_import(there, list_imports(there)[-1].id, confirmed=True)
    assert harvests_of(there, stored(there)[0]) == []
    removal.remove_import(there, stored(there)[0].import_id, confirmed=True)
    assert (stored(there), trial_data(there).trials) == ([], {})
    removal.remove_cohort(listed, find_cohort(listed, "2024").id, confirmed=True)
    assert trial_data(listed).values["grain"].count() == 104
