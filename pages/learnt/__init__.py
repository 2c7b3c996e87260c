"""What it has learnt: the breeder's preferences as the model, and as the decisions themselves, show them."""

import math
from collections.abc import Callable

import streamlit as st

from pages.components import charts, downloads, jobs, session, text
from pages.learnt import learnt_charts
from recommender.arrays import Floats
from recommender.preferences.effects import Source
from recommender.preferences.explained import Explained
from storage.formats.out.tables import csv_bytes
from storage.formats.words import some
from storage.queries.cohorts import CohortInfo
from workflows.catalogue.cohorts import list_cohorts
from workflows.core.wording import counted, file_stem
from workflows.core.workspace import Workspace
from workflows.evaluation.influences import shares
from workflows.evaluation.learnt import (
    POOLED,
    Learnt,
    Season,
    breeder_index_table,
    explaining,
    learnt,
    usual_cohort,
)

_FIRST_TRAITS = 6
_ACROSS = 3
_MEASURES: dict[str, tuple[Callable[[Season], Floats], str]] = {
    "Model's weights": (lambda season: season.weights, "Weight per standard deviation"),
    "Retrospective index": (lambda season: season.retrospective.index, "Weight per standard deviation"),
    "Selection differentials": (
        lambda season: season.retrospective.standard_differentials,
        "Standard deviations",
    ),
}


def render() -> None:
    workspace = session.workspace()
    text.heading(
        "What it has learnt", "What your decisions say about the lines you want.", workspace.programme
    )
    cohorts = [cohort for cohort in reversed(list_cohorts(workspace)) if cohort.candidates]
    if not cohorts:
        session.dead_end("There is no cohort yet.", "upload", "Upload your lines")
        return
    with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="bottom"):
        cohort = st.selectbox(
            "Up to and including cohort",
            cohorts,
            cohorts.index(usual_cohort(workspace, cohorts)),
            format_func=lambda each: each.name,
            width=360,
        )
        _download(workspace, cohort)
    with st.spinner("Learning from your decisions"):
        found = learnt(workspace, cohort)
    if found is None:
        why = "There are no decisions to learn from yet. Review some lines, or upload past decisions."
        session.dead_end(why, "home", "Choose a cohort")
        return

    _summary(found)
    if found.untaught:
        text.message(
            f"Nothing has been learnt of {some(found.untaught, 12)}: no line was decided with a value of it. "
            "If it had another name in earlier years, join the two on the Data page."
        )
    if found.influences:
        _influences(found)
    shown = _choose_traits(found)
    if shown:
        _curves(found, shown)
    _levels(found)
    if found.by_effect:
        _weights(found)
        if shown:
            _movement(found, shown)
        _differentials(found)
    _explained(workspace, cohort, found)


def _download(workspace: Workspace, cohort: CohortInfo) -> None:
    downloads.button(
        "Breeder index of this cohort (CSV)",
        lambda: csv_bytes(*breeder_index_table(workspace, cohort)),
        f"{file_stem(workspace.programme.label, cohort.name)}-breeder-index.csv",
        help="For every line, the probability that you would accept it.",
        icon=":material/download:",
        on_click="ignore",
    )


def _summary(found: Learnt) -> None:
    decisions = sum(len(season.decisions.answers) for season in found.seasons)
    owed = shares(found.influences)
    text.figures(
        {f"Decisions in {counted(len(found.seasons), 'cohort')}": f"{decisions:,}"}
        | {f"Ranking owed to {source}": f"{share:.0%}" for source, share in owed.items() if len(owed) > 1}
    )


def _influences(found: Learnt) -> None:
    text.subheading("What counts most?")
    text.paragraph(
        "How far each moves this cohort's lines up or down the ranking, limits and windows included. "
        "Beside a bar stands what you prefer, where that is clear.",
        quiet=True,
    )
    charts.show(learnt_charts.influences(found.influences), 110 + 30 * len(found.influences))


def _levels(found: Learnt) -> None:
    columns = found.columns(Source.TEXT)[:_FIRST_TRAITS]
    if not columns:
        return
    text.subheading("How does each text column change a line's chance?")
    text.paragraph(
        "All else is held as it is. In brackets, how many of this cohort's lines have it.", quiet=True
    )
    for start in range(0, len(columns), _ACROSS):
        for place, column in zip(st.columns(_ACROSS), columns[start:], strict=False):
            with place:
                figure, bars = learnt_charts.levels(found, column)
                charts.show(figure, 110 + 26 * bars)


