"""Designing a trial without a screen."""

from recommender.designs.allocation import DesignKind
from workflows.catalogue.cohorts import find_cohort, load_cohort
from workflows.catalogue.trials import trial_data
from workflows.exporting.design_files import design_files
from workflows.planting import storing
from workflows.planting.request import DesignRequest, FieldChoice
from workflows.planting.stored import designs_of
from workflows.selections import lists


def lines_text(accepted=24, others=6, checks=("Apache", "Julius")):
    """Cohort 2024 in four families, with its decisions. L00 has seed for one plot of 50, and L01 for none."""
    seed = {0: 60, 1: 20}
    rows = [
        f"L{at:02},2024,F{at % 4},0,{int(at < accepted)},{at * 7 % 11}.5,{seed.get(at, 900)}"
        for at in range(accepted + others)
    ]
    rows += [f"{name},2024,,1,,8.25," for name in checks]
    return "\n".join(["line,cohort,family,is_check,selected,yield,seed", *rows, ""])


def request(kind=None, sites=("North", "South"), *, rows=None, cols=None, seed=1, **more):
    fields = tuple(FieldChoice(site, rows, cols) for site in sites)
    return DesignRequest(fields, kind and DesignKind(kind), seed=seed, **more)


def the_list(workspace, cohort="2024"):
    return lists.cohort_list(workspace, find_cohort(workspace, cohort).id)


def stored(workspace, cohort="2024"):
    return designs_of(workspace, the_list(workspace, cohort))


def sow(workspace, *arguments, replaces=None, **options):
    """Store a design of cohort 2024's list, and return it as it is read back."""
    state = the_list(workspace)
    storing.save(
        workspace, state, storing.draft(workspace, state, request(*arguments, **options), replaces), replaces
    )
    return stored(workspace)[-1]


def every_plot(design):
    return [plot for field in design.fields for plot in field.plots]


def values_of(design):
    return {plot.plot_id: 100 + at * 37 % 101 / 8 for at, plot in enumerate(every_plot(design))}


def harvest(design, spelt=str, header="plot_id,grain"):
    return "\n".join([header, *(f"{spelt(name)},{value}" for name, value in values_of(design).items()), ""])


def held(workspace, trait="grain"):
    """By plot id: its trial, line, replicate, row and column, and its value."""
    data, cohort = trial_data(workspace), load_cohort(workspace, find_cohort(workspace, "2024").id)
    names = dict(zip(cohort.line_ids, cohort.names, strict=True))
    plots = data.layout.assign(value=data.values[trait]).dropna(subset="value")
    return {p.name: (p.env, names[p.line_id], int(p.rep), p.row, p.col, p.value) for p in plots.itertuples()}


def as_designed(design):
    values = values_of(design)
    return {
        p.plot_id: (field.env, p.line, p.rep, p.row, p.col, values[p.plot_id])
        for field in design.fields
        for p in field.sown
    }


def file_of(workspace, design, ending):
    return next(
        f for f in design_files(workspace, the_list(workspace), design) if f.name.endswith(ending)
    ).content()
