"""Choosing among a server's studies and marker sets."""

from collections.abc import Callable
from operator import attrgetter

import streamlit as st

from pages.components import text
from storage.brapi.markers import MarkerSet
from storage.brapi.studies import ServerStudy
from workflows.core.wording import counted
from workflows.importing.pulling.fetching import PullRequest, ServerContents

_MOST_SHOWN = 200
_NARROWING: dict[str, Callable[[ServerStudy], object]] = {
    "Programme": attrgetter("programme"),
    "Year": attrgetter("year"),
    "Location": attrgetter("location"),
}
_RELATED, _CHOSEN, _NONE = "Those with these lines", "Choose", "None"


def show(address: str, contents: ServerContents) -> PullRequest | None:
    """The request, once the button is pressed."""
    text.subheading("Choose what to pull")
    if not (contents.studies or contents.marker_sets):
        text.message("The server shows you no study and no marker set. You may have to sign in.")
        return None
    shown = _narrowed(address, contents.studies)
    studies = _studies(address, contents.studies, shown) if contents.studies else []
    sets = _marker_sets(address, contents.marker_sets, bool(contents.studies)) if contents.marker_sets else []
    parts = [counted(len(studies), "study", "studies")] * bool(studies)
    parts += [counted(len(sets), "marker set")] if sets else []
    pressed = st.button(
        f"Pull {' and '.join(parts)}",
        type="primary",
        disabled=not parts,
        icon=":material/download:",
        key="pull chosen",
    )
    if shown:
        rows = [
            [each.name, each.programme, each.folder, each.location, str(each.year or "")]
            for each in shown[:_MOST_SHOWN]
        ]
        with st.container(height=320 if len(rows) > 7 else "content", border=False):
            text.table(["Study", "Programme", "Trial or folder", "Location", "Year"], rows)
    if len(shown) > _MOST_SHOWN:
        text.paragraph(f"The first {_MOST_SHOWN} of {len(shown):,}. Narrow them down above.", quiet=True)
    return PullRequest(studies, sets) if pressed and parts else None


def _narrowed(address: str, studies: list[ServerStudy]) -> list[ServerStudy]:
    with st.container(horizontal=True):
        shown = studies
        for label, of in _NARROWING.items():
            if len({of(each) for each in studies}) > 1:
                levels = sorted({str(of(each)) for each in studies if of(each)}, reverse=label == "Year")
                wanted = st.selectbox(label, levels, None, key=f"{label} of {address}", placeholder="Any")
                shown = [each for each in shown if wanted in (None, str(of(each)))]
    return shown


def _studies(address: str, every: list[ServerStudy], shown: list[ServerStudy]) -> list[str]:
    """Those chosen stay chosen when the list is narrowed in another way."""
    key, names = f"studies of {address}", {each.id: f"{each.name} (id {each.id})" for each in every}
    # A field forgets its value while a pull hides it.
    chosen = [
        own for own in st.session_state.get(key, st.session_state.get(f"last {key}", [])) if own in names
    ]
    st.session_state[key] = st.session_state[f"last {key}"] = chosen
    offered = list(dict.fromkeys([*chosen, *(each.id for each in shown)]))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        picked: list[str] = st.multiselect(
            "Studies", offered, format_func=names.__getitem__, key=key, placeholder="Type to search"
        )
        st.button(
            "Add all below",
            on_click=st.session_state.update,
            args=[{key: offered}],
            disabled=not shown,
        )
    return picked


def _marker_sets(address: str, sets: list[MarkerSet], with_studies: bool) -> list[str] | None:
    way = (
        st.radio("Markers", [_RELATED, _CHOSEN, _NONE], key=f"markers of {address}", horizontal=True)
        if with_studies
        else _CHOSEN
    )
    if way != _CHOSEN:
        return None if way == _RELATED else []
    names = {each.id: f"{each.name} ({_size(each)}id {each.id})" for each in sets}
    chosen: list[str] = st.multiselect(
        "Marker sets", names, format_func=names.__getitem__, key=f"sets of {address}"
    )
    return chosen


def _size(own: MarkerSet) -> str:
    return f"{own.samples:,} samples by {own.markers:,} markers, " if own.samples and own.markers else ""
