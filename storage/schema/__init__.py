"""The tables. Importing this package registers all of them with `metadata`. Times are UTC."""

from storage.schema import (
    crosses,
    designs,
    germplasm,
    markers,
    names,
    people,
    plots,
    selections,
    servers,
    traits,
    trial_results,
)
from storage.schema.base import metadata

__all__ = [
    "crosses",
    "designs",
    "germplasm",
    "markers",
    "metadata",
    "names",
    "people",
    "plots",
    "selections",
    "servers",
    "traits",
    "trial_results",
]
