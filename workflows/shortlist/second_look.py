"""The lines worth another look before a selection is finished."""

import logging
from dataclasses import replace

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.errors import UserError
from recommender.loop import best_first
from recommender.models.combined import Combined
from recommender.problem import Predictors, standardise
from storage.formats.words import some
from storage.queries.cohort_data import CohortData
from storage.queries.selections import Verdict
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.ranking.background import fingerprint
from workflows.ranking.ranking import Ranking, learner_for, rank_by_directions
from workflows.review.group import Group
from workflows.selections import limits, scales, verdicts
from workflows.selections.state import RESCUED, State
from workflows.shortlist import chosen

logger = logging.getLogger(__name__)

FOLDS = 5
LIKELY = 0.5
ENOUGH_PICKS = 5
"""Fewer have no typical index to compare a line with."""
UNLIKE = 1 / 3
"""Of the median index of the accepted lines."""
SPARE = 10
"""Weak lines shown beyond those that must go, so that there is a choice."""


def second_opinion(workspace: Workspace, state: State) -> Ranking:
    """The breeder index, with each decided line's from a model that has not seen that decision.

    A model that has seen a decision tends to agree with it.
    """
    slot, version = (second_opinion, workspace.place, state.selection.id), fingerprint(workspace, state)
    known: Ranking | None = cache.get(slot, version)
    if known:
        return known
    try:
        learner = learner_for(workspace, state)
        candidates, judge = learner.inputs.candidates, learner.loop.ranker
        # Whichever model ranks the selection: this one is calibrated, and quick enough to fit once a fold.
        if not isinstance(judge, Combined):
            judge = Combined(learner.inputs.problem, Predictors(state.settings.predictors), 0)
        answers = candidates.in_rows(state.rounds.settled + state.rounds.recent)
        folds = np.full(len(candidates.rows), -1)
        # Dealt out in turn, so that each fold has its share of accepts.
        folds[[row for row, *_ in sorted(answers, key=lambda each: each.accepted)]] = np.arange(len(answers))
        folds[folds >= 0] %= FOLDS
        fits = np.array(
            [judge.supposing(tuple(a for a in answers if folds[a.row] != f)).index for f in range(FOLDS)]
        )
    except Exception as error:
        if not isinstance(error, UserError):
            logger.exception("The model failed")
        warning = "The model could not run, so lines are judged by each trait's good direction."
        return rank_by_directions(workspace, state, warning)
    index = np.where(folds < 0, fits.mean(axis=0), fits[folds, np.arange(len(folds))])
    return cache.put(slot, Ranking(candidates.data, candidates.in_entries(index)), version)


def second_look(cohort: CohortData, state: State, index: Floats) -> list[Group]:
    """The groups that have a line. `index` is that of `second_opinion`."""
    decided = np.array(verdicts.decisions(cohort, state))
    accepted = decided == Verdict.ACCEPT
    typical = float(np.median(index[accepted])) if accepted.sum() >= ENOUGH_PICKS else None
    broken = _broken_rules(cohort, state)
    breaks = np.isin(np.arange(len(decided)), list(broken))
    in_doubt = ~_confirmed(cohort, state)

    on_merit = np.array([state.of(entry).answer is False for entry in cohort.entry_ids.tolist()], dtype=bool)
    passed_over = ((decided == verdicts.NOT_REVIEWED) | (on_merit & in_doubt)) & ~breaks
    odd = accepted & in_doubt & (breaks | (index < UNLIKE * (typical or 0)))
    excess = int(accepted.sum()) - state.settings.target
    changes = _changes(cohort, state)
    groups = [
        Group(
            "Data changed",
            "These lines have new values since you decided. Those whose change speaks most against your "
            "decision come first.",
            list(changes),
            changes,
        ),
        Group(
            "You might want",
            "Rejected or not reviewed, though the model believes that you would accept them.",
            best_first(index, passed_over & (index >= min(LIKELY, typical or 1))).tolist(),
        ),
        Group(
            "Out of character",
            "Accepted, though they break one of your limits or look unlike your other picks.",
            best_first(-index, odd).tolist(),
            broken,
        ),
        Group(
            "Weakest",
            # The groups stay while lines are trimmed, so this must hold at any length of the list.
            "To trim your list to its target: the lines in it that look least like your picks.",
            best_first(-index, accepted)[: excess + SPARE].tolist() if excess > 0 else [],
        ),
        Group(
            "On hold",
            "Held lines are not in the final list until you accept them.",
            best_first(index, decided == Verdict.HOLD).tolist(),
        ),
    ]
    return [group for group in groups if group.rows]


