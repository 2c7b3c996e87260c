"""The row of filters above the table and the chart."""

import streamlit as st

from pages.components import text
from pages.components.selection_bar import OpenSelection
from workflows.selections import limits, verdicts
from workflows.selections.settings import Limit
from workflows.shortlist.exploring import STATUSES, Filter


def filters(opened: OpenSelection) -> Filter:
    search, family, status, more = st.columns([3, 3, 3, 2])
    statuses = [each for each in STATUSES if each != verdicts.CHECK]
    with search:
        words = st.text_input(
            "Search",
            placeholder="Name, note or tag",
            icon=":material/search:",
            label_visibility="collapsed",
            key=_key(opened, "search"),
            persist_state="page",
        )
    with family:
        families = _choose(opened, "Families", limits.text_column(opened.cohort, None)[0], "Any family")
    with status:
        wanted = _choose(opened, "Decisions", statuses, "Any decision")
    texts, windows = {}, []
    with (
        more.popover("More filters", icon=":material/filter_list:", width="stretch"),
        st.container(width=480),
    ):
        for trait in opened.cohort.traits:
            name, *places = st.columns([4, 3, 3], vertical_alignment="center")
            with name:
                text.paragraph(trait.name)
            low, high = (
                place.number_input(
                    f"{label} {text.spoken(trait.name)}",
                    value=None,
                    format="%g",
                    placeholder=label,
                    label_visibility="collapsed",
                    key=_key(opened, f"{label}-{trait.id}"),
                    persist_state="page",
                )
                for place, label in zip(places, ("From", "To"), strict=True)
            )
            if low is not None or high is not None:
                windows.append(Limit(trait.name, low, high))
        for place, column in enumerate(limits.text_columns(opened.cohort)):
            name, choice = st.columns([4, 6], vertical_alignment="center")
            with name:
                text.paragraph(column)
            with choice:
                values = limits.text_column(opened.cohort, column)[0]
                texts[column] = _choose(opened, text.spoken(column) or "Text", values, "Any", place)
    # Filters that are folded away must not go unnoticed.
    if folded := [window.trait for window in windows] + [name for name, kept in texts.items() if kept]:
        text.paragraph(f"Also filtered by {', '.join(folded)}.", quiet=True)
    return Filter(words, families, wanted, texts, windows)


def _choose(
    opened: OpenSelection, label: str, values: list[str], placeholder: str, place: int = -1
) -> list[str]:
    return st.multiselect(
        label,
        values,
        format_func=lambda value: value or "(blank)",
        placeholder=placeholder,
        label_visibility="collapsed",
        filter_mode="contains",
        key=_key(opened, f"{label}-{place}"),
        persist_state="page",
    )


def _key(opened: OpenSelection, name: str) -> str:
    return f"filter-{opened.cohort.info.id}-{name}"
