"""Killing a process in the middle of its work, and looking at what it has left.

Each job repeats one step for ever. What it acknowledged must be there, and the step that was cut off
must be there whole or not at all.
"""

import multiprocessing
import os
import time
from contextlib import closing, suppress
from itertools import count
from unittest.mock import patch

import numpy as np
from sqlalchemy import inspect, text

from storage import backups, engines, migrations
from storage.database import Database
from tests.releases import REBUILT, copy_migrations, release
from tests.seasons import account_of, uncached
from workflows.catalogue.cohorts import find_cohort, list_cohorts, load_cohort
from workflows.catalogue.markers import genotyped_lines
from workflows.core.workspace import LocalOwner, open_programme
from workflows.importing import run
from workflows.importing.inventory import list_imports
from workflows.importing.reading import known_lines, read_drafts
from workflows.review.delivery import deliver
from workflows.selections import log

PATIENCE_SECONDS = 120


class Job:
    """On a database that `work_a_season` has filled."""

    def __init__(self, workspace, folder):
        self.location, self.folder = workspace.database.name, folder


class Deciding(Job):
    BATCH = 3

    def __init__(self, workspace, folder):
        super().__init__(workspace, folder)
        self.selection = log.start(workspace, find_cohort(workspace, "2021"))
        cohort = load_cohort(workspace, self.selection.cohort_id)
        self.names = [name for name, check in zip(cohort.names, cohort.is_check, strict=True) if not check]
        self.name_of = dict(zip(cohort.entry_ids.tolist(), cohort.names, strict=True))

    def outbox(self, step):
        return [
            {
                "id": str(number),
                "kind": "mark",
                "sender": "one tab",
                "name": self.names[number % len(self.names)],
                "verdict": ("accept", "reject", "hold")[number % 3],
            }
            for number in range(step * self.BATCH, (step + 1) * self.BATCH)
        ]

    def step(self, workspace, step):
        assert len(deliver(workspace, self.selection, self.outbox(step)).stored) == self.BATCH

    def steps_found(self, workspace):
        events = log.load(workspace, self.selection.id).events[1:]
        found = [
            (event.uid, self.name_of[mark.entry_id], mark.verdict) for event in events for mark in event.marks
        ]
        steps = -(-len(events) // self.BATCH)
        sent = [event for step in range(steps) for event in self.outbox(step)]
        assert found == [(event["id"], event["name"], event["verdict"]) for event in sent]
        return steps


class Importing(Job):
    """A sheet with decisions and a file of markers, as one import."""

    LINES, MARKERS = 300, 50

    def __init__(self, workspace, folder):
        super().__init__(workspace, folder)
        self.before, self.drafts = self.counts(workspace), []

    def counts(self, workspace):
        names, genotyped = known_lines(workspace), genotyped_lines(workspace)
        return np.array([len(list_imports(workspace)), len(names), len(genotyped)])

    def step(self, workspace, step):
        # Files are read ahead, or most kills would fall before anything is written.
        if not self.drafts:
            self.drafts = [self.read(workspace, ahead) for ahead in range(step, step + 5)]
        run.store(workspace, self.drafts.pop(0))

    def read(self, workspace, step):
        names = [f"New{step}x{line}" for line in range(self.LINES)]
        doses = np.random.default_rng(step).integers(0, 3, (self.LINES, self.MARKERS))
        files = {
            self.folder / "lines.csv": ["line,cohort,selected,Vigour"]
            + [f"{name},{2030 + step},{at % 2},{at}.5" for at, name in enumerate(names)],
            self.folder / "markers.csv": [",".join(["line", *(f"snp{at}" for at in range(self.MARKERS))])]
            + [",".join([name, *map(str, row)]) for name, row in zip(names, doses, strict=True)],
        }
        for path, rows in files.items():
            path.write_text("\n".join(rows))
        return read_drafts(workspace, files)

    def steps_found(self, workspace):
        added = [info for info in list_cohorts(workspace) if info.year >= 2030]
        for info in added:
            assert sorted(load_cohort(workspace, info.id).values[:, 0]) == [*np.arange(self.LINES) + 0.5]
            (decided,) = log.list_selections(workspace, info.id)
            assert len(log.load(workspace, decided.id).standings) == self.LINES
        each = np.array([2, self.LINES, self.LINES])
        assert self.counts(workspace).tolist() == (self.before + len(added) * each).tolist()
        return len(added)


class Migrating(Job):
    """Starting one later release after another, each with its backup."""

    def step(self, _workspace, _step):
        release(migrations.FOLDER)
        Database(self.location).close()

    def steps_found(self, _workspace):
        with migrations.changing_schema(engines.locate(self.location)) as connection:
            version = migrations.version_of(connection, self.location)
            later = [path.name[:4] for path in sorted(migrations.FOLDER.glob("versions/*_later.py"))]
            added = [f"added_{each}" for each in later if each <= version]
            assert not [name for name in inspect(connection).get_table_names() if "tmp" in name]
            for table in REBUILT:
                columns = [column["name"] for column in inspect(connection).get_columns(table)]
                assert [name for name in columns if name.startswith("added_")] == added
                assert connection.scalar(text(f"SELECT count(*) - count({added[-1]}) FROM {table}")) == 0
        return len(added)


JOBS = {"decisions": Deciding, "imports": Importing, "migrations": Migrating}


def kill_during(kind_of_job, workspace, folder, random):
    """Returns how many steps had been acknowledged, and how many were found. The caller compares them."""
    job, before = kind_of_job(workspace, folder), account_of(workspace)
    with patch.object(migrations, "FOLDER", copy_migrations(folder)):
        acknowledged = _run_and_kill(job, random)
        found = job.steps_found(uncached(workspace))
        with closing(Database(job.location)) as restarted:
            after = account_of(uncached(open_programme(restarted, LocalOwner())))
    if kind_of_job is Deciding:
        before["2021"]["selections"][-1] = after["2021"]["selections"][-1]
    assert {name: after[name] for name in before} == before
    files = [restarted.file, *(each.path for each in backups.list_backups(restarted.url))]
    for file in filter(None, files):
        backups.check(file, file.name)
    return acknowledged, found


def _run_and_kill(job, random):
    # A fork of a server that has the libraries loaded starts at once. Windows has none.
    context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    context.set_forkserver_preload([__name__, "alembic.command"])
    reading, writing = context.Pipe(duplex=False)
    victim = context.Process(target=_work, args=(job, writing, dict(os.environ), migrations.FOLDER))
    victim.start()
    writing.close()
    seconds = []
    with reading:
        try:
            # The first step loads what is loaded late, and the second shows how long one takes.
            while len(seconds) < 2:
                assert reading.poll(PATIENCE_SECONDS)
                seconds.append(reading.recv())
            time.sleep(random.uniform(0, 2 * seconds[-1]))
            assert victim.is_alive()
        finally:
            victim.kill()
            victim.join()
        with suppress(EOFError):
            while True:
                seconds.append(reading.recv())
    return len(seconds)


def _work(job, pipe, environment, folder):
    os.environ.update(environment)
    migrations.FOLDER = folder
    workspace = open_programme(Database(job.location), LocalOwner())
    for step in count():
        start = time.monotonic()
        job.step(workspace, step)
        pipe.send(time.monotonic() - start)
