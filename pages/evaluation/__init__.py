"""How well does it work? The paper's evaluations on the breeder's own history."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import streamlit as st

from pages.components import charts, downloads, fields, jobs, session, text
from pages.components.settings_form import PREDICTORS
from pages.evaluation import evaluation_charts
from recommender.evaluation.plans import EvaluationPlan, Study
from recommender.models.registry import DEFAULT_MODEL, MODELS
from recommender.problem import Predictors
from storage.formats.out.tables import csv_bytes
from storage.queries.cohorts import CohortInfo
from workflows.core.workspace import Workspace
from workflows.evaluation.evaluate import evaluate, testable_cohorts
from workflows.evaluation.results import CHANCE, FEWEST_FOR_INTERVAL, Evaluation

_JOB = "evaluation"
_STUDIES = {
    Study.FINE_TUNING: "Work saved",
    Study.FORWARD: "First recommendations",
    Study.TRAINING_SIZE: "Training size",
}
_QUESTIONS = {
    Study.FINE_TUNING: "How many lines would you have had to look at to find nine in ten of your picks?",
    Study.FORWARD: "Of the lines recommended first, how many would you have kept, and how many by chance?",
    Study.TRAINING_SIZE: "Does it pay to bring more past decisions, or to make a few in the cohort itself?",
}


def render() -> None:
    workspace = session.workspace()
    text.heading(
        "How well does it work?",
        "Your past cohorts are selected again, with the decisions you made then standing in for you.",
        workspace.programme,
    )
    _section(workspace, choices=False)


def methods(workspace: Workspace) -> None:
    _section(workspace, choices=True)


def _section(workspace: Workspace, *, choices: bool) -> None:
    cohorts = testable_cohorts(workspace)
    if not cohorts:
        why = "There is nothing to test on yet. Finish a selection, or upload a cohort with its decisions."
        session.dead_end(why, "upload", "Upload past decisions")
        return
    plan, chosen = _choices(cohorts) if choices else (EvaluationPlan, [])
    if st.button("Test on my decisions", type="primary", icon=":material/play_arrow:"):
        with jobs.preparing(workspace, _JOB, "Reading your decisions"):
            jobs.start(workspace, _JOB, evaluate(workspace, plan(), chosen))
    if evaluation := jobs.follow(workspace, _JOB, "Testing"):
        _results(workspace, evaluation)
    else:
        _preview()


def _preview() -> None:
    for column, (study, title) in zip(st.columns(len(_STUDIES), border=True), _STUDIES.items(), strict=True):
        with column:
            text.subheading(title)
            text.paragraph(_QUESTIONS[study], quiet=True)


def _choices(cohorts: list[CohortInfo]) -> tuple[Callable[[], EvaluationPlan], list[CohortInfo]]:
    """The plan is made on the click, since making it checks it."""
    with st.container(border=True):
        models = st.multiselect(
            "Models",
            [name for name in MODELS if name != CHANCE],
            DEFAULT_MODEL,
            format_func=lambda name: MODELS[name].label,
        )
        predictors = st.pills(
            "Learn from",
            list(Predictors),
            selection_mode="multi",
            default=Predictors.ALL,
            format_func=PREDICTORS.__getitem__,
        )
        studies = st.pills(
            "Tests",
            list(_STUDIES),
            selection_mode="multi",
            default=list(_STUDIES),
            format_func=_STUDIES.__getitem__,
        )
        chosen = st.multiselect(
            "Cohorts", cohorts, format_func=lambda each: each.name, placeholder="The latest"
        )
        full = st.toggle(
            "The paper's full protocol", help="50 samples from each cohort. It can take an hour or more."
        )
        repeats = fields.count("Samples from each cohort", "repeats", None, placeholder="Automatic")
    return partial(EvaluationPlan, tuple(models), tuple(predictors), tuple(studies), full, repeats), chosen


def _results(workspace: Workspace, evaluation: Evaluation) -> None:
    with st.container(key="verdict"):
        text.message(evaluation.sentence, "success" if evaluation.beats_chance else "warning")
    bands = (
        "Bands and whiskers are 95% intervals of the mean or, "
        f"with fewer than {FEWEST_FOR_INTERVAL} samples, their range."
    )
    text.paragraph(" ".join([*evaluation.remarks, bands]), quiet=True)
    sections = {Study.FINE_TUNING: _fine_tuning, Study.FORWARD: _forward, Study.TRAINING_SIZE: _training_size}
    for study, section in sections.items():
        rows = evaluation.summary[evaluation.summary["study"] == study]
        if len(rows):
            section(evaluation_charts.Charts(rows, evaluation.plan))
    with st.container(horizontal=True):
        for label, name, every in (
            ("Results (CSV)", "results", False),
            ("Every sample (CSV)", "samples", True),
        ):
            simulated = "simulated-" if workspace.programme.simulated else ""
            downloads.button(
                label,
                partial(_csv, evaluation, every),
                f"{simulated}evaluation-{name}.csv",
                icon=":material/download:",
                on_click="ignore",
            )


def _csv(evaluation: Evaluation, every_sample: bool) -> bytes:
    return csv_bytes(*evaluation.table(every_sample=every_sample))


def _pair(figures: Iterable[Any]) -> None:
    """Two charts, and not two panels of one, so that on a phone they go under each other."""
    for column, figure in zip(st.columns(2), figures, strict=True):
        with column:
            charts.show(figure)


def _fine_tuning(drawn: evaluation_charts.Charts) -> None:
    text.subheading("How soon would you have found your picks?")
    text.paragraph("The sooner a curve rises, the fewer lines you need to look at.", quiet=True)
    charts.show(drawn.found_by_effort(), 400)
    text.subheading("Round by round")
    text.paragraph(
        "A round shows as many lines as your target still lacks; then the model learns.", quiet=True
    )
    _pair(drawn.by_round())


def _forward(drawn: evaluation_charts.Charts) -> None:
    text.subheading("How good are the first recommendations?")
    text.paragraph(
        "In samples where you kept one line in eight, the top eighth is recommended. Precision is the "
        "share of those that you kept. The Matthews correlation is 0 for a guess and 1 for full agreement.",
        quiet=True,
    )
    _pair(drawn.forward())


def _training_size(drawn: evaluation_charts.Charts) -> None:
    text.subheading("Do more decisions help, or fresher ones?")
    text.paragraph("The same number of decisions, with and without some from the cohort itself.", quiet=True)
    _pair(drawn.training_size())
