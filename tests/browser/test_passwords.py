"""A small team without an identity provider, on one server."""

import re
import time

import pytest
from playwright.sync_api import expect

from pages.server.gate.passwords import COOKIE
from storage.backups import list_backups
from storage.database import Database
from storage.queries.people import Role
from tests.browser.crossing import CrossDesk
from tests.browser.desk import Desk, cut_off
from tests.browser.navigating import at_rest, choose, visit
from tests.browser.server import Server
from tests.browser.team import give_password, set_up_team
from tests.programmes import fill
from tests.seasons import account_of
from workflows.admin import signing_in, team
from workflows.catalogue.cohorts import find_cohort
from workflows.core.workspace import LocalOwner, ensure_programme, list_programmes, open_programme
from workflows.crossing import settings as plan_settings
from workflows.selections import cross_log, log


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    workspace = ensure_programme(Database(tmp_path_factory.mktemp("team") / "team.sqlite"), LocalOwner())
    fill(workspace)
    site = set_up_team(workspace)
    with Server(workspace.database.name) as site.server:
        site.url = site.server.url
        yield site
    workspace.database.close()


def enter(page, site, login, path=None):
    page.goto(site.url + (path or f"/review?selection={site.selection.id}"))
    give_password(page, login, site.passwords[login])
    return Desk(page)


def test_a_deep_link_asks_for_the_password_and_then_opens(page, site):
    page.goto(f"{site.url}/review?selection={site.selection.id}")
    give_password(page, '"><i>ana', "not the password")
    expect(page.get_by_role("alert")).to_have_text("The login or the password is wrong.")
    expect(page.get_by_label("Login")).to_have_value('"><i>ana')
    give_password(page, " Ana", site.passwords["ana"])
    desk = Desk(page)
    desk.press("a")
    desk.saved()
    assert site.deciders()[-1] == "Ana", "although the selection is Ben's"


def test_downloads_uploads_and_the_socket_need_a_sign_in(page, browser, site):
    enter(page, site, "ben", "/archive")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the archive").click()
    link = started.value.url
    assert page.request.get(link).body().startswith(b"PK")
    assert page.request.get(link, headers={"Origin": "http://127.0.0.1:1"}).status == 403

    with browser.new_context() as stranger:
        for address in (link, f"{site.url}/_stcore/metrics"):
            assert stranger.request.get(address).status == 401
        assert stranger.request.put(f"{site.url}/_stcore/upload_file/session/file").status == 401
        assert stranger.request.get(f"{site.url}/_stcore/health").ok
        tab = stranger.new_page()
        tab.goto(site.url)
        socket = """new Promise((tell) => {
          const socket = new WebSocket(`ws://${location.host}/_stcore/stream`);
          socket.onopen = socket.onerror = (event) => tell(event.type);
        })"""
        assert tab.evaluate(socket) == "error"


def test_a_download_s_address_serves_only_those_with_the_right_to_it(page, browser, site):
    database, owner = site.workspace.database, LocalOwner()
    enter(page, site, "ben", "/archive")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the archive").click()
    assert started.value.suggested_filename.endswith(".zip")
    password = signing_in.enrol(database, owner, "otto", "", {})[1]
    cookie = {"Cookie": f"{COOKIE}={signing_in.sign_in(database, 'otto', password, '')}"}
    with browser.new_context() as colleague:
        for role, status in [(None, 403), (Role.VIEW, 403), (Role.DECIDE, 200)]:
            team.set_rights(database, owner, "otto", {site.workspace.programme: role})
            answer = colleague.request.get(started.value.url, headers=cookie)
            assert (answer.status, answer.body().startswith(b"PK")) == (status, status == 200)


def test_on_a_shared_computer_unsent_decisions_wait_for_their_owner(page, context, site):
    cut = cut_off(page)
    desk = enter(page, site, "ben").ready()
    before = site.deciders()
    other = context.new_page()
    other.goto(f"{site.url}/account")
    cut.append(True)
    other.get_by_role("button", name="Sign out").click()
    expect(other.get_by_label("Password")).to_be_visible()
    desk.press("x")
    time.sleep(2.1)
    cut.clear()
    door = page.get_by_role("dialog").filter(has_text="You are signed out")
    expect(door).to_contain_text("keeps 1 unsent decision")
    page.keyboard.press("a")
    assert page.evaluate("Object.keys(localStorage).filter((key) => /^breeders-eye:/.test(key)).length") == 1

    enter(other, site, "ana").press("h")
    Desk(other).saved()
    # Ben's tab connects again by itself, now with Ana's cookie.
    desk.saved()
    page.close()
    assert site.deciders() == [*before, "Ana"]

    context.clear_cookies()
    desk = enter(other, site, "ben").ready()
    expect(other.locator(".held")).to_contain_text("Meanwhile Ana has held it")
    other.get_by_role("button", name="Apply mine").click()
    desk.saved()
    assert site.deciders() == [*before, "Ana", "Ben"]


