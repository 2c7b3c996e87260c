"""Numbering the distinct cells of a block of rows, without passing each cell through Python."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa

from recommender.arrays import Bools, Ints

_FEW = 24
"""So many ids are counted sooner one by one."""


def encode(rows: list[bytes], mark: bytes, part: int | None) -> tuple[Ints, list[str]]:
    """An id for each cell of the rows, and the cell of each id."""
    data = mark.join([*rows, b""])
    raw = np.frombuffer(data, np.uint8)
    ends = raw == mark[0]
    if part is None and (single := _single_bytes(raw, ends)):
        return single
    if not part:
        call = re.compile(b"([^%b]*)[%b]" % (2 * (re.escape(mark) + (b"" if part is None else b":"),)))
        # A short call at the start of its cell fits a machine word, and words are much quicker to hash.
        size = max(len(match[0]) for match in islice(call.finditer(data), 100 if part is None else 1))
        if size <= (4 if part is None else 8):
            ids, distinct = _dictionary(_words(data, ends, 4 if size <= 4 else 8))
            matches = list(map(call.match, distinct.view(pa.binary(distinct.type.byte_width)).to_pylist()))
            if all(matches):
                return ids, [match[1].decode().strip() for match in matches if match]
    ids, distinct = _dictionary(_pieces(data, raw, ends, part))
    return ids, [cell[:-1].decode().strip() for cell in distinct.to_pylist()]


def _single_bytes(raw: Ints, ends: Bools) -> tuple[Ints, list[str]] | None:
    """Where every cell is one character, as in most tables of doses, that is as good as its id."""
    if 2 * np.count_nonzero(ends) != len(raw) or not ends[1::2].all():
        return None
    cells = rest = raw[::2].tobytes()
    distinct = b""
    while rest:
        distinct += (new := bytes(dict.fromkeys(rest[:200])))
        rest = rest.translate(None, new)
    ids = cells.translate(bytes.maketrans(distinct, bytes(range(len(distinct)))))
    return np.frombuffer(ids, np.uint8), [each.strip() for each in distinct.decode()]


def counts(ids: Ints, size: int) -> Ints:
    """How often each id occurs."""
    if size > _FEW:
        return np.bincount(ids.ravel(), minlength=size)
    return np.array([np.count_nonzero(ids == each) for each in range(size)])


def _dictionary(array: pa.Array) -> tuple[Ints, pa.Array]:
    encoded = array.dictionary_encode()
    return np.frombuffer(encoded.indices.buffers()[1], np.int32, len(array)), encoded.dictionary


def _as_arrow(values: Ints) -> pa.Array:
    """Without a copy, and without the import of pandas that `pa.array` brings."""
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def _words(data: bytes, ends: Bools, size: int) -> pa.Array:
    """The first `size` bytes of each cell, and of what follows a shorter cell."""
    at_each_byte = np.ndarray(len(data), f"u{size}", data + bytes(size), strides=(1,))
    step = int(ends.argmax()) + 1
    if np.count_nonzero(ends) * step == len(data) and ends[step - 1 :: step].all():
        return _as_arrow(at_each_byte[::step].copy())
    return _as_arrow(at_each_byte[np.flatnonzero(np.concatenate([[True], ends[:-1]]))])


def _pieces(data: bytes, raw: Ints, ends: Bools, part: int | None) -> pa.Array:
    """Each cell, or its `part`, with the byte that ends it."""
    stops = np.flatnonzero(ends if part is None else ends | (raw == ord(":")))
    # An empty piece at the end stands in for a part that a cell leaves out.
    offsets = np.concatenate([[0], stops + 1, [len(data)]], dtype=np.int32)
    pieces = pa.Array.from_buffers(
        pa.binary(), len(stops) + 1, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )
    if part is None:
        return pieces[:-1]
    lasts = np.flatnonzero(ends[stops])
    wanted = np.concatenate([[0], lasts[:-1] + 1]) + part
    wanted[wanted > lasts] = len(stops)
    return pieces.take(_as_arrow(wanted))
