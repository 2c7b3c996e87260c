"""The state of a programme's marker data, over all its genotyped lines. No ranking uses any of this."""

from collections.abc import Iterator
from typing import NamedTuple

from recommender.genomics.duplicates import find_duplicates
from storage.queries import markers
from storage.queries.markers import PanelInfo, Sample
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


@cached
def marker_screening(workspace: Workspace) -> ScreenedMarkers:
    return screen_markers(workspace, genotyped_lines(workspace))


def marker_table(screened: ScreenedMarkers) -> tuple[list[str], Iterator[tuple[object, ...]]]:
    """A header, and each marker with its figures and its fate."""
    counts = screened.screening.tally
    figures = (counts.missing_share.round(4).tolist(), counts.minor_frequency.round(4).tolist())
    rows = zip(screened.markers, *figures, screened.verdicts.tolist(), strict=True)
    return ["marker", "missing_share", "minor_allele_frequency", "verdict"], rows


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
