"""From a key press to the frame that shows the next line: the desk beside a page of native buttons."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.everything.inputs import TEN_TIMES
from benchmarks.timing import print_table
from recommender.simulation import Design
from storage.database import Database
from tests.browser.desk import Desk
from tests.browser.server import Server, launched_chromium
from tests.programmes import fill
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.selections import log
from workflows.selections.settings import Limit, Settings

PRESSES = 100
PAUSE_MS = 400
RULES = {
    "limits": (Limit("Grain yield", 100, None, "percent", "Check Alba"), Limit("Fusarium", None, 6)),
    "family_cap": 4,
    "against_check": "Check Alba",
    "weights": {"Grain yield": 1.0},
}
DESKS: dict[str, tuple[Design, dict[str, Any]]] = {
    "Desk, the paper's size": (Design(), {}),
    "Desk, with limits, a cap, against a check": (Design(), RULES),
    "Desk, with those and 30 traits": (Design(traits=30), RULES),
    "Desk, ten times the lines": (TEN_TIMES, {}),
}

# Timed in the page, from the key's own time stamp until the frame with another name has been painted.
_STOPWATCH = """
(holder) => {
  const name = () => holder.querySelector("h2.name")?.textContent;
  let shown = name(), pressed;
  window.waits = [];
  window.witness = (press) => (pressed = press.timeStamp);
  new MutationObserver(() => {
    if (!name() || name() === shown) return;
    shown = name();
    requestAnimationFrame(() => {
      const channel = new MessageChannel();
      channel.port1.onmessage = () => waits.push(performance.now() - pressed);
      channel.port2.postMessage(0);
    });
  }).observe(holder, { subtree: true, childList: true, characterData: true });
}
"""


def waits_ms(page: Any, holder: str, presses: int = PRESSES) -> np.ndarray:
    page.locator("h2.name").wait_for()
    page.locator(holder).evaluate(_STOPWATCH)
    for press in range(presses):
        # The native page needs to come to rest, or it loses the press.
        page.locator('.stApp[data-test-script-state="notRunning"]').wait_for()
        page.wait_for_timeout(PAUSE_MS)
        page.keyboard.press("axx"[press % 3])
        page.wait_for_function(f"waits.length > {press}", polling=50)
    return np.array(page.evaluate("waits"))


def _native(page: Any, folder: Path) -> np.ndarray:
    script = Path(__file__).with_name("native_rows.py")
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(script),
        "--server.headless=true",
        "--server.port",
    ]
    with Server(folder / "unused.sqlite", command=command) as server:
        Desk(page).listen()
        page.goto(server.url)
        page.get_by_text("Line 59", exact=True).wait_for()
        return waits_ms(page, "body", PRESSES // 2)


def _desk(page: Any, folder: Path, design: Design, rules: dict[str, Any]) -> np.ndarray:
    workspace = ensure_programme(Database(folder / "desk.sqlite"), LocalOwner())
    fill(workspace, design, seed=41)
    cohort = list_cohorts(workspace)[-1]
    selection = log.start(workspace, cohort, Settings.usual(cohort.candidates, **rules))
    with Server(workspace.database.name) as server:
        Desk(page).open(server, selection).settled()
        return waits_ms(page, ".card header")


def main() -> None:
    with launched_chromium() as browser:

        def timed(measure: Any, *arguments: Any) -> np.ndarray:
            with (
                tempfile.TemporaryDirectory() as folder,
                browser.new_page(viewport={"width": 1440, "height": 900}) as page,
            ):
                page.set_default_timeout(120_000)
                return np.percentile(measure(page, Path(folder), *arguments), [50, 95])

        native = timed(_native)
        results = {"60 rows of native buttons": native} | {
            name: timed(_desk, *how) for name, how in DESKS.items()
        }
    rows = (
        [name, *waits, f"{native[0] / waits[0]:.0f}x", f"{native[1] / waits[1]:.0f}x"]
        for name, waits in results.items()
    )
    print_table(["Screen", "Median ms", "p95 ms", "Faster, median", "Faster, p95"], rows)


if __name__ == "__main__":
    main()
