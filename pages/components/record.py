"""A line's record: its results against the checks, its pedigree and sibs, and what was decided on it."""

from collections.abc import Sequence
from uuid import uuid4

import streamlit as st

from pages.components import text
from storage.formats.plots.headers import short_name
from storage.formats.words import some
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Destination
from workflows.core.wording import counted, fixed
from workflows.core.workspace import Workspace
from workflows.selections import lists
from workflows.selections.state import DESTINATIONS
from workflows.trials.counts import last_year_for
from workflows.trials.record import LineRecord, line_record, results_by_trial, yearly_results
from workflows.trials.results import TrialResults

_MOST_SIBS = 8


def button(workspace: Workspace, cohort: CohortInfo, names: Sequence[str]) -> None:
    """With the same key as on the review card."""
    about = "The results, pedigree, sibs and earlier decisions of a picked line."
    if st.button("Record", shortcut="I", disabled=not names, help=about, key="record"):
        open_for(workspace, cohort, names)


def open_for(workspace: Workspace, cohort: CohortInfo, names: Sequence[str]) -> None:
    """Of the first line, with a choice of the others."""
    # Fields of its own at each opening, so that later years are hidden again.
    _dialog(workspace, cohort, list(names), uuid4().hex)


@st.dialog("A line's record", width="large")
def _dialog(workspace: Workspace, cohort: CohortInfo, names: list[str], form: str) -> None:
    name = st.selectbox("Line", names, key=f"{form} line", width=320) if len(names) > 1 else names[0]
    content = st.container()
    year = last_year_for(cohort)
    later = st.toggle(f"Also show what came after {year or 'this cohort'}", key=f"{form} later")
    with content, text.mendable():
        show(workspace, line_record(workspace, name, cohort, later=later), form)


def show(workspace: Workspace, record: LineRecord, form: str, trait: str | None = None) -> None:
    """Without a trait, the breeder chooses one."""
    tested = record.count.text if record.count else "No plots"
    text.heading(record.name, tested + f", up to {record.year}" * bool(record.year), workspace.programme)
    if record.traits and not trait:
        trait = st.selectbox("Trait", record.traits, format_func=short_name, key=f"{form} trait", width=320)
    years = {}
    if trait in record.traits:
        with st.spinner("Analysing its trials"), text.mendable():
            years = yearly_results(workspace, record, str(trait))
        _results(record, years)
    left, right = st.container(key=f"stacks-{form}").columns(2, gap="large")
    with left:
        _pedigree(record)
    with right:
        _sibs(record, years)
    _decisions(record)


def _results(record: LineRecord, years: dict[int | None, TrialResults]) -> None:
    yearly: list[list[object]] = []
    rows: list[list[object]] = []
    for year, results in years.items():
        places = results.decimals
        for each in results_by_trial(record, results).to_dict("records"):
            unused = f" (not used: {each['why_not_used']})" * bool(each["why_not_used"])
            means = [fixed(each[name], places) for name in ("mean", "check_mean")]
            against = [fixed(each["difference"], places, signed=True), fixed(each["lsd"], places)]
            place = f"{each['rank']:,.0f} of {each['n_lines']:,}"
            rows.append([each["env"] + unused, int(each["n_plots"]), *means, *against, place])
        for line in results.lines[results.lines["line_id"] == record.line_id].to_dict("records"):
            counts, place = [line["n_plots"], line["n_sites"]], f"{line['rank']:,} of {len(results.lines):,}"
            means = [fixed(line["blue"], places), fixed(line["percent_of_checks"], 1)]
            yearly.append([str(year or "No year"), *counts, *means, place])
    title = next(iter(years.values())).title if years else ""
    for header, body in (
        (["Year", "Plots", "Sites", title, "% of checks", "Rank"], yearly),
        (["Trial", "Plots", title, "Checks' mean", "Difference", "LSD (5%)", "Rank"], rows),
    ):
        if body:
            text.table(header, body, range(1, len(header)))


def _pedigree(record: LineRecord) -> None:
    text.subheading("Pedigree")
    line = record.ancestors[0]
    if about := " · ".join(filter(None, [line.family and f"Family {line.family}", line.pedigree])):
        text.paragraph(about, quiet=True)
    if line.female or line.male:
        rows = [[each.line, each.female or "?", each.male or "?"] for each in record.ancestors]
        text.table(["Line", "Female parent", "Male parent"], rows)
    else:
        text.paragraph("Its parents are not known.", quiet=True)


def _sibs(record: LineRecord, years: dict[int | None, TrialResults]) -> None:
    text.subheading("Sibs")
    if not record.sibs:
        text.paragraph("None is known.", quiet=True)
        return
    for year, results in years.items():
        if len(tested := results.lines[results.lines.index.isin(record.sibs)]):
            text.paragraph(
                f"{counted(len(record.sibs), 'sib')}. The best in {year or 'its trials'}:", quiet=True
            )
            rows = [
                [name, fixed(sib["blue"], results.decimals), fixed(sib["percent_of_checks"], 1), sib["rank"]]
                for name, sib in tested.head(_MOST_SIBS).to_dict("index").items()
            ]
            text.table(["Line", "Mean", "% of checks", "Rank"], rows, (1, 2))
            return
    text.paragraph(some(record.sibs, 40))


def _decisions(record: LineRecord) -> None:
    text.subheading("Decisions and notes in other cohorts")
    rows = [
        [
            cohort.name,
            lists.titled(selection),
            (said.verdict or "")
            + (f": {DESTINATIONS[Destination(said.destination)]}" if said.destination else ""),
            " · ".join(filter(None, [said.reason, *said.tags, said.note])),
        ]
        for cohort, selection, said in record.decisions
    ]
    if rows:
        text.table(["Cohort", "List", "Decision", "Reason, tags and note"], rows)
    else:
        text.paragraph("There are none.", quiet=True)
