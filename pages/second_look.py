"""The lines worth another look before finishing, with their decisions open to change."""

from functools import partial

import streamlit as st

from pages.components import session, text
from pages.components.ballot import ballot
from pages.components.selection_bar import export_button, open_selection, say_why_locked
from workflows.review.ballot import Ballot
from workflows.selections import verdicts
from workflows.shortlist.second_look import second_look, second_opinion


def render() -> None:
    opened = open_selection(
        "Second look", "The lines worth another thought. Deciding one the same way again confirms it."
    )
    workspace, state = opened.workspace, opened.state
    if not any(standing.verdict for standing in state.standings.values()):
        session.dead_end("Nothing has been decided yet.", "review", "Review the candidates")
        return
    with st.spinner("Judging each line as if you had not decided it…"):
        opinion = second_opinion(workspace, state)
    if opinion.warning:
        text.message(opinion.warning, "warning")
    say_why_locked(opened)
    if groups := second_look(opinion.cohort, state, opinion.index):
        content = Ballot(opinion.cohort, groups, opinion.index)
        ballot(workspace, opened.selection, content, partial(verdicts.progress, opinion.cohort))
        text.paragraph("Here a line's index is what it would be had you not decided that line.", quiet=True)
    else:
        text.message(
            "Nothing stands out. Your decisions agree with one another and with the data.", "success"
        )
    with st.container(horizontal=True):
        st.button("Look again", icon=":material/refresh:", help="Make these lists anew from your decisions.")
        export_button(opened)
