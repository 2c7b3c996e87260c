"""The row of filters above the table and the chart."""

import streamlit as st

from pages.components import fields, text
from pages.components.selection_bar import OpenSelection
from recommender.errors import UserError
from workflows.selections import adjusting, limits, scales, verdicts
from workflows.selections.settings import Limit, Scale
from workflows.shortlist.exploring import STATUSES, Filter

_HINTS = {Scale.PERCENT: ", %", Scale.DIFFERENCE: ", ±"}


def filters(opened: OpenSelection) -> Filter:
    """Raises UserError for a bound that is no number, once every field is drawn."""
    search, family, status, more = st.container(key="pairs").columns([3, 3, 3, 2])
    statuses = [each for each in STATUSES if each != verdicts.CHECK]
    words = search.text_input(
        "Search",
        placeholder="Name, note or tag",
        icon=":material/search:",
        label_visibility="collapsed",
        live=True,
        key=_key(opened, "search"),
        persist_state="page",
    )
    with family:
        families = _choose(opened, "Families", limits.text_column(opened.cohort, None)[0], "Any family")
    with status:
        wanted = _choose(opened, "Decisions", statuses, "Any decision")
    with (
        more.popover("More filters", icon=":material/filter_list:", width="stretch"),
        st.container(width=520, key="bounds"),
    ):
        shown = scales.on_show(opened.cohort, opened.state.settings)
        if sentence := scales.base_sentence(opened.cohort, opened.state.settings):
            text.paragraph(sentence, quiet=True)
        bounds = [_bounds(opened, each) for each in shown]
        texts = {column: _values(opened, column) for column in limits.text_columns(opened.cohort)}
    typed = [(each, ends) for each, ends in zip(shown, bounds, strict=True) if "".join(ends).strip()]
    # Filters that are folded away must not go unnoticed.
    folded = [f"{each.heading} {_span(*ends)}" for each, ends in typed] + [n for n in texts if texts[n]]
    with st.container(horizontal=True, vertical_alignment="center", key="folded"):
        if folded:
            text.paragraph(f"Also filtered by {'; '.join(folded)}.", quiet=True)
            st.button("Clear filters", type="tertiary", icon=":material/close:", on_click=_clear)
    return Filter(words, families, wanted, texts, [_window(each, ends) for each, ends in typed])


def _bounds(opened: OpenSelection, shown: scales.ShownTrait) -> list[str]:
    name, *places = st.columns([5, 3, 3], vertical_alignment="center")
    with name:
        text.paragraph(shown.title)
    typed = []
    for place, label in zip(places, ("From", "To"), strict=True):
        with place:
            typed.append(
                fields.number(
                    f"{label} {text.spoken(shown.trait.name)}",
                    # With the heading, so that a number typed as a value is never read as a percentage.
                    _key(opened, f"{label}-{shown.heading}"),
                    placeholder=label + _HINTS.get(shown.scale, ""),
                    label_visibility="collapsed",
                    live="500ms",
                    persist_state="page",
                )
            )
    return typed


def _span(low: str, high: str) -> str:
    return " ".join(f"{word} {end.strip()}" for word, end in (("from", low), ("up to", high)) if end.strip())


def _window(shown: scales.ShownTrait, ends: list[str]) -> Limit:
    try:
        low, high = (adjusting.typed_number(end, shown.values) for end in ends)
    except UserError as error:
        raise UserError(f"Filter on {shown.trait.name}: {error}") from None
    return Limit(shown.trait.name, low, high, shown.scale, shown.base)


def _values(opened: OpenSelection, column: str) -> list[str]:
    name, choice = st.columns([5, 6], vertical_alignment="center")
    with name:
        text.paragraph(column)
    with choice:
        values = limits.text_column(opened.cohort, column)[0]
        return _choose(opened, text.spoken(column) or "Text", values, "Any", f"-{column}")


def _choose(
    opened: OpenSelection, label: str, values: list[str], placeholder: str, column: str = ""
) -> list[str]:
    return st.multiselect(
        label,
        values,
        format_func=lambda value: value or "(blank)",
        placeholder=placeholder,
        label_visibility="collapsed",
        filter_mode="contains",
        key=_key(opened, label + column),
        persist_state="page",
    )


def _clear() -> None:
    st.session_state["filters cleared"] = st.session_state.get("filters cleared", 0) + 1


def _key(opened: OpenSelection, name: str) -> str:
    return f"filter-{opened.cohort.info.id}-{st.session_state.get('filters cleared', 0)}-{name}"