def test_an_administrator_adds_a_viewer_who_changes_their_password(page, context, site):
    enter(page, site, "ana", "/people")
    page.get_by_text("May only view").click()
    page.get_by_label("Name", exact=True).fill("Cleo")
    page.get_by_label("Login", exact=True).fill("ben")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("alert")).to_have_text("ben is on the list already.")
    page.get_by_label("Login", exact=True).fill("cleo")
    page.get_by_role("button", name="Add", exact=True).dblclick(delay=60)
    expect(page.get_by_role("row", name="Cleo cleo views in Main")).to_be_visible()
    at_rest(page)
    expect(page.get_by_role("alert")).to_have_count(0)
    password = page.get_by_text("shown only this once").inner_text().rpartition(" ")[2]
    page.get_by_role("button", name="I have passed it on").click()
    expect(page.get_by_text("shown only this once")).to_have_count(0)
    members = {each.person.login: each for each in team.list_members(site.workspace.database, LocalOwner())}
    assert members["cleo"].roles == {site.workspace.programme: Role.VIEW}

    context.clear_cookies()
    page.goto(f"{site.url}/account")
    give_password(page, "cleo", password)
    page.get_by_label("Present password").fill(password)
    page.get_by_label(re.compile("^New password")).fill("barley in the wind")
    page.get_by_role("button", name="Change it").dblclick(delay=60)
    page.get_by_role("button", name="Sign in", exact=True).click()
    give_password(page, "cleo", "barley in the wind")
    expect(page.get_by_text("You may only view")).to_be_visible()


def test_an_administrator_changes_clears_and_ends_a_colleague_s_rights(page, site):
    database = site.workspace.database
    team.add_person(database, LocalOwner(), "dara")
    enter(page, site, "ana", "/people")
    choose(page, "Change someone", "dara (dara)")
    for choice, rights in [("May decide", "decides in Main"), ("No access", "no programme yet")]:
        choose(page, "Rights in Main", choice)
        page.get_by_role("button", name="Save").dblclick(delay=60)
        expect(page.get_by_role("row", name=f"dara dara {rights}")).to_be_visible()
        at_rest(page)

    page.get_by_role("button", name="Give a new password").dblclick(delay=60)
    shown = page.get_by_text("shown only this once")
    shown.wait_for()
    at_rest(page)
    assert signing_in.sign_in(database, "dara", shown.inner_text().rpartition(" ")[2], "")

    for answer, rows in [("Cancel", 1), ("Remove", 0)]:
        page.get_by_role("button", name="Remove from the list").dblclick(delay=60)
        expect(page.get_by_role("dialog")).to_contain_text("dara (dara) is signed out at once")
        at_rest(page)
        page.get_by_role("dialog").get_by_role("button", name=answer).dblclick(delay=60)
        expect(page.get_by_role("dialog")).to_have_count(0)
        at_rest(page)
        expect(page.get_by_role("row", name="dara")).to_have_count(rows)
    expect(shown).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_viewer_is_offered_no_change_and_sees_a_colleague_decide(page, browser, site):
    watching = enter(page, site, "vera", "/")
    expect(page.get_by_role("heading", name="Cohorts")).to_be_visible()
    expect(page.get_by_text(re.compile("Start|Upload more"))).to_have_count(0)
    page.get_by_role("button", name="Look", exact=True).click()
    watching.ready()
    expect(page.get_by_role("button", name=re.compile("^(Accept|Undo|Retrain|Settings)"))).to_have_count(0)
    with browser.new_context() as colleague:
        deciding = enter(colleague.new_page(), site, "ben")
        line = deciding.press("h")
        deciding.saved()
    watching.tab("Held")
    expect(watching.row(line)).to_be_visible()


def test_a_viewer_follows_a_colleagues_cross_plan_and_cannot_change_it(page, site):
    ben = site.workspace.acting_as("Ben")
    plan = plan_settings.start(ben, find_cohort(ben, "2022"), crosses=4)
    enter(page, site, "vera", "/crosses?cohort=2022")
    desk = CrossDesk(page)
    proposed = desk.pair()
    expect(page.get_by_role("combobox", name="Plan")).to_have_value("Cross plan (Ben's)")
    page.keyboard.press("x")
    expect(page.get_by_role("button", name=re.compile("^(Accept|Reject|Undo|Settings)"))).to_have_count(0)
    expect(page.get_by_role("slider")).to_be_disabled()
    cross_log.mark(ben, plan, [cross_log.ParentPair(*proposed)], "accept")
    expect(desk.card).to_contain_text("by Ben")
    assert [event.made_by for event in log.load(ben, plan.id).events if event.marks] == ["Ben"]


def test_an_administrator_brings_in_an_archive_and_goes_back_to_a_backup(page, site, tmp_path):
    database = site.workspace.database
    enter(page, site, "ana", "/backups")
    page.get_by_role("button", name="Back up now").dblclick(delay=60)
    expect(page.get_by_text("Backed up.")).to_be_visible()

    visit(page, "archive")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the archive").click()
    started.value.save_as(tmp_path / "main.zip")
    page.locator("input[type=file]").set_input_files(tmp_path / "main.zip")
    expect(page.get_by_role("button", name="Add the programme")).to_be_enabled()
    page.get_by_placeholder("The name it had").fill("Copy")
    page.get_by_role("button", name="Add the programme").dblclick(delay=60)
    expect(page.get_by_text("Added the programme Copy.")).to_be_visible()
    assert account_of(open_programme(database, LocalOwner(), "Copy")) == account_of(site.workspace)

    visit(page, "backups")
    choose(page, "Backup", "On request", exact=False)
    page.get_by_role("button", name="Restore…").click()
    page.get_by_role("dialog").get_by_role("button", name="Restore").dblclick(delay=60)
    expect(page.get_by_text("Restored to")).to_be_visible()
    assert list_programmes(database, LocalOwner()) == [site.workspace.programme]
    asked = [each.reason for each in list_backups(database.url) if each.reason != "automatic"]
    assert asked == ["before-restore", "on-request"]
