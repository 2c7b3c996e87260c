"""The desk for crosses."""

import csv
import io

from playwright.sync_api import expect

from storage.database import Database
from tests.browser.crossing import CrossDesk
from tests.browser.desk import cut_off
from tests.browser.navigating import at_rest, unfold
from tests.programmes import fill
from tests.seasons import TINY
from tests.work import Work
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.selections import cross_log, log
from workflows.selections.cross_log import ParentPair


def test_from_accepted_lines_to_a_crossing_list(page, serve, tmp_path):
    workspace = ensure_programme(Database(tmp_path / "crosses.sqlite"), LocalOwner())
    names = fill(workspace, TINY).cohorts["2022"].names
    Work(workspace, "2022").decide("accept", *names[:10])
    cut, desk = cut_off(page), CrossDesk(page)
    page.goto(serve(tmp_path / "crosses.sqlite").url)
    at_rest(page)
    desk.start(6)
    expect(desk.card.locator(".bell")).to_have_count(5)
    expect(desk.card.locator(".spread .tick")).to_have_count(15)

    # Keys work while the server hears nothing, and no other verdict is taken.
    cut.append(True)
    page.keyboard.press("h")
    first, rejected, mistake = desk.press("a"), desk.press("x"), desk.press("x")
    desk.press("u")
    assert desk.pair() == mistake
    cut.clear()
    assert desk.settled().pair() == mistake
    expect(desk.card).to_contain_text("Proposed cross")
    expect(desk.rows).to_have_count(6)
    assert " × ".join(rejected) not in desk.names()

    # A colleague's decision is told, and does not change the card.
    (plan,) = cross_log.list_plans(workspace)
    cross_log.mark(workspace.acting_as("Ana"), plan, [ParentPair(*mistake)], "accept")
    expect(desk.card).to_contain_text("by Ana")
    assert desk.pair() == mistake

    desk.own("Check Alba", names[0])
    expect(desk.card).to_contain_text("Check Alba is not among the plan's parents")
    desk.press("a")
    page.get_by_role("slider", name="From gain to diversity").fill("10")
    expect(page.locator(".aim")).to_contain_text("Most diversity for later")
    desk.settled()
    page.reload()
    expect(page.get_by_role("slider")).to_have_value("10")
    shown = desk.ready().names()
    desk.accept_the_rest()

    rows = list(csv.DictReader(io.StringIO(desk.download().decode("utf-8-sig"))))
    assert [(row["female"], row["male"]) for row in rows[:3]] == [first, mistake, ("Check Alba", names[0])]
    assert [f"{row['female']} × {row['male']}" for row in rows] == shown
    assert [row["family"] for row in rows] == [f"BE2023-00{number}" for number in range(1, 7)]
    desk.finish()
    assert log.load(workspace, plan.id).finished

    at_rest(page, page.get_by_role("button", name="Reopen to change").click)
    page.get_by_role("button", name="Settings").click()
    unfold(page, "Delete this plan")
    expect(page.get_by_role("dialog")).to_contain_text("with its 7 decisions")
    page.get_by_role("button", name="Delete it").click()
    expect(page.get_by_role("button", name="Plan the crosses")).to_be_visible()
    assert cross_log.list_plans(workspace) == []
    workspace.database.close()
