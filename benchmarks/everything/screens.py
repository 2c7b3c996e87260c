"""A season in the browser, from an empty app, each step timed from the click until the screen is at rest."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil
from playwright.sync_api import Browser, Page, expect

from app import PAGES
from benchmarks.everything.inputs import Inputs
from benchmarks.everything.results import Timed
from benchmarks.key_press import waits_ms
from recommender.models.registry import DEFAULT_MODEL
from storage.database import Database
from storage.queries.selections import Decision, Verdict
from tests.browser.desk import Desk
from tests.browser.navigating import at_rest, visit
from tests.browser.server import Server
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import LocalOwner, open_programme
from workflows.selections import log

PATIENCE_MS = 300_000
Timings = Iterator[tuple[str, Timed]]


def time_screens(browser: Browser, database: Path, inputs: Inputs, models: Iterable[str]) -> Timings:
    with season_in_browser(browser, Server(database), inputs) as season:
        for part in (season.importing, season.starting, season.selecting, season.restarting):
            yield from part()
        for part in (season.looking, season.waiting):
            yield from part()
        yield from season.rounds(models)
        yield from season.next_season()


@contextmanager
def season_in_browser(browser: Browser, server: Server, inputs: Inputs) -> Iterator["Season"]:
    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.set_default_timeout(PATIENCE_MS)
        expect.set_options(timeout=PATIENCE_MS)
        try:
            yield Season(page, server, inputs)
        finally:
            server.kill()


class Season:
    def __init__(self, page: Page, server: Server, inputs: Inputs) -> None:
        self._page, self.server, self._inputs = page, server, inputs
        self._desk = Desk(page)
        self._desk.listen()

    def importing(self) -> Timings:
        page, inputs = self._page, self._inputs
        yield "Start the server, to the first page", self._timed(self._start, "Upload your own")
        self._click("Upload your own")
        files = [path for path in (inputs.lines, inputs.markers, inputs.plots) if path]
        upload = page.locator("input[type=file]")
        importing = f"Import {len(files)} files"
        # A small upload, or an earlier release, shows nothing before the whole preview.
        anything = page.locator(".be-sheet").or_(page.get_by_role("button", name=importing)).first
        first = self._timed(lambda: (upload.set_input_files(files), _poll(page, anything.is_visible)))
        rest = self._timed(lambda: None, importing)
        yield "Upload, to the first sheet as read", first
        yield "Upload, to the whole preview", rest.after(first)
        yield "Import", self._timed(lambda: self._click(importing), "Go to selecting")
        self._click("Go to selecting")
        self._await("Start selecting")

    def starting(self) -> Timings:
        yield "Start a selection, to the first card", self._timed(lambda: self._open("Start selecting"))
        self._desk.settled()

    def selecting(self) -> Timings:
        yield "Key press to next card", Timed(median(waits_ms(self._page, ".card header", 15)) / 1000)
        yield "Key press to saved and ranked again", self._pressing("a")
        yield "Undo, to saved and ranked again", self._pressing("u")

    def restarting(self) -> Timings:
        self._page.goto("about:blank")
        self.server.kill()
        self._start()
        self._await("Continue")
        card = self._timed(lambda: self._open("Continue"))
        rest = self._timed(self._settle)
        yield "Reopen after a restart, to the card", card
        yield "Reopen after a restart, until the model is back", rest.after(card)

    def looking(self) -> Timings:
        titles = {name: title for menu in PAGES.values() for name, title in menu.items()}
        for name, title in titles.items():
            if name not in ("people", "account"):
                yield f"Page: {title}", self._timed(lambda name=name: visit(self._page, name))
        visit(self._page, "finish")
        for button in self._page.get_by_test_id("stDownloadButton").get_by_role("button").all():
            if button.is_visible():
                label = button.inner_text().splitlines()[-1]
                yield f"Download: {label}", self._timed(lambda button=button: self._download(button.click))

    def waiting(self) -> Timings:
        jobs = {"evaluation": "Test on my decisions"}
        jobs |= {"predict": "Predict", "validate": "Validate"} if self._inputs.plots else {}
        for name, button in jobs.items():
            visit(self._page, name)
            yield f"Run: {button}", self._timed(lambda button=button: self._run(button))
        visit(self._page, "backups")
        yield "Back up now", self._timed(lambda: at_rest(self._page, lambda: self._click("Back up now")))

    def rounds(self, models: Iterable[str]) -> Timings:
        workspace = open_programme(Database(self.server.database), LocalOwner())
        selection = log.list_selections(workspace)[-1]
        visit(self._page, "review")
        for model in models:
            # With a size of its own, the screen shows the rounds of the usual model too.
            log.change_settings(workspace, selection, model=model, round_size=100)
            self._desk.press("x")
            refused = self._desk.settled().page.get_by_text("The model could not run").is_visible()
            timed = self._timed(lambda: (self._click("Retrain now"), self._settle()))
            yield f"New round, {model}", Timed(timed.seconds, timed.gigabytes, "refused" * refused)
        workspace.database.close()

    def next_season(self) -> Timings:
        """With every eighth candidate accepted."""
        page, workspace = self._page, open_programme(Database(self.server.database), LocalOwner())
        selection = log.list_selections(workspace)[-1]
        cohort = load_cohort(workspace, selection.cohort_id)
        log.change_settings(workspace, selection, model=DEFAULT_MODEL)
        kept = cohort.entry_ids[~cohort.is_check][::8].tolist()
        log.mark(workspace, selection, [Decision(entry, Verdict.ACCEPT) for entry in kept])
        workspace.database.close()
        visit(page, "crosses")
        card = page.locator(".card .bell").first
        yield (
            "Plan the crosses",
            self._timed(lambda: (self._click("Plan the crosses"), _poll(page, card.is_visible))),
        )
        visit(page, "planting")
        (sites := page.get_by_label("Sites, one in each row")).fill("North\nSouth")
        yield "Design a trial at two sites", self._timed(lambda: at_rest(page, sites.blur))
        yield "Store the design", self._timed(lambda: self._click("Store this design"), "Add a trial")

    def _timed(self, step: Callable[[], object], until_button: str = "") -> Timed:
        before, start = self._cpu_seconds(), perf_counter()
        step()
        if until_button:
            self._await(until_button)
        seconds = perf_counter() - start
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return Timed(
            seconds, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1e6, "", self._cpu_seconds() - before
        )

    def _cpu_seconds(self) -> float:
        process = getattr(self.server, "process", None)
        return sum(psutil.Process(process.pid).cpu_times()[:4]) if process and process.poll() is None else 0

    def _start(self) -> None:
        self._page.goto(self.server.start().url)

    def _click(self, button: str) -> None:
        self._page.get_by_role("button", name=button).last.click()

    def _await(self, button: str) -> None:
        _poll(self._page, self._page.get_by_role("button", name=button).last.is_visible)

    def _open(self, button: str) -> None:
        self._click(button)
        _poll(self._page, self._desk.name.is_visible)

    def _settle(self) -> None:
        _poll(self._page, self._page.locator('.desk[aria-busy="false"]').is_visible)

    def _pressing(self, key: str) -> Timed:
        seconds = []
        for _ in range(5):
            self._desk.ready()
            seconds.append(self._timed(lambda: (self._page.keyboard.press(key), self._settle())).seconds)
        return Timed(median(seconds))

    def _download(self, click: Callable[[], None]) -> None:
        with self._page.expect_download() as started:
            click()
        started.value.path()

    def _run(self, button: str) -> None:
        at_rest(self._page, lambda: self._click(button))
        _poll(self._page, self._page.get_by_role("button", name="Cancel").is_hidden)
        at_rest(self._page)


def _poll(page: Page, done: Callable[[], bool]) -> None:
    """Playwright's own waiting backs off to half a second, which would be timed too."""
    start = perf_counter()
    while not done():
        if (perf_counter() - start) * 1000 > PATIENCE_MS:
            raise TimeoutError(page.locator("body").inner_text())
        page.wait_for_timeout(10 + min((perf_counter() - start) * 20, 200))
