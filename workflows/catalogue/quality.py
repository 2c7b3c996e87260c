"""The state of a programme's marker data, over all its genotyped lines. No ranking uses any of this."""

from collections.abc import Iterator
from math import isnan
from typing import NamedTuple

from recommender.genomics.alignment import Alignment
from recommender.genomics.duplicates import find_duplicates
from storage.queries import markers
from storage.queries.markers import PanelInfo, Sample
from workflows.catalogue.marker_positions import MarkerPositions, marker_positions
from workflows.catalogue.marker_years import file_years
from workflows.catalogue.markers import (
    ScreenedMarkers,
    genotyped_lines,
    load_markers,
    read_filters,
    screen_markers,
)
from workflows.core.cache import cached
from workflows.core.workspace import Workspace


class Duplicate(NamedTuple):
    first: str
    second: str
    difference: float


class DisagreeingSample(NamedTuple):
    line: str
    file: str
    compared: int
    differing: int
    verdict: str


@cached
def marker_screening(workspace: Workspace) -> ScreenedMarkers:
    return screen_markers(workspace, genotyped_lines(workspace))


@cached
def screened_positions(workspace: Workspace) -> MarkerPositions:
    """Of the markers of `marker_screening`."""
    return marker_positions(workspace, marker_screening(workspace).markers)


def marker_table(workspace: Workspace) -> tuple[list[str], Iterator[tuple[object, ...]]]:
    """A header, and each marker with its figures, its fate and its position."""
    screened, placed = marker_screening(workspace), screened_positions(workspace)
    counts = screened.screening.tally
    rows = zip(
        screened.markers,
        counts.missing_share.round(4).tolist(),
        counts.minor_frequency.round(4).tolist(),
        screened.verdicts.tolist(),
        placed.chromosomes,
        (None if isnan(value) else value for value in placed.centimorgans.tolist()),
        (None if isnan(value) else int(value) for value in placed.base_pairs.tolist()),
        strict=True,
    )
    return ["marker", "missing_share", "minor_allele_frequency", "verdict", "chromosome", "cM", "bp"], rows


def file_table(workspace: Workspace) -> tuple[list[str], list[tuple[object, ...]]]:
    """A header, and each marker file with its year and how it fits the files before it."""
    screened = marker_screening(workspace)
    fits = dict(zip(screened.panels, screened.alignments, strict=True))
    held = list_samples(workspace)
    rows: list[tuple[object, ...]] = []
    for panel, year in file_years(workspace).items():
        fit = fits.get(panel, Alignment())
        sizes = len(held[panel]), panel.marker_count, fit.shared, fit.turned
        rows.append((panel.import_id, panel.file_name, year, "given" if panel.year else "lines", *sizes))
    return ["import", "file", "year", "year_from", "samples", "markers", "shared", "turned"], rows


def disagreements(workspace: Workspace) -> list[DisagreeingSample]:
    """The lines whose calls in one file are not those in the files before it, the worst first."""
    screened, names = marker_screening(workspace), genotyped_lines(workspace)
    found = [
        DisagreeingSample(
            names[int(screened.line_ids[each.row])],
            panel.file_name,
            each.compared,
            each.differing,
            "not used" if each.is_other_line else "fills gaps",
        )
        for panel, fit in zip(screened.panels, screened.alignments, strict=True)
        for each in fit.disagreements
    ]
    return sorted(found, key=lambda each: -each.differing / each.compared)


def list_samples(workspace: Workspace) -> dict[PanelInfo, list[Sample]]:
    with workspace.read() as connection:
        panels = markers.list_panels(connection, workspace.programme.id)
        return {panel: markers.read_samples(connection, panel.import_id) for panel in panels}


def sample_table(workspace: Workspace) -> tuple[list[str], list[tuple[object, ...]]]:
    """A header, and each sample with its figures and whether it has enough calls to be used."""
    filters = read_filters(workspace)
    rows: list[tuple[object, ...]] = [
        (
            sample.name,
            sample.line,
            panel.file_name,
            round(sample.call_rate, 4),
            None if sample.heterozygosity is None else round(sample.heterozygosity, 4),
            "failed" if filters.fails(sample.call_rate) else "kept",
        )
        for panel, samples in list_samples(workspace).items()
        for sample in samples
    ]
    return ["sample", "line", "file", "call_rate", "heterozygosity", "verdict"], rows


@cached
def likely_duplicates(workspace: Workspace) -> list[Duplicate]:
    """Lines with different names and all but the same calls."""
    names, screened = genotyped_lines(workspace), marker_screening(workspace)
    imputed = load_markers(workspace, names)
    usable = {line_id for line_id, row in zip(names, imputed.rows, strict=True) if row >= 0}
    # Both tables are in the order of the lines' names.
    rows = [row for row, line_id in enumerate(screened.line_ids.tolist()) if line_id in usable]
    named = [names[line_id] for line_id in screened.line_ids[rows].tolist()]
    pairs = find_duplicates(screened.calls[rows].compress(screened.screening.kept, axis=1), imputed.calls)
    return [Duplicate(named[first], named[second], difference) for first, second, difference in pairs]
