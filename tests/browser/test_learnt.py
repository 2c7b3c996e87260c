import csv
from pathlib import Path

from playwright.sync_api import expect

from tests.work import Work


def test_the_page_shows_preferences_explains_variance_and_exports_the_index(filled, serve, page):
    page.goto(f"{serve(filled.database.name).url}/learnt")
    expect(page.get_by_text("Decisions in 2 cohorts")).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_have_count(10)
    expect(page.locator(".js-plotly-plot").first).to_contain_text("Fusarium")
    page.get_by_text("Selection differentials", exact=True).click()
    expect(page.locator(".js-plotly-plot").last).to_contain_text("Standard deviations")

    page.get_by_role("button", name="Estimate the explained variance").click()
    expect(page.get_by_role("row", name="All together 192 168 24")).to_contain_text("%")

    with page.expect_download() as download:
        page.get_by_role("button", name="Breeder index of this cohort").click()
    rows = list(csv.DictReader(Path(download.value.path()).read_text(encoding="utf-8-sig").splitlines()))
    index = [float(row["breeder_index"]) for row in rows]
    assert len(rows) == 120
    assert index == sorted(index, reverse=True)

    Work(filled, "2023").mark(rows[0]["line"], "accept")
    page.reload()
    expect(page.get_by_text("changed since the last run")).to_be_visible()
    expect(page.get_by_role("row", name="All together 192 168 24")).to_have_count(0)
