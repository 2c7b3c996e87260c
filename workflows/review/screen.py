"""The review screen's content: which lines it lists, and the progress around them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from recommender.arrays import Bools, Ints
from recommender.loop import best_first
from storage.queries import programmes
from storage.queries.cohort_data import CohortData
from storage.queries.selections import EventKind, Selection, Verdict
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.ranking.background import fingerprint, latest_ranking
from workflows.review.cards import CHOICES, Cards, marked
from workflows.selections import limits, log, scales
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
    steps = [step for step in state.steps[-10 * UNDO_DEPTH :] if step.event.made_by == workspace.user][
        -UNDO_DEPTH:
    ]
    resume = _resume(cohort, state, waiting)
    checks = scales.checks_in_view(cohort, state.settings)

    kept = [*view.keep[:MOST_ROWS], resume, *(step.event.marks[0].entry_id for step in steps)]
    kept_rows = [cohort.row_of[entry] for entry in kept if entry in cohort.row_of]
    cards = Cards(cohort, state, index, rules)
    lines = [cards.of(row) for row in {*queue.tolist(), *listed[:rows].tolist(), *checks, *kept_rows}]
    current = latest is not None and latest.fingerprint == fingerprint(workspace, state)
    if insight and current:
        insight.explain(filter(None, (*view.keep[:1], resume)))
    return {
        "position": state.position,
        "dataVersion": data_version,
        "user": workspace.user,
        "finished": state.finished,
        "viewOnly": not workspace.may_decide,
        "target": state.settings.target,
        "cap": state.settings.family_cap,
        "round": {"number": state.rounds.number, "left": state.rounds.left, "size": state.rounds.size},
        "counts": {
            **{verdict: state.counts[verdict] for verdict in Verdict},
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
        "traits": cards.traits(),
        "against": state.settings.against_check,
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
        "news": _news(cohort, state, view.position),
        "choices": CHOICES,
    }


def _entries(cohort: CohortData, rows: Ints) -> list[int]:
    entries: list[int] = cohort.entry_ids[rows].tolist()
    return entries


def _listed(cohort: CohortData, state: State, view: View, aside: Bools) -> Bools:
    """The lines of a search, which covers the whole cohort, or else of a tab other than the queue."""
    if query := view.query.strip().casefold():
        texts = zip(cohort.names, cohort.families, strict=True)
        found = [query in name.casefold() or query in (family or "").casefold() for name, family in texts]
        return np.logical_and(found, ~cohort.is_check)
    if view.tab in list(Verdict):
        return np.isin(cohort.entry_ids, state.with_verdict(Verdict(view.tab))) & ~cohort.is_check
    return aside & (view.tab == "aside")


def _resume(cohort: CohortData, state: State, waiting: Bools) -> int | None:
    """The line that was on the card when the breeder left, unless it has been dealt with since."""
    entry = state.events[-1].detail.get("next") if state.events else None
    return entry if entry in cohort.row_of and waiting[cohort.row_of[entry]] else None


def _undoable(step: Step) -> dict[str, Any]:
    first = {"line": step.event.marks[0].entry_id, "before": marked(step.before[0])}
    return {"id": step.event.uid, "count": len(step.before), **(first if len(step.before) == 1 else {})}


def _news(cohort: CohortData, state: State, seen: int | None) -> list[dict[str, Any]]:
    """The events since `seen`: a tab learns from these what is stored, and what others have done."""
    news = []
    for event in state.events[-500:] if seen is not None else ():
        if event.id > (seen or 0):
            decided = [mark for mark in event.marks if mark.verdict and not event.detail.get("overtaken")]
            row = cohort.row_of.get(decided[0].entry_id) if decided else None
            news.append(
                {
                    "id": event.uid,
                    "position": event.id,
                    "sender": event.detail.get("sender"),
                    "by": event.made_by,
                    "undo": event.kind == EventKind.UNDO,
                    "count": len(decided),
                    "name": None if row is None else cohort.names[row],
                    "verdict": decided[0].verdict if decided else None,
                }
            )
    return news
