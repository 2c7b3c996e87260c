"""The fast path under every text genotype format: a wide grid that holds few distinct cells.

Rows are gathered into blocks, each block is dictionary-encoded in one call, and only its distinct cells
pass through Python.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from recommender.arrays import Bools, Floats, Ints
from recommender.errors import UserError
from storage.formats import asides, limits, summaries
from storage.formats.markers import cell_ids, naming
from storage.formats.sheet import Sheet
from storage.formats.sifting import uneven_row

_BLOCK_BYTES = 1 << 19
_MOST_WORDS = 5000


@dataclass(frozen=True)
class Block:
    ids: Ints
    """Rows by columns, each an index into `values`."""
    values: Floats
    counts: Ints


@dataclass
class Cells:
    labels: list[list[str]] = field(default_factory=list)
    """Each row's cells that are not calls: those before them, then those after."""
    row_numbers: list[int] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    notes: dict[int, str] = field(default_factory=dict)
    """Rows of text, totals or means that were left out, by number."""
    filled: Bools = field(default_factory=lambda: np.zeros(0, dtype=bool))
    """Whether each column of calls holds anything."""

    def column(self, position: int) -> list[str]:
        return [labels[position] for labels in self.labels]

    @property
    def assumed(self) -> list[str]:
        return [asides.describe(self.notes)] if self.notes else []

    def keep_columns(self, kept: Bools) -> None:
        self.blocks = [
            Block(ids := block.ids[:, kept], block.values, cell_ids.counts(ids, len(block.values)))
            for block in self.blocks
        ]

    def tally(self) -> tuple[Floats, Ints]:
        """The values that occur, some more than once, and how many cells have each."""
        return (
            np.concatenate([block.values for block in self.blocks]),
            np.concatenate([block.counts for block in self.blocks]),
        )

    def matrix(
        self, convert: Callable[[Floats], NDArray[Any]], *, transposed: bool, dtype: DTypeLike = np.uint8
    ) -> NDArray[Any]:
        """Every cell's value through `convert`. Frees the blocks as it goes, so it works once."""
        shape = (len(self.labels), self.blocks[0].ids.shape[1])
        result = np.empty(shape, dtype)
        end = len(result)
        while self.blocks:
            block = self.blocks.pop()
            result[end - len(block.ids) : end] = convert(block.values).astype(dtype).take(block.ids)
            end -= len(block.ids)
        return _transposed(result) if transposed else result


def _transposed(matrix: NDArray[Any]) -> NDArray[Any]:
    """Copied in strips that fit the cache, which is several times faster than at once."""
    result = np.empty(matrix.shape[::-1], matrix.dtype)
    for start in range(0, len(matrix), 128):
        result[:, start : start + 128] = matrix[start : start + 128].T
    return result


class Vocabulary:
    """Numbers each distinct cell that `accepts` lets through, for formats whose calls are words."""

    def __init__(self, accepts: Callable[[str], object]) -> None:
        self._accepts = accepts
        self.ids: dict[str, int] = {}

    def __call__(self, cell: str) -> float:
        cell = cell.upper()
        if cell not in self.ids and (len(self.ids) >= _MOST_WORDS or not self._accepts(cell)):
            raise ValueError(cell)
        return self.ids.setdefault(cell, len(self.ids))

    @property
    def dtype(self) -> DTypeLike:
        """Holds every id and one more."""
        return np.min_scalar_type(len(self.ids))


