"""Where the programme's markers lie, from its maps and marker files together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats
from recommender.genomics.alleles import respelt
from storage.database import Connection
from storage.queries.marker_positions import read_positions
from workflows.core.workspace import Workspace


@dataclass(frozen=True, eq=False)
class MarkerPositions:
    """One item a marker."""

    chromosomes: list[str]
    """Each chromosome in one spelling; "" for a marker that nothing places."""
    centimorgans: Floats
    """NaN where unknown."""
    base_pairs: Floats


def marker_positions(workspace: Workspace, markers: Sequence[str]) -> MarkerPositions:
    """Of these markers, such as those of `load_markers`."""
    with workspace.read() as connection:
        return stored_positions(connection, workspace.programme.id, markers)


def stored_positions(connection: Connection, programme_id: int, markers: Sequence[str]) -> MarkerPositions:
    """A map stands over a marker file, and a later import over an earlier one.

    A position that the standing import lacks comes from the next that has the marker on the same chromosome.
    """
    row_of = {name: row for row, name in enumerate(markers)}
    chromosomes = [""] * len(markers)
    centimorgans, base_pairs = np.full((2, len(markers)), np.nan)
    spellings: dict[str, str] = {}
    latest_first = reversed(read_positions(connection, programme_id))
    for placed in sorted(latest_first, key=lambda each: not each.is_map):
        given, same = placed.positions, respelt(set(placed.markers), row_of)
        spelt = {name: spellings.setdefault(_plain(name), name) for name in dict.fromkeys(given.chromosomes)}
        for name, chromosome, genetic, physical in zip(
            placed.markers, given.chromosomes, given.centimorgans, given.base_pairs, strict=True
        ):
            row = row_of.get(same.get(name, name))
            if row is None or not chromosome or chromosomes[row] not in ("", spelt[chromosome]):
                continue
            chromosomes[row] = spelt[chromosome]
            for column, value in ((centimorgans, genetic), (base_pairs, physical)):
                if value is not None and np.isnan(column[row]):
                    column[row] = value
    return MarkerPositions(chromosomes, centimorgans, base_pairs)


def chromosome_order(chromosome: str) -> str:
    """A key that sorts 2 before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), _plain(chromosome))


def _plain(chromosome: str) -> str:
    """Chr01 is 1."""
    return re.sub(r"^(?:chromosome|chrom|chr)?[ _]?0*(?=.)", "", chromosome.casefold())
