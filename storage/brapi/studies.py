"""Fetching studies with their plots, values, traits and lines, as the server has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from storage.brapi import germplasm, paging
from storage.brapi.client import Client
from storage.brapi.germplasm import Accession
from storage.brapi.replies import Json, ServerError, as_text, objects, part, several, text
from storage.formats import limits
from storage.formats.trait_headings import parse_heading
from storage.formats.words import some, year_in

_NO_PLACE_IN_A_GRID = ("LONGITUDE", "LATITUDE")


class ServerStudy(NamedTuple):
    """One trial at one site."""

    id: str
    name: str
    programme: str
    folder: str
    """What BrAPI calls its trial. A study may lie outside any."""
    location: str
    year: int | None
    kind: str
    design: str


class ObservationUnit(NamedTuple):
    id: str
    name: str
    level: str
    line_id: str
    line: str
    entry_type: str
    rep: str
    block: str
    plot: str
    row: str
    col: str


class ServerValue(NamedTuple):
    id: str
    unit_id: str
    trait_id: str
    trait: str
    value: str
    time: str


class Variable(NamedTuple):
    name: str
    unit: str


@dataclass(frozen=True, eq=False)
class StudyData:
    address: str
    studies: list[ServerStudy]
    units: list[tuple[str, ObservationUnit]]
    """Each with the id of its study."""
    values: list[ServerValue]
    variables: dict[str, Variable]
    lines: dict[str, Accession]
    """Both by their ids."""


def list_studies(client: Client) -> list[ServerStudy]:
    client.begin("Listing the studies")
    found = {text(row, "studyDbId"): row for row in paging.rows(client, "studies", dict, "studyDbId")}
    folders = {text(row, "trialDbId") for row in found.values() if not _programme(row)} - {""}
    return _described(
        client, list(found.values()), paging.with_ids(client, "trials", "trialDbId", folders, _programme)
    )


def fetch_studies(client: Client, ids: Sequence[str]) -> StudyData:
    client.begin("Reading the studies")
    described = paging.with_ids(client, "studies", "studyDbId", ids, dict)
    if unknown := [each for each in ids if each not in described]:
        raise ServerError(
            f"{client.host} shows you no study with the id {some(unknown)}. Check the id and the address."
        )
    studies = _described(client, [described[each] for each in ids], {})
    client.begin("Reading the plots")
    units = _units(client, ids)
    client.begin("Reading the values")
    values = _values(client, ids)
    traits = {each.trait_id for each in values} - {""}
    variables = paging.with_ids(client, "variables", "observationVariableDbId", traits, _variable)
    client.begin("Reading the lines and their parents")
    lines = germplasm.fetch_lines(client, ids, {unit.line_id for _, unit in units} - {""})
    named = [
        (study, unit if unit.line else unit._replace(line=lines.get(unit.line_id, Accession("")).name))
        for study, unit in units
    ]
    return StudyData(client.address, studies, named, values, variables, lines)


def _described(client: Client, rows: list[Json], programmes: dict[str, str]) -> list[ServerStudy]:
    """A study's seasons are ids, which in Breedbase are the years."""
    seasons = [[_season(each) for each in several(row, "seasons")] for row in rows]
    years = paging.with_ids(
        client, "seasons", "seasonDbId", set(chain(*seasons)) - {""}, lambda row: year_in(text(row, "year"))
    )
    studies = []
    for row, own in zip(rows, seasons, strict=True):
        name, design = (
            text(row, "studyName") or f"Study {text(row, 'studyDbId')}",
            part(row, "experimentalDesign"),
        )
        # An id that is a long code may hold four digits by chance.
        dated = [years.get(each) or (year_in(each) if len(each) < 20 else None) for each in own]
        dated += map(year_in, (name, text(row, "endDate"), text(row, "startDate")))
        studies.append(
            ServerStudy(
                text(row, "studyDbId"),
                name,
                _programme(row) or programmes.get(text(row, "trialDbId"), ""),
                text(row, "trialName"),
                text(row, "locationName"),
                next(filter(None, dated), None),
                text(row, "studyType"),
                text(design, "description") or text(design, "PUI"),
            )
        )
    return studies


