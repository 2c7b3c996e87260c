"""Working Streamlit's pages and widgets no faster than they can follow."""

from contextlib import suppress

from playwright.sync_api import TimeoutError as PlaywrightTimeout

_WATCH = """
() => {
  const app = document.querySelector(".stApp");
  window.hasRun = false;
  const observer = new MutationObserver(() => {
    window.hasRun = true;
    observer.disconnect();
  });
  observer.observe(app, { attributeFilter: ["data-test-script-state"] });
  // A quick run can begin and end between two of React's updates, and so never show.
  clearTimeout(window.unseenRun);
  window.unseenRun = setTimeout(() => (window.hasRun = true), 10_000);
}
"""
_AT_REST = """
(mustRun) => (window.hasRun || !mustRun)
  && document.querySelector('.stApp[data-test-script-state="notRunning"]')
  && !document.querySelector('[data-testid="stSkeleton"], [data-stale="true"]')
  && document.getAnimations()
    .every((each) => each.playState !== "running" || each.effect.getTiming().iterations === Infinity)
  && [...document.querySelectorAll('[data-testid="stPlotlyChart"]')]
    .every((chart) => !chart.checkVisibility() || chart.querySelector(".main-svg"))
"""
# A list of one choice closes by itself, and Escape on its way would take the choice back.
_CLOSE = """
(fields) => fields
  .filter((field) => field.closest('[data-testid="stMultiSelect"]') && field.ariaExpanded === "true")
  .forEach((field) => field.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true })))
"""


def at_rest(page, action=None):
    """Waits until the script has run, after `action` if one is given, and its charts are drawn."""
    if action:
        page.evaluate(_WATCH)
        action()
    page.wait_for_function(_AT_REST, arg=bool(action), polling=20)


def visit(page, name):
    """Opens the page with that address as the browser's back button would, so without a reload."""
    move = "(path) => { history.pushState({}, '', path); dispatchEvent(new PopStateEvent('popstate')); }"
    at_rest(page, lambda: page.evaluate(move, "/" if name == "home" else f"/{name}"))


def follow_menu(page, title, menu="Shortlist", **click):
    page.get_by_test_id("stTopNavSection").filter(has_text=menu).click(**click)
    page.get_by_test_id("stTopNavDropdownLink").filter(has_text=title).click(**click)


def visit_methods(page, tab):
    visit(page, "methods")
    at_rest(page, page.get_by_role("tab", name=tab).click)


def unfold(page, title):
    """Opens an expander. Until it has stopped growing, clicks inside it miss."""
    at_rest(page)
    page.get_by_text(title).first.click()
    page.wait_for_function("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50, true)))")
    at_rest(page)


def type_in(field, text):
    """A field hands its value over only once it has been left."""
    field.fill(str(text))
    field.blur()
    field.evaluate("() => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")
    at_rest(field.page)


def choose(place, label, option, *, exact=True):
    """In a list of one choice or of several."""
    field = place.get_by_role("combobox", name=label).first
    wanted = field.page.get_by_role("option", name=option, exact=exact).first
    # A list closes by itself when the page moves under it.
    for patience in (3_000, 10_000, 60_000):
        field.wait_for()
        at_rest(field.page)
        field.fill("")
        field.press_sequentially(option)
        with suppress(PlaywrightTimeout):
            wanted.click(timeout=patience)
            break
    else:
        raise AssertionError(f"{label} does not offer {option}")
    field.evaluate_all(_CLOSE)
