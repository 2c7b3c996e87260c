"""Digests that change whenever a result could: with its inputs, and with the code that works it out."""

import platform
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

_PACKAGES = ("recommender", "storage", "workflows")
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "lightgbm")
_PLAIN = (str, bytes, int, float, type(None), np.generic, datetime)


def digest_of(*inputs: object) -> str:
    """Of plain values and arrays, in any nesting of collections and dataclasses, and of the code."""
    digest = sha256(method_digest())
    _feed(digest.update, inputs)
    return digest.hexdigest()[:32]


@cache
def method_digest() -> bytes:
    """Of the product's source and the libraries that it computes with."""
    root = Path(__file__).parents[2]
    digest = sha256(repr([platform.machine(), *map(version, _LIBRARIES)]).encode())
    for path in sorted(path for package in _PACKAGES for path in (root / package).rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


def _feed(update: Callable[[Any], None], value: object) -> None:
    if isinstance(value, _PLAIN):
        update(f"{value!r},".encode())
    elif isinstance(value, np.ndarray) and not value.dtype.hasobject:
        update(f"{value.dtype}{value.shape}".encode())
        update(np.ascontiguousarray(value).reshape(-1).view(np.uint8))
    elif isinstance(value, list | tuple):
        update(b"(")
        for item in value:
            _feed(update, item)
        update(b")")
    elif isinstance(value, set | frozenset):
        _feed(update, sorted(value, key=repr))
    elif isinstance(value, Mapping):
        _feed(update, list(value.items()))
    elif is_dataclass(value):
        _feed(update, [getattr(value, each.name) for each in fields(value)])
    else:
        raise TypeError(f"A {type(value).__name__} has no digest.")
