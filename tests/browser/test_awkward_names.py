"""Names such as =1+1, 007 and <b>x</b> stay the same text on every screen, for a decider and for a viewer."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from app import PAGES
from storage.database import Database
from storage.formats.contents import Hints
from storage.queries.people import Role
from tests.awkward import ALL, CHECK, COHORTS, NAMES, accept_awkward, import_awkward, import_awkward_plots
from tests.browser.desk import Desk
from tests.browser.finishing import download, view
from tests.browser.navigating import at_rest, choose, visit
from tests.browser.server import Server
from tests.browser.team import give_password
from tests.workbooks import mark_up
from workflows.admin import signing_in, team
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing import run
from workflows.selections.settings import Limit
from workflows.shortlist import meeting

# What a reader meets, in components and canvas tables too, and what Markdown, HTML or Plotly has spoilt.
READ = r"""
() => {
  const texts = [], faults = [];
  const walk = (node) => {
    if (node.matches?.("style, script")) return;
    if (node.nodeType === Node.TEXT_NODE) texts.push(node.data);
    if (node.matches?.("input, textarea")) texts.push(node.value);
    const styled = node.matches?.("em, i, b, strong, tspan[style]");
    if (styled && ["x", "B"].includes(node.textContent)) faults.push(node.parentNode.outerHTML);
    for (const child of [...(node.shadowRoot ?? node).childNodes]) walk(child);
  };
  walk(document.body);
  faults.push(...texts.filter((text) => /ABC|&lt;|&amp;|&#|\\[*<=]|'=1|100,?000|100k|1e\+?0?5/.test(text)));
  for (const chart of document.querySelectorAll(".js-plotly-plot")) {
    if (JSON.stringify([chart.data, chart.layout]).includes("<b>x</b>")) faults.push("HTML in a chart");
    for (const trace of chart._fullData) for (const way of "xy") {
      const axis = chart._fullLayout[`${way}axis${trace[`${way}axis`]?.slice(1)}`];
      if (trace[way]?.includes?.("007") && axis.type !== "category") faults.push("names as numbers");
    }
  }
  return [texts.join("").replaceAll("\u200b", ""), faults];
}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward")
    workspace = ensure_programme(Database(folder / "awkward.sqlite"), LocalOwner(ALL), ALL)
    import_awkward(workspace, folder)
    import_awkward_plots(workspace, folder)
    rules = {"limits": (Limit("A*B*C", 80, None, "percent", CHECK),), "against_check": CHECK}
    mine = accept_awkward(workspace, target=2, weights={"007": 1}, **rules)
    other = accept_awkward(workspace.acting_as(CHECK), "reject", f"{ALL} 2")
    late = folder / "late A-B-C.csv"
    late.write_text("line,A*B*C,<b>x</b>\n" + "".join(f"{name},60,61\n" for name in NAMES))
    run.import_files(workspace, [late], run.Options(Hints(cohort=COHORTS[2023])))
    meeting.begin(workspace, meeting.compare(workspace, [mine.selection, other.selection]))
    passwords = {}
    for login, name, role in (("ana", ALL, None), ("vera", "Vera A*B*C", Role.VIEW)):
        team.add_person(workspace.database, LocalOwner(), login, name)
        team.set_rights(workspace.database, LocalOwner(), login, {workspace.programme: role})
        passwords[login] = signing_in.reset_password(workspace.database, LocalOwner(), login)
    with Server(workspace.database.name) as server:
        yield SimpleNamespace(server=server, mine=mine, passwords=passwords, folder=folder)
    workspace.database.close()


def sign_in(page, site, login):
    page.goto(f"{site.server.url}/bring_back?selection={site.mine.selection.id}")
    give_password(page, login, site.passwords[login])
    expect(page.locator("h1")).to_have_text("Bring back a workbook")
    at_rest(page)


@pytest.fixture(scope="module")
def deciding(kept_page, site):
    sign_in(kept_page, site, "ana")
    return kept_page


def intact(page, *shown):
    """No name is spoilt, and each of `shown` is on the page."""
    for text in shown:
        expect(page.get_by_text(text).first).to_be_attached()
    at_rest(page)
    text, faults = page.evaluate(READ)
    assert faults == [], page.url
    assert "Something went wrong" not in text, page.url


def visit_own(page, name):
    """Export opens on the meeting's list, in which nothing is accepted yet."""
    visit(page, name)
    if name == "finish":
        at_rest(page, lambda: choose(page, "List", f"{ALL} (", exact=False))


def test_a_spoilt_name_would_be_noticed(page):
    spoilt = ["A<em>B</em>C", "<b>x</b>", "&amp;lt;b&amp;gt;x", "100000", r"A\*B\*C"]
    page.set_content("<br>".join(spoilt))
    assert len(page.evaluate(READ)[1]) == len(spoilt)


def test_every_page_and_tab(deciding):
    page = deciding
    showing_all = ("review", "limits", "explore", "finish", "chosen", "second_look", "learnt")
    for name in (name for titles in PAGES.values() for name in titles):
        visit_own(page, name)
        intact(page, *NAMES * (name in showing_all))
        for tab in page.get_by_role("tab").all()[1:]:
            tab.click()
            expect(tab).to_have_attribute("aria-selected", "true")
            intact(page)


def test_the_desk_explore_and_the_meeting(deciding, site):
    page = deciding
    visit(page, "review")
    desk = Desk(page).ready()
    for name in NAMES:
        desk.find(name)
        expect(desk.card.locator(".note")).to_have_text(name)
    page.keyboard.press("n")
    expect(page.get_by_role("textbox", name="Note")).to_have_value(NAMES[-1])
    intact(page)
    page.keyboard.press("Escape")

    visit(page, "explore")
    page.get_by_role("button", name="More filters").click()
    intact(page, "class <b>x</b> A*B*C")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Decide all").click()
    intact(page, "This changes exactly these lines")
    page.keyboard.press("Escape")
    view(page, "Chart")
    choose(page, "Up", "<b>x</b>")
    expect(page.locator(".ytitle")).to_have_text(f"<b>x</b>, % of {CHECK}")
    expect(page.locator(".xtitle")).to_have_text(f"007, % of {CHECK}")
    expect(page.locator(".textpoint")).to_have_text(CHECK)
    intact(page)
    view(page, "Side by side")
    for name in NAMES[1:]:
        choose(page, "Lines to compare", name)
    expect(page.locator(".legendtext")).to_have_text(list(NAMES[1:]))
    expect(page.locator(".ytick")).to_have_text([re.compile(f"^{re.escape(name)}") for name in NAMES[::-1]])
    intact(page, "<b>x</b> in cohort")

    visit(page, "meeting")
    page.get_by_text("Hold another meeting").click()
    expect(page.locator(".ballot tbody td.name b")).to_have_text(sorted(NAMES))
    intact(page, f"{CHECK} · {ALL}")


def test_files_on_their_way_in(deciding, site, tmp_path):
    page = deciding
    visit_own(page, "finish")
    path = download(page, "Excel workbook", tmp_path / "list.xlsx")
    mark_up(path, decision=dict.fromkeys(NAMES, "hold"))
    visit(page, "bring_back")
    page.locator("input[type=file]").set_input_files(path)
    intact(page, "5 changes", *NAMES)
    visit(page, "upload")
    page.locator("input[type=file]").set_input_files(site.folder / "lines.csv")
    intact(page, *NAMES)


def test_the_results_of_long_jobs(deciding):
    page = deciding
    visit(page, "predict")
    choose(page, "Traits", "A*B*C")
    choose(page, "Into cohort", "None: only look")
    page.get_by_role("button", name="Predict").last.click()
    expect(page.get_by_role("tab").first).to_be_visible()
    for tab in page.get_by_role("tab").all():
        tab.click()
        expect(tab).to_have_attribute("aria-selected", "true")
        intact(page)
    visit(page, "validate")
    choose(page, "Traits", "<b>x</b>")
    page.get_by_role("button", name="Validate").click()
    intact(page, "Scores (CSV)")
    expect(page.get_by_role("heading", name="<b>x</b>")).to_be_attached()
    visit(page, "evaluation")
    page.get_by_role("button", name="Test on my decisions").click()
    intact(page, "Results (CSV)", "2022 A*B*C")


def test_the_pages_on_trials(deciding):
    page = deciding
    visit(page, "trials")
    choose(page, "Trait", "<b>x</b>")
    intact(page, *NAMES)
    for tab in page.get_by_role("tab").all()[1:]:
        at_rest(page, tab.click)
        intact(page)


def test_a_viewer_reads_every_page_of_a_selection_and_is_offered_no_change(page, site):
    sign_in(page, site, "vera")
    changing = re.compile("Apply|Decide|Save|Finish|Reopen|Start settling|Settle|Undo|Accept |Reject |Hold ")

    def only_reads(*shown):
        intact(page, *shown)
        expect(page.get_by_role("button", name=changing, disabled=False)).to_have_count(0)
        expect(page.locator("input[type=file]")).to_have_count(0)

    for name in ("finish", "chosen", "second_look", "limits"):
        visit_own(page, name)
        only_reads(*NAMES)
    expect(page.locator("input:enabled")).to_have_count(0)
    visit(page, "explore")
    only_reads(*NAMES)
    view(page, "Checks")
    expect(page.get_by_role("combobox", name="Checks")).to_be_disabled()
    visit(page, "bring_back")
    only_reads("You may view")
    visit(page, "meeting")
    page.get_by_role("button", name="Open the meeting").click()
    only_reads("5 to settle")
