"""Sheets that Breedbase takes as uploads, for a programme whose server cannot be reached from here."""

from recommender.errors import UserError
from storage.formats.out.tables import Table
from storage.formats.out.workbook import Worksheet, workbook_bytes
from workflows.core.workspace import Workspace
from workflows.exporting.pushing import crosses_to_send, list_to_send
from workflows.importing.pulling.fetching import earlier_pulls
from workflows.selections.state import State


def accessions_sheet(workspace: Workspace, state: State, species: str) -> bytes:
    """The accepted lines. Breedbase adds those that it lacks, and can make a list of all of them."""
    if not species.strip():
        raise UserError("Breedbase needs the lines' species, such as Triticum aestivum (--species).")
    lines = list_to_send(workspace, state, _usual_address(workspace)).lines.values()
    return _sheet(["accession_name", "species_name"], [[each.name, species.strip()] for each in lines])


def crosses_sheet(workspace: Workspace, cohort_id: int) -> bytes:
    crosses = crosses_to_send(workspace, cohort_id, _usual_address(workspace)).crosses
    return _sheet(
        ["cross_unique_id", "cross_combination", "cross_type", "female_parent", "male_parent"],
        [
            [name, f"{female.name}/{male.name}", "biparental", female.name, male.name]
            for name, female, male in crosses
        ],
    )


def _usual_address(workspace: Workspace) -> str:
    """That of the server whose spelling of the lines is used: the last that studies came from."""
    pulled = [(at, address) for address, (request, at) in earlier_pulls(workspace).items() if request.studies]
    return max(pulled)[1] if pulled else ""


def _sheet(header: list[str], rows: list[list[object]]) -> bytes:
    return workbook_bytes({"Upload": Worksheet(Table(header, rows))})
