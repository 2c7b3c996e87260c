"""The table of lines by trials, with each trial's figures beneath."""

from html import escape
from pathlib import Path

import pandas as pd
import streamlit as st

from pages.components import text
from workflows.core.wording import counted, fixed
from workflows.core.workspace import Workspace
from workflows.exporting import trial_tables
from workflows.exporting.trial_tables import MeansTable
from workflows.trials.results import TrialResults

_MOST_LINES = 150
_STYLE = Path(__file__).with_suffix(".css")


def show(workspace: Workspace, results: TrialResults) -> None:
    for note in results.accuracy_notes:
        text.message(note)
    if results.lines.empty:
        return
    used = results.trials[results.trials["used"]]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input("Find lines", placeholder="Part of a name", width=220).strip()
        ordering = st.container(width=240)
        yearly = used["year"].nunique(dropna=False) > 1 and st.toggle("A column for each year", True)
    with st.spinner("Analysing each year"):
        table = trial_tables.by_year(workspace, results) if yearly else trial_tables.by_trial(results)
    order = ordering.selectbox(
        "Order by",
        range(len(table.headings)),
        format_func=table.headings.__getitem__,
        key=str(table.headings),
    )
    shown, found = _rows(table, order, wanted, results.trait.direction)
    st.html(_STYLE)
    st.html(_as_html(table, shown, results.title))
    more = f" The first {_MOST_LINES} are shown, and the workbook has all." * (found > _MOST_LINES)
    tinted = " Green: within one LSD of the trial's best." * bool(table.leading.any(axis=None))
    size = f"{counted(found, 'line')} besides the checks, in {counted(len(used), 'trial')}."
    text.paragraph(f"{size}{more}{tinted} {trial_tables.LEGEND}", quiet=True)
    if results.data_notes:
        text.paragraph(" ".join(results.data_notes), quiet=True)


def _rows(table: MeansTable, order: int, wanted: str, direction: int) -> tuple[pd.Index, int]:
    """The lines to show, with every check, and how many others were found."""
    counts = order < table.first_mean and table.headings[order] in ("Reliability", "Plots")
    rising = order == 0 or (direction < 0 and not counts)
    names = table.body[order].sort_values(ascending=rising, kind="stable").index
    checks = table.is_check[names].to_numpy()
    found = names.str.contains(wanted, case=False, regex=False) & ~checks
    return names[checks | (found & (found.cumsum() <= _MOST_LINES))], int(found.sum())


def _as_html(table: MeansTable, names: pd.Index, title: str) -> str:
    def cell(tag: str, column: int, content: str, leading: bool = False) -> str:
        classes = "be-number" + " be-first" * (column == table.first_mean) + " be-leading" * leading
        return f'<{tag} class="{classes}">{content}</{tag}>'

    head = "".join(cell("th", at, escape(name)) for at, name in enumerate(table.headings))
    body = []
    values, leading = (each.loc[names].to_numpy().tolist() for each in (table.body, table.leading))
    for name, is_check, row, marks in zip(names, table.is_check[names], values, leading, strict=True):
        cells = "".join(
            cell("td", at, fixed(each, table.decimals[at]), marks[at]) for at, each in enumerate(row)
        )
        start = '<tr class="be-check">' if is_check else "<tr>"
        body.append(f"{start}<td>{escape(name)}{' <small>check</small>' * is_check}</td>{cells}</tr>")
    foot = []
    for (name, figures), places in zip(table.beneath.iterrows(), table.beneath_decimals, strict=True):
        texts = [
            fixed(each, places) * (at >= table.first_mean or pd.notna(each))
            for at, each in enumerate(figures)
        ]
        cells = "".join(cell("td", at, each) for at, each in enumerate(texts))
        foot.append(f"<tr><td>{escape(str(name))}</td>{cells}</tr>")
    return (
        f'<div class="be-table be-means" tabindex="0"><table>'
        f"<thead><tr><th>{escape(title)}</th>{head}</tr></thead>"
        f"<tbody>{''.join(body)}</tbody><tfoot>{''.join(foot)}</tfoot></table></div>"
    )
