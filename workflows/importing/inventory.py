"""A programme's imports, and the values that each replaced."""

from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats
from storage.queries import imports
from storage.queries.imports import Import
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.workspace import Workspace


class ValueChange(NamedTuple):
    cohort: str
    line: str
    trait: str
    before: float
    after: float


def list_imports(workspace: Workspace) -> list[Import]:
    """Oldest first."""
    with workspace.read() as connection:
        return imports.list_imports(connection, workspace.programme.id)


def same(old: Floats, new: Floats) -> np.ndarray:
    """Saving a sheet again may change a number's last digits, which is no change."""
    return np.isclose(old, new, rtol=1e-12, atol=0, equal_nan=True)


def value_changes(workspace: Workspace, import_id: int) -> list[ValueChange]:
    """The trait values that an import replaced, the largest change against the trait's spread first."""
    with workspace.read() as connection:
        touched = imports.cohorts_listed_by(connection, import_id)
    found = []
    for info in list_cohorts(workspace):
        if info.id in touched:
            cohort = load_cohort(workspace, info.id)
            before, after = (cohort.table(cohort.versions_until(each)) for each in (import_id - 1, import_id))
            spreads = np.ma.masked_invalid(before).std(axis=0)
            for row, column in np.argwhere(np.isfinite(before + after) & ~same(before, after)):
                old, new = float(before[row, column]), float(after[row, column])
                change = ValueChange(info.name, cohort.names[row], cohort.columns[column].name, old, new)
                found.append((-abs(new - old) / (spreads[column] or 1), change))
    return [change for _, change in sorted(found)]
