"""The review screen's content: which lines it lists, and the progress around them."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.loop import best_first
from storage.queries import programmes
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Selection, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.ranking.background import fingerprint, latest_ranking
from workflows.review.cards import Cards, marked
from workflows.review.news import situation
from workflows.selections import limits, log, scales
from workflows.selections.offers import offered_limit
from workflows.selections.search import found_by
from workflows.selections.state import State, Step

PAGE = 40
"""Rows sent at first; the table asks for more as it is scrolled."""
MOST_ROWS = 2000
UNDO_DEPTH = 30
PATIENCE_SECONDS = 0.03
"""Long enough for the update after one decision; a refit goes on in the background."""


@dataclass(frozen=True)
class View:
    """What the browser is looking at."""

    tab: str = "next"
    """A verdict, or else "next" or "aside" for the undecided lines."""
    query: str = ""
    rows: int = PAGE
    keep: tuple[int, ...] = ()
    """The entries that it still shows, the card's first, wherever they now rank."""
    position: int | None = None
    """How much of the log it has seen."""


def screen(workspace: Workspace, selection: Selection, view: View) -> dict[str, Any]:
    with workspace.read() as connection:
        # Read before the values: an import in between must not be credited to a decision that never saw it.
        data_version = programmes.data_version(connection, workspace.programme.id)
    state = log.load(workspace, selection.id)
    cohort = load_cohort(workspace, selection.cohort_id)
    latest = latest_ranking(workspace, state, PATIENCE_SECONDS)
    insight = latest and latest.insight
    index = latest.ranking.index_for(cohort) if latest else np.full(len(cohort.names), np.nan)
    order = np.nan_to_num(index, nan=-1)

    rules = limits.rules(cohort, state)
    aside = limits.set_aside(cohort, state, rules)
    waiting = limits.undecided(cohort, state) & ~aside
    rows = min(view.rows, MOST_ROWS)
    queue = best_first(order, waiting)[: rows if view.tab == "next" else PAGE] if latest else np.arange(0)
    listed = best_first(order, _listed(cohort, state, view, aside))
    steps = state.own_steps(workspace.user, 10 * UNDO_DEPTH)[-UNDO_DEPTH:]
    resume = _resume(cohort, state, waiting)
    checks = scales.checks_in_view(cohort, state.settings)

    kept = [*view.keep[:MOST_ROWS], resume, *(step.event.marks[0].entry_id for step in steps)]
    kept_rows = [cohort.row_of[entry] for entry in kept if entry in cohort.row_of]
    cards = Cards(workspace, cohort, state, index, rules)
    lines = [cards.of(row) for row in {*queue.tolist(), *listed[:rows].tolist(), *checks, *kept_rows}]
    current = latest is not None and latest.fingerprint == fingerprint(workspace, state)
    offer = offered_limit(workspace, cohort, state)
    if insight and current:
        insight.explain(filter(None, (*view.keep[:1], resume)))
    return {
        **situation(workspace, cohort, state, view.position),
        **cards.columns(),
        "dataVersion": data_version,
        "target": state.settings.target,
        "cap": state.settings.family_cap,
        "round": {"number": state.rounds.number, "left": state.rounds.left, "size": state.rounds.size},
        "inRounds": state.settings.in_rounds,
        "offer": offer and asdict(offer),
        "counts": {
            **{verdict: int(_with_verdict(cohort, state, verdict).sum()) for verdict in Verdict},
            "next": int(waiting.sum()),
            "aside": int(aside.sum()),
        },
        "ranked": latest is not None,
        "current": current,
        "basis": latest and latest.ranking.basis,
        "warning": latest and latest.ranking.warning,
        "linesLeft": insight and insight.lines_left,
        "narrowing": insight and insight.narrowing,
        "why": insight and insight.reasons,
        "lines": {line["id"]: line for line in lines},
        "queue": _entries(cohort, queue),
        "list": {
            "tab": view.tab,
            "query": view.query,
            "ids": _entries(cohort, listed[:rows]),
            "all": len(listed),
        },
        "checks": cohort.entry_ids[checks].tolist(),
        "moreChecks": int(cohort.is_check.sum()) - len(checks),
        "resume": resume,
        "steps": [_undoable(step) for step in steps],
    }


def _entries(cohort: CohortData, rows: Ints) -> list[int]:
    entries: list[int] = cohort.entry_ids[rows].tolist()
    return entries


def _listed(cohort: CohortData, state: State, view: View, aside: Bools) -> Bools:
    """The lines of a search, which covers the whole cohort, or else of a tab other than the queue."""
    if view.query.strip():
        return found_by(cohort, state, view.query) & ~cohort.is_check
    if view.tab in list(Verdict):
        return _with_verdict(cohort, state, Verdict(view.tab))
    return aside & (view.tab == "aside")


def _with_verdict(cohort: CohortData, state: State, verdict: Verdict) -> Bools:
    """A line that has become a check since it was decided is neither listed nor counted."""
    return np.isin(cohort.entry_ids, state.with_verdict(verdict)) & ~cohort.is_check


def _resume(cohort: CohortData, state: State, waiting: Bools) -> int | None:
    """The line that was on the card when the breeder left, unless it has been dealt with since."""
    entry = state.events[-1].detail.get("next") if state.events else None
    return entry if entry in cohort.row_of and waiting[cohort.row_of[entry]] else None


def _undoable(step: Step) -> dict[str, Any]:
    first = {"line": step.event.marks[0].entry_id, "before": marked(step.before[0])}
    return {"id": step.event.uid, "count": len(step.before), **(first if len(step.before) == 1 else {})}
