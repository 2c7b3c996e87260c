"""The cohort as a table to sort and pick from."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit import column_config as columns

from pages.components import text
from pages.components.selection_bar import OpenSelection
from pages.explore.picks import Picks
from recommender.arrays import Floats
from workflows.selections import limits, scales
from workflows.selections.settings import Scale
from workflows.shortlist import exploring

_COLOURS = {"accept": "green", "hold": "yellow", "reject": "orange", "check": "blue"}
_FORMATS = {Scale.VALUE: "%.{}f", Scale.PERCENT: "%.{}f%%", Scale.DIFFERENCE: "%+.{}f"}


def table(opened: OpenSelection, rows: list[int], index: Floats, picks: Picks) -> None:
    cohort, state, settings = opened.cohort, opened.state, opened.state.settings
    standings = [state.of(entry) for entry in cohort.entry_ids.tolist()]
    statuses = [[str(each)] for each in exploring.statuses(cohort, state)]
    kinds = exploring.STATUSES
    colours = [_COLOURS.get(kind, "gray") for kind in kinds]
    texts: dict[str, Sequence[str | None]] = {
        "Family": cohort.families,
        "Reason": [each.reason for each in standings],
        "Tags": ["; ".join(each.tags) for each in standings],
        "Note": [each.note for each in standings],
    }
    imported = [
        (name + " (imported)" * any(texts.get(name, ())), [each.get(name) for each in cohort.attributes])
        for name in limits.text_columns(cohort)
    ]
    own = scales.own_index(cohort, settings.weights)
    content: list[tuple[Any, Any]] = [
        (columns.TextColumn("Line", pinned=True, width=_name_width(cohort.names)), cohort.names),
        (columns.MultiselectColumn("Decision", options=kinds, color=colours, width=120), statuses),
        (columns.ProgressColumn("Breeder index", min_value=0, max_value=100, format="%.0f%%"), 100 * index),
        *[(columns.NumberColumn("Your index", format="%+.2f"), own)] * (own is not None),
        *(
            (
                columns.NumberColumn(each.title, format=_FORMATS[each.scale].format(each.decimals)),
                _unsigned_zero(each),
            )
            for each in scales.on_show(cohort, settings)
        ),
        *((columns.TextColumn(name), cells) for name, cells in [*texts.items(), *imported] if any(cells)),
    ]
    # Columns go by number, since a trait may be called Note.
    frame = pd.DataFrame({f"c{at}": cells for at, (_, cells) in enumerate(content)}).iloc[rows]
    key, at_first = picks.widget("table", rows)
    ticked = st.container(key="fills", height=500, border=False).dataframe(
        frame,
        height="stretch",
        hide_index=True,
        placeholder="",
        column_config={f"c{at}": column for at, (column, _) in enumerate(content)},
        on_select="rerun",
        selection_default={"selection": {"rows": [at for at, row in enumerate(rows) if row in at_first]}},
        key=key,
    )
    picks.keep(rows[at] for at in ticked["selection"]["rows"])
    against = scales.base_sentence(cohort, settings)
    text.paragraph(
        f"Click a heading to sort, and tick lines to compare or decide them. {against}", quiet=True
    )


def _name_width(names: Sequence[str]) -> int:
    """In pixels. Left alone, the column fits only its first rows."""
    return min(24 + 8 * max(map(len, names)), 320)


def _unsigned_zero(trait: scales.ShownTrait) -> Floats:
    """Or a value just under zero would read -0."""
    return np.where(trait.values.round(trait.decimals) == 0, 0, trait.values)
