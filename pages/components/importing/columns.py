"""Each column of a file with its role, and a trait's name and unit."""

from collections.abc import Mapping, Sequence
from functools import partial
from html import escape
from typing import TypeVar

import streamlit as st

from pages.components import text
from pages.components.importing.controls import DIRECTIONS, choice, entry
from pages.components.importing.files import Upload
from storage.formats.contents import Column, Layout
from storage.formats.plots.headers import OF_LINES
from storage.formats.roles import SHARED_ROLES
from storage.formats.trait_headings import parse_heading
from storage.queries.traits import Trait
from workflows.importing.report import Report

_ROLES: dict[tuple[str, int], str] = {
    ("line", 0): "Line name",
    **{("trait", direction): f"Trait: {words.lower()}" for direction, words in DIRECTIONS.items()},
    ("decision", 0): "Past decision",
    ("cohort", 0): "Cohort",
    ("stage", 0): "Stage",
    ("family", 0): "Family",
    ("female_parent", 0): "Female parent",
    ("male_parent", 0): "Male parent",
    ("check", 0): "Check mark",
    ("note", 0): "Note",
    ("trait_name", 0): "What was measured",
    ("value", 0): "The measurement",
    ("text", 0): "Text to show and filter on",
    ("ignore", 0): "Leave out",
}
_NAME_ROLES = {role: name for role, name in _ROLES.items() if role[0] in ("line", "check", "ignore")}
_PLOT_ROLES = {
    ("env", 0): "Environment",
    **{(role, 0): role.capitalize() for role in ("year", "location", "trial", "set")},
    ("rep", 0): "Replicate",
    ("block", 0): "Block",
    ("row", 0): "Field row",
    ("col", 0): "Field column",
    ("plot", 0): "Plot number",
    ("name", 0): "Plot id",
    ("time", 0): "When it was measured",
    ("sample", 0): "Which measure of a plot",
    ("stage", 0): "Stage",
    ("design", 0): "Design",
    ("outside_id", 0): "Id in another system",
    **{role: name for role, name in _ROLES.items() if role[0] in (*OF_LINES, "trait_name", "value")},
}
_COLUMNS_A_PAGE = 24
_WIDTH = 210

Item = TypeVar("Item")


def roles(upload: Upload, layout: Layout, directions: Mapping[str, int]) -> None:
    """Each column with its first cells and its role. `directions` are the programme's, by column."""
    text.paragraph("What does each column hold? Correct any guess.", quiet=True)
    offered = _NAME_ROLES if upload.options.follows else _PLOT_ROLES if layout.kind == "plots" else _ROLES
    # Traits that are named by cells or dates come last, and have no column in the sheet.
    shown_columns = _page(upload, "Columns", layout.columns[: max(map(len, layout.preview), default=0)])
    with st.container(horizontal=True):
        for at, column in shown_columns:
            cells = list(dict.fromkeys(row[at] for row in layout.preview if row[at]))[:4] or ["blank"]
            shown = "".join(f"<code>{escape(cell)}</code>" for cell in cells)
            direction = {**directions, **upload.options.directions}.get(column.name, column.direction)
            with st.container(width=_WIDTH, gap="xsmall"):
                st.html(
                    f'<div class="be-column be-role-{column.role}"><b title="{escape(column.name)}">'
                    f"{escape(column.name)}</b><span>{shown}</span></div>"
                )
                choice(
                    f"Role of column {at + 1}",
                    f"{upload.key} {layout.sheet} {layout.kind}",
                    offered,
                    (column.role, direction if column.role == "trait" else 0),
                    partial(_change_role, upload, layout, column),
                    label_visibility="collapsed",
                )


def traits(upload: Upload, layout: Layout, report: Report, known: Sequence[Trait]) -> None:
    """Each trait's name and unit. A new one can be an earlier trait under another name."""
    units = {column.name: column.unit for column in layout.columns}
    held = {parse_heading(name).stem.casefold() for name in report.traits.values()}
    absent = [trait.name for trait in known if parse_heading(trait.name).stem.casefold() not in held]
    may_be_earlier = bool(absent and 0 < len(report.new_traits) <= 6)
    title = "Did a trait have another name in earlier files?" if absent and report.new_traits else ""
    if title:
        st.session_state[f"{upload.key} renaming"] = title, may_be_earlier
    # An expander that is given another title closes.
    title, opened = st.session_state.get(
        f"{upload.key} renaming", ("Rename a trait, or give its unit", False)
    )
    with st.expander(title, expanded=opened):
        for at, (heading, name) in _page(upload, "Traits", list(report.traits.items())):
            key = f"{upload.key} {heading}"
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(heading, width=_WIDTH)
                entry(
                    f"Name of trait {at + 1}",
                    key,
                    upload.options.traits.get(heading, ""),
                    partial(_map_trait, upload, heading),
                    placeholder=f"Name: {name}",
                    label_visibility="collapsed",
                    width=_WIDTH,
                )
                entry(
                    f"Unit of trait {at + 1}",
                    key,
                    upload.options.hints.units.get(heading, ""),
                    partial(_set_unit, upload, heading),
                    placeholder=f"Unit: {units.get(heading) or parse_heading(heading).unit or 'none'}",
                    label_visibility="collapsed",
                    width=130,
                )
                if (heading in report.new_traits and absent) or (
                    name != heading and name in (t.name for t in known)
                ):
                    earlier = {
                        trait.name: f"Earlier: {trait.name}"
                        for trait in known
                        if trait.name in (*absent, name)
                    }
                    choice(
                        f"Earlier name of trait {at + 1}",
                        key,
                        {heading: "A new trait"} | earlier,
                        name if name in earlier else heading,
                        partial(_map_trait, upload, heading),
                        label_visibility="collapsed",
                        width=_WIDTH,
                    )


def _page(upload: Upload, label: str, items: Sequence[Item]) -> list[tuple[int, Item]]:
    """The items with their places: all, or of many the page that the breeder picks."""
    starts, start = range(0, len(items), _COLUMNS_A_PAGE), 0
    if len(starts) > 1:
        start = st.selectbox(
            label,
            starts,
            format_func=lambda at: f"{at + 1} to {min(at + _COLUMNS_A_PAGE, len(items))} of {len(items)}",
            key=f"{upload.key} {label} {len(items)}",
            width=_WIDTH,
        )
    return list(enumerate(items))[start : start + _COLUMNS_A_PAGE]


def _change_role(upload: Upload, layout: Layout, column: Column, chosen: tuple[str, int]) -> None:
    role, direction = chosen
    options = upload.options
    directions = {name: way for name, way in options.directions.items() if name != column.name}
    if role == "trait":
        upload.correct(directions=directions | {column.name: direction})
    else:
        upload.correct(
            directions=directions, traits={h: name for h, name in options.traits.items() if h != column.name}
        )
    if role != column.role:
        # Only one column can be the line's name, say, so the one that was gives way.
        spare = "text" if layout.kind == "lines" else "ignore"
        displaced = {
            each.name: spare for each in layout.columns if each.role == role and role not in SHARED_ROLES
        }
        upload.hint(roles={**options.hints.roles, **displaced, column.name: role})


def _map_trait(upload: Upload, heading: str, name: str | None) -> None:
    upload.correct(traits=_with(upload.options.traits, heading, name))


def _set_unit(upload: Upload, heading: str, unit: str | None) -> None:
    upload.hint(units=_with(upload.options.hints.units, heading, unit))


def _with(given: Mapping[str, str], key: str, value: str | None) -> dict[str, str]:
    return {each: said for each, said in {**given, key: value}.items() if said}
