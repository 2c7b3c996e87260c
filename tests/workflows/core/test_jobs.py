import os
import subprocess
import sys
import time
from concurrent.futures import CancelledError
from functools import partial

import psutil
import pytest

from recommender.errors import UserError
from recommender.models.registry import check_model
from workflows.core.jobs import Job, Work, cancel_all


def test_results_come_in_the_order_of_the_tasks():
    job = Job(Work([partial(time.sleep, 0.2), *(partial(pow, 2, power) for power in range(5))], tuple))
    assert job.result() == (None, 1, 2, 4, 8, 16)
    assert job.done == job.total == 6


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no nice value")
def test_tasks_run_in_another_process_at_low_priority():
    process, niceness = Job(Work([os.getpid, partial(os.nice, 0)], list)).result()
    assert process != os.getpid()
    assert niceness == min(os.nice(0) + 10, 19 if sys.platform == "linux" else 20)


def test_cancelling_does_not_wait_for_the_task():
    job = Job(Work([int, *[partial(time.sleep, 3600)] * 50], list))
    while not job.done:
        job.wait(0.05)
    job.cancel()
    with pytest.raises(CancelledError):
        job.result()


def test_a_task_s_error_reaches_the_caller():
    with pytest.raises(UserError, match="no model named oracle"):
        Job(Work([partial(check_model, "oracle")], list)).result()


def test_a_worker_that_dies_is_explained():
    with pytest.raises(UserError, match="memory"):
        Job(Work([partial(os._exit, 1)], list)).result()


def test_no_more_workers_start_than_the_memory_holds(monkeypatch):
    nearly_full = psutil.virtual_memory()._replace(available=100)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: nearly_full)
    others = set(psutil.Process().children())
    job = Job(Work([int, *[partial(time.sleep, 3600)] * 3], list))
    while not job.done:
        job.wait(0.05)
    started = [" ".join(each.cmdline()) for each in set(psutil.Process().children()) - others]
    job.cancel()
    assert sum("resource_tracker" not in each for each in started) == 1


def test_no_tasks():
    assert Job(Work([], len)).result() == 0


def test_stopping_the_app_ends_the_workers_on_a_machine_without_pgrep(monkeypatch):
    monkeypatch.setenv("PATH", "")
    others = set(psutil.Process().children())
    job = Job(Work([int, partial(time.sleep, 3600)], list))
    while not job.done:
        job.wait(0.05)
    workers = [
        each for each in set(psutil.Process().children()) - others if "tracker" not in str(each.cmdline())
    ]
    cancel_all()
    assert workers and not psutil.wait_procs(workers, timeout=30)[1]


_OWNER = """
import functools, time
from workflows.core.jobs import Job, Work
job = Job(Work([int, functools.partial(time.sleep, 3600)], list))
while not job.done:
    job.wait(0.05)
print(flush=True)
job.result()
"""


def test_workers_end_with_an_owner_that_is_killed():
    with psutil.Popen([sys.executable, "-c", _OWNER], stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        workers = [each for each in owner.children() if "tracker" not in str(each.cmdline())]
        owner.kill()
    alive = psutil.wait_procs(workers, timeout=5)[1]
    assert workers and all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
