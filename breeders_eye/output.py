"""Tables go to standard output as CSV; everything else goes to standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from breeders_eye.progress import stop_spinner
from recommender.errors import UserError
from storage.files import replacing


def say(message: str) -> None:
    stop_spinner()
    print(message, file=sys.stderr)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """For other programs to read, so names are verbatim. None and NaN are empty cells."""
    from storage.formats.out.tables import csv_bytes

    print_bytes(csv_bytes(header, rows, for_spreadsheet=False))


def print_bytes(content: bytes) -> None:
    """Bytes, since a pipe on Windows takes only the letters of its own code page."""
    stop_spinner()
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(f"The table cannot be written out whole: {error.strerror}.") from None


def write_file(path: Path, content: bytes) -> None:
    with writing(path) as stream:
        stream.write(content)


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    """An earlier file of that name stays until the new one is whole."""
    try:
        with replacing(path) as stream:
            yield stream
    except OSError as error:
        remedy = "Close it if it is open, free some space, or choose another place."
        raise UserError(f"{path} cannot be written: {error.strerror}. {remedy}") from None
    say(f"Wrote {path}.")
