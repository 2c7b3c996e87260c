"""A design as tables: its field book, as a workbook and for the Field Book app, and its needs of seed."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

import numpy as np

from storage.formats.out.tables import Table
from storage.formats.out.workbook import Worksheet, workbook_bytes
from storage.queries import selections
from storage.queries.cohort_data import CohortData
from workflows.catalogue.trials import trial_data
from workflows.core.workspace import Workspace
from workflows.exporting.tables import labelled
from workflows.planting.design import FieldPlot, SownField, TrialDesign, plots_by_line
from workflows.planting.entries import rows_to_test
from workflows.planting.stored import designs_of, out_of_date
from workflows.selections.state import State
from workflows.trials.choosing import traits_in_order

FILLER = "Filler"
_OF_A_LINE = ["family", "pedigree", "is_check", "tags", "destination"]
_MOST_TRAITS = 12


def plots_table(design: TrialDesign) -> Table:
    """What `design` prints. It has no fillers."""
    return Table(
        ["plot_id", "env", "rep", "block", "row", "col", "line", "is_check", "plot"],
        [
            [p.plot_id, field.env, p.rep, p.block, p.row, p.col, p.line, int(p.is_check), p.plot]
            for field in design.fields
            for p in field.sown
        ],
    )


def field_table(workspace: Workspace, cohort: CohortData, state: State) -> Table:
    """For the Field Book app: the list's stored designs, or else one plot a line in a random order."""
    fields = [field for design in designs_of(workspace, state) for field in design.fields]
    return app_table(workspace, cohort, state, fields) if fields else _unreplicated(workspace, cohort, state)


def field_remark(workspace: Workspace, state: State) -> str:
    """What `field_table` holds."""
    if designs := designs_of(workspace, state):
        titles = "; and of ".join(each.title for each in designs)
        return f"This is the stored design of {titles}. {out_of_date(workspace, state, designs)}".strip()
    return "No design is stored, so each line has one plot, in a random order. The command design makes one."


def app_table(workspace: Workspace, cohort: CohortData, state: State, fields: Sequence[SownField]) -> Table:
    """Fillers are left out, since there is nothing to score in them."""
    row_of = {name: row for row, name in enumerate(cohort.names)}
    rows = [
        [
            p.plot_id,
            p.plot,
            p.line,
            *_about(cohort, state, row_of.get(p.line or ""), p.is_check),
            *_place(field, p),
        ]
        for field in fields
        for p in field.sown
    ]
    return labelled(
        workspace, Table(["plot_id", "plot", "line", *_OF_A_LINE, "env", "rep", "block", "row", "col"], rows)
    )


def _place(field: SownField, plot: FieldPlot) -> list[object]:
    return [field.env, plot.rep, plot.block, plot.row, plot.col]


def _about(cohort: CohortData, state: State, row: int | None, is_check: bool) -> list[object]:
    """`row` is None for a line that has left the cohort."""
    if row is None:
        return [None, None, int(is_check), None, None]
    standing = state.of(cohort.entry_ids[row])
    destination = None if is_check else standing.destination
    return [cohort.families[row], cohort.crosses[row], int(is_check), "; ".join(standing.tags), destination]


def _unreplicated(workspace: Workspace, cohort: CohortData, state: State) -> Table:
    """Field Book ties observations to an identifier that is unique among all of a device's fields.

    This one stays with its line, and the lines keep their order, when the list is exported again.
    """
    uid = state.selection.lasting_uid
    with workspace.read() as connection:
        issued = selections.read_plot_ids(connection, state.selection.id)
    rows = [*np.flatnonzero(cohort.is_check).tolist(), *rows_to_test(cohort, state)]
    rows.sort(key=lambda row: sha256(f"{uid}{cohort.names[row]}".encode()).digest())
    cells: list[list[object]] = [
        [
            issued.get(cohort.entry_ids[row])
            or f"{uid[:8]}_{sha256(cohort.names[row].encode()).hexdigest()[:12]}",
            plot,
            cohort.names[row],
            *_about(cohort, state, row, cohort.is_check[row]),
        ]
        for plot, row in enumerate(rows, start=1)
    ]
    return labelled(workspace, Table(["plot_id", "plot", "line", *_OF_A_LINE], cells))


def seed_table(workspace: Workspace, design: TrialDesign) -> Table:
    """Each line's plots at each site and, where a plot's seed is known, the seed for them."""
    at_sites, per_plot = [plots_by_line([each]) for each in design.fields], design.request.stock.per_plot
    places = [*(f"at {each.site}" for each in design.fields), "in all"]
    header = ["line", *(f"plots {place}" for place in places)]
    header += [f"seed {place}" for place in places if per_plot]
    header += ["seed in store", "seed left"] * bool(design.seed_in_store)
    rows: list[list[object]] = []
    for name in sorted({*design.seed_in_store, *plots_by_line(design.fields)}):
        plots = [each[name] for each in at_sites]
        plots.append(sum(plots))
        needs = [round(count * per_plot, 6) for count in plots if per_plot]
        store = design.seed_in_store.get(name)
        left = [store, None if store is None else round(store - needs[-1], 6)] if design.seed_in_store else []
        rows.append([name, *plots, *needs, *left])
    return labelled(workspace, Table(header, rows))


def design_workbook(
    workspace: Workspace, cohort: CohortData, design: TrialDesign, fields: Sequence[SownField]
) -> bytes:
    """Its first sheet has an empty column for each of the programme's traits, and can be imported again."""
    traits = traits_in_order(trial_data(workspace))[:_MOST_TRAITS]
    family = dict(zip(cohort.names, cohort.families, strict=True))
    header = ["plot_id", "plot", "line", "family", "is_check", "env", "rep", "block", "row", "col"]
    rows = [
        [p.plot_id, p.plot, p.line or FILLER, family.get(p.line or ""), int(p.is_check), *_place(field, p)]
        for field in fields
        for p in field.plots
    ]
    book = labelled(workspace, Table(header, rows))
    book = Table(book.header + traits, [[*row, *[None] * len(traits)] for row in book.rows])
    return workbook_bytes(
        {
            "Field book": Worksheet(book),
            "Seed": Worksheet(seed_table(workspace, design)),
            "Design": Worksheet(Table(["setting", "value"], list(_facts(workspace, cohort, design)))),
        }
    )


def _facts(workspace: Workspace, cohort: CohortData, design: TrialDesign) -> Iterator[list[object]]:
    yield ["Programme", workspace.programme.label]
    yield ["From cohort", cohort.info.name]
    yield ["Year", str(design.year)]
    yield ["Seed of the randomisation", str(design.request.seed)]
    for sentence in design.summary:
        yield ["Design", sentence]
    for field in design.fields:
        yield [field.site, field.described]
