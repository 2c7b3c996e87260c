"""From connecting to a breeding database to sending the list back."""

from playwright.sync_api import expect

from storage.database import Database
from storage.queries.selections import Decision
from tests.brapi_server import PASSWORD, USER
from tests.browser.navigating import at_rest, choose, visit
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.catalogue.trials import trial_data
from workflows.core.workspace import LocalOwner, open_programme
from workflows.importing.run import import_files
from workflows.selections import log


def test_pull_cancel_pull_again_and_push(page, serve, brapi, tmp_path):
    def press(name):
        at_rest(page, page.get_by_role("button", name=name).first.click)

    def see(words):
        expect(page.get_by_text(words).first).to_be_visible()
        at_rest(page)

    def sign_in(password):
        page.get_by_label("User name").fill(USER)
        page.get_by_label("Password", exact=True).fill(password)

    server = brapi()
    server.held.plots[0]["values"][0] = ("yield", "dead", None)
    server.held.studies["s0"] = ("*A* <b>first</b> 2023", "Site 0", 2023)
    page.goto(f"{serve(tmp_path / 'pulled.sqlite').url}/breeding_database")
    see("What you can pull")
    page.get_by_label("Address", exact=True).fill(server.url)
    sign_in("wrong")
    press("Connect")
    see("did not accept that user name and password")
    sign_in(PASSWORD)
    press("Connect")
    see("*A* <b>first</b> 2023")
    for year, other in (("2023", "2024"), ("2024", "2023")):
        choose(page, "Year", year)
        expect(page.get_by_role("cell", name=other, exact=True)).to_have_count(0)
        at_rest(page)
        press("Add all below")
    see("Pull 3 studies")

    server.fail("observations", lambda handler: handler.hang())
    press("Pull 3 studies")
    see("Reading the values")
    page.get_by_role("button", name="Cancel").click()
    see("The pull was cancelled")
    press("Pull 3 studies")
    see('"dead" in plot s0-u0')
    press("Import")
    see("Imported 3 studies from 127.0.0.1, SNP chip")

    server.held.plots[1]["values"][0] = ("yield", "12.5", None)
    press("Pull again")
    see("to 12.5")
    press("Import")
    see("Imported 3 studies")
    workspace = open_programme(Database(tmp_path / "pulled.sqlite"), LocalOwner())
    yields = trial_data(workspace).measured["yield"]
    assert (len(yields), yields.count(), yields.max()) == (144, 143, 12.5)

    (tmp_path / "lines.csv").write_text("line,cohort,score\nWW-0002,2024,1\nWW-0003,2024,2\nWW-0004,2024,3\n")
    import_files(workspace, [tmp_path / "lines.csv"])
    info = find_cohort(workspace, "2024")
    entries = load_cohort(workspace, info.id).entry_ids.tolist()
    log.mark(workspace, log.start(workspace, info), [Decision(entry, "accept") for entry in entries[:2]])
    workspace.database.close()
    visit(page, "finish")
    page.get_by_text("Send to a server").click()
    see(f"2 lines will go to {server.url}")
    assert not server.held.lists
    page.get_by_role("button", name="Send 2 lines").dblclick()
    see("This list is there already")
    assert [each["data"] for each in server.held.lists] == [["WW-0002", "WW-0003"]]
    assert PASSWORD not in page.url + page.content()
