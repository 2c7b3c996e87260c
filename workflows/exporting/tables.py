"""A selection as tables: its lines, its log and its settings."""

import json
from collections import Counter

import numpy as np

from recommender.models.registry import MODELS
from storage.formats.out.tables import Table
from storage.queries.cohort_data import CohortData, TraitColumn
from storage.queries.selections import EventKind, Verdict
from workflows.core.workspace import Workspace
from workflows.exporting.stamps import TAKEN_BACK
from workflows.selections import limits, scales
from workflows.selections.state import State
from workflows.selections.verdicts import DECISIONS, decisions
from workflows.trials.counts import PlotCount, last_year_for, plot_counts


def lines_table(workspace: Workspace, cohort: CohortData, state: State, *, everything: bool = False) -> Table:
    """The accepted lines by name or, with `everything`, all entries, accepted ones first."""
    decided = decisions(cohort, state)
    rules = limits.rules(cohort, state)
    aside = limits.set_aside(cohort, state, rules)
    texts = limits.text_columns(cohort)
    crosses = cohort.crosses
    own = scales.own_index(cohort, state.settings.weights)
    crossed, weighted = any(crosses), own is not None
    first = ["line", "decision", "family", *["pedigree"] * crossed, *["own_index"] * weighted]
    last = [
        "destination",
        "reason",
        "note",
        "tags",
        "index_when_decided",
        "round",
        "decided_by",
        "decided_at_utc",
    ]
    last += ["set_aside_by"] * everything
    support = _support(workspace, cohort)
    imported = [column.name for column in cohort.columns] + texts
    header = (
        first
        + [f"{name} (imported)" if name in (*first, *support, *last, "data") else name for name in imported]
        + list(support)
        + last
    )
    rows = []
    for row in np.argsort([DECISIONS.index(decision) for decision in decided], kind="stable"):
        if not everything and decided[row] != Verdict.ACCEPT:
            break
        standing = state.of(cohort.entry_ids[row])
        event = standing.event
        cells: list[object] = [
            cohort.names[row],
            decided[row],
            cohort.families[row],
            *[crosses[row]] * crossed,
            *([] if own is None else [float(np.nan_to_num(own[row]))]),
            *cohort.stored_values[row].tolist(),
        ]
        cells += [cohort.attributes[row].get(column) for column in texts]
        cells += [column[row] for column in support.values()]
        cells += [standing.destination if decided[row] == Verdict.ACCEPT else None]
        cells += [standing.reason, standing.note, "; ".join(standing.tags), standing.shown_index]
        cells += (
            [event.round or None, event.made_by, event.made_at.replace(microsecond=0)]
            if event
            else [None] * 3
        )
        cells += ["; ".join(rule.label for rule in rules if aside[row] and rule.broken[row])] * everything
        rows.append(cells)
    return labelled(workspace, Table(header, rows))


def accuracy_heading(column: TraitColumn) -> str:
    return f"{column.name} accuracy"


def _support(workspace: Workspace, cohort: CohortData) -> dict[str, list[float]]:
    """What stands behind the values, as far as the cohort has any: accuracies, and plots up to its year."""
    accuracies = cohort.table(cohort.versions, accuracies=True).T
    columns = {
        accuracy_heading(column): own.tolist()
        for column, own in zip(cohort.columns, accuracies, strict=True)
        if not np.isnan(own).all()
    }
    known = plot_counts(workspace, last_year_for(cohort.info))
    counts = [known.get(line, PlotCount(0, 0, 0)) for line in cohort.line_ids.tolist()]
    if any(map(any, counts)):
        columns |= {f"n_{name}": [each[at] for each in counts] for at, name in enumerate(PlotCount._fields)}
    return columns


def log_table(workspace: Workspace, cohort: CohortData, state: State) -> Table:
    """Every step in order, a row for each line it touched, with those that no longer count."""
    header = ["step", "at_utc", "by", "round", "action", "line", "reason", "note", "tags", "index_shown"]
    undone = {event.detail["undoes"] for event in state.events if event.kind == EventKind.UNDO}
    numbers = {event.uid: number for number, event in enumerate(state.events, start=1)}
    rows: list[list[object]] = []
    settings: dict[str, object] = {}
    for event in state.events:
        start = [numbers[event.uid], event.made_at.replace(microsecond=0), event.made_by, event.round or None]
        status = "undone" if event.uid in undone else "overtaken" if event.detail.get("overtaken") else ""
        for mark in event.marks:
            name = cohort.names[cohort.row_of[mark.entry_id]]
            said = [mark.reason, mark.note, "; ".join(mark.tags or ()), mark.shown_index]
            action = "note" if mark.verdict is None else mark.verdict or TAKEN_BACK
            merit = None if mark.merit is None else int(mark.merit)
            rows.append([*start, action, name, *said, status, mark.destination, merit])
        if not event.marks:
            note = f"of step {numbers.get(event.detail['undoes'])}" if event.kind == EventKind.UNDO else ""
            if event.kind == EventKind.SETTINGS:
                note, settings = _changed_settings(settings, event.detail), event.detail
            rows.append([*start, event.kind, None, None, note, *[None] * 5])
    return labelled(workspace, Table([*header, "status", "destination", "about_merit"], rows))


def settings_table(workspace: Workspace, cohort: CohortData, state: State) -> Table:
    selection, settings = state.selection, state.settings
    counts = Counter(decisions(cohort, state))
    facts: list[tuple[str, object]] = [
        ("Programme", workspace.programme.label),
        ("Cohort", cohort.info.name),
        ("Stage", cohort.info.stage),
        ("Selection", selection.name),
        ("Breeder", selection.breeder or "the programme"),
        ("Started (UTC)", selection.started_at.replace(microsecond=0)),
        (
            "Finished (UTC)",
            selection.finished_at.replace(microsecond=0) if selection.finished_at else "not yet",
        ),
        ("Candidates", cohort.info.candidates),
        ("Target", settings.target),
        ("Accepted", counts[Verdict.ACCEPT]),
        ("Held", counts[Verdict.HOLD]),
        ("Rejected", counts[Verdict.REJECT]),
        ("Model", MODELS[settings.model].label),
        ("Predictors", settings.predictors),
        ("Decisions per round", settings.round_size or "target minus accepted"),
        ("Starts from the history of", settings.learn_from),
        ("History", "all stages" if settings.all_stages else "this stage"),
        *(("Sets aside", rule.label) for rule in limits.rules(cohort, state)),
        *((f"Own index weight of {trait}", weight) for trait, weight in settings.weights.items()),
    ]
    return Table(["setting", "value"], [[name, value] for name, value in facts if value is not None])


def _changed_settings(before: dict[str, object], after: dict[str, object]) -> str:
    changed = (name for name, value in after.items() if (value or None) != (before.get(name) or None))
    return "; ".join(f"{name}: {json.dumps(after[name], ensure_ascii=False)}" for name in changed)


def labelled(workspace: Workspace, table: Table) -> Table:
    """Simulated data says so in every row, since rows get copied."""
    if not workspace.programme.simulated:
        return table
    return Table([*table.header, "data"], [[*row, "simulated"] for row in table.rows])
