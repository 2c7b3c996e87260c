"""The cohort as a table to sort and pick from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit import column_config as columns

from pages.components import text
from pages.components.selection_bar import OpenSelection
from recommender.arrays import Floats
from workflows.selections import limits, scales
from workflows.selections.settings import Scale
from workflows.shortlist import exploring

_COLOURS = {"accept": "green", "hold": "yellow", "reject": "orange", "check": "blue"}
_FORMATS = {Scale.VALUE: "%.{}f", Scale.PERCENT: "%.{}f%%", Scale.DIFFERENCE: "%+.{}f"}


def table(opened: OpenSelection, rows: list[int], index: Floats) -> list[int]:
    """Returns the rows that are ticked."""
    cohort, state, settings = opened.cohort, opened.state, opened.state.settings
    standings = [state.of(entry) for entry in cohort.entry_ids.tolist()]
    statuses = [[str(each)] for each in exploring.statuses(cohort, state)]
    kinds = exploring.STATUSES
    colours = [_COLOURS.get(kind, "gray") for kind in kinds]
    shown = zip(cohort.traits, scales.shown(cohort, settings.against_check), strict=True)
    texts: dict[str, Sequence[str | None]] = {
        "Family": cohort.families,
        "Reason": [each.reason for each in standings],
        "Tags": ["; ".join(each.tags) for each in standings],
        "Note": [each.note for each in standings],
    }
    imported = [
        (name, [each.get(name) for each in cohort.attributes]) for name in limits.text_columns(cohort)
    ]
    own = scales.own_index(cohort, settings.weights)
    content: list[tuple[Any, Any]] = [
        (columns.TextColumn("Line", pinned=True, width=_name_width(cohort.names)), cohort.names),
        (columns.MultiselectColumn("Decision", options=kinds, color=colours, width=120), statuses),
        (columns.ProgressColumn("Breeder index", min_value=0, max_value=100, format="%.0f%%"), 100 * index),
        *[(columns.NumberColumn("Your index", format="%+.2f"), own)] * (own is not None),
        *(
            (
                columns.NumberColumn(trait.name, format=_FORMATS[each.scale].format(each.decimals)),
                _unsigned_zero(each),
            )
            for trait, each in shown
        ),
        *((columns.TextColumn(name), cells) for name, cells in [*texts.items(), *imported] if any(cells)),
    ]
    # Columns go by number, since a trait may be called Note.
    frame = pd.DataFrame({f"c{at}": cells for at, (_, cells) in enumerate(content)}).iloc[rows]
    ticked = st.container(key="fills", height=500, border=False).dataframe(
        frame,
        height="stretch",
        hide_index=True,
        placeholder="",
        column_config={f"c{at}": column for at, (column, _) in enumerate(content)},
        on_select="rerun",
        # Ticks are kept by position, so other rows need another table.
        key=f"table-{cohort.info.id}-{state.position}-{hash(tuple(cohort.entry_ids[rows].tolist()))}",
    )
    against = f" Traits are shown against {settings.against_check}." if settings.against_check else ""
    text.paragraph(f"Click a heading to sort, and tick lines to compare or decide them.{against}", quiet=True)
    return [rows[at] for at in ticked["selection"]["rows"]]


def _name_width(names: Sequence[str]) -> int:
    """In pixels. Left alone, the column fits only its first rows."""
    return min(24 + 8 * max(map(len, names)), 320)


def _unsigned_zero(trait: scales.ShownTrait) -> Floats:
    """Or a value just under zero would read -0."""
    return np.where(trait.values.round(trait.decimals) == 0, 0, trait.values)
