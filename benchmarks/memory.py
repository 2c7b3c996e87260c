"""One server's memory over 5,000 decisions, each made by key in a browser and saved before the next."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Page

from benchmarks.timing import print_table
from recommender.simulation import Design
from storage.database import Database
from tests.browser.desk import Desk
from tests.browser.server import Server, launched_chromium
from tests.programmes import fill
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.selections import log

STOPS = (100, 1000, 2000, 3000, 4000, 5000)
SMALL_WINDOW = {"width": 600, "height": 400}
"""Painting is what limits the pace."""
_PRESS = """
async (desk, [from, to]) => {
  const until = async (done) => { while (!done()) await new Promise((go) => setTimeout(go, 10)); };
  const name = () => desk.querySelector("h2.name")?.textContent;
  for (let made = from; made < to; made++) {
    await until(() => name() && desk.querySelector(".saved").dataset.state === "ok");
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn, 5)));
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: made % 8 ? "x" : "a", bubbles: true }));
  }
}
"""


def rows(page: Page, folder: Path) -> Iterator[list[object]]:
    workspace = ensure_programme(Database(folder / "long day.sqlite"), LocalOwner())
    fill(workspace, Design(sizes=(*Design().sizes[:-1], 6000)), seed=43)
    selection = log.start(workspace, list_cohorts(workspace)[-1])
    with Server(workspace.database.name) as server:
        desk, process = Desk(page).open(server, selection).settled(), psutil.Process(server.process.pid)
        for start, stop in zip((0, *STOPS), STOPS, strict=False):
            page.locator(".desk").evaluate(_PRESS, [start, stop])
            desk.settled()
            state = log.load(workspace, selection.id)
            yield [f"{len(state.standings):,}", state.rounds.number, process.memory_info().rss / 1e6]


if __name__ == "__main__":
    with launched_chromium() as browser, tempfile.TemporaryDirectory() as name:
        print_table(
            ["Decisions stored", "Round", "Server memory, MB"],
            rows(browser.new_page(viewport=SMALL_WINDOW), Path(name)),
        )
