"""When a value was measured."""

import re

import numpy as np
import pandas as pd

from recommender.arrays import Floats
from storage.formats.words import listed

# The clock in the field says which day it was, so the zone is dropped.
_ZONE = re.compile(r"(?<=:\d\d)(\.\d+)?\s*(?:Z|[+-]\d\d:?\d\d)$")
_SPREADSHEET = re.compile(r"^(\d\d?)([./])(\d\d?)\2(\d{4})")
_MONTHS = listed("jan feb mar apr may jun jul aug sep oct nov dec")
_WORDED = re.compile(rf"^(\d\d?)[ -]({'|'.join(_MONTHS)})[a-z]*[ -](\d{{4}})", re.IGNORECASE)


def _numbered(date: re.Match[str]) -> str:
    return f"{date[3]}-{_MONTHS.index(date[2].lower()) + 1}-{date[1]}"


def read_times(cells: list[str]) -> Floats | None:
    """Seconds since 1970, and NaN for a blank. None unless all are dates that can be read in one way only."""
    distinct = list(filter(None, dict.fromkeys(cells)))
    written = [_WORDED.sub(_numbered, _ZONE.sub(r"\1", cell)) for cell in distinct]
    # A spreadsheet saves them with the day first, or, between slashes, perhaps the month.
    orders = [r"\4-\3-\1", *[r"\4-\1-\3"] * any("/" in cell for cell in written)]
    readings = {}
    for order in orders:
        iso = [_SPREADSHEET.sub(order, cell) for cell in written]
        if iso and all(re.match(r"\d{4}[-/]\d\d?[-/]\d", cell) for cell in iso):
            found = pd.to_datetime(pd.Series(iso), format="ISO8601", errors="coerce", utc=True)
            if found.notna().all():
                seconds = (found - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()
                readings[seconds.tobytes()] = dict(zip(distinct, seconds, strict=True))
    if len(readings) != 1:
        return None
    (time,) = readings.values()
    return np.array([time.get(cell, np.nan) for cell in cells])
