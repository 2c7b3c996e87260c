"""Storing a map of markers."""

import json

import numpy as np

from recommender.genomics.alleles import respelt
from storage.formats.contents import MarkerMap, Positions
from storage.formats.words import some
from storage.queries import marker_positions, markers
from workflows.catalogue.marker_positions import stored_positions
from workflows.core.wording import counted
from workflows.importing.job import ImportJob


def store(job: ImportJob, marker_map: MarkerMap) -> None:
    report, place = job.report, (job.connection, job.programme_id)
    report.read.append(f"A map of {counted(len(marker_map.markers), 'marker')}.")
    job.unless_repeated(json.dumps([marker_map.markers, vars(marker_map.positions)]))
    panels = markers.list_panels(*place)
    called = dict.fromkeys(
        name for panel in panels for name in markers.read_markers(job.connection, panel.import_id).names
    )
    before = stored_positions(*place, list(called))
    add_positions(job, marker_map.markers, marker_map.positions)
    after = stored_positions(*place, list(called))

    mapped = set(marker_map.markers)
    found = len(mapped & called.keys()) + len(respelt(mapped, called))
    if not called:
        report.matched.append("There are no marker files yet. The map is kept for them.")
    elif found:
        report.matched.append(
            f"{found:,} of the {counted(len(called), 'marker')} in your files are on this map."
        )
    else:
        report.warnings.append(
            f"None of its markers is in your files: it has {some(marker_map.markers, 2)}, and they have "
            f"{some(called, 2)}."
        )
    moved = np.zeros(len(called), dtype=bool)
    for old, new in ((before.centimorgans, after.centimorgans), (before.base_pairs, after.base_pairs)):
        moved |= np.isfinite(old) & (old != new)
    if moved.any():
        report.changed.append(f"The position of {counted(int(moved.sum()), 'marker')}.")


def add_positions(job: ImportJob, names: list[str], positions: Positions) -> None:
    marker_positions.add_positions(job.connection, job.import_id, names, positions)
    placed = list(filter(None, positions.chromosomes))
    units = {"cM": any(positions.centimorgans), "bp": any(positions.base_pairs)}
    given = " and ".join(unit for unit, present in units.items() if present)
    job.report.read.append(
        f"{counted(len(placed), 'marker')} placed on {counted(len(set(placed)), 'chromosome')}"
        + (f", in {given}." if given else ".")
    )
