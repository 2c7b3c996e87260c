"""Pulling 70,000 plots and 5,000 x 5,000 calls from the tests' loopback server.

python -m benchmarks.brapi
"""

import json
import multiprocessing
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from benchmarks.timing import print_table
from tests.brapi_data import simulate_holdings
from tests.brapi_server import TOKEN, BrapiServer, Habits

DELAY = 0.1
STUDIES = [part for at in range(35) for part in ("--study", f"s{at}")]
CASES = {
    "70,000 plots": [*STUDIES, "--no-markers"],
    "5,000 x 5,000 calls": ["--marker-set", "chip"],
    "both": STUDIES,
}
_COMMAND = """
import sys
from storage.brapi import client
client.AT_ONCE = int(sys.argv.pop(1))
from breeders_eye.cli import main
main()
"""


class RememberingServer(BrapiServer):
    """It works each reply out once, so that only its delay counts afterwards."""

    _replies: ClassVar[dict[str, Any]] = {}
    times: ClassVar[list[float]] = []

    def answer(self, asked: Any) -> Any:
        self.times.append(time.monotonic())
        if (key := repr(asked[:4])) not in self._replies:
            status, reply = super().answer(asked)
            self._replies[key] = status, json.dumps(reply).encode()
        return self._replies[key]


def serve(pipe: Connection) -> None:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    held = simulate_holdings(lines=5000, studies=35, markers=5000, entries=1000)
    with RememberingServer(held, Habits(), sent=None) as server:
        pipe.send(server.url)
        while (delay := pipe.recv()) is not None:
            pipe.send((len(server.asked), server.most_at_once, max(server.times) - min(server.times) + DELAY))
            server.times.clear()
            server.habits.delay, server.asked, server.most_at_once = delay, [], 0


def pull(url: str, options: list[str], at_once: int) -> tuple[float, float, float]:
    """The whole command, into a new database: seconds, CPU seconds and peak MB."""
    with TemporaryDirectory() as folder:
        database = ["--database", str(Path(folder, "pulled.sqlite"))]
        command = [sys.executable, "-c", _COMMAND, str(at_once), "brapi", "pull", url, *options, *database]
        environment = os.environ | {"BREEDERS_EYE_BRAPI_TOKEN": TOKEN}
        started = time.monotonic()
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
            said = process.stderr.read() if process.stderr else ""
            _, status, used = os.wait4(process.pid, 0)
        if status:
            raise RuntimeError(said)
        return time.monotonic() - started, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def rows(pipe: Connection) -> Iterator[list[object]]:
    url = pipe.recv()

    def counts(delay: float) -> tuple[int, int, float]:
        """Since the last call: the requests, the most at once, and the seconds from first to last."""
        pipe.send(delay)
        found: tuple[int, int, float] = pipe.recv()
        return found

    pull(url, CASES["both"], 8)
    counts(DELAY)
    for name, options in CASES.items():
        seconds, cpu, memory = pull(url, options, 8)
        requests, at_once, asking = counts(DELAY)
        one_by_one = pull(url, options, 1)[0]
        slowly = counts(DELAY)[2]
        yield [
            name,
            requests,
            at_once,
            round(memory),
            cpu,
            asking,
            slowly,
            slowly / asking,
            seconds,
            one_by_one,
            one_by_one / seconds,
        ]


if __name__ == "__main__":
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=[theirs], daemon=True).start()
    header = ["Pull", "Requests", "Most at once", "Peak MB", "CPU s", "Fetching, s", "Page by page, s"]
    header += ["Times faster", "Whole command, s", "Whole command page by page, s", "Times faster"]
    print_table(header, rows(ours))
