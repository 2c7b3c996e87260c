"""Signing in through an OpenID Connect provider, which runs on loopback beside the app."""

import secrets
from importlib.util import find_spec

import pytest
from playwright.sync_api import expect

from storage.database import Database
from storage.queries.people import Role
from tests.browser.desk import Desk
from tests.browser.identity_provider import CLIENT, DOMAIN, PASSWORD, running_provider
from tests.browser.server import Server
from tests.browser.team import set_up_team
from tests.needs import require
from tests.programmes import fill
from workflows.admin import team
from workflows.core.workspace import LocalOwner, ensure_programme

SECRETS = """
[auth]
redirect_uri = "{app}/oauth2callback"
cookie_secret = "{secret}"
client_id = "{client_id}"
client_secret = "{client_secret}"
server_metadata_url = "{provider}"
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    require(find_spec("oauth2_provider"), "needs django-oauth-toolkit")
    folder = tmp_path_factory.mktemp("provider")
    workspace = ensure_programme(Database(folder / "team.sqlite"), LocalOwner())
    fill(workspace)
    site = set_up_team(workspace, DOMAIN)
    server = Server(
        workspace.database.name, environment={"STREAMLIT_SECRETS_FILES": str(folder / "secrets.toml")}
    )
    with running_provider(folder, server.url) as provider:
        settings = SECRETS.format(app=server.url, secret=secrets.token_hex(), provider=provider, **CLIENT)
        (folder / "secrets.toml").write_text(settings)
        with server:
            site.url, site.review = server.url, f"{server.url}/review?selection={site.selection.id}"
            yield site
    workspace.database.close()


def sign_in(page, account):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Username").fill(account)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()


def everything_received(page):
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", frames.append))
    return lambda: b"".join(frames)


def test_a_deep_link_to_a_cold_server_shows_nothing_until_signed_in(page, site):
    received = everything_received(page)
    page.goto(site.review)
    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert b"Cohort" not in received()
    sign_in(page, "ana")
    desk = Desk(page)
    desk.press("a")
    desk.saved()
    assert b"Cohort 2023" in received()
    assert site.deciders() == ["Ana"], "although the selection is Ben's"


def test_someone_who_is_not_listed_gets_no_page_and_no_download(page, site):
    page.goto(f"{site.url}/archive")
    sign_in(page, "ben")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the archive").click()
    link = started.value.url
    assert page.request.get(link).body().startswith(b"PK")

    tab = page.context.new_page()
    page.context.clear_cookies()
    assert tab.request.get(link).status == 403
    received = everything_received(tab)
    tab.goto(site.review)
    sign_in(tab, "stranger")
    expect(tab.get_by_role("alert")).to_contain_text("Stranger@example.org is not on the list")
    assert b"Cohort" not in received()
    assert tab.request.get(link).status == 403
    assert tab.request.put(f"{site.url}/_stcore/upload_file/session/file").status == 403


def test_a_viewer_cannot_decide_even_from_a_desk_that_still_offers_it(page, site):
    page.goto(site.review)
    sign_in(page, "vera")
    desk, before = Desk(page), site.deciders()
    line = desk.line()
    page.keyboard.press("a")
    assert desk.saved().line() == line
    expect(page.get_by_role("button", name="Settings")).to_have_count(0)

    def allow(role):
        team.set_rights(
            site.workspace.database, LocalOwner(), "vera@example.org", {site.workspace.programme: role}
        )

    allow(Role.DECIDE)
    expect(page.get_by_role("button", name="Accept", exact=True)).to_be_enabled()
    allow(Role.VIEW)
    desk.press("a")
    expect(page.get_by_role("alert")).to_contain_text("You may view Main but not change it")
    expect(page.locator(".saved")).to_contain_text("1 not saved yet")
    assert site.deciders() == before
