"""Drafting a design, and storing it as an import of plots, which is analysed, moved and removed as any."""

import secrets
from collections import defaultdict
from dataclasses import replace

import numpy as np

from recommender.errors import UserError
from storage.database import Connection, now
from storage.formats.plots.records import PlotsTable, TrialFacts
from storage.formats.words import folded
from storage.queries import designs, trials
from storage.queries.designs import DesignRecord
from workflows.catalogue.cohorts import FIRST_YEAR, load_cohort
from workflows.catalogue.trials import trial_data
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.importing import plots
from workflows.importing.job import Options, importing
from workflows.importing.report import Report
from workflows.planting import request as requests
from workflows.planting.design import TrialDesign, plots_by_line
from workflows.planting.entries import trial_entries
from workflows.planting.randomising import randomise
from workflows.planting.replacing import make_way
from workflows.planting.request import SEEDS, DesignRequest, FieldChoice
from workflows.planting.stored import designs_of
from workflows.selections.state import State
from workflows.shortlist import stages


def new_seed() -> int:
    return secrets.randbelow(SEEDS)


def usual_fields(workspace: Workspace) -> tuple[FieldChoice, ...]:
    """At the sites of the programme's latest trials."""
    with workspace.read() as connection:
        known = [each for each in trials.list_trials(connection, workspace.programme.id) if each.location]
    last = max((each.year or 0 for each in known), default=0)
    sites = {folded(str(each.location)): str(each.location) for each in known if (each.year or 0) == last}
    return tuple(map(FieldChoice, sorted(sites.values())))


def draft(
    workspace: Workspace, state: State, request: DesignRequest, replaces: TrialDesign | None
) -> TrialDesign:
    """A design that is not stored yet. One that replaces another keeps its seed unless it is given one."""
    requests.check(request)
    if request.seed is None:
        request = replace(request, seed=replaces.request.seed if replaces else new_seed())
    cohort = load_cohort(workspace, state.selection.cohort_id)
    year = request.year or (cohort.info.year + 1 if cohort.info.year >= FIRST_YEAR else now().year)
    if year < cohort.info.year:
        raise UserError(f"A trial of cohort {cohort.info.name} cannot be before {cohort.info.year}.")
    others = [each for each in designs_of(workspace, state) if each != replaces and each.year == year]
    taken: dict[str, float] = defaultdict(float)
    for other in others:
        for line, count in plots_by_line(other.fields).items():
            taken[line] += count * (other.request.stock.per_plot or request.stock.per_plot or 0)
    entries = trial_entries(cohort, state, request.stock, taken)
    with workspace.read() as connection:
        names = _trial_names(connection, workspace) - _going_with(workspace, replaces)
    return cache.fetch(
        (draft, workspace.place, state.selection.id),
        (request, entries, year, names),
        lambda: randomise(request, entries, year, names),
    )


def save(workspace: Workspace, state: State, design: TrialDesign, replaces: TrialDesign | None) -> str:
    """Store exactly this design. Returns what was done."""
    if replaces and replace(replaces, import_id=0) == design:
        return "This design was stored already, and stays as it is. Another seed randomises it again."
    cohort = load_cohort(workspace, state.selection.cohort_id)
    table = _as_plots(design, stages.suggest(workspace, cohort.info).stage)
    with workspace.change_data() as connection:
        make_way(workspace, connection, design, replaces)
        if _trial_names(connection, workspace).intersection(table.trials):
            raise UserError("A trial of the same name has been stored meanwhile. Look at the design again.")
        if not set(table.lines) <= set(cohort.names):
            raise UserError("Some of these lines have left the cohort meanwhile. Look at the design again.")
        report = Report(f"Design for {cohort.info.name}: {design.title}", designs.DESIGN)
        with importing(workspace, connection, report, Options()) as job:
            plots.store(job, table)
            report.read += [*design.summary, f"The seed of its randomisation is {design.request.seed}."]
            record = DesignRecord(
                job.import_id,
                cohort.info.id,
                state.selection.id,
                design.code,
                design.request.to_json(),
                design.summary,
                design.reason,
                dict(design.seed_in_store),
            )
            designs.add_design(connection, record, {each.env: vars(each.shape) for each in design.fields})
    return f"Stored the design {design.code}, with the random seed {design.request.seed}."


def _trial_names(connection: Connection, workspace: Workspace) -> frozenset[str]:
    return frozenset(each.name for each in trials.list_trials(connection, workspace.programme.id))


def _going_with(workspace: Workspace, design: TrialDesign | None) -> set[str]:
    """The names of its trials, but for those to which another file has added plots."""
    if design is None:
        return set()
    sizes = trial_data(workspace).layout["env"].value_counts()
    return {each.env for each in design.fields if sizes.get(each.env) == len(each.sown)}


def _as_plots(design: TrialDesign, stage: str) -> PlotsTable:
    """Fillers are not among them, so that no analysis can take one for a line."""
    sown = [plot for each in design.fields for plot in each.sown]
    labels = {name: [str(getattr(plot, name)) for plot in sown] for name in ("rep", "block", "plot")}
    return PlotsTable(
        format="design",
        lines=[str(plot.line) for plot in sown],
        names_lines=True,
        trials={
            each.env: TrialFacts(
                each.env,
                location=each.site,
                year=design.year,
                stage=stage or None,
                design=str(design.kind),
                name_given=True,
            )
            for each in design.fields
        },
        origins={},
        checks=[plot.is_check for plot in sown],
        labels=labels
        | {
            "name": [plot.plot_id for plot in sown],
            "env": [each.env for each in design.fields for _ in each.sown],
        },
        numbers={name: np.array([getattr(plot, name) for plot in sown], float) for name in ("row", "col")},
        observations={},
        assumed=[],
    )
