"""One timing, and the table of them all."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace

from benchmarks.timing import print_table


@dataclass(frozen=True)
class Timed:
    seconds: float
    gigabytes: float = 0
    """The process's peak so far."""
    remark: str = ""
    cpu: float = 0
    """Seconds, of the command or the server, on all cores together."""

    def after(self, earlier: "Timed") -> "Timed":
        return replace(self, seconds=earlier.seconds + self.seconds, cpu=earlier.cpu + self.cpu)

    def __str__(self) -> str:
        seconds = f"{self.seconds:.{3 if self.seconds < 0.1 else 1 if self.seconds < 10 else 0}f}"
        return f"{self.remark} at {seconds}" if self.remark else seconds


class Results:
    """Timings by size, then by what was done."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._sizes: dict[str, dict[str, Timed]] = {}

    def add(self, size: str, timings: Iterable[tuple[str, Timed]]) -> None:
        for label, timed in timings:
            print(f"{size}: {label}: {timed} s, {timed.gigabytes:.2f} GB", file=sys.stderr, flush=True)
            self._sizes.setdefault(size, {})[label] = timed

    def print(self) -> None:
        columns = self._sizes.values()
        labels = dict.fromkeys(label for column in sorted(columns, key=len, reverse=True) for label in column)
        rows = [[label, *(column.get(label, "") for column in columns)] for label in labels]
        peaks = [f"{max(timed.gigabytes for timed in column.values()):.1f}" for column in columns]
        if rows:
            print_table([f"{self._title}, seconds", *self._sizes], [*rows, ["Highest memory, GB", *peaks]])
