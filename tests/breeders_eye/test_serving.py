"""Starting and stopping the app, as the terminal sees it."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest

from storage.database import Database
from tests.needs import ROOT, free_port
from workflows.core.workspace import LocalOwner, list_programmes

# A write that the app has made in its last moment, as a decision is.
LAST_WORK = """
from breeders_eye import cli
from pages.server import terminal
from workflows.core.workspace import LocalOwner, ensure_programme

welcome = terminal.welcome
terminal.welcome = lambda database: (ensure_programme(database, LocalOwner(), "Rye"), welcome(database))
cli.main()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(("stop", "options"), [("SIGINT", []), ("SIGHUP", ["--no-browser"])])
def test_it_opens_the_browser_and_leaves_one_whole_file(new_location, tmp_path, stop, options):
    database, port, opened = new_location("sqlite"), free_port(), tmp_path / "opened"
    (browser := tmp_path / "browser").write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o700)
    with subprocess.Popen(
        [sys.executable, "-c", LAST_WORK, "serve", "--port", str(port), "--database", database, *options],
        env=os.environ | {"BROWSER": str(browser)},
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as server:
        said = server.stdout.readline()
        deadline = time.monotonic() + 30
        while not (options or opened.exists()) and time.monotonic() < deadline:
            time.sleep(0.05)
        server.send_signal(getattr(signal, stop))
        said += server.stdout.read()
    url = f"http://127.0.0.1:{port}"
    assert said.startswith(f"Breeder's Eye is running at {url}\n") and said.endswith("has stopped.\n")
    assert "streamlit" not in said.lower() and database in said
    assert (opened.read_text().strip() if opened.exists() else None) == (None if options else url)
    assert [str(path) for path in tmp_path.glob("*.sqlite*")] == [database]
    with closing(Database(shutil.copy(database, tmp_path / "copied"))) as copy:
        assert [each.name for each in list_programmes(copy, LocalOwner())] == ["Rye"]
