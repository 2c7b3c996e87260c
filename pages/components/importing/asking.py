"""The questions that a file raises, each with its likely answer ready."""

from functools import partial

import streamlit as st

from pages.components import text
from pages.components.importing.controls import DIRECTIONS, choice
from pages.components.importing.files import Upload
from storage.formats.directions import leaves_no_doubt
from workflows.core.wording import counted
from workflows.importing.report import Report

_MOST_DIRECTIONS = 40


def show(upload: Upload, report: Report | None) -> None:
    asked = [*upload.answers.values(), *((each, each.answers[0]) for each in upload.questions(report))]
    upload.asked += [question.text for question, _ in asked if question.text not in upload.asked]
    asked.sort(key=lambda pair: upload.asked.index(pair[0].text))
    doubtful = (
        {name: report.directions[name] for name in report.new_traits if not leaves_no_doubt(name)}
        if report
        else {}
    )
    if not (asked or doubtful):
        return
    with st.container(key=f"questions-{upload.key}", gap="small"):
        for number, (question, given) in enumerate(asked, start=1):
            text.paragraph(question.text)
            choice(
                f"Answer {number}",
                f"{upload.key} {question.text}",
                {at: answer.text for at, answer in enumerate(question.answers)},
                question.answers.index(given),
                partial(lambda asked, at: upload.answer(asked, asked.answers[at]), question),
                label_visibility="collapsed",
                width=520,
            )
        if doubtful:
            _directions(upload, doubtful)


def _directions(upload: Upload, doubtful: dict[str, int]) -> None:
    text.paragraph(
        f"Which way is better for {'these new traits' if len(doubtful) > 1 else 'this new trait'}?"
    )
    with st.container(horizontal=True):
        for heading, direction in list(doubtful.items())[:_MOST_DIRECTIONS]:
            with st.container(width=210, gap="xsmall"):
                text.paragraph(heading, quiet=True)
                choice(
                    f"Direction of {text.spoken(heading)}",
                    f"{upload.key} {heading}",
                    DIRECTIONS,
                    direction,
                    partial(
                        lambda name, way: upload.correct(directions={**upload.options.directions, name: way}),
                        heading,
                    ),
                    label_visibility="collapsed",
                )
    if (more := len(doubtful) - _MOST_DIRECTIONS) > 0:
        text.paragraph(f"Those of {counted(more, 'further trait')} are with their columns below.", quiet=True)
