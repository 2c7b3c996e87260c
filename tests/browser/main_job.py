"""The main job as a breeder does it, for the tests that run it on different data and installs."""

import csv

from playwright.sync_api import expect

from tests.browser.desk import VERDICTS, Desk
from tests.browser.navigating import type_in


def start_selecting(page, target):
    type_in(page.get_by_role("spinbutton", name="Lines to keep"), target)
    page.get_by_role("button", name="Start selecting").click()
    desk = Desk(page).ready()
    expect(page.locator(".target")).to_contain_text(f"0 of {target} accepted")
    return desk


def work_three_rounds(desk):
    """By key, by the card's buttons and by the rows' buttons. Returns each line's verdict."""
    clicks = {}
    for _ in range(3):
        desk.settled()
        for turn in range(10):
            key = "xaxxhxxaxx"[turn]
            label = VERDICTS[key].title()
            if turn < 6:
                name = desk.press(key)
            elif turn < 8:
                name = desk.line()
                desk.card.get_by_role("button", name=label, exact=True).click()
            else:
                name = next(each for each in desk.settled().names() if each not in clicks)
                desk.row(name).get_by_title(label).click()
            clicks[name] = VERDICTS[key]
        desk.card.hover()
    expect(desk.settled().card).to_contain_text("27 decisions in this selection")
    assert len(clicks) == 30
    return clicks


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    with started.value.path().open(encoding="utf-8-sig", newline="") as file:
        return {row["line"]: row["decision"] for row in csv.DictReader(file)}


def select_restart_and_export(page, server):
    desk = start_selecting(page, target=10)
    clicks = work_three_rounds(desk)
    before = desk.line(), desk.names()

    page.goto("about:blank")
    server.kill()
    server.start()
    page.goto(server.url)
    page.get_by_role("button", name="Continue").click()
    page.mouse.move(0, 0)
    assert (desk.line(), desk.settled().names()) == before

    page.get_by_role("button", name="Finish and export").click()
    accepted = {name: verdict for name, verdict in clicks.items() if verdict == "accept"}
    assert download(page, "Accepted lines (CSV)") == accepted
    everything = download(page, "All lines (CSV)")
    assert {name: verdict for name, verdict in everything.items() if verdict in VERDICTS.values()} == clicks
    page.get_by_role("button", name="Finish this selection").click()
    expect(page.get_by_text("Later cohorts now learn")).to_be_visible()
