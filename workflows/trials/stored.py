"""Fits as plain arrays in the database, each for as long as its data and the code stay the same."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from recommender.trials.series import SeriesFit
from recommender.trials.single import TrialFit
from storage.queries import trial_results
from storage.queries.trial_results import Arrays, FitKey
from workflows.core.digests import digest_of
from workflows.core.workspace import Workspace

Fit = TypeVar("Fit", TrialFit, SeriesFit)
_FIGURES = "figures"


@dataclass(frozen=True)
class StoredFits(Generic[Fit]):
    """One trait's fits of one kind. A trial holds one of them, under the fingerprint of its data."""

    workspace: Workspace
    trait_id: int
    kind: str
    fit_type: type[Fit]

    def read(self, trial_ids: Collection[int]) -> dict[str, Fit]:
        """By fingerprint."""
        with self.workspace.read() as connection:
            found = trial_results.read_fits(connection, self.trait_id, trial_ids, self.kind)
        method = digest_of()
        return {
            key.removeprefix(method): _unpack(self.fit_type, arrays)
            for key, arrays in found.items()
            if key.startswith(method)
        }

    def write(self, fits: Mapping[int, tuple[str, Fit]]) -> None:
        """By trial id, a fingerprint and its fit."""
        packed = {FitKey(each, self.kind, digest_of() + key): _pack(fit) for each, (key, fit) in fits.items()}
        if packed:
            # Not `workspace.write`: these change no data, and someone who may only view needs them too.
            with self.workspace.database.write(alone=True) as connection:
                trial_results.write_fits(connection, self.trait_id, packed)


def trial_fits(workspace: Workspace, trait_id: int, *, spatial: bool) -> StoredFits[TrialFit]:
    """Trial results and predictions share them."""
    return StoredFits(workspace, trait_id, "spatial" if spatial else "blocks", TrialFit)


def digest(table: pd.DataFrame, *settings: object) -> str:
    rows = pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes()
    return hashlib.sha256(repr(settings).encode() + rows).hexdigest()


def _pack(fit: Fit) -> Arrays:
    """Whatever is no array goes into one text, as JSON."""
    values = {each.name: getattr(fit, each.name) for each in fields(fit)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    figures = {name: value for name, value in values.items() if name not in arrays}
    return arrays | {_FIGURES: np.array(json.dumps(figures))}


def _unpack(kind: type[Fit], arrays: Arrays) -> Fit:
    values: dict[str, Any] = dict(arrays)
    figures = json.loads(values.pop(_FIGURES).item())
    return kind(**values, **figures)
