"""Which way round a grid of calls lies."""

from typing import Literal, NamedTuple

from storage.formats import words
from storage.formats.contents import Hints, Question, Reply
from storage.formats.markers import naming
from storage.formats.sheet import Sheet

LinesIn = Literal["rows", "columns"]


class Orientation(NamedTuple):
    lines_in: LinesIn
    assumed: list[str]
    questions: list[Question]


def find(
    sheet: Sheet,
    hints: Hints,
    labels: list[str],
    across: list[str],
    as_lines: list[str],
    as_markers: list[str],
) -> Orientation:
    """`labels` head the columns that hold no calls, and `across` the others.

    `as_lines` and `as_markers` are the names of the rows, if these are lines and if they are markers.
    """
    if way := hints.lines_in or _by_known_lines(hints, as_lines, across) or _by_format(sheet, labels):
        return Orientation(way, [], [])
    says_lines = words.find(labels, (key for key in naming.SAMPLE_HEADERS if key not in ("id", "name")))
    corner = (says_lines is not None) - (words.find(labels, naming.MARKER_HEADERS) is not None)
    leaning = corner + 1.5 * (naming.marker_likeness(across) - naming.marker_likeness(as_markers))
    if abs(leaning) > 0.2:
        way = "rows" if leaning > 0 else "columns"
        reason = "the first header" if corner * leaning > 0 else "the look of the names"
        return Orientation(way, [f"Lines were taken to be in {way}, going by {reason}."], [])

    # Markers usually outnumber lines.
    ways: list[tuple[LinesIn, list[str]]] = [("rows", as_lines), ("columns", across)]
    ways.sort(key=lambda pair: len(pair[1]))
    answers = [Reply(f"The {way} ({words.some(names, 2)})", Hints(lines_in=way)) for way, names in ways]
    text = "No name in this grid of calls is a known line. Which are the lines: its rows or its columns?"
    return Orientation(ways[0][0], [], [Question(text, answers)])


def _by_known_lines(hints: Hints, in_rows: list[str], in_columns: list[str]) -> LinesIn | None:
    known = set(map(words.key, hints.known_lines))
    down, across = (
        sum(words.key(name) in known for name in names) / len(names) if known else 0.0
        for names in (in_rows, in_columns)
    )
    # Numbered markers can share a few names with numbered lines.
    if max(down, across) > max(0.02, 2 * min(down, across)):
        return "rows" if down > across else "columns"
    return None


def _by_format(sheet: Sheet, labels: list[str]) -> LinesIn | None:
    starts = [row[0].replace(" ", "") for row in sheet.head[:3]]
    # The second is how Illumina's reports start.
    if words.find(labels, naming.CHROMOSOME_HEADERS + naming.POSITION_HEADERS) or "[Header]" in starts:
        return "columns"
    return "rows" if any(start.startswith("#fjFile") or start == "<Marker>" for start in starts) else None
