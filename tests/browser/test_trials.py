"""From plots to a line's record, by way of all the pages on trials."""

from contextlib import closing

import openpyxl
import pandas as pd
from playwright.sync_api import expect

from storage.database import Database
from tests.browser.desk import Desk
from tests.browser.finishing import download
from tests.browser.navigating import at_rest, choose, visit
from tests.series import SeriesPlan, plot_file, simulate_series
from tests.work import Work
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing.run import import_files

PLAN = SeriesPlan(lines=16, checks=2, sites=3, years=3, genetic=2, soil=1, kept=0.4, gain=2)
AWKWARD = "A*B*<i>C"


def fill(workspace, folder):
    """One trial is in another unit, and a plot has lost its decimal point. Returns the true plots."""
    plots = pd.read_csv(plot_file(simulate_series(PLAN, 1)[0], folder / "plots.csv"))
    tested = plots[plots["is_check"] == 0].groupby("year")["line"].agg(set)
    plots["line"] = plots["line"].replace(min(tested[2021] & tested[2022]), AWKWARD)
    spoilt = plots.assign(**{"yield": plots["yield"] * plots["env"].map({"S1 2022": 0.1}).fillna(1)})
    spoilt.loc[plots.index[-1], "yield"] *= 10
    spoilt.to_csv(folder / "plots.csv", index=False)
    lines = plots[plots["year"] == 2021].groupby("line")[["is_check", "yield"]].mean()
    lines.assign(cohort=2021, is_check=lines["is_check"].astype(int)).to_csv(folder / "lines.csv")
    import_files(workspace, [folder / "lines.csv", folder / "plots.csv"])
    return plots


def click(page, name, role="button"):
    at_rest(page, page.get_by_role(role, name=name).first.click)


def test_the_trials_pages_and_a_lines_record(page, serve, tmp_path):
    with closing(Database(tmp_path / "trials.sqlite")) as database:
        workspace = ensure_programme(database, LocalOwner())
        plots = fill(workspace, tmp_path)
        work = Work(workspace, "2021")
        kept = set(plots.query("year == 2022 and not is_check")["line"]) & set(work.cohort.names)
        work.decide("accept", *kept)
    server = serve(tmp_path / "trials.sqlite")
    page.goto(f"{server.url}/trials")
    headings = page.locator(".be-means thead")
    expect(page.get_by_text("Is it in another unit?")).to_be_visible()
    expect(headings).not_to_contain_text("S1 2022")
    click(page, "Multiply by 10 ")
    expect(headings).to_contain_text("S1 2022")
    expect(page.locator(".be-means tbody")).to_contain_text(AWKWARD)
    mean = plots.query("env == 'S1 2022'")["yield"].mean()
    expect(page.locator(".be-means tfoot tr").first).to_contain_text(f"{mean:.1f}")
    book = openpyxl.load_workbook(download(page, "Excel workbook", tmp_path / "trials.xlsx"))
    assert book.sheetnames == ["2022", "Trials", "Notes"]

    click(page, "Suspect plots", "tab")
    expect(page.get_by_text("Several times off, not used")).to_be_visible()
    page.locator(".st-key-plots-suspect").get_by_role("button", name="Leave out").first.click()
    settled = page.locator(".st-key-plots-settled")
    expect(settled).to_contain_text("Left out")
    at_rest(page)
    settled.get_by_role("button", name="Keep").click()
    expect(settled).to_contain_text("Kept")
    at_rest(page)
    settled.get_by_role("button", name="Leave out").click()
    expect(settled).to_contain_text("Left out")

    at_rest(page, page.get_by_role("tab", name="Trials", exact=True).click)
    expect(page.get_by_text("multiplied by 10")).to_be_visible()
    expect(page.locator(".js-plotly-plot .hm")).to_have_count(4)
    click(page, "Leave this trial out")
    expect(page.get_by_text("not used: left out")).to_be_visible()
    click(page, "Use this trial again")
    expect(page.get_by_text("not used: left out")).to_be_hidden()
    for tab, words in {
        "Head to head": "of 3",
        "Stability": "GGE biplot",
        "A line's record": "Pedigree",
    }.items():
        click(page, tab, "tab")
        expect(page.get_by_text(words).first).to_be_visible()
    click(page, "Lines", "tab")
    choose(page, "Years", "2021")
    expect(headings).to_contain_text("20212022")

    visit(page, "gain")
    figure = page.locator(".be-figures dd").first.inner_text()
    assert abs(float(figure) - PLAN.gain) < 1
    assert figure in download(page, "Printable page", tmp_path / "gain.html").read_text(encoding="utf-8")
    visit(page, "hindsight")
    expect(page.locator(".be-figures dd").first).to_have_text(f"{len(kept)} of {len(kept)}")

    desk, record = Desk(page).open(server, work.selection), page.get_by_role("dialog")
    desk.find(AWKWARD)
    expect(desk.card).to_contain_text(
        f"{len(plots.query('line == @AWKWARD and year <= 2021'))} plots at 3 sites"
    )
    page.keyboard.press("i")
    expect(record).to_contain_text("S0 2021")
    expect(record).not_to_contain_text("2022")
    page.keyboard.press("x")
    record.get_by_text("Also show what came after 2021").click()
    expect(record).to_contain_text("S0 2022")
    page.keyboard.press("Escape")
    expect(record).to_be_hidden()
    expect(desk.card.locator(".marks")).to_contain_text("Accepted")
    desk.press("h")
    desk.settled()
    expect(record).to_be_hidden()

    visit(page, "explore")
    page.keyboard.press("i")
    expect(record).to_contain_text("up to 2021")
