import pandas as pd
from playwright.sync_api import expect

from tests.browser.navigating import at_rest, type_in, visit, visit_methods

PATIENCE = 120_000


def test_a_run_can_be_cancelled_survives_a_reload_and_downloads(filled, serve, page):
    page.goto(f"{serve(filled.database.name).url}/evaluation")
    start = page.get_by_role("button", name="Test on my decisions")
    at_rest(page)
    visit_methods(page, "Compare models")
    type_in(page.get_by_label("Samples from each cohort"), 1000)
    start.click()
    expect(page.get_by_text("of 1002 steps")).to_be_visible(timeout=PATIENCE)
    visit(page, "evaluation")
    page.reload()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The run was cancelled.")).to_be_visible(timeout=PATIENCE)

    start.click()
    verdict = page.get_by_text("You would have found 90% of your picks")
    expect(verdict).to_be_visible(timeout=PATIENCE)
    expect(page.locator(".js-plotly-plot")).to_have_count(7, timeout=PATIENCE)
    with page.expect_download() as download:
        page.get_by_role("button", name="Results (CSV)").click()
    table = pd.read_csv(download.value.path())
    effort = table.query("model == 'combined' and measure == 'reviewed_to_find_90'")["mean"].item()
    expect(verdict).to_contain_text(f"after seeing {effort:.0%} of the lines")

    visit_methods(page, "Compare models")
    page.get_by_label("Samples from each cohort").fill("0")
    start.click()
    expect(page.get_by_text("repeats must be between")).to_be_visible()
    expect(verdict).to_have_count(0)
