"""What a column's heading says of its trait: a name, and perhaps a unit, a kind of estimate and a code."""

import re
from typing import NamedTuple

from storage.formats.plots.headers import ONTOLOGY, short_name

_MEASURE = r"(?:[mkµu]?g|t|dt|q|bu|lbs?|cwt|[cm]?m[2²3³]?|[mh]?l|ha|ac|acre|a|in|plot|plant|d|days?|s|sec)"
_UNIT = rf"%|ppm|ppb|°?brix|\d+ ?[-–] ?\d+|{_MEASURE}(?: ?/ ?{_MEASURE})?"
# Without brackets, only a ratio or a percentage is surely a unit.
_UNIT_AT_END = re.compile(
    rf"\s*[(\[]\s*({_UNIT})\s*[)\]]$|[\s,_-]+(?:in )?({_MEASURE}/{_MEASURE})$|\s*(%)$", re.IGNORECASE
)
_ESTIMATES = r"g?ebv|g?blup|blue|genetic value|adjusted mean"
_ESTIMATE = re.compile(
    rf"[\s_.(\[-]+({_ESTIMATES})s?[)\]]?$|^({_ESTIMATES})s?[\s_.:-]+(?:of |for )?", re.IGNORECASE
)


class TraitHeading(NamedTuple):
    stem: str
    """The heading without the other parts."""
    unit: str | None
    estimate: str
    """Such as "gebv" or "blup"; "" where it names none."""
    ontology_id: str | None


def parse_heading(heading: str) -> TraitHeading:
    # A composed trait has a code for each part, and its time is as much a part as what was measured.
    code = "|".join(each.strip("| ") for each in ONTOLOGY.findall(heading))
    stem, unit = _without(_UNIT_AT_END, short_name(heading))
    stem, estimate = _without(_ESTIMATE, stem)
    if estimate and not unit:
        stem, unit = _without(_UNIT_AT_END, stem)
    return TraitHeading(stem, unit, (estimate or "").lower(), code or None)


def _without(part: re.Pattern[str], text: str) -> tuple[str, str | None]:
    found = part.search(text)
    rest = part.sub("", text, count=1).strip()
    return (rest, next(filter(None, found.groups()))) if found and rest else (text, None)
