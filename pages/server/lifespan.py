"""Starting and stopping the app, and looking after it in between: its automatic backups and its memory."""

import asyncio
import ctypes
import gc
import platform
import signal
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from pages.components import session, text
from pages.server import terminal
from workflows.admin.backing_up import BackupThread
from workflows.core import jobs
from workflows.core.digests import method_digest
from workflows.core.garbage import collect_rarely

_TRIM_SECONDS = 3


@cache
def _keeper() -> BackupThread:
    return BackupThread(session.database())


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    collect_rarely()
    # Now, before an upgrade can replace the files of the code that is running.
    method_digest()
    tidying = asyncio.create_task(_keep_heap_small())
    _keeper().start()
    _stop_with_the_terminal()
    terminal.welcome(session.database())
    yield
    tidying.cancel()
    jobs.cancel_all()
    _keeper().stop()
    session.database().shut_down()
    terminal.say("Breeder's Eye has stopped.")


def _stop_with_the_terminal() -> None:
    """Closing the window then stops the app in good order, unless it was started to outlive it."""
    if sys.platform != "win32":
        may_set = threading.current_thread() is threading.main_thread()
        if may_set and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
            signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))


async def _keep_heap_small() -> None:
    """glibc would give each run's thread a heap of its own, and keep what every refit has freed."""
    if platform.libc_ver()[0] == "glibc":
        libc, most_arenas = ctypes.CDLL(None), -8
        libc.mallopt(most_arenas, 1)
        while True:
            await asyncio.sleep(_TRIM_SECONDS)
            # An idle app makes too few objects for Python to look by itself.
            gc.collect(1)
            await asyncio.to_thread(libc.malloc_trim, 0)


def show_trouble() -> None:
    if trouble := _keeper().trouble:
        text.message(f"The automatic backup failed. {trouble}", "warning")
