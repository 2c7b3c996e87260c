"""Writing a file so that a failure leaves the earlier one as it was."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from recommender.errors import UserError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """What is written takes the file's place when the block ends, once all of it is on disk."""
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/stdout, holds nothing to lose and must not be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    if _is_database(path):
        raise UserError(f"{path} is a database or a backup, and is not written over. Choose another name.")
    with successor(path) as partial:
        with partial.open("xb") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)


@contextmanager
def successor(path: Path) -> Iterator[Path]:
    """A free name beside the path. Whatever still has that name after the block is deleted."""
    partial = path.with_name(f"{path.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)


def _is_database(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open("rb") as stream:
        return stream.read(15) == b"SQLite format 3"