def _season(said: object) -> str:
    return text(said, "year") or text(said, "seasonDbId") if isinstance(said, dict) else as_text(said)


def _programme(row: Json) -> str:
    return text(row, "programName") or text(part(row, "additionalInfo"), "programName")


def _units(client: Client, studies: Sequence[str]) -> list[tuple[str, ObservationUnit]]:
    found = paging.of_studies(client, "observationunits", read_unit, studies, "observationUnitDbId")
    if found is None:
        raise ServerError(f"{client.host} does not offer plots (/observationunits).")
    if not all(unit.id for _, unit in found):
        raise ServerError(f"{client.host} sent a plot without its id, so no value can be placed in it.")
    distinct = {unit.id: (study, unit) for study, unit in found}
    if any(distinct[unit.id][0] != study for study, unit in found):
        raise ServerError(
            f"{client.host} sends the same plots for several studies, and does not say whose they are."
        )
    limits.check(len(distinct), limits.TABLE_ROWS, "plots", client.host)
    return list(distinct.values())


def read_unit(row: Json) -> ObservationUnit:
    position = part(row, "observationUnitPosition")
    own = part(position, "observationLevel")
    levels = {
        text(each, "levelName").lower(): text(each, "levelCode")
        for each in (*objects(position, "observationLevelRelationships"), own)
        if text(each, "levelCode")
    }
    x, y = (text(position, f"positionCoordinate{axis}") for axis in "XY")
    x_type, y_type = (text(position, f"positionCoordinate{axis}Type").upper() for axis in "XY")
    if x_type in _NO_PLACE_IN_A_GRID or y_type in _NO_PLACE_IN_A_GRID:
        x = y = ""
    elif x_type.endswith("ROW") and not y_type.endswith("ROW"):
        x, y = y, x
    return ObservationUnit(
        text(row, "observationUnitDbId"),
        text(row, "observationUnitName"),
        text(own, "levelName").lower(),
        text(row, "germplasmDbId"),
        text(row, "germplasmName") or text(row, "crossName"),
        text(position, "entryType").lower(),
        levels.get("rep")
        or levels.get("replicate")
        or (levels.get("block", "") if "sub-block" in levels else ""),
        levels.get("sub-block") or levels.get("block", ""),
        levels.get("plot", ""),
        y,
        x,
    )


def _values(client: Client, studies: Sequence[str]) -> list[ServerValue]:
    def within(unit: Json) -> list[ServerValue]:
        own = text(unit, "observationUnitDbId")
        return [read_value(each)._replace(unit_id=own) for each in objects(unit, "observations")]

    listed = paging.of_studies(client, "observations", read_value, studies, "observationDbId")
    if listed is not None:
        found = [value for _, value in listed]
    else:
        units = paging.of_studies(client, "observationunits", within, studies, includeObservations="true")
        found = [value for _, values in units or () for value in values]
    # Rows that name no study come once for each, where the filter is ignored.
    return list(dict.fromkeys(found))


def read_value(row: Json) -> ServerValue:
    return ServerValue(
        text(row, "observationDbId"),
        text(row, "observationUnitDbId"),
        text(row, "observationVariableDbId"),
        text(row, "observationVariableName"),
        text(row, "value"),
        text(row, "observationTimeStamp"),
    )


def _variable(row: Json) -> Variable:
    scale = part(row, "scale")
    # Before version 2.1 a scale had only a name, which may or may not be a unit.
    unit = text(scale, "units") or parse_heading(f"scale ({text(scale, 'scaleName')})").unit
    return Variable(text(row, "observationVariableName"), unit or "")
