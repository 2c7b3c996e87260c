"""Arrays that are slow to work out, in files outside the database, so that no backup or archive holds them.

Each file is named for the revision of the programme that it came from. Any may be deleted at any time.
"""

import os
import secrets
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import URL

from storage import engines

MOST_BYTES = 2_000_000_000
NamedArrays = Mapping[str, NDArray[Any]]


def folder_of(url: URL) -> Path:
    """Beside a SQLite file, else in the user's data folder."""
    file = engines.file_of(url)
    return (file.parent if file else engines.data_folder()) / f"{engines.short_name(url)}-cache"


def read(url: URL, revision: str, digest: str) -> NamedArrays | None:
    """None unless the file is there and whole."""
    path = _path(url, revision, digest)
    # A damaged archive can raise almost anything.
    with suppress(Exception), path.open("rb") as stream, ZipFile(stream) as archive:
        names = [name.removesuffix(".npy") for name in archive.namelist()]
        if archive.comment != _label(path, len(names)) or archive.testzip():
            return None
        with suppress(OSError):
            os.utime(path)
        return {name: np.lib.format.read_array(archive.open(f"{name}.npy")) for name in names}
    return None


def write(url: URL, revision: str, digest: str, arrays: NamedArrays) -> None:
    """Makes room by deleting what was used longest ago. A full or read-only disk is no error."""
    size = sum(array.nbytes for array in arrays.values())
    if size > MOST_BYTES // 2:
        return
    path = _path(url, revision, digest)
    partial = path.with_suffix(f".{secrets.token_hex(4)}.partial")
    with suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        _trim(url, MOST_BYTES - size)
        partial.touch(0o600)
        with ZipFile(partial, "w") as archive:
            archive.comment = _label(path, len(arrays))
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
        partial.replace(path)
    _delete(partial)


def clear(url: URL, but: Collection[str] = ()) -> None:
    """Delete the files of all revisions but these."""
    for path in files(url):
        if path.name.partition("-")[0] not in but:
            _delete(path)
    with suppress(OSError):
        folder_of(url).rmdir()


def _path(url: URL, revision: str, digest: str) -> Path:
    return folder_of(url) / f"{revision}-{digest}.npz"


def _label(path: Path, count: int) -> bytes:
    """The checksums cover each array, and this that none is lacking and that the file is the one meant."""
    return f"{path.name} {count}".encode()


def files(url: URL) -> list[Path]:
    with suppress(OSError):
        return [path for path in folder_of(url).iterdir() if path.suffix in (".npz", ".partial")]
    return []


def _trim(url: URL, room: int) -> None:
    found = []
    for path in files(url):
        with suppress(OSError):
            found.append((path.stat(), path))
    for status, path in sorted(found, key=lambda each: -each[0].st_mtime_ns):
        if (room := room - status.st_size) < 0:
            _delete(path)


def _delete(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
