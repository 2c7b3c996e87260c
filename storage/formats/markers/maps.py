"""Marker maps: a row for each marker with its chromosome and position, and no calls."""

from recommender.errors import UserError
from storage.formats import limits, summaries, words
from storage.formats.contents import FileKind, Hints, MarkerMap
from storage.formats.header import find_header
from storage.formats.markers import alleles, naming, numeric, positions
from storage.formats.sheet import Sheet

KIND: FileKind = "map"
_NAMES = (*naming.MARKER_HEADERS, "name", "id")


def recognises(sheet: Sheet, hints: Hints) -> bool:
    if hints.kind == KIND or _unwritten_header(sheet):
        return True
    header = find_header(sheet)
    placing = positions.find_columns(header.cells[:60])
    if not placing or len(header.cells) > 60 or "FORMAT" in header.cells:
        return False
    others = [
        at
        for at, name in enumerate(header.cells)
        if at and not positions.role_of(name) and words.key(name) not in (*naming.ABOUT_MARKERS, *_NAMES)
    ]
    columns = ([row[at] for row in header.sample if row[at:] and row[at]] for at in others)
    with_calls = sum(0 < len(cells) < 2 * sum(map(_is_call, cells)) for cells in columns)
    return with_calls < 2 and (len(placing) > 1 or not others)


def _is_call(cell: str) -> bool:
    return numeric.is_dose(cell) or (alleles.is_call(alleles.without_score(cell)) and not cell.isdigit())


def _unwritten_header(sheet: Sheet) -> list[str] | None:
    """Flapjack's and PLINK's maps have none."""
    if words.key(sheet.head[0][0]) == "fjfilemap":
        return ["marker", "chromosome", "position"]
    if sheet.file.lower().removesuffix(".gz").endswith(".map") and all(
        len(row) == 4 and row[3].isdigit() for row in sheet.head
    ):
        return ["chromosome", "marker", "cM", "bp"]
    return None


def read(sheet: Sheet, hints: Hints) -> MarkerMap:
    header = find_header(sheet)
    unwritten = _unwritten_header(sheet)
    names, last_row, assumed = (
        (unwritten, 0, []) if unwritten else (header.cells, header.last_row, [*header.assumed])
    )
    placing = positions.find_columns(names)
    named = words.find(names, _NAMES)
    marker = next((at for at, name in enumerate(names) if name == named), 0)
    if not placing or marker in placing.values():
        raise UserError(f"{sheet.label}: a map needs the headers marker, chromosome, and cM or bp.")

    rows: dict[str, list[str]] = {}
    notes, disputed = [], {}
    for number, row in sheet.rows():
        if number <= last_row:
            continue
        cells = row + [""] * (len(names) - len(row))
        # Flapjack gives a chromosome's length in a row of two cells.
        is_note = len(row) - row.count("") < (3 if unwritten else 2) or summaries.is_summary(cells[marker])
        if is_note or not cells[marker] or cells == names:
            notes.append(f'{number} ("{next(filter(None, row))[:30]}")')
            continue
        for role, at in placing.items():
            known = role == "chromosome" or words.is_missing(cells[at])
            if not known and positions.number(cells[at].removeprefix("-"), min) is None:
                raise UserError(
                    f'{sheet.label}, row {number}, column "{names[at]}": "{cells[at][:40]}" is no position. '
                    "Correct it, or leave it blank."
                )
        first = rows.setdefault(cells[marker], cells)
        if any(first[at] != cells[at] for at in placing.values()):
            disputed[cells[marker]] = number
        limits.check(len(rows), limits.MARKERS, "markers", sheet.label)

    kept = [cells for name, cells in rows.items() if name not in disputed]
    found, units = positions.from_columns(names, lambda at: [cells[at] for cells in kept])
    if found is None:
        raise UserError(f"{sheet.label} gives no marker a chromosome. Fill in that column.")
    unused = [name for at, name in enumerate(names) if name and at not in (marker, *placing.values())]
    left_out = {
        "Rows left out for placing no marker": notes,
        "Markers left out for having several positions": list(disputed),
        "Columns left out": unused,
    }
    assumed += units + [f"{why}: {words.some(which, 12)}." for why, which in left_out.items() if which]
    return MarkerMap([cells[marker] for cells in kept], found, assumed)
