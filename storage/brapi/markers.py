"""Fetching marker sets: which there are, whose samples they hold, and their calls."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from storage.brapi import matrices, paging
from storage.brapi.client import Client, segment
from storage.brapi.germplasm import read_accession
from storage.brapi.matrices import CallGrid
from storage.brapi.replies import Json, ServerError, count, part, text, texts


class MarkerSet(NamedTuple):
    """What BrAPI calls a variant set."""

    id: str
    name: str
    studies: Sequence[str] = ()
    samples: int | None = None
    markers: int | None = None


class Variant(NamedTuple):
    id: str
    name: str = ""
    reference: str = ""
    alternatives: Sequence[str] = ()
    chromosome: str = ""
    position: str = ""
    sets: Sequence[str] = ()


class _CallSet(NamedTuple):
    id: str
    name: str
    sample_id: str
    line_id: str
    sets: Sequence[str]


Member = TypeVar("Member", Variant, _CallSet)


@dataclass(frozen=True, eq=False)
class MarkerData:
    address: str
    set: MarkerSet
    lines: list[str]
    """One for each column of the grid."""
    variants: list[Variant]
    """One for each row."""
    grid: CallGrid


def list_marker_sets(client: Client) -> list[MarkerSet]:
    client.begin("Listing the marker sets")
    found = paging.rows_if_offered(client, "variantsets", read_marker_set)
    if found is None:
        # Then only its call sets show what a server has. Where they name no set, all are one.
        named = paging.rows_if_offered(client, "callsets", lambda row: _call_set(row).sets or [""]) or []
        return [MarkerSet(own, f"Markers {own}".strip()) for own in sorted(set().union(*named))]
    return list({each.id: each for each in found if each.id}.values())


def read_marker_set(row: Json) -> MarkerSet:
    own = text(row, "variantSetDbId")
    name = text(row, "variantSetName") or f"Marker set {own}"
    return MarkerSet(
        own, name, texts(row, "studyDbId"), count(row, "callSetCount"), count(row, "variantCount")
    )


def fetch_samples(client: Client, chosen: MarkerSet) -> dict[str, str]:
    """Each call set's line. It is reached through the sample, whose own name is the lab's."""
    client.begin("Reading the samples")
    listed = _of_set(client, chosen, "callsets", _call_set)
    samples = paging.with_ids(
        client, "samples", "sampleDbId", {each.sample_id for each in listed} - {""}, _sample
    )
    said = [(each, *samples.get(each.sample_id, ("", ""))) for each in listed]
    line_ids = {line_id or each.line_id for each, line_id, _ in said} - {""}
    lines = paging.with_ids(
        client, "germplasm", "germplasmDbId", line_ids, lambda row: read_accession(row).name
    )
    return {
        each.id: lines.get(line_id or each.line_id) or each.name or sample for each, line_id, sample in said
    }


def fetch_markers(client: Client, chosen: MarkerSet, samples: dict[str, str]) -> MarkerData:
    client.begin("Reading the markers")
    variants = {each.id: each for each in _of_set(client, chosen, "variants", _variant)}
    client.begin("Reading the marker calls")
    grid = matrices.fetch_grid(client, chosen.id)
    # A server that ignores the filter sends other sets' samples and markers too.
    grid = grid.only(_shared(variants, grid.variants), _shared(samples, grid.call_sets))
    if not grid.ids.size:
        raise ServerError(f"{client.host} sent no calls for {chosen.name}.")
    lines = [samples.get(own) or name or own for own, name in grid.call_sets.items()]
    described = [variants.get(own, Variant(own)) for own in grid.variants]
    named = [each._replace(name=each.name or grid.variants[each.id] or each.id) for each in described]
    return MarkerData(client.address, chosen, lines, named, grid)


def _shared(listed: Collection[str], sent: Collection[str]) -> Collection[str]:
    return {own for own in sent if own in listed} or sent


def _of_set(client: Client, chosen: MarkerSet, call: str, read: Callable[[Json], Member]) -> list[Member]:
    found = (
        paging.rows_if_offered(client, f"variantsets/{segment(chosen.id)}/{call}", read)
        if chosen.id
        else None
    )
    if found is None:
        found = paging.rows_if_offered(client, call, read, variantSetDbId=chosen.id) or []
        return [each for each in found if chosen.id in each.sets or not (each.sets and chosen.id)]
    return found


def _call_set(row: Json) -> _CallSet:
    line_id = text(part(row, "additionalInfo"), "germplasmDbId")
    own, name, sample = (text(row, each) for each in ("callSetDbId", "callSetName", "sampleDbId"))
    return _CallSet(own, name, sample, line_id, texts(row, "variantSetDbIds"))


def _sample(row: Json) -> tuple[str, str]:
    return text(row, "germplasmDbId"), text(row, "sampleName")


def _variant(row: Json) -> Variant:
    return Variant(
        text(row, "variantDbId"),
        next((name for name in texts(row, "variantNames") if name != "."), ""),
        text(row, "referenceBases").upper(),
        [each.upper() for each in texts(row, "alternateBases") or texts(row, "alternate_bases")],
        text(row, "referenceName"),
        text(row, "start"),
        texts(row, "variantSetDbId"),
    )
