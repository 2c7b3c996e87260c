"""A table of lines to fill in."""

from storage.formats.out.tables import csv_bytes

_HEADER = ("line", "cohort", "family", "check", "selected", "yield", "protein", "disease", "market class")
_EXAMPLES = (
    ("Example 1", "2024", "Cross A", "", "yes", 84.2, 13.1, 3.5, "Bread"),
    ("Example 2", "2024", "Cross B", "", "no", 77.9, 12.4, 6.0, "Feed"),
    ("Example check", "2024", "", "yes", "", 80.0, 13.0, 4.5, "Bread"),
    ("Example 3", "2025", "Cross C", "", "", 86.5, 12.8, 4.0, "Bread"),
    ("Example 4", "2025", "Cross C", "", "", 81.3, 13.9, 2.5, "Premium"),
    ("Example check", "2025", "", "yes", "", 80.4, 13.1, 4.5, "Bread"),
)


def template() -> bytes:
    return csv_bytes(_HEADER, _EXAMPLES)
