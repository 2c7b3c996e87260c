"""The next trial's page, and its labels as they come out of the printer."""

import csv
import io
from contextlib import closing

import numpy as np
import pypdfium2
import pytest
import zxingcpp
from playwright.sync_api import expect

from recommender.simulation import Design
from recommender.simulation.traits import YIELD
from storage.database import Database
from tests.browser.crossing import CrossDesk
from tests.browser.main_job import start_selecting
from tests.browser.navigating import at_rest, choose, type_in, unfold, visit
from tests.databases import on_sqlite
from tests.planting import every_plot, lines_text, sow, stored, the_list
from tests.programmes import fill
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.exporting.design_files import SHEETS, design_files
from workflows.planting.simulated import simulated_harvest

DOTS_AN_INCH = 150
PATIENCE = 180_000
MAP_CELLS = """
[...document.querySelectorAll(".be-map td")].map((cell) => [...cell.childNodes].map((n) => n.textContent))
"""


@on_sqlite
@pytest.mark.parametrize("paper", SHEETS)
def test_every_printed_label_is_read_by_another_library_and_lies_on_its_sticker(page, empty, upload, paper):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("only Chromium prints to a file")
    upload("lines.csv", lines_text(accepted=14).replace("L05", "<b>KWS-2024/0815//Julius*2/Apache-03"))
    design, sheet = sow(empty, "rcbd", ["North"], cols=7), SHEETS[paper]
    page.set_content(design_files(empty, the_list(empty), design, paper)[-1].content().decode())
    found, size = {}, sheet.across * sheet.down
    with closing(pypdfium2.PdfDocument(page.pdf(prefer_css_page_size=True))) as printed:
        assert len(printed) == 2
        for number, leaf in enumerate(printed):
            text = leaf.get_textpage()
            for code in zxingcpp.read_barcodes(leaf.render(DOTS_AN_INCH / 72).to_pil()):
                corner = code.position.top_left
                x, y = (25.4 * each / DOTS_AN_INCH for each in (corner.x, corner.y))
                across, down = (
                    int((x - sheet.left) // (sheet.width + sheet.gap)),
                    int((y - sheet.top) // sheet.height),
                )
                left, top = sheet.left + across * (sheet.width + sheet.gap), sheet.top + down * sheet.height
                edges = np.array([left, -top - sheet.height, left + sheet.width, -top]) * 72 / 25.4
                sticker = text.get_text_bounded(*(edges + np.array([0, 1, 0, 1]) * leaf.get_height()))
                # PDFium gives a hyphen that ends a row as a control character.
                sticker = sticker.replace("\x02", "-")
                found[number * size + down * sheet.across + across] = code.text, "".join(sticker.split())
    plots = every_plot(design)
    assert [found[at][0] for at in sorted(found)] == [plot.plot_id for plot in plots]
    for at, plot in enumerate(plots):
        assert found[at][1].startswith(f"{plot.plot}{''.join((plot.line or 'Filler').split())}North_2025")
        assert plot.plot_id in found[at][1]


def press(page, label):
    at_rest(page, page.get_by_role("button", name=label).click)


def on_the_map(page):
    """Each plot's line, by its number."""
    expect(page.get_by_role("button", name="Randomise again")).to_be_visible()
    at_rest(page)
    return {int(number): line for number, line in page.evaluate(MAP_CELLS)}


def downloaded(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return list(csv.DictReader(io.StringIO(started.value.path().read_text(encoding="utf-8-sig"))))


def select(page, cohort, count):
    """Accepts the first lines that the model shows."""
    visit(page, "home")
    choose(page, "Cohort", f"{cohort} (", exact=False)
    at_rest(page)
    desk = start_selecting(page, count)
    accepted = [desk.press("a") for _ in range(count)]
    desk.settled()
    return accepted


def harvest_and_fill(page, programme, design, folder):
    """The simulated field's plot ids and traits are uploaded, and go on into the next cohort."""
    table = simulated_harvest(programme, design)
    with (folder / "harvest.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["plot_id", *table.traits], *zip(table.lines, *table.traits.values(), strict=True)]
        )
    page.get_by_role("link", name="Upload the harvest").click()
    page.locator("input[type=file]").set_input_files(folder / "harvest.csv")
    page.get_by_role("button", name="Import 1 file").click()
    page.get_by_role("button", name="On to the next stage").click()
    expect(page.get_by_text("It has data, so it cannot be randomised again")).to_be_visible()
    expect(page.get_by_role("button", name="Change the design")).to_have_count(0)
    page.get_by_role("link", name="See the trial results").click()
    expect(page.get_by_role("heading", name="Trial results")).to_be_visible()
    for field in design.fields:
        expect(page.get_by_text(field.env).first).to_be_attached(timeout=PATIENCE)
    visit(page, "planting")
    page.get_by_role("button", name="Fill the next stage's cohort").click()
    expect(page.get_by_text("now has 4 predicted columns")).to_be_visible(timeout=PATIENCE)


def yields_in(workspace, name):
    cohort = load_cohort(workspace, find_cohort(workspace, name).id)
    column = [trait.name for trait in cohort.traits].index("Grain yield genetic value")
    return {cohort.names[row]: cohort.values[row, column] for row in np.flatnonzero(~cohort.is_check)}


def test_two_years_from_the_first_selection_to_the_crosses(page, serve, tmp_path):
    with closing(Database(tmp_path / "years.sqlite")) as database:
        workspace = ensure_programme(database, LocalOwner())
        programme = fill(workspace, Design(sizes=(48, 64), markers=120, first_year=2023))
        lines = programme.cohorts["2024"]
        true_yield = dict(zip(lines.names, lines.true_values[:, YIELD], strict=True))
        page.goto(serve(database.name).url)
        at_rest(page)

        # The first year has too few plots for two replicates, and one line is short of seed.
        first = select(page, "2024", 18)
        visit(page, "planting")
        type_in(page.get_by_label("Sites, one in each row"), "Hill\nValley\nCoast")
        type_in(page.get_by_label("Plots available"), 7)
        expect(page.get_by_role("alert")).to_contain_text("need at least 12 plots")
        type_in(page.get_by_label("Plots available"), 30)
        expect(page.get_by_text("Why this design")).to_contain_text("too few plots for two replicates")
        unfold(page, "Seed in store")
        type_in(page.get_by_label("Seed for one plot"), "50")
        type_in(page.get_by_label("Or type or paste"), f"{first[0]} 120")
        unfold(page, "Year and randomisation")
        type_in(page.get_by_role("spinbutton", name="Random seed"), 1)
        shown = on_the_map(page)
        press(page, "Store this design")
        book = downloaded(page, "For the Field Book app")
        assert {int(row["plot"]): row["line"] for row in book if row["env"] == "Hill_2025"} == {
            number: line for number, line in shown.items() if line != "Filler"
        }
        assert {row["line"] for row in book if row["is_check"] == "0"} == set(first)
        assert [row["line"] for row in book].count(first[0]) == 2
        harvest_and_fill(page, programme, stored(workspace)[0], tmp_path)

        # The second year's design is changed before it is sown.
        second = select(page, "2025 Stage 2", 8)
        visit(page, "planting")
        expect(
            page.get_by_text("Randomised complete blocks: 8 lines and 3 checks at 3 sites")
        ).to_be_visible()
        press(page, "Store this design")
        (void,) = stored(workspace, "2025 Stage 2")
        press(page, "Change the design")
        before = on_the_map(page)
        press(page, "Randomise again")
        expect(page.get_by_text(f"whose ids begin with {void.code}")).to_be_visible()
        assert on_the_map(page) != before
        unfold(page, "Year and randomisation")
        type_in(page.get_by_role("spinbutton", name="Random seed"), 2)
        press(page, "Replace the design")
        (design,) = stored(workspace, "2025 Stage 2")
        assert (design.year, design.request.seed) == (2026, 2)
        harvest_and_fill(page, programme, design, tmp_path)

        after_one, after_two = (yields_in(workspace, name) for name in ("2025 Stage 2", "2026 Stage 3"))
        assert (after_one.keys(), after_two.keys()) == (set(first), set(second))
        assert np.corrcoef([(after_one[line], true_yield[line]) for line in first], rowvar=False)[0, 1] > 0.5
        assert all(np.isfinite(value) and value != after_one[line] for line, value in after_two.items())

        parents = select(page, "2026 Stage 3", 4)
        desk = CrossDesk(page).start(3).accept_the_rest()
        crosses = list(csv.DictReader(io.StringIO(desk.download().decode("utf-8-sig"))))
        assert len(crosses) == 3
        assert {row[parent] for row in crosses for parent in ("female", "male")} <= set(parents)
