"""The Markers and Names tabs with two years' files that share a tube's name."""

import re

from playwright.sync_api import expect

from storage.database import Database
from tests import genotype_files
from tests.browser.navigating import at_rest, choose, unfold
from workflows.catalogue.marker_years import file_years
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import run
from workflows.importing.markers import naming


def test_a_map_a_year_and_one_file_s_sample_are_settled_on_screen(page, serve, tmp_path):
    workspace = ensure_programme(Database(tmp_path / "data.sqlite"), LocalOwner())
    rows = [f"W{year}-{n},{year},{n}" for year in (2024, 2025) for n in range(21)]
    paths = [tmp_path / "lines.csv"]
    paths[0].write_text("\n".join(["line,cohort,yield", *rows]))
    for year in (2024, 2025):
        panel = genotype_files.random_panel(
            0, 90, seed=year, lines=[*(f"W{year}-{n}" for n in range(20)), "Tube 9"]
        )
        paths.append(genotype_files.numeric(panel, tmp_path).rename(tmp_path / f"lab {year}.csv"))
    run.import_files(workspace, paths)
    (tmp_path / "map.csv").write_text(
        "marker,chr,cM\n" + "".join(f"snp{n},{n % 3 + 1}A,{n}\n" for n in range(90))
    )
    url = serve(tmp_path / "data.sqlite").url

    def click(role, name):
        at_rest(page)
        page.get_by_role(role, name=name, exact=role == "tab" or name == "Match").click()

    page.goto(f"{url}/upload")
    page.locator("input[type=file]").set_input_files(tmp_path / "map.csv")
    expect(page.get_by_text("90 of the 90 markers in your files are on this map.")).to_be_visible()
    click("button", "Import 1 file")
    expect(page.get_by_text("Look at the data")).to_be_visible()

    page.goto(f"{url}/data")
    click("tab", "Markers")
    expect(page.get_by_text("are placed in cM, on 3 chromosomes")).to_be_visible()
    expect(page.get_by_role("row", name=re.compile("Tube 9 lab 2025.csv .* not used"))).to_be_visible()
    unfold(page, "Correct a file's year")
    choose(page, "Year of import 2", "2025")
    expect(page.get_by_role("row", name="lab 2024.csv 2025 21")).to_be_visible()
    assert list(file_years(workspace).values()) == [2025, 2025]

    click("tab", "Names")
    choose(page, "is the line", "W2025-20")
    click("button", "Match")
    expect(page.get_by_text("Tube 9 of lab 2025.csv is W2025-20.")).to_be_visible()
    assert [own.unmatched for own in naming.compare_names(workspace).files.values()] == [["Tube 9"], []]
    workspace.database.close()
