"""Signed-in breeders who all decide at once, each in a browser profile of their own."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from pages.server.gate.passwords import COOKIE
from storage.queries.people import Role
from storage.queries.selections import Selection
from workflows.admin import signing_in, team
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import LocalOwner
from workflows.selections import log
from workflows.selections.settings import Settings

OVERRULED = "changed your decision"
HELD_UP = "Saving is held up"

# Each page presses its own keys, so none waits for the driver. A decision is made when it enters the
# outbox, and saved when it leaves.
DECIDE = """
([decisions, pauseMs]) => {
  const [made, alerts] = [new Map(), new Set()];
  const { setItem, removeItem } = Storage.prototype;
  Storage.prototype.setItem = function (key, value) {
    const isNew = key.startsWith("breeders-eye:") && !made.has(key);
    if (isNew) made.set(key, { ...JSON.parse(value), at: performance.now() });
    setItem.call(this, key, value);
  };
  Storage.prototype.removeItem = function (key) {
    if (made.has(key)) made.get(key).savedMs = performance.now() - made.get(key).at;
    removeItem.call(this, key);
  };
  // Looked up each time, since a new connection brings a new desk.
  const holders = (name) => [...document.querySelectorAll(`[class*="st-key-${name}-"] *`)];
  const component = (name) => holders(name).find((node) => node.shadowRoot)?.shadowRoot;
  const desk = () => component("desk");
  const watch = setInterval(() => {
    desk()?.querySelectorAll("[role=alert]").forEach((alert) => alerts.add(alert.firstChild.textContent));
    // Each insists: where two have met on a line, and where the database has moved.
    const buttons = [...(component("courier")?.querySelectorAll(".held button") ?? [])];
    buttons.find((button) => /^Apply (mine|here)/.test(button.textContent))?.click();
  }, 100);
  const pause = (ms) => new Promise((over) => setTimeout(over, ms));
  window.decided = (async () => {
    const deadline = performance.now() + decisions * pauseMs + 180_000;
    for (let press = 0; made.size < decisions && performance.now() < deadline; press++) {
      await pause(pauseMs * (0.5 + Math.random()));
      const [before, start] = [made.size, performance.now()];
      dispatchEvent(new KeyboardEvent("keydown", { key: "axxh"[press % 4] }));
      await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
      if (made.size > before) [...made.values()].at(-1).cardMs = performance.now() - start;
    }
    const unsaved = () => [...made.values()].some((event) => !event.savedMs);
    while ((unsaved() || !desk()) && performance.now() < deadline) await pause(100);
    clearInterval(watch);
    if (!desk()) alerts.add(`The desk is gone: ${document.body.innerText}`);
    return { made: [...made.values()], alerts: [...alerts] };
  })();
}
"""


@dataclass
class Breeder:
    name: str
    selection: Selection
    cookie: str


def enlist(workspace, names):
    """The first half share one selection of the last cohort, and the others have one each."""
    database, cohort, breeders = workspace.database, list_cohorts(workspace)[-1], []
    for place, name in enumerate(names):
        login = team.add_person(database, LocalOwner(), name).login
        team.set_rights(database, LocalOwner(), login, {workspace.programme: Role.DECIDE})
        if place == 0 or place >= len(names) / 2:
            selection = log.start(workspace.acting_as(name), cohort, Settings.usual(cohort.candidates))
        password = signing_in.reset_password(database, LocalOwner(), login)
        breeders.append(Breeder(name, selection, signing_in.sign_in(database, login, password, "")))
    return breeders


@contextmanager
def signed_in(browser, server, breeder):
    with browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce") as profile:
        profile.set_default_timeout(180_000)
        profile.add_cookies([{"name": COOKIE, "value": breeder.cookie, "url": server.url}])
        yield profile.new_page()


@contextmanager
def at_their_desks(browser, server, breeders):
    with ExitStack() as profiles:
        pages = [profiles.enter_context(signed_in(browser, server, breeder)) for breeder in breeders]
        for page, breeder in zip(pages, breeders, strict=True):
            page.goto(f"{server.url}/review?selection={breeder.selection.id}")
            page.locator(".card h2.name").wait_for()
            # A hidden desk asks the server nothing, so those that are ready leave the machine to the rest.
            page.evaluate("void Object.defineProperty(document, 'hidden', { get: () => !window.decided })")
        yield pages


def decide_at_once(pages, decisions, pause_ms):
    """Returns every decision that was made, with its `cardMs` and `savedMs`, and every error shown."""
    for page in pages:
        page.evaluate(DECIDE, [decisions, pause_ms])
    results = [page.evaluate("decided") for page in pages]
    alerts = {line for result in results for alert in result["alerts"] for line in alert.splitlines()}
    # Neither is a fault: colleagues meet on one line, and a machine may be slow.
    errors = {alert for alert in alerts if OVERRULED not in alert and HELD_UP not in alert}
    return [event for result in results for event in result["made"]], errors


def as_made(events):
    return sorted((event["id"], event["by"], event["name"], event["verdict"]) for event in events)


def as_stored(workspace, breeders):
    selections = {breeder.selection for breeder in breeders}
    cohort = load_cohort(workspace, breeders[0].selection.cohort_id)
    return sorted(
        (event.uid, event.made_by, cohort.names[cohort.row_of[mark.entry_id]], mark.verdict)
        for selection in selections
        for event in log.load(workspace, selection.id).events
        for mark in event.marks
    )
