"""The files of a design. Its map and its labels are pages for a browser to print."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from storage.database import now
from storage.formats.out.tables import csv_bytes
from storage.formats.words import folded
from workflows.catalogue.cohorts import load_cohort
from workflows.core.wording import file_stem
from workflows.core.workspace import Workspace
from workflows.exporting.field_books import FILLER, app_table, design_workbook, seed_table
from workflows.exporting.report import rendered
from workflows.planting.design import FieldPlot, SownField, TrialDesign, plots_by_line
from workflows.selections.state import State

Paper = Literal["a4", "letter"]
LabelOrder = Literal["plot", "line"]
PRINTED_COLUMNS = 14
"""Of a map on one page. A wider field is printed in strips."""


class LabelSheet(NamedTuple):
    """Lengths are in millimetres."""

    title: str
    across: int
    down: int
    width: float
    height: float
    left: float
    top: float
    gap: float
    """Between two labels side by side."""


SHEETS: dict[Paper, LabelSheet] = {
    "a4": LabelSheet("A4, 21 of 63.5 × 38.1 mm", 3, 7, 63.5, 38.1, 7.2, 15.1, 2.54),
    "letter": LabelSheet("US Letter, 30 of 2⅝ × 1 inch", 3, 10, 66.675, 25.4, 4.76, 12.7, 3.175),
}


@dataclass(frozen=True)
class DesignFile:
    label: str
    purpose: str
    name: str
    content: Callable[[], bytes]


def design_files(
    workspace: Workspace,
    state: State,
    design: TrialDesign,
    paper: Paper = "a4",
    order: LabelOrder = "plot",
    site: str | None = None,
) -> list[DesignFile]:
    """With `site`, the plots of that field alone. The seed needs are always those of all."""
    fields = [each for each in design.fields if site is None or folded(each.site) == folded(site)]
    if not fields:
        return []
    cohort = load_cohort(workspace, state.selection.cohort_id)
    stem = file_stem(workspace.programme.label, design.year, design.code, site or "")
    return [
        DesignFile(
            "Field book (Excel)",
            "Every plot, and the seed needs. Write the harvest in it and upload it again.",
            f"{stem}-field-book.xlsx",
            lambda: design_workbook(workspace, cohort, design, fields),
        ),
        DesignFile(
            "For the Field Book app",
            "Choose plot_id as the unique identifier.",
            f"{stem}-fieldbook.csv",
            lambda: csv_bytes(*app_table(workspace, cohort, state, fields), for_spreadsheet=False),
        ),
        DesignFile(
            "Printable map",
            "Open it in a browser and print it.",
            f"{stem}-map.html",
            lambda: _map(workspace, design, fields, printed=True),
        ),
        DesignFile(
            "Seed needs (CSV)",
            "Plots and seed for each line at each site.",
            f"{stem}-seed.csv",
            lambda: csv_bytes(*seed_table(workspace, design)),
        ),
        DesignFile(
            "Printable labels",
            "One for each plot, with its id as a QR code. Print them at 100%, without margins.",
            f"{stem}-labels.html",
            lambda: _labels(workspace, design, fields, paper, order),
        ),
    ]


def map_on_screen(workspace: Workspace, design: TrialDesign, field: SownField) -> str:
    """A piece of HTML."""
    return _map(workspace, design, [field], printed=False).decode()


def _map(workspace: Workspace, design: TrialDesign, fields: Iterable[SownField], *, printed: bool) -> bytes:
    return rendered(
        Path(__file__).with_name("printed_map.html" if printed else "field_map.html"),
        made_at=now(),
        programme=workspace.programme,
        design=design,
        fields=[(each, _strips(each, PRINTED_COLUMNS if printed else each.shape.cols)) for each in fields],
        printed=printed,
        filler=FILLER,
    )


def _strips(field: SownField, most_columns: int) -> list[list[list[tuple[FieldPlot, str]]]]:
    """Parts of the map as seen from the first plot, so the last row is on top. Plots have CSS classes."""
    at, counts = {(plot.row, plot.col): plot for plot in field.plots}, plots_by_line([field])
    unreplicated = all(plot.rep == 1 for plot in field.sown)

    def classes(plot: FieldPlot) -> str:
        beyond = {"top": at.get((plot.row + 1, plot.col)), "left": at.get((plot.row, plot.col - 1))}
        edges = [side for side, other in beyond.items() if other and other.block != plot.block]
        if plot.line is None or plot.is_check:
            return " ".join(["check" if plot.line else "filler", *edges])
        second = counts[plot.line] > 1 if unreplicated else (plot.rep or 0) % 2 == 0
        return " ".join(["blue" if second else "green", *edges])

    parts = -(-field.shape.cols // most_columns)
    width = -(-field.shape.cols // parts)
    return [
        [
            [(at[row, col], classes(at[row, col])) for col in range(first, first + width) if (row, col) in at]
            for row in range(field.shape.rows, 0, -1)
        ]
        for first in range(1, field.shape.cols + 1, width)
    ]


def _labels(
    workspace: Workspace, design: TrialDesign, fields: Iterable[SownField], paper: Paper, order: LabelOrder
) -> bytes:
    """By plot, each site starts a sheet. By line, they come as the packets are filled."""
    sheet = SHEETS[paper]
    runs = [[(field, plot) for plot in field.plots] for field in fields]
    if order == "line":
        every = (label for run in runs for label in run)
        runs = [sorted(every, key=lambda label: (label[1].line is None, label[1].line))]
    size = sheet.across * sheet.down
    return rendered(
        Path(__file__).with_name("labels.html"),
        programme=workspace.programme,
        design=design,
        paper=paper,
        sheet=sheet,
        pages=[run[start : start + size] for run in runs for start in range(0, len(run), size)],
        qr_code=_qr_code,
        filler=FILLER,
    )


def _qr_code(text: str) -> str:
    """As SVG that fills whatever holds it."""
    import segno

    return segno.make_qr(text, error="m").svg_inline(omitsize=True, svgclass=None, lineclass=None)
