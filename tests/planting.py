"""Designing a trial without a screen."""

from recommender.designs.allocation import DesignKind
from workflows.catalogue.cohorts import find_cohort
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
