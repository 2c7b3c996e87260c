"""While the database cannot take a decision, the desk says why and never says "saved"."""

import sqlite3
import sys
from contextlib import closing, contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from storage.backups import BackupReason, restoring
from storage.database import Database
from tests.browser.desk import Desk
from tests.browser.server import Server
from tests.programmes import fill
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.core.workspace import LocalOwner, ensure_programme, open_programme
from workflows.selections import log

IMPATIENT = """
from breeders_eye import cli
from storage import engines

engines.LOCK_WAIT_SECONDS = 2
cli.main()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("failures") / "main.sqlite")) as database:
        fill(ensure_programme(database, LocalOwner()))
    command = [sys.executable, "-c", IMPATIENT, "serve", "--no-browser", "--port"]
    with Server(database.name, command=command) as running:
        yield running


@contextmanager
def full(server):
    """To the server, no file can be written any more."""
    if not hasattr(psutil, "RLIMIT_FSIZE"):
        pytest.skip("needs limits on another process")
    process = psutil.Process(server.process.pid)
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
    try:
        yield "full"
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)


@contextmanager
def locked(server):
    with closing(sqlite3.connect(server.database, timeout=60)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        yield "main.sqlite is locked by another program"


@contextmanager
def damaged(server):
    with closing(Database(server.database)) as database:
        backup = database.back_up(BackupReason.REQUEST)
    with closing(sqlite3.connect(database.file, timeout=60)) as connection:
        connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    database.file.write_bytes(b"\xff" * database.file.stat().st_size)
    yield "is damaged"
    restoring.restore(database.url, backup.path)


@contextmanager
def silent(server):
    process = psutil.Process(server.process.pid)
    process.suspend()
    try:
        yield "Saving is held up"
    finally:
        process.resume()


@pytest.mark.parametrize("fault", [full, locked, silent, damaged])
def test_decisions_wait_in_the_browser_until_the_fault_is_mended(page, server, fault):
    with closing(Database(server.database)) as database:
        workspace = open_programme(database, LocalOwner())
        selection = log.start(workspace, find_cohort(workspace, "2023"))
    desk = Desk(page).open(server, selection)
    lines = [desk.press("a")]
    desk.settled()
    with fault(server) as cause:
        lines += [desk.press("x"), desk.press("a")]
        expect(page.get_by_role("alert")).to_contain_text(cause)
        expect(page.locator(".saved")).to_have_text("2 not saved yet, kept in this browser")
    desk.saved()
    expect(page.get_by_role("alert")).to_have_count(0)
    with closing(workspace.database):
        cohort, steps = load_cohort(workspace, selection.cohort_id), log.load(workspace, selection.id).steps
    assert [cohort.names[cohort.row_of[step.event.marks[0].entry_id]] for step in steps] == lines
