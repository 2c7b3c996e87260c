"""The one cache: bounded by bytes, with one version of a value in each slot.

What is slowest to make is also kept on disk, and so outlasts the process.
"""

import sys
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cached_property, wraps
from itertools import count, islice
from statistics import median_low
from threading import Lock
from types import FunctionType, ModuleType
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import numpy as np

from storage import array_files
from storage.array_files import NamedArrays
from storage.database import Database
from storage.queries import programmes
from storage.queries.cohort_data import CohortData
from workflows.core.digests import digest_of
from workflows.core.workspace import Workspace

MOST_BYTES = 2_000_000_000
_USES_BETWEEN_MEASURES = 16
_SAMPLE = 12
"""A longer collection is judged by so many of its items."""

Value = TypeVar("Value")
Subject = TypeVar("Subject", Workspace, CohortData)
Arguments = ParamSpec("Arguments")


class _Slot(NamedTuple):
    version: object
    value: Any
    size: int
    uses: Iterator[int]


class Cache:
    """Lets go of what was used longest ago, but never of what was stored last. Safe between threads.

    Values are shared between callers: do not change one.
    """

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self.size = 0
        self._slots: OrderedDict[Hashable, _Slot] = OrderedDict()
        self._lock = Lock()

    def get(self, slot: Hashable, version: object = None) -> Any:
        """None unless the slot holds that version."""
        with self._lock:
            held = self._slots.get(slot)
            if held is None or held.version != version:
                return None
            self._slots.move_to_end(slot)
            return held.value

    def put(self, slot: Hashable, value: Value, version: object = None, *, uses: int = 0) -> Value:
        """Put a value in again once it has grown."""
        # A huge model must leave room for its cohorts and its ranking, or it would be fitted for ever.
        size = min(size_of((slot, version, value), set()), (self.most_bytes + 1) // 2)
        new = _Slot(version, value, size, count(uses))
        with self._lock:
            old = self._slots.pop(slot, None)
            self._slots[slot] = new
            self.size += new.size - (old.size if old else 0)
            while self.size > self.most_bytes:
                self.size -= self._slots.popitem(last=False)[1].size
        return value

    def fetch(self, slot: Hashable, version: object, make: Callable[[], Value]) -> Value:
        held: Value | None = self.get(slot, version)
        return self.put(slot, make(), version) if held is None else held

    def fetch_growing(self, slot: Hashable, version: object, make: Callable[[], Value]) -> Value:
        """`fetch`, for a value that grows as it is used. Measuring it every time would slow a key press."""
        held: Value | None = self.get(slot, version)
        if held is None:
            return self.put(slot, make(), version)
        with self._lock:
            due = slot in self._slots and next(self._slots[slot].uses) % _USES_BETWEEN_MEASURES == 0
        return self.put(slot, held, version, uses=1) if due else held


cache = Cache(MOST_BYTES)


def cached(
    make: Callable[Concatenate[Subject, Arguments], Value],
) -> Callable[Concatenate[Subject, Arguments], Value]:
    """Keep a function's results until its first argument, a programme's data or a cohort, changes."""

    @wraps(make)
    def fetch(subject: Subject, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Value:
        if isinstance(subject, Workspace):
            place: Hashable = subject.place
            version: object = subject.revision()
        else:
            place, version = subject.info, subject
        slot = (make, place, arguments, *named.items())
        return cache.fetch(slot, version, lambda: make(subject, *arguments, **named))

    return fetch


class StoredArrays:
    """A place on disk for one result, for as long as the programme's data stays as it is now.

    Make it before reading what the result is made from. `inputs` are all else that the result depends on.
    """

    def __init__(self, workspace: Workspace, *inputs: object) -> None:
        self._workspace, self._inputs = workspace, inputs
        self._revision = workspace.revision()

    def read(self) -> NamedArrays | None:
        url = self._workspace.database.url
        # A small programme has no files, and is spared the digest.
        return array_files.read(url, self._revision, self._digest) if array_files.files(url) else None

    def write(self, arrays: NamedArrays) -> None:
        database = self._workspace.database
        array_files.write(database.url, self._revision, self._digest, arrays)
        # The data may have been changed or removed in the meantime.
        with database.read() as connection:
            array_files.clear(database.url, but=programmes.revisions(connection))

    @cached_property
    def _digest(self) -> str:
        return digest_of(*self._inputs)


def size_of(value: object, seen: set[int]) -> int:
    """About how many bytes the value keeps in memory."""
    if id(value) in seen or isinstance(value, type | FunctionType | ModuleType | Database):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes if value.base is None else max(size_of(value.base, seen), value.nbytes)
    own = sys.getsizeof(value)
    if isinstance(value, dict):
        return own + _items_size(value.keys(), seen) + _items_size(value.values(), seen)
    if isinstance(value, list | tuple | set | frozenset):
        return own + _items_size(value, seen)
    # Such as a data frame, which has counted its own parts.
    if type(value).__sizeof__ is not object.__sizeof__:
        return own
    slots = (getattr(value, name, None) for name in getattr(value, "__slots__", ()))
    return own + sum(size_of(part, seen) for part in [*getattr(value, "__dict__", {}).values(), *slots])


def _items_size(items: Collection[object], seen: set[int]) -> int:
    # Copied at once, since another thread may be adding to it.
    sample = list(islice(items, _SAMPLE))
    sizes = [size_of(item, seen) for item in sample]
    # Not the mean: the first item is charged with all that the items share.
    return sum(sizes) + median_low(sizes or [0]) * (len(items) - len(sizes))
