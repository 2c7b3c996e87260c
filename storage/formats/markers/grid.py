"""What numeric and letter grids share: where the calls start, and which way round the grid lies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import compress
from typing import Literal

import numpy as np

from recommender.arrays import Bools
from recommender.errors import UserError
from storage.formats import numbers, summaries, words
from storage.formats.contents import Hints, Positions, Question
from storage.formats.header import Header, find_header, without_trailing_blanks
from storage.formats.markers import alleles, naming, orientation, panel, positions
from storage.formats.markers.cells import Cells, read_cells
from storage.formats.sheet import Sheet

_MOST_LABELS = 40
_ABOUT_LINES = words.COHORT_HEADERS + words.DECISION_HEADERS + words.CHECK_HEADERS
_LABEL_HEADERS = frozenset(
    (
        *naming.SAMPLE_HEADERS,
        *_ABOUT_LINES,
        *naming.MARKER_HEADERS,
        *naming.ABOUT_MARKERS,
        *words.FAMILY_HEADERS,
        *words.listed(
            """fid pat mat sex phenotype batch plate platename plateid well wellposition status rep group
            subpop subpopulation cluster"""
        ),
    )
)


@dataclass(frozen=True)
class Grid:
    sheet: Sheet
    header: Header
    n_labels: int
    n_remarks: int
    """Columns of text after the calls."""
    map_rows: list[list[str]]
    """Rows about the markers, under their names."""

    @property
    def labels(self) -> list[str]:
        return self.header.cells[: self.n_labels]

    @property
    def names(self) -> list[str]:
        """The headers of the columns of calls."""
        return self.header.cells[self.n_labels : len(self.header.cells) - self.n_remarks]

    @property
    def sample(self) -> list[str]:
        """The first calls."""
        end = self.n_labels + min(300, len(self.names))
        return [cell for row in self.header.sample for cell in row[self.n_labels : end]]

    @property
    def remarks(self) -> list[str]:
        return self.header.cells[self.n_labels + len(self.names) :]

    @property
    def names_markers(self) -> bool:
        """Whether the headers alone show this to be about markers."""
        corner = self.label(naming.MARKER_HEADERS + naming.CHROMOSOME_HEADERS)
        return corner is not None or naming.marker_likeness(self.names) >= 0.4

    @property
    def describes_lines(self) -> bool:
        """Whether decisions or measurements stand beside the calls, as in a selection sheet."""
        if words.key(self.labels[0]) in naming.MARKER_HEADERS:
            return False
        beside = [*range(1, self.n_labels), *range(self.n_labels + len(self.names), len(self.header.cells))]
        headers = self.header.cells
        measured = any(
            numbers.is_number(row[i]) and not row[i].isdigit() and words.key(headers[i]) not in _LABEL_HEADERS
            for row in self.header.sample[:10]
            for i in beside
            if i < len(row)
        )
        return measured or words.find([headers[i] for i in beside], _ABOUT_LINES) is not None

    def label(self, keys: tuple[str, ...]) -> int | None:
        name = words.find(self.labels, keys)
        return None if name is None else self.labels.index(name)


@dataclass(frozen=True)
class Axes:
    """A grid that has been read, and what its rows and columns turned out to be."""

    cells: Cells
    lines: list[str]
    markers: list[str]
    lines_in: Literal["rows", "columns"]
    positions: Positions | None
    assumed: list[str]
    questions: list[Question]


def find_grid(sheet: Sheet, is_call: Callable[[str], object]) -> Grid:
    header, map_rows = _past_map_rows(sheet, find_header(sheet))
    sample = [row for row in header.sample if not summaries.is_summary(row[0])]
    cells = header.cells[: max(len(without_trailing_blanks(row)) for row in (header.cells, *sample))]

    def filled(position: int) -> list[str]:
        return [row[position] for row in sample if row[position:] and not words.is_missing(row[position])]

    def is_label(position: int) -> bool:
        column = filled(position)
        return 2 * sum(bool(is_call(cell)) for cell in column) < len(column)

    last = len(cells) - 1
    while last > max(0, len(cells) - _MOST_LABELS) and (
        is_label(last) or words.key(cells[last]) in naming.ABOUT_MARKERS or positions.role_of(cells[last])
    ):
        last -= 1
    n_labels = 1
    for position, name in enumerate(cells[1 : min(last + 1, _MOST_LABELS)], 1):
        # A line may be called Check or Clone, so a header makes a label only next to other labels.
        named = words.key(name) in _LABEL_HEADERS or positions.role_of(name) or not (name or filled(position))
        if (named and position == n_labels) or is_label(position):
            n_labels = position + 1
    return Grid(sheet, replace(header, cells=cells, sample=sample), n_labels, len(cells) - 1 - last, map_rows)


def _past_map_rows(sheet: Sheet, header: Header) -> tuple[Header, list[list[str]]]:
    """Chromosomes, positions or alleles may stand under the markers' names; R/qtl names no such row."""
    count = 0
    for row in header.sample[:-1]:
        unnamed = not row[0] and set(row[1:]).isdisjoint(header.sample[-1])
        if not (unnamed or words.key(next(filter(None, row))) in naming.ABOUT_MARKERS):
            break
        count += 1
    if not count:
        return header, []
    skipped = [number for number, _ in sheet.numbered_head if number > header.last_row][:count]
    assumed = [*header.assumed, f"Rows that describe markers and hold no calls: {words.some(skipped)}."]
    below = replace(header, last_row=skipped[-1], sample=header.sample[count:], assumed=assumed)
    # Chromosomes such as 1A above a row of numbers pass for the header's second row.
    last = dict(sheet.numbered_head).get(header.last_row, [""])
    in_header = [last] if set(last).isdisjoint(header.cells[1:]) else []
    return below, in_header + header.sample[:count]


