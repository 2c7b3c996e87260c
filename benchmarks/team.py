"""Ten browsers deciding at once against one, on SQLite and PostgreSQL. Argument: decisions a browser (40)."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from typing import Any

import numpy as np

from benchmarks.timing import print_table
from recommender.simulation import Design
from storage.backups import FOLDER_VARIABLE
from storage.database import Database
from tests.browser.crowd import Breeder, as_made, as_stored, at_their_desks, decide_at_once, enlist, signed_in
from tests.browser.navigating import at_rest, type_in, visit_methods
from tests.browser.server import Server, launched_chromium
from tests.postgresql import running_cluster
from tests.programmes import fill
from workflows.core.workspace import LocalOwner, ensure_programme

PAUSE_MS = 2000
"""Between one breeder's decisions, on average."""
EVALUATING = "One, while a colleague evaluates"
CROWDS = {"One": 1, "Ten": 10, EVALUATING: 1}


def _start_evaluating(page: Any, server: Server) -> Any:
    """Returns its cancel button, which shows for as long as it runs."""
    page.goto(server.url)
    at_rest(page)
    visit_methods(page, "Compare models")
    type_in(page.get_by_label("Samples from each cohort"), 1000)
    page.get_by_role("button", name="Test on my decisions").click()
    (cancel := page.get_by_role("button", name="Cancel")).wait_for()
    return cancel


def _rows(browser: Any, kind: str, location: str, decisions: int) -> Iterator[list[object]]:
    with closing(Database(location)) as database:
        fill(workspace := ensure_programme(database, LocalOwner()), Design(), seed=41)
        crowds: dict[str, list[Breeder]] = {
            name: enlist(workspace, [f"{name} {number}" for number in range(size)])
            for name, size in CROWDS.items()
        }
        alone = None
        with Server(location) as server:
            for name, breeders in crowds.items():
                with ExitStack() as colleague:
                    if name == EVALUATING:
                        page = colleague.enter_context(signed_in(browser, server, crowds["One"][0]))
                        colleague.callback(_start_evaluating(page, server).click)
                    with at_their_desks(browser, server, breeders) as pages:
                        made, alerts = decide_at_once(pages, decisions, PAUSE_MS)
                lost = set(as_made(made)) - set(as_stored(workspace, breeders))
                card = np.percentile([event["cardMs"] for event in made], 95)
                median, p95 = np.percentile([event["savedMs"] for event in made], [50, 95])
                alone = alone or p95
                yield [
                    kind,
                    name,
                    len(made),
                    len(lost),
                    len(alerts),
                    card,
                    median,
                    p95,
                    f"{p95 / alone:.1f}x",
                ]


def main(decisions: int = 40) -> None:
    header = ["Database", "Browsers", "Decisions", "Lost", "Errors shown", "Next card, p95 ms"]
    header += ["Saved, median ms", "Saved, p95 ms", "p95 against one"]
    with (
        tempfile.TemporaryDirectory() as folder,
        running_cluster(durable=True) as cluster,
        launched_chromium() as browser,
    ):
        os.environ[FOLDER_VARIABLE] = folder
        locations = {"SQLite": f"{folder}/team.sqlite", "PostgreSQL": cluster.new_database()}
        print_table(header, (row for each in locations.items() for row in _rows(browser, *each, decisions)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
