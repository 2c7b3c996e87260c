"""The markers of the lines in play: merged, filtered and imputed on those lines alone."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import asdict, dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recommender.arrays import Calls, Ints
from recommender.genomics.alignment import Alignment, Panel, merge
from recommender.genomics.doses import MISSING
from recommender.genomics.filters import ENOUGH_MARKERS, MarkerFilters, slabs
from recommender.genomics.preparation import Screening, complete, screen
from storage.array_files import NamedArrays
from storage.database import Connection
from storage.queries import markers, programmes
from storage.queries.markers import PanelInfo, Sample
from workflows.catalogue.marker_years import file_years, files_by
from workflows.core.cache import StoredArrays, cached
from workflows.core.workspace import Workspace

CALLS_WORTH_STORING = 2_000_000
"""Fewer are prepared again in no time."""
_MOST_BRIDGES = 100


@dataclass(frozen=True, eq=False)
class LineMarkers:
    """Shared between callers: do not change the arrays."""

    calls: Calls
    """(genotyped lines, markers) without gaps, lines in the order of their names. Either size may be 0."""
    rows: Ints
    """For each line asked for, its row in `calls`, or -1."""
    markers: list[str]
    warning: str | None
    """A sentence for the breeder, where few markers are left or panels hardly overlap."""
    import_ids: list[int]
    """Of the files that the calls come from."""


@dataclass(frozen=True, eq=False)
class ScreenedMarkers:
    """The calls before imputation, with what the filters made of them."""

    line_ids: Ints
    markers: list[str]
    calls: Calls
    panels: list[PanelInfo]
    panel_lines: list[Ints]
    alignments: list[Alignment]
    filters: MarkerFilters
    screening: Screening

    @property
    def verdicts(self) -> NDArray[np.str_]:
        """Each marker's fate."""
        counts, filters = self.screening.tally, self.filters
        fates = {
            "kept": self.screening.kept,
            f"over {filters.max_missing * 100:g}% missing": counts.gappy(filters),
            "the same in every line": ~counts.varies,
        }
        rare = f"minor allele under {filters.min_allele_frequency * 100:g}%"
        return np.select(list(fates.values()), list(fates), rare)

    @property
    def warning(self) -> str | None:
        kept, total = int(self.screening.kept.sum()), len(self.markers)
        if kept < min(ENOUGH_MARKERS, total / 2):
            gappy = int((self.screening.tally.gappy(self.filters) & ~self.screening.kept).sum())
            return (
                f"Only {kept:,} of {total:,} markers pass the filters: {gappy:,} have over "
                f"{self.filters.max_missing:.0%} missing calls and {total - kept - gappy:,} hardly vary. "
                "Markers will say little until the filters are loosened on the Data page."
            )
        files = [p.file_name for p, own in zip(self.panels, self.screening.rescued, strict=True) if own.any()]
        if files:
            return (
                f"The marker files share only {self.screening.common.sum():,} usable markers, so those of "
                f"{', '.join(files)} were kept too, and estimated for the other lines. "
                "Less carries over between lines on different panels."
            )
        return None


def load_markers(
    workspace: Workspace, line_ids: Iterable[int], rarest: float = 1, year: int | None = None
) -> LineMarkers:
    """Give every line in play at once, repeats allowed: a cohort and its history, never later cohorts.

    Alleles as rare as `rarest` are kept even where the programme's filter is stricter. Files from after
    `year` are passed over.
    """
    wanted = [int(line_id) for line_id in line_ids]
    files = files_by(file_years(workspace), year)
    found, row_of = _complete(workspace, frozenset(wanted), files, rarest)
    return replace(found, rows=np.array([row_of.get(line, -1) for line in wanted], dtype=int))


def screen_markers(workspace: Workspace, line_ids: Iterable[int], year: int | None = None) -> ScreenedMarkers:
    files = files_by(file_years(workspace), year)
    with workspace.read() as connection:
        return screen_stored(connection, workspace.programme.id, set(map(int, line_ids)), files)


