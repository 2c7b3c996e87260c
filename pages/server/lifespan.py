"""Looking after a running app: its automatic backups and its memory."""

import asyncio
import ctypes
import platform
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

from pages.components import session, text
from workflows.admin.backing_up import BackupThread

_TRIM_SECONDS = 3


@cache
def _keeper() -> BackupThread:
    return BackupThread(session.database())


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    tidying = asyncio.create_task(_keep_heap_small())
    _keeper().start()
    yield
    tidying.cancel()
    _keeper().stop()


async def _keep_heap_small() -> None:
    """glibc would give each run's thread a heap of its own, and keep what every refit has freed."""
    if platform.libc_ver()[0] == "glibc":
        libc, most_arenas = ctypes.CDLL(None), -8
        libc.mallopt(most_arenas, 1)
        while True:
            await asyncio.sleep(_TRIM_SECONDS)
            await asyncio.to_thread(libc.malloc_trim, 0)


def show_trouble() -> None:
    if trouble := _keeper().trouble:
        text.message(f"The automatic backup failed. {trouble}", "warning")
