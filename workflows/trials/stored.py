"""Fits as plain arrays, under a digest of all that they were made from."""

import hashlib
import json
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

import recommender
from recommender.trials.series import SeriesFit
from recommender.trials.single import TrialFit
from storage.queries.trial_results import Arrays

Fit = TypeVar("Fit", TrialFit, SeriesFit)
_FIGURES = "figures"


def digest(table: pd.DataFrame, *settings: object) -> str:
    rows = pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes()
    return hashlib.sha256(_method() + repr(settings).encode() + rows).hexdigest()


def pack(fit: Fit) -> Arrays:
    """Whatever is no array goes into one text, as JSON."""
    values = {each.name: getattr(fit, each.name) for each in fields(fit)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    figures = {name: value for name, value in values.items() if name not in arrays}
    return arrays | {_FIGURES: np.array(json.dumps(figures))}


def unpack(kind: type[Fit], arrays: Arrays) -> Fit:
    values: dict[str, Any] = dict(arrays)
    figures = json.loads(values.pop(_FIGURES).item())
    return kind(**values, **figures)


@cache
def _method() -> bytes:
    """The analysis's own code, so that no fit outlives the version that made it."""
    root = Path(recommender.__file__).parent
    files = sorted(path for package in ("trials", "prediction") for path in (root / package).glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()