def _broken_rules(cohort: CohortData, state: State) -> dict[int, str]:
    """By row. A rescued line's have been forgiven."""
    broken: dict[int, list[str]] = {}
    for rule in [*limits.rules(cohort, state), _over_cap(cohort, state)]:
        for row in np.flatnonzero(rule.broken).tolist():
            if RESCUED not in state.of(cohort.entry_ids[row]).tags:
                broken.setdefault(row, []).append(rule.label)
    return {row: "; ".join(labels) for row, labels in broken.items()}


def _over_cap(cohort: CohortData, state: State) -> limits.Rule:
    """The cap itself sets only undecided lines aside, and a breeder can decide past it."""
    cap = state.settings.family_cap
    over = {family.name for family in chosen.families(cohort, state) if cap and family.accepted > cap}
    broken = np.zeros(len(cohort.names), dtype=bool)
    broken[[row for row in verdicts.accepted_rows(cohort, state) if cohort.families[row] in over]] = True
    return limits.Rule(f"family has more than {cap} accepted", broken)


def _confirmed(cohort: CohortData, state: State) -> Bools:
    """(entries,) whose latest verdict repeated the one before: the breeder has looked twice already."""
    repeated = {
        mark.entry_id: mark.verdict == before.verdict
        for step in state.steps
        for mark, before in zip(step.event.marks, step.before, strict=True)
        if mark.verdict
    }
    return np.isin(cohort.entry_ids, [entry for entry, twice in repeated.items() if twice])


def _changes(cohort: CohortData, state: State) -> dict[int, str]:
    """By row, what has visibly changed since the line's verdict. The worst news for that verdict is first."""
    rows_by_version: dict[int, list[int]] = {}
    for entry, standing in state.standings.items():
        row = cohort.row_of[entry]
        if standing.event and standing.event.data_version < max(cohort.versions, default=0):
            rows_by_version.setdefault(standing.event.data_version, []).append(row)
    if not rows_by_version:
        return {}
    shown, scores = scales.shown(cohort), np.nan_to_num(scales.scores(cohort))
    directions = np.array([trait.direction for trait in cohort.traits])
    found = []
    for version, rows in rows_by_version.items():
        values = cohort.values_at(version)
        then = [replace(now, values=values[:, now.column]) for now in shown]
        moves = scores - np.nan_to_num(standardise(values, among=~cohort.is_check))
        differs = ~np.isclose(values, cohort.values, equal_nan=True) & ~cohort.is_check[:, None]
        for row in rows:
            columns = [at for at in np.flatnonzero(differs[row]) if then[at].text(row) != shown[at].text(row)]
            if columns:
                hoped = 1 if state.of(cohort.entry_ids[row]).verdict == Verdict.ACCEPT else -1
                move, way = moves[row, columns], directions[columns]
                against = np.where(way, -hoped * way * move, np.abs(move) / 2)
                said = [
                    f"{shown[at].title} {shown[at].text(row)} "
                    + ("(new)" if np.isnan(values[row, at]) else f"(was {then[at].text(row)})")
                    for at in np.array(columns)[np.argsort(-against, kind="stable")]
                ]
                found.append((-against.max(), row, some(said, 3)))
    return {row: said for _, row, said in sorted(found)}
