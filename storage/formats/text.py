"""From a file on disk, packed or not, to its lines as UTF-8 and the character between its cells."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

import chardet

from recommender.errors import UserError
from storage.formats import limits

DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)
"""What unpacking raises on a broken file."""
CHUNK = 1 << 20
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "gb18030": "Chinese",
}
"""What Excel saves text in, where it is not told to use Unicode."""
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", *CODE_PAGES)
_ODD_SPACE = re.compile("[\u00a0\u2009\u202f]")
_INVISIBLE = re.compile("[\ufeff\u200b\x1a]")
_QUOTED = re.compile(r'"[^"]*"')


@dataclass
class Decoding:
    encoding: str | None = None
    """As given, or as detected once the reading has got past plain ASCII."""


def members(archive: zipfile.ZipFile, file: str) -> list[zipfile.ZipInfo]:
    """The files in an archive, less the hidden ones that macOS adds."""
    found = [m for m in archive.infolist() if not m.is_dir() and PurePosixPath(m.filename).name[:1] != "."]
    if any(member.flag_bits & 1 for member in found):
        raise UserError(f"{file} is locked with a password. Unpack it and import what is inside.")
    return found


def signature(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(8)


def _unpacked(raw: io.BufferedReader, file: str) -> IO[bytes] | io.BufferedIOBase:
    start = raw.peek(8)
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(raw)
    if re.match(rb"BZh\d1AY&", start):
        return bz2.open(raw)
    if start.startswith(b"\xfd7zXZ"):
        return lzma.open(raw)
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(raw) as archive:
            inside = members(archive, file)
            if len(inside) != 1:
                raise UserError(f"{file} holds {len(inside)} files. Unpack it and import each of them.")
            return archive.open(inside[0])
    return raw


def check_unpacked(size: int, packed_size: int, limit: int, file: str) -> None:
    limits.check(size, limit, "bytes once unpacked", file)
    if size > 8 * CHUNK:
        limits.check(size // packed_size, limits.PACKING_RATIO, "times its own size once unpacked", file)


def tidied(words: str) -> str:
    """One spelling for text that looks the same: composed accents, plain spaces and no invisible marks."""
    return _INVISIBLE.sub("", _ODD_SPACE.sub(" ", unicodedata.normalize("NFC", words)))


def _encoding(chunk: bytes) -> str:
    # Numbers and codes would drown the few words that show a language.
    telling = b" ".join(word for word in re.split(rb"[,;\s]", chunk) if not word.isascii())
    return chardet.detect(telling, include_encodings=_DETECTED, compat_names=False)["encoding"] or "utf-8"


def _chunks(path: Path, file: str, decoding: Decoding) -> Iterator[bytes]:
    limits.check(path.stat().st_size, limits.TEXT_BYTES, "bytes", file)
    size, decoder = 0, None
    with path.open("rb") as raw, _unpacked(raw, file) as stream:
        while chunk := stream.read(CHUNK) + stream.readline(CHUNK):
            size += len(chunk)
            check_unpacked(size, raw.tell(), limits.TEXT_BYTES, file)
            # The encoding shows only where ASCII ends, which may be far down the file.
            if decoding.encoding is None and not chunk.isascii():
                decoding.encoding = _encoding(chunk)
            if decoder is None and decoding.encoding:
                decoder = codecs.getincrementaldecoder(decoding.encoding)()
            if decoder:
                chunk = tidied(decoder.decode(chunk)).encode()
            if b"\0" in chunk:
                raise UnicodeError
            yield chunk


def read_lines(path: Path, file: str, decoding: Decoding | None = None) -> Iterator[bytes]:
    """Each line with its line end, a chunk of the file in memory at a time."""
    rest = b""
    for chunk in _chunks(path, file, decoding or Decoding()):
        *whole, rest = (rest + chunk).splitlines(keepends=True) or [b""]
        limits.check(len(rest), limits.ROW_BYTES, "bytes in one row", file)
        yield from whole
    yield rest


def find_separator(lines: Iterable[bytes]) -> str:
    """The character between cells; a tab for a file of one column."""
    filled = (line for line in lines if line.strip() and not line.startswith((b"##", b"# ", b"#%")))
    # Quoted text says nothing about the separator, and wide rows say no more than their start.
    rows = [
        _QUOTED.sub("x", line[:400].decode(errors="ignore")).strip("\r\n ") for line in islice(filled, 30)
    ]
    if not rows:
        return "\t"
    # A mark in only a few rows is part of a name or a note.
    marks = [m for m in "\t;," if m in rows[0] or 2 * sum(m in row for row in rows) >= len(rows)]
    marks = [m for m in marks if 2 * sum(m in row for row in rows) >= len(rows)] or marks
    if marks:
        # The mark that gives the most rows one length. Commas lose a tie, since they may be decimal marks.
        return max(
            marks, key=lambda mark: max(Counter(row.count(mark) for row in rows if mark in row).values())
        )
    # Names hold spaces and bars too, so these separate only where rows have several cells, or a number.
    for mark in "| ":
        cells = [row.split(mark.strip() or None) for row in rows[len(rows) // 2 :]]
        if all(len(row) > 3 for row in cells) or (
            len({len(row) for row in cells}) == 1
            and any(re.fullmatch(r"-?\d+\.\d+", cell) for row in cells for cell in row[1:])
        ):
            return mark
    return "\t"
