"""The files that a selection can be exported as."""

from collections.abc import Callable
from dataclasses import dataclass

from storage.formats.marked_up import ACCEPTED, ALL_DECISIONS, LOG, SETTINGS, STAMP
from storage.formats.out.tables import csv_bytes
from storage.formats.out.workbook import Worksheet, workbook_bytes
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Destination, Selection
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import file_stem
from workflows.core.workspace import Workspace
from workflows.exporting.field_books import field_table
from workflows.exporting.report import report
from workflows.exporting.stamps import stamp_for
from workflows.exporting.tables import accuracy_heading, lines_table, log_table, settings_table
from workflows.selections import log, scales
from workflows.selections.state import State
from workflows.selections.verdicts import accepted_rows


@dataclass(frozen=True)
class Export:
    label: str
    purpose: str
    ending: str
    """Of the file's name."""
    build: Callable[[Workspace, CohortData, State], bytes]

    def content(self, workspace: Workspace, selection: Selection) -> bytes:
        return self.build(
            workspace, load_cohort(workspace, selection.cohort_id), log.load(workspace, selection.id)
        )

    def file_name(self, workspace: Workspace, selection: Selection) -> str:
        cohort = load_cohort(workspace, selection.cohort_id).info
        return file_stem(workspace.programme.label, cohort.name, selection.name) + self.ending


def _workbook(workspace: Workspace, cohort: CohortData, state: State) -> bytes:
    shown = zip(cohort.traits, scales.shown(cohort), strict=True)
    decimals = {trait.name: each.decimals for trait, each in shown}
    decimals |= {accuracy_heading(column): 2 for column in cohort.columns}
    decimals |= {"index_when_decided": 2, "index_shown": 2, "own_index": 2}
    settings = settings_table(workspace, cohort, state)
    if state.selection.uid:
        settings.rows.append([STAMP, str(stamp_for(workspace, cohort, state))])
    everything = lines_table(workspace, cohort, state, everything=True)
    typed = ("reason", "note", "tags")
    choices = {"destination": list(Destination)}
    return workbook_bytes(
        {
            ACCEPTED: Worksheet(lines_table(workspace, cohort, state), decimals, "decision", choices, typed),
            ALL_DECISIONS: Worksheet(everything, decimals, "decision", choices, typed),
            LOG: Worksheet(log_table(workspace, cohort, state), decimals),
            SETTINGS: Worksheet(settings),
        }
    )


def _names(_: Workspace, cohort: CohortData, state: State) -> bytes:
    return "".join(f"{cohort.names[row]}\n" for row in accepted_rows(cohort, state)).encode()


EXPORTS = {
    "workbook": Export(
        "Excel workbook",
        "Accepted lines, all decisions, log and settings. Mark it up and bring it back.",
        ".xlsx",
        _workbook,
    ),
    "report": Export("Printable report", "One page with charts that opens in any browser.", ".html", report),
    "accepted": Export(
        "Accepted lines (CSV)",
        "The final list, with traits and notes.",
        "-accepted.csv",
        lambda *selection: csv_bytes(*lines_table(*selection)),
    ),
    "all": Export(
        "All lines (CSV)",
        "Every line of the cohort with its decision.",
        "-all.csv",
        lambda *selection: csv_bytes(*lines_table(*selection, everything=True)),
    ),
    "log": Export(
        "Decision log (CSV)",
        "Every step: who, when and why, undone ones too.",
        "-log.csv",
        lambda *selection: csv_bytes(*log_table(*selection)),
    ),
    "names": Export(
        "Name list", "Accepted names only, to paste into Breedbase or BMS.", "-names.txt", _names
    ),
    "fieldbook": Export(
        "Field Book field",
        "The stored design, or else one plot a line at random. Choose plot_id as the unique identifier.",
        "-fieldbook.csv",
        lambda *selection: csv_bytes(*field_table(*selection), for_spreadsheet=False),
    ),
}