def read_grid(grid: Grid, hints: Hints, meaning: Callable[[str], float]) -> Axes:
    label = grid.sheet.label
    first_cells = {row[0] for row in grid.header.sample}
    nameless = (
        grid.n_labels == 1
        and len(first_cells) < len(grid.header.sample) / 2
        and all(len(cell) <= 3 or alleles.is_call(cell) for cell in first_cells)
    )
    if grid.header.absent or nameless or words.find(grid.remarks, ("line", *naming.MARKER_HEADERS)):
        raise UserError(
            f"{label}: a grid of calls needs the names of its markers and lines in its first row "
            "and its first column. Add or move them."
        )
    header = grid.header
    name_at = grid.label(naming.SAMPLE_HEADERS + naming.MARKER_HEADERS) or 0
    cells = read_cells(
        grid.sheet,
        header.last_row,
        header.cells,
        grid.n_labels,
        meaning,
        n_remarks=grid.n_remarks,
        name_at=name_at,
    )
    kept = cells.filled.copy()
    for at in np.flatnonzero(~kept):
        kept[at] = naming.is_a_name(grid.names[at], header.cells[grid.n_labels + at - 1])
    if not cells.filled.any():
        raise UserError(f"{label} has names and no calls. Export it again.")
    if not kept.all():
        cells.keep_columns(kept)
    names, empty = list(compress(grid.names, kept)), list(compress(grid.names, ~kept))

    as_lines = _name_column(grid, cells, naming.SAMPLE_HEADERS)
    as_markers = _name_column(grid, cells, (*naming.MARKER_HEADERS, "name", "id"))
    way = orientation.find(
        grid.sheet, hints, grid.labels, names, cells.column(as_lines), cells.column(as_markers)
    )
    assumed = header.assumed + cells.assumed + way.assumed
    named_by = as_lines if way.lines_in == "rows" else as_markers
    row_names = cells.column(named_by)
    panel.check_names(grid.labels + names, grid.n_labels, row_names, cells.row_numbers, label)
    if way.lines_in == "rows":
        if unused := [name for i, name in enumerate(grid.labels) if name and i != named_by]:
            assumed.append(
                f'Lines are named by "{grid.labels[named_by]}". Left out: {words.some(unused, 40)}.'
            )
        placed, units = _positions_in_rows(grid, kept)
        assumed += units + panel.left_out(empty + grid.remarks)
        return Axes(cells, row_names, names, "rows", placed, assumed, way.questions)

    about = grid.labels + grid.remarks
    placed, units = positions.from_columns(about, lambda at: [each[at] for each in cells.labels])
    used = (named_by, *positions.find_columns(about).values())
    assumed += units + panel.left_out([name for at, name in enumerate(about) if at not in used] + empty)
    if words.key(grid.labels[named_by]) in naming.CHROMOSOME_HEADERS + naming.POSITION_HEADERS:
        row_names = ["_".join(labels[named_by : named_by + 2]) for labels in cells.labels]
    if len(row_names) > 3 * len(set(row_names)):
        raise UserError(
            f'{label} repeats its markers, such as "{row_names[0]}", row after row. Lay it out with a row '
            "for each marker and a column for each line."
        )
    return Axes(cells, names, row_names, "columns", placed, assumed, way.questions)


def _positions_in_rows(grid: Grid, kept: Bools) -> tuple[Positions | None, list[str]]:
    """R/qtl leaves its rows of chromosomes and centimorgans unnamed."""
    rows = [row + [""] * len(grid.header.cells) for row in grid.map_rows]
    unnamed = iter(("chromosome", "cM"))
    headers = [next(filter(None, row[: grid.n_labels]), "") or next(unnamed, "") for row in rows]
    return positions.from_columns(headers, lambda at: list(compress(rows[at][grid.n_labels :], kept)))


def _name_column(grid: Grid, cells: Cells, headers: tuple[str, ...]) -> int:
    named = grid.label(headers)
    if named is not None:
        return named
    # R writes row numbers before the names.
    spelt = (
        i for i in range(grid.n_labels) if not all(cell.isdigit() or not cell for cell in cells.column(i))
    )
    return next(spelt, 0)