def screen_stored(
    connection: Connection, programme_id: int, wanted: Set[int], files: Sequence[PanelInfo], rarest: float = 1
) -> ScreenedMarkers:
    """Where `files` disagree about a line, the first stands."""
    filters = _filters(connection, programme_id)
    filters = replace(filters, min_allele_frequency=min(filters.min_allele_frequency, rarest))
    usable: dict[PanelInfo, list[Sample]] = {}
    for panel in files:
        samples = markers.read_samples(connection, panel.import_id)
        samples = [sample for sample in samples if not filters.fails(sample.call_rate)]
        if any(sample.line_id in wanted for sample in samples):
            usable[panel] = samples
    names = {sample.line_id: sample.line for samples in usable.values() for sample in samples}
    in_play = sorted(names.keys() & wanted, key=names.__getitem__)
    bridges = _bridges(usable, wanted)
    row_of = {line_id: row for row, line_id in enumerate(in_play + bridges)}

    panels = []
    for panel, samples in usable.items():
        positions, rows = np.array(
            [(s.position, row_of[s.line_id]) for s in samples if s.line_id in row_of]
        ).T
        if len(usable) == 1:
            # Read in the order of the lines, the calls need no second copy.
            positions, rows = positions[np.argsort(rows, kind="stable")], np.sort(rows)
        calls = markers.read_calls(connection, panel, positions)
        panels.append(Panel(markers.read_markers(connection, panel.import_id), calls, rows))
    merged = merge(panels, len(row_of))
    calls = merged.calls[: len(in_play)]
    panel_lines = [np.unique(panel.rows[panel.rows < len(in_play)]) for panel in panels]
    return ScreenedMarkers(
        line_ids=np.array(in_play, dtype=int),
        markers=merged.markers,
        calls=calls,
        panels=list(usable),
        panel_lines=panel_lines,
        alignments=merged.alignments,
        filters=filters,
        screening=screen(calls, panel_lines, filters),
    )


def genotyped_lines(workspace: Workspace) -> dict[int, str]:
    """The id and name of every line with a sample, whether or not it is in a cohort."""
    with workspace.read() as connection:
        return markers.genotyped_lines(connection, workspace.programme.id)


def read_filters(workspace: Workspace) -> MarkerFilters:
    with workspace.read() as connection:
        return _filters(connection, workspace.programme.id)


def set_filters(workspace: Workspace, filters: MarkerFilters) -> None:
    with workspace.change_data() as connection:
        programmes.change_settings(connection, workspace.programme.id, marker_filters=asdict(filters))


def _filters(connection: Connection, programme_id: int) -> MarkerFilters:
    return MarkerFilters(**programmes.read_settings(connection, programme_id).get("marker_filters", {}))


def _bridges(panels: dict[PanelInfo, list[Sample]], wanted: Set[int]) -> list[int]:
    """Other lines on several panels, such as checks and parents. They show which allele each file counts.

    The files alone decide which they are and in what order, so no later table changes that.
    """
    counts = Counter(line for held in panels.values() for line in dict.fromkeys(s.line_id for s in held))
    return [line for line, count in counts.most_common() if count > 1 and line not in wanted][:_MOST_BRIDGES]


@cached
def _complete(
    workspace: Workspace, wanted: frozenset[int], files: tuple[PanelInfo, ...], rarest: float
) -> tuple[LineMarkers, dict[int, int]]:
    """With a row for each genotyped line; and the row of each by its id."""
    place = StoredArrays(workspace, "markers", np.sort(list(wanted)), files, rarest)
    if not (arrays := place.read()):
        with workspace.read() as connection:
            arrays = _imputed(screen_stored(connection, workspace.programme.id, wanted, files, rarest))
        if arrays["calls"].size >= CALLS_WORTH_STORING:
            place.write(arrays)
    found = LineMarkers(
        arrays["calls"], np.arange(len(arrays["calls"])), *json.loads(arrays["labels"].tobytes())
    )
    return found, {line_id: row for row, line_id in enumerate(arrays["line_ids"].tolist())}


def _imputed(screened: ScreenedMarkers) -> NamedArrays:
    calls, names = complete(screened.calls, screened.markers, screened.panel_lines, screened.screening)
    # A line without one call among the kept markers would pass for a perfectly average one.
    called = np.zeros(len(calls), dtype=bool)
    kept = screened.screening.kept
    for rows in slabs(screened.calls):
        called[rows] = ((screened.calls[rows] != MISSING) & kept).any(axis=1)
    labels = json.dumps([names, screened.warning, [each.import_id for each in screened.panels]])
    return {
        "calls": calls if called.all() else calls[called],
        "line_ids": screened.line_ids[called],
        "labels": np.frombuffer(labels.encode(), np.uint8),
    }
