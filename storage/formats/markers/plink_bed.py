"""PLINK's binary trio, .bed with .bim and .fam, side by side or in one zip archive."""

import shutil
import tempfile
import zipfile
from pathlib import Path, PurePosixPath

import numpy as np

from recommender.errors import UserError
from recommender.genomics.doses import FULL, MISSING
from storage.formats import limits, text
from storage.formats.contents import Genotypes
from storage.formats.markers import panel, positions

_SUFFIXES = (".bed", ".bim", ".fam")
_MAGIC = b"\x6c\x1b\x01"
# Two bits a call, first line lowest: both A1, missing, one of each, both A2.
_CALLS_OF_BYTE = np.array([FULL, MISSING, FULL // 2, 0], np.uint8)[
    (np.arange(256)[:, None] >> [0, 2, 4, 6]) & 3
]


def recognises(path: Path, file: str) -> bool:
    start = text.signature(path)
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            return any(member.filename.lower().endswith(".bed") for member in text.members(archive, file))
    return start.startswith(_MAGIC[:2]) or path.suffix.lower() in _SUFFIXES[1:]


def read(path: Path, file: str) -> Genotypes:
    if not text.signature(path).startswith(b"PK\x03\x04"):
        beside = {p.suffix.lower(): p for p in path.parent.iterdir() if p.stem == path.stem}
        return _read_trio(beside if path.suffix.lower() in _SUFFIXES else beside | {".bed": path}, file)
    with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as folder:
        trio: dict[str, Path] = {}
        wanted = [m for m in text.members(archive, file) if m.filename.lower().endswith(_SUFFIXES)]
        text.check_unpacked(sum(m.file_size for m in wanted), path.stat().st_size, limits.CALLS, file)
        for member in wanted:
            suffix = PurePosixPath(member.filename).suffix.lower()
            if suffix in trio:
                raise UserError(f"{file} holds several {suffix} files. Unpack it and import each set.")
            trio[suffix] = Path(folder, "calls" + suffix)
            with archive.open(member) as source, trio[suffix].open("wb") as target:
                shutil.copyfileobj(source, target)
        return _read_trio(trio, file)


def _read_trio(trio: dict[str, Path], file: str) -> Genotypes:
    if lacking := [suffix for suffix in _SUFFIXES if suffix not in trio]:
        raise UserError(
            f"{file} is one of PLINK's three files, and the {' and '.join(lacking)} of the same name "
            "must come with it. Give all three together."
        )
    lines, assumed = _names(_rows(trio[".fam"], file, limits.LINES, "lines"), file)
    about = _rows(trio[".bim"], file, limits.MARKERS, "markers")
    limits.check_panel(len(lines), len(about), file)
    row_bytes = -(-len(lines) // 4)
    bed = trio[".bed"]
    if not text.signature(bed).startswith(_MAGIC) or bed.stat().st_size != len(_MAGIC) + row_bytes * len(
        about
    ):
        raise UserError(
            f"{file}: the .bed does not match the {len(lines):,} lines of the .fam and the {len(about):,} "
            "markers of the .bim. Write all three again with plink --make-bed."
        )
    packed = np.fromfile(bed, np.uint8, offset=len(_MAGIC)).reshape(len(about), row_bytes)
    calls = np.empty((len(lines), len(about)), np.uint8)
    for start in range(0, len(about), 128):
        strip = _CALLS_OF_BYTE.take(packed[start : start + 128], axis=0)
        calls[:, start : start + 128] = strip.reshape(len(strip), -1)[:, : len(lines)].T
    return Genotypes(
        "PLINK bed",
        lines,
        [name if name != "." else f"{chrom}_{position}" for chrom, name, _, position, *_ in about],
        calls,
        2,
        *panel.shares(calls, 2),
        counted=[panel.plink_allele(row[4]) for row in about],
        other=[panel.plink_allele(row[5]) for row in about],
        positions=positions.positions_of(*([row[at] for row in about] for at in (0, 2, 3))),
        assumed=assumed,
    )


def _names(rows: list[list[str]], file: str) -> tuple[list[str], list[str]]:
    """A row may be longer for holding more traits, but then every row is, and the names stay distinct."""
    names, longest = [row[1] for row in rows], max(rows, key=len)
    if len(longest) > 6 and (len(min(rows, key=len)) < len(longest) or len(set(names)) < len(names)):
        raise UserError(
            f'{file}: a name in the .fam seems to hold a space, as in "{" ".join(longest)[:60]}". '
            "Write an underscore in its place; the name will still find its line."
        )
    return panel.plink_lines(rows)


def _rows(path: Path, file: str, limit: int, what: str) -> list[list[str]]:
    rows = []
    for number, line in enumerate(text.read_lines(path, file), 1):
        cells = line.decode().strip().split("\t" if line.count(b"\t") >= 5 else None)
        if len(cells) >= 6:
            rows.append(cells)
            limits.check(len(rows), limit, what, file)
        elif any(cells):
            raise UserError(
                f"{file}: row {number} of the {path.suffix} has {len(cells)} cells, not 6. Export it again."
            )
    if not rows:
        raise UserError(f"{file}: the {path.suffix} is empty. Export it again.")
    return rows