def read_cells(
    sheet: Sheet,
    after_row: int,
    header: list[str],
    n_labels: int,
    meaning: Callable[[str], float],
    subfield: Callable[[list[str]], int | None] = lambda labels: None,
    kept_labels: int | None = None,
    n_remarks: int = 0,
    name_at: int = 0,
) -> Cells:
    """Read the rows after `after_row`: `n_labels` labels, then a call under each remaining header.

    `meaning` gives a call's value or raises `ValueError`. `subfield` says, from a row's labels, which
    colon-separated part of its cells is the call. Only the first `kept_labels` labels stay in memory, and the
    last `n_remarks` columns count as labels too. `name_at` is the label that names a row.
    """
    width = len(header) - n_labels - n_remarks
    if width < 1:
        raise UserError(f"{sheet.label} has no columns of calls. Export it again with its samples.")
    cells = Cells(filled=np.zeros(width, dtype=bool))
    pending: list[bytes] = []
    size, part = 0, None

    def flush() -> None:
        ids, distinct = cell_ids.encode(pending, sheet.separator.encode(), part)
        values = np.empty(len(distinct), np.float32)
        for position, cell in enumerate(distinct):
            try:
                values[position] = meaning(cell)
            except ValueError:
                row, column = divmod(int(np.argmax(ids == position)), width)
                raise UserError(
                    f"{sheet.label}, row {cells.row_numbers[row - len(pending)]}, column "
                    f'"{header[n_labels + column]}": "{cell[:40]}" is not a genotype call. Correct it, or '
                    "write NA if the call is missing."
                ) from None
        small = ids.astype(np.min_scalar_type(len(distinct))).reshape(-1, width)
        cells.blocks.append(Block(small, values, cell_ids.counts(small, len(distinct))))
        if not cells.filled.all():
            cells.filled |= np.array([bool(cell) for cell in distinct])[small].any(axis=0)
        pending.clear()
        _check_size(len(cells.labels), width, sheet)

    large = min(limits.MARKERS, limits.CALLS // width) // 20 + 1
    above = ""
    for number, labels, calls in _split_rows(sheet, after_row, n_labels, width + n_remarks):
        if calls and n_remarks:
            calls, *remarks = calls.rsplit(sheet.separator.encode(), n_remarks)
            labels += [remark.decode().strip() for remark in remarks]
        if (
            calls is None
            or summaries.is_summary(labels[0])
            or not (calls.strip(sheet.separator.encode() + b" ") or naming.is_a_name(labels[name_at], above))
        ):
            cells.notes[number] = next(filter(None, labels), "")
            continue
        above = labels[name_at]
        row_part = subfield(labels)
        if pending and (size > _BLOCK_BYTES or row_part != part):
            flush()
            size = 0
        part, size = row_part, size + len(calls) + 1
        pending.append(calls)
        cells.labels.append(labels[:kept_labels])
        cells.row_numbers.append(number)
        # Counting a large file's rows first refuses it before it has filled the memory.
        if len(cells.labels) == large:
            filled = filter(bytes.strip, islice(sheet.lines(), after_row, None))
            for height, _ in islice(enumerate(filled, 1), 0, None, 100):
                _check_size(height, width, sheet)
    if not pending:
        raise UserError(f"{sheet.label} has a header and no calls under it. Export it again.")
    flush()
    return cells


def _check_size(height: int, width: int, sheet: Sheet) -> None:
    # Which way round a grid lies is settled later, so its longer side gets the larger limit.
    limits.check_panel(min(height, width), max(height, width), sheet.label)


def _split_rows(
    sheet: Sheet, after_row: int, n_labels: int, width: int
) -> Iterator[tuple[int, list[str], bytes | None]]:
    """Each row's number, its labels, and its calls still joined; None for a comment or a lone cell."""
    mark = sheet.separator.encode()
    padding = mark + b' "\r\n'
    quoted_cell = re.compile(rb' *"((?:[^"]|"")*)" *?' + re.escape(mark))
    for number, line in enumerate(islice(sheet.lines(), after_row, None), after_row + 1):
        if not line.lstrip(padding):
            continue
        line = line.rstrip(b"\r\n")
        if line.startswith(b"# ") or (mark not in line and line.count(b'"') % 2 == 0):
            yield number, [line.strip(padding).decode()], None
            continue
        if mark == b" ":
            line = re.sub(rb"  +", b" ", line.strip()) if b"  " in line else line.strip()
        if b'"' in line:
            labels, calls = _split_quoted(line, mark, n_labels, quoted_cell)
        else:
            *labels, calls = line.split(mark, n_labels)
        found = len(labels) + calls.count(mark) + 1
        if found > n_labels + width:
            calls, *extra = calls.rsplit(mark, found - n_labels - width)
            found -= 0 if b"".join(extra).strip() else len(extra)
        if found != n_labels + width:
            raise uneven_row(sheet, number, found, n_labels + width)
        yield number, [label.decode().strip() for label in labels], calls


def _split_quoted(
    line: bytes, mark: bytes, n_labels: int, quoted_cell: re.Pattern[bytes]
) -> tuple[list[bytes], bytes]:
    labels, start = [], 0
    for _ in range(n_labels):
        if match := quoted_cell.match(line, start):
            labels.append(match[1].replace(b'""', b'"'))
            start = match.end()
        elif (end := line.find(mark, start)) >= 0:
            labels.append(line[start:end])
            start = end + 1
    calls = line[start:]
    if mark == b",":
        calls = re.sub(rb'"(-?\d+),(\d+)"', rb"\1.\2", calls)
    return labels, calls.replace(b'"', b"")
