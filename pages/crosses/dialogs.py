"""A plan's parents, its settings and its crossing list."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import uuid4

import streamlit as st

from pages.components import downloads, fields, text
from recommender.crossing.lines import Progeny
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Selection
from workflows.catalogue.cohorts import list_cohorts, load_cohort
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.crossing import parents
from workflows.crossing.settings import PROGENY, CrossMerit, PlanSettings, change_settings
from workflows.exporting import crossing_list as exports
from workflows.selections import lists, log, managing
from workflows.selections.state import State

_MERITS: dict[str, str] = {
    CrossMerit.USEFULNESS: "The best tenth of the progeny, on your index",
    CrossMerit.SHARE: "The share of the progeny that you would accept",
}


def buttons(workspace: Workspace, cohort: CohortInfo, plan: Selection) -> None:
    if not workspace.may_decide:
        st.badge("You may only view", icon=":material/visibility:", color="gray")
    elif plan.finished_at:
        if st.button("Reopen to change", icon=":material/lock_open:"):
            log.reopen(workspace, plan)
            st.rerun()
    else:
        # Fields of their own at each opening, or what was typed and never saved would show as if it had been.
        state = log.load(workspace, plan.id)
        if st.button("Parents", icon=":material/group:"):
            _parents(workspace, cohort, plan, PlanSettings.of(state), uuid4().hex)
        if st.button("Settings", icon=":material/tune:"):
            _settings(workspace, state, uuid4().hex)
    if st.button("Crossing list", icon=":material/download:"):
        _crossing_list(workspace, plan)


@st.dialog("Parents", width="medium")
def _parents(workspace: Workspace, cohort: CohortInfo, plan: Selection, now: PlanSettings, form: str) -> None:
    with text.mendable():
        breeder, changes = workspace.acting_as(plan.breeder), dict[str, Any]()
        titles = {each.lasting_uid: lists.titled(each) for each in log.list_selections(workspace, cohort.id)}
        if len(titles) > 1 or now.selection:
            changes["selection"] = fields.choice(
                "Accepted lines, limits and taste from",
                f"{form}-selection",
                list(titles),
                now.selection,
                format_func=lambda uid: titles.get(uid, "A deleted selection"),
                placeholder="The cohort's list",
            )

        def several(label: str, field: str, options: Iterable[str], **look: Any) -> None:
            chosen = fields.choices(label, f"{form}-{field}", list(options), getattr(now, field), **look)
            changes[field] = tuple(chosen)

        others = [each for each in reversed(list_cohorts(workspace)) if each.id != cohort.id]
        accepted = {each.name: parents.accepted_names(breeder, each) for each in others}
        with_any = (name for name, lines in accepted.items() if lines)
        several("Also the accepted lines of these cohorts", "cohorts", with_any, placeholder="None")
        data = load_cohort(workspace, cohort.id)
        if data.is_check.any() or now.checks:
            changes["checks"] = st.checkbox("Also the checks", now.checks, f"{form}-checks")
        offered = parents.offered_names(breeder, cohort)
        several("Also these lines", "added", offered, placeholder="None", select_all=False)
        several("Leave out", "left_out", offered, placeholder="None", select_all=False)
        with st.expander("Two pools, for hybrids or separate sexes", bool(now.males or now.male_text)):
            several("Males", "males", offered, placeholder="None", select_all=False)
            if (texts := parents.pool_texts(data)) or now.male_text:
                changes["male_text"] = (
                    fields.choice(
                        "Or the males are the parents with",
                        f"{form}-male-text",
                        texts,
                        now.male_text or None,
                        format_func=": ".join,
                        placeholder="No such rule",
                    )
                    or ()
                )
            text.paragraph("The other parents are then the females.", quiet=True)
        wanted = replace(now, **changes)
        pools = parents.choose_parents(breeder, parents.source_selection(breeder, cohort, wanted), wanted)
        text.message(pools.too_few or pools.sentence, "warning" if pools.too_few else "info")
        _save(workspace, plan, wanted.changes_from(now))


@st.dialog("Settings")
def _settings(workspace: Workspace, shown: State, form: str) -> None:
    plan, now = shown.selection, PlanSettings.of(shown)
    with text.mendable():
        left, right = st.columns(2)
        with left:
            crosses = fields.count("Crosses to make", f"{form}-crosses", now.crosses, placeholder="Automatic")
        with right:
            cap = fields.count(
                "Most crosses a parent", f"{form}-cap", now.max_per_parent, placeholder="No cap"
            )
        progeny = fields.choice(
            "Progeny",
            f"{form}-progeny",
            list(PROGENY),
            now.progeny and Progeny(now.progeny),
            format_func=lambda kind: text.capital(PROGENY[kind]),
            placeholder="As suits the parents' markers",
        )
        merit = st.radio(
            "Judge a cross by",
            list(_MERITS),
            list(_MERITS).index(now.merit),
            format_func=_MERITS.__getitem__,
            key=f"{form}-merit",
        )
        wanted = st.number_input(
            "Acceptable lines wanted from each cross",
            value=now.wanted,
            help="For the number of progeny to raise. It does not change which crosses are proposed.",
            key=f"{form}-wanted",
        )
        text.paragraph(
            "Limits and required genes are those of the selection, on its Limits page.", quiet=True
        )
        chosen = {
            "crosses": crosses,
            "max_per_parent": cap,
            "progeny": progeny,
            "merit": merit,
            "wanted": wanted,
        }
        _save(workspace, plan, {name: value for name, value in chosen.items() if value != getattr(now, name)})
        with st.expander("Delete this plan"):
            text.paragraph(" ".join([*managing.losses(workspace, shown), "Its families keep their names."]))
            if st.button("Delete it", key=f"{form}-delete"):
                managing.delete(workspace, shown)
                st.rerun()


def _save(workspace: Workspace, plan: Selection, changes: dict[str, Any]) -> None:
    if st.button("Save", type="primary", width="stretch"):
        change_settings(workspace, plan, **changes)
        st.rerun()


@st.dialog("Crossing list")
def _crossing_list(workspace: Workspace, plan: Selection) -> None:
    with text.mendable():
        listed = exports.crossing_list(workspace, plan)
        if not listed.crosses:
            text.message("No cross has been accepted yet. The list holds the accepted crosses only.")
            return
        text.figures(listed.tally)
        text.paragraph(
            "The list holds the accepted crosses only. Each has a family name, such as "
            f"{listed.crosses[0].stored.family}. Progeny that you import with that family get their parents."
        )
        if doubts := listed.doubts:
            more = f"\nAnd {counted(len(doubts) - 5, 'other')}, named in the list." * (len(doubts) > 5)
            text.message("\n".join(doubts[:5]) + more, "warning")
        for number, (suffix, export) in enumerate(exports.CROSSING_EXPORTS.items()):
            downloads.button(
                export.label,
                partial(export.content, workspace, plan),
                exports.file_name(workspace, plan, suffix),
                type="secondary" if number else "primary",
                icon=":material/download:",
                on_click="ignore",
                width="stretch",
            )
        if workspace.may_decide and not listed.plan.finished_at:
            text.paragraph(
                "Once it is finished, later plans leave these crosses out. You can reopen it.", quiet=True
            )
            if st.button("Finish this plan", icon=":material/check:", width="stretch"):
                log.finish(workspace, plan)
                st.rerun()
