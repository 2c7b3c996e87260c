"""The real app in its own process, and a browser to drive it."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.request import ProxyHandler, build_opener

from tests.needs import ROOT, free_port

# .ci/windows names the Windows build here.
PYTHON = os.environ.get("SERVER_PYTHON", "").split() or [sys.executable]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def launched_chromium():
    return _launched("chromium", executable_path=find_chromium(), args=["--disable-gpu"])


def launched_firefox(path):
    """An ordinary Firefox, through WebDriver BiDi."""
    return _launched("firefox", executable_path=path, channel="moz-firefox")


@contextmanager
def _launched(kind, **options):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright[kind].launch(**options)
        yield browser
        browser.close()


def wait_for(url, process):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return build_opener(ProxyHandler({})).open(url, timeout=5).close()
        except OSError:
            time.sleep(0.1)
    process.kill()
    process.wait()
    raise RuntimeError("the server did not start")


class Server:
    """`breeders-eye serve` on a free loopback port. As a context manager it starts and is killed."""

    def __init__(self, database, *, environment=None, command=None, folder=ROOT, port=None, base=""):
        self.database = str(database)
        self.port = port or free_port()
        self._command = command or [*PYTHON, "-m", "breeders_eye", "serve", "--no-browser", "--port"]
        self.url = f"http://127.0.0.1:{self.port}{base}"
        self._environment = os.environ | {"BREEDERS_EYE_DATABASE": self.database} | (environment or {})
        self._environment["STREAMLIT_SERVER_BASE_URL_PATH"] = base
        self._folder = folder

    def start(self):
        command = [*self._command, str(self.port)]
        self.process = subprocess.Popen(
            command, env=self._environment, cwd=self._folder, stdout=subprocess.DEVNULL
        )
        wait_for(f"{self.url}/_stcore/health", self.process)
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