def _weights(found: Learnt) -> None:
    text.subheading("Which way do you select?")
    traits, height = found.by_effect, 110 + 32 * len(found.by_effect)
    left, right = st.columns(2, gap="large")
    with left:
        text.paragraph(
            "The model's straight-line weights, with 80% ranges. Below zero, you prefer low values.",
            quiet=True,
        )
        charts.show(
            learnt_charts.weights(found, traits, found.responses.weights, found.responses.margins), height
        )
    with right:
        text.paragraph(
            "Bernardo's retrospective index: the weights that would have made the gains you made.",
            quiet=True,
        )
        charts.show(learnt_charts.weights(found, traits, found.pooled.index), height)


def _choose_traits(found: Learnt) -> list[int]:
    if len(found.by_effect) <= _FIRST_TRAITS:
        return found.by_effect
    names = [found.traits[trait] for trait in found.by_effect]
    return [
        found.traits.index(name) for name in st.multiselect("Traits to draw", names, names[:_FIRST_TRAITS])
    ]


def _curves(found: Learnt, traits: list[int]) -> None:
    text.subheading("How does each trait change a line's chance?")
    text.paragraph(
        "A step shows a culling limit, and a hump a window. All else is held as it is. Bands are 80% ranges.",
        quiet=True,
    )
    # A chart each, so that on a phone they go under each other.
    figures = learnt_charts.curves(found, traits)
    for start in range(0, len(figures), _ACROSS):
        for place, figure in zip(st.columns(_ACROSS), figures[start:], strict=False):
            with place:
                charts.show(figure, 240)


def _movement(found: Learnt, traits: list[int]) -> None:
    if len(found.seasons) < 2:
        return
    text.subheading("Have your priorities moved?")
    measure = st.segmented_control(
        "Measure", list(_MEASURES), default=next(iter(_MEASURES)), required=True, label_visibility="collapsed"
    )
    of, title = _MEASURES[measure]
    charts.show(learnt_charts.across_cohorts(found, traits, [of(season) for season in found.seasons], title))


def _differentials(found: Learnt) -> None:
    text.subheading("What did your selections gain?")
    text.paragraph(
        "Selection differentials: the accepted lines' mean less the whole cohort's, in the trait's units.",
        quiet=True,
    )
    rows = [(season.name, season.retrospective) for season in found.seasons]
    rows += [(POOLED, found.pooled)] if len(rows) > 1 else []
    text.table(
        ["Cohort", *(found.traits[trait] for trait in found.by_effect)],
        [[name, *map(_signed, gains.differentials[found.by_effect])] for name, gains in rows],
        numeric=range(1, 1 + len(found.by_effect)),
    )


def _explained(workspace: Workspace, cohort: CohortInfo, found: Learnt) -> None:
    text.subheading("How much of your decisions do markers and traits explain?")
    text.paragraph(
        "The paper's measure, which counts straight-line effects alone. The rest holds your limits and "
        "windows, text columns and pedigree, as well as anything that is not in the data.",
        quiet=True,
    )
    job = f"explained {cohort.id}"
    if st.button("Estimate the explained variance", icon=":material/play_arrow:"):
        jobs.start(workspace, job, explaining(found), found.version)
    if rows := jobs.follow(workspace, job, "Estimating", subject=found.version):
        text.table(
            ["Cohort", "Lines", "Rejected", "Accepted", "Markers", "Traits", "Markers, ρ²", "Traits, ρ²"],
            [
                [row.name, row.lines, row.rejected, row.accepted, *_shares(row.markers, row.traits)]
                for row in rows
            ],
            numeric=range(4, 8),
        )
        text.paragraph(
            "Percentages are shares of the variance in the lines' appeal. ρ² is the measure in Table 1 of "
            "Michel et al. (2025). Where only the top lines were reviewed, both hold for those lines alone. "
            "A dash means too few decisions with such data.",
            quiet=True,
        )


def _shares(*kinds: Explained | None) -> list[str]:
    return [f"{kind.latent:.0%}" if kind else "–" for kind in kinds] + [
        f"{kind.published:.2f}" if kind else "–" for kind in kinds
    ]


def _signed(value: float) -> str:
    if math.isnan(value):
        return "–"
    return (
        f"{value:+,.0f}" if abs(value) >= 100 else f"{value:+z.{2 if abs(value) >= 0.1 else 3}f}"
    ).replace("-", "−")
