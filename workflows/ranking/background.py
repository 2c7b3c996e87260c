"""Keeping a selection's ranking up to date in the background, so that saving never waits for a model."""

import logging
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Lock, Thread

from recommender.errors import UserError
from storage.database import StorageError
from storage.queries import selections
from workflows.catalogue.cohorts import load_cohort
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.ranking.insight import Insight
from workflows.ranking.ranking import Ranking, learner_for, rank_by_directions
from workflows.selections import history
from workflows.selections.state import State

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class LatestRanking:
    fingerprint: str
    ranking: Ranking
    insight: Insight | None = None
    """None while the ranking is the stored one and the model is still being fitted again."""


@dataclass
class _Background:
    lock: Lock = field(default_factory=Lock)
    latest: LatestRanking | None = None
    worker: Thread | None = None


def fingerprint(workspace: Workspace, state: State) -> str:
    return f"{history.revision(workspace, state.selection, state.settings.learn_from)}:{state.position}"


def latest_ranking(workspace: Workspace, state: State, patience: float) -> LatestRanking | None:
    """The newest ranking there is after waiting `patience` seconds at most; None before the first.

    It is that of `state` if its fingerprint says so. Otherwise ask again soon.
    """
    wanted = fingerprint(workspace, state)
    slot = (_Background, workspace.place, state.selection.id, state.selection.uid)
    # A ranking may lag behind the decisions, but is never that of a model which is no longer chosen.
    model = state.settings.for_model
    background = cache.fetch_growing(slot, model, _Background)
    with background.lock:
        latest = background.latest = background.latest or _stored(workspace, state, wanted)
        if latest and latest.fingerprint == wanted and latest.insight:
            return latest
        if not (background.worker and background.worker.is_alive()):
            background.worker = Thread(target=_work, args=(background, workspace, state, wanted), daemon=True)
            background.worker.start()
        worker = background.worker
    worker.join(patience)
    return background.latest


def _stored(workspace: Workspace, state: State, wanted: str) -> LatestRanking | None:
    cohort = load_cohort(workspace, state.selection.cohort_id)
    with workspace.read() as connection:
        index = selections.read_ranking(connection, state.selection.id, wanted)
    return None if index is None else LatestRanking(wanted, Ranking(cohort, index))


def _work(background: _Background, workspace: Workspace, state: State, wanted: str) -> None:
    try:
        learner = learner_for(workspace, state)
        ranking = learner.rank(state)
        background.latest = LatestRanking(wanted, ranking, Insight(state, ranking, learner))
    except Exception as error:
        if not isinstance(error, UserError):
            logger.exception("The model failed")
        why = error if isinstance(error, UserError) else "Choose another model under More → Methods."
        fallback = rank_by_directions(workspace, state, f"The model could not run. {why}")
        background.latest = LatestRanking(wanted, fallback, Insight(state, fallback))
        return
    # Only a cache: it is no decision, so it needs no right to write and may fail.
    with suppress(StorageError), workspace.database.write() as connection:
        if selections.find_selection(connection, workspace.programme.id, state.selection.id, lock=True):
            selections.write_ranking(connection, state.selection.id, wanted, ranking.index)
