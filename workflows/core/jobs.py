"""Long runs, in other processes on all cores and at low priority, so that reviewing never waits for them."""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, TypeVar
from weakref import WeakSet

import loky
import psutil
from loky.backend.reduction import dumps

from recommender.errors import UserError
from recommender.threads import use_one_thread
from workflows.core.garbage import collect_rarely

Result = TypeVar("Result")

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")} | {
    "VECLIB_MAXIMUM_THREADS": "1"
}
_MEMORY_A_BYTE_SENT = 4
"""Every worker holds all the tasks, twice while it unpacks them, and then what it works out from them."""
_started: "WeakSet[Job[Any]]" = WeakSet()
_tasks: list[Callable[[], Any]] = []
"""In a worker: those of its job."""


@dataclass(frozen=True)
class Work(Generic[Result]):
    """Independent tasks, and how their results, in the same order, make the answer.

    A task is sent to another process: give it arrays, never a database. Each process is sent all the tasks
    at once, so an object that they share arrives once, and what one task caches on it serves the next.
    """

    tasks: Sequence[Callable[[], Any]]
    assemble: Callable[[list[Any]], Result]


def run_here(work: Work[Result]) -> Result:
    """In this process, one task after another."""
    use_one_thread()
    return work.assemble([task() for task in work.tasks])


class Job(Generic[Result]):
    """Work under way. It starts at once, and any thread may ask after it or cancel it."""

    def __init__(self, work: Work[Result]) -> None:
        self.total = len(work.tasks)
        self.done = 0
        self._started = time.monotonic()
        self._outcome: Future[Result] = Future()
        self._cancelled = threading.Event()
        _started.add(self)
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    @property
    def finished(self) -> bool:
        return self._outcome.done()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    def wait(self, seconds: float) -> bool:
        """Whether it has finished by then."""
        return bool(wait([self._outcome], seconds).done)

    def result(self) -> Result:
        """Wait for the answer. A task's error is raised here, and CancelledError after `cancel`."""
        return self._outcome.result()

    def cancel(self) -> None:
        """Stop the workers in mid-task, and return once they are gone."""
        self._cancelled.set()
        wait([self._outcome])

    def _run(self, work: Work[Result]) -> None:
        try:
            self._outcome.set_result(work.assemble(self._results(work.tasks)))
        except loky.BrokenProcessPool:
            lost = "The run was stopped from outside, most likely for lack of memory. Try a smaller one."
            self._outcome.set_exception(UserError(lost))
        except Exception as error:
            self._outcome.set_exception(error)

    def _results(self, tasks: Sequence[Callable[[], Any]]) -> list[Any]:
        packed = [bytes(dumps(tasks))]
        room = psutil.virtual_memory().available // (_MEMORY_A_BYTE_SENT * len(packed[0]))
        workers = max(1, min(loky.cpu_count(), len(tasks), room))
        pool = loky.ProcessPoolExecutor(
            workers, initializer=_start_worker, initargs=(os.getpid(), packed), env=_ONE_THREAD
        )
        waiting, results = iter(range(len(tasks))), [None] * len(tasks)
        running: dict[Future[Any], int] = {}
        try:
            while self.done < self.total:
                if self._cancelled.is_set():
                    raise CancelledError
                # Python runs whatever is queued before it exits, so nothing is queued ahead.
                for place in islice(waiting, workers - len(running)):
                    running[pool.submit(_run_task, place)] = place
                for future in wait(running, 0.1, FIRST_COMPLETED).done:
                    results[running.pop(future)] = future.result()
                    self.done += 1
        finally:
            pool.shutdown(kill_workers=True)
        return results


def cancel_all() -> None:
    """For an app that is stopping: workers would otherwise go on to the end of their tasks."""
    for job in list(_started):
        job.cancel()


def _start_worker(owner: int, packed: list[bytes]) -> None:
    """The tasks come as bytes, since the next worker starts only when this one has read what it is sent."""
    collect_rarely()
    threading.Thread(target=_end_with, args=(owner,), daemon=True).start()
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)
    _tasks.extend(pickle.loads(packed.pop()))


def _run_task(place: int) -> Any:
    return _tasks[place]()


def _end_with(owner: int) -> None:
    """An owner that was killed cannot stop its workers, which would wait for ever to hand in a result."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(owner).wait()
    os._exit(1)
