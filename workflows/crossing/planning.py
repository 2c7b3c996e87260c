"""A plan as it stands: the breeder's own decisions, and the crosses that are proposed around them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from recommender.arrays import Bools, Floats
from recommender.crossing.plans import CrossPlan, Planner, UnmetPlanError
from recommender.errors import UserError
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import EventKind, Verdict
from workflows.catalogue.cohorts import cohort_with_id, list_cohorts
from workflows.catalogue.pedigree import load_pedigree
from workflows.core.cache import cache, cached
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.crossing.parents import ParentPools, choose_parents, source_selection
from workflows.crossing.predictions import CrossPredictions, predict_crosses
from workflows.crossing.settings import CrossMerit, PlanSettings
from workflows.selections import cross_log, log
from workflows.selections.cross_log import DecidedCross, ParentPair
from workflows.selections.state import State

USUAL_CROSSES = 20


@dataclass(frozen=True, eq=False)
class PlanInputs:
    """All that a plan is worked out from."""

    settings: PlanSettings
    source: State
    """The selection of lines."""
    pools: ParentPools
    predictions: CrossPredictions
    marked: dict[int, DecidedCross]
    made: frozenset[frozenset[str]]
    """Pairs of parents in the pedigree or in another, finished plan."""

    @cached_property
    def decided(self) -> list[DecidedCross]:
        """In the log's order."""
        with_verdicts = (each for each in self.marked.values() if each.standing.event)
        return sorted(with_verdicts, key=lambda each: each.standing.event.id if each.standing.event else 0)

    @cached_property
    def accepted(self) -> list[DecidedCross]:
        return [each for each in self.decided if each.standing.verdict == Verdict.ACCEPT]


@dataclass(frozen=True, eq=False)
class ProposedCrosses:
    crosses: int
    """How many the plan is to have."""
    proposed: list[ParentPair]
    """Those that would complete it, the best first."""
    whole: CrossPlan | None = None
    """The accepted and the proposed together."""
    shortfall: str = ""
    """Names the constraint, where the plan cannot have that many."""
    richest: CrossPlan | None = None
    """The plan with the most gain around the same decisions."""


def plan_inputs(workspace: Workspace, plan: State) -> PlanInputs:
    """A plan is the same whoever looks at it: it follows its own breeder's lists."""
    cohort = cohort_with_id(list_cohorts(workspace), plan.selection.cohort_id)
    return inputs_for(workspace.acting_as(plan.selection.breeder), cohort, PlanSettings.of(plan), plan)


def inputs_for(
    workspace: Workspace, cohort: CohortInfo, settings: PlanSettings, plan: State | None
) -> PlanInputs:
    source = source_selection(workspace, cohort, settings)
    pools = choose_parents(workspace, source, settings)
    marked = cross_log.marked_crosses(workspace, plan) if plan else {}
    if pools.too_few and not marked:
        raise UserError(pools.too_few)
    own = [each.pair for each in marked.values() if each.standing.verdict == Verdict.ACCEPT]
    predictions = predict_crosses(
        workspace, source, pools, settings.progeny, own, plan.selection.id if plan else None
    )
    return PlanInputs(settings, source, predictions.pools, predictions, marked, _made(workspace, plan))


def supposing(workspace: Workspace, cohort: CohortInfo, **changes: Any) -> tuple[PlanInputs, State | None]:
    """The user's open plan, or else a new one, as it would stand with these settings. Nothing is stored."""
    found = cross_log.open_plan_among(cross_log.list_plans(workspace, cohort.id), workspace.user)
    plan = log.load(workspace, found.id) if found else None
    settings = replace(PlanSettings.of(plan) if plan else PlanSettings(), **changes)
    return inputs_for(workspace, cohort, settings, plan), plan


def usual_crosses(pools: ParentPools) -> int:
    return max(min(USUAL_CROSSES, len(pools.names) // 2), 1)


def propose(workspace: Workspace, inputs: PlanInputs, plan: State | None = None) -> ProposedCrosses:
    """The same log and data always give the same proposal."""
    found, settings = inputs.predictions, inputs.settings
    slot = workspace.place, found.inputs.cohort.info.id, plan and plan.selection.id
    allowed = cache.fetch((_allowed, *slot), (found.version, inputs.made), lambda: _allowed(inputs))
    crosses = settings.crosses or min(usual_crosses(inputs.pools), int(allowed.sum()) or 1)
    placed = [(found.find(each.pair), each.standing.verdict == Verdict.ACCEPT) for each in inputs.decided]
    accepted = {at for at, wanted in placed if wanted}
    # Rejecting a cross says nothing against its reciprocal, if that is accepted.
    decisions = [(at, wanted) for at, wanted in placed if at is not None and (wanted or at not in accepted)]
    kept = {at for at, wanted in decisions if wanted}
    # An accepted cross whose parent has left the programme still fills its place.
    count = len(kept) if plan and plan.finished else crosses - (len(inputs.accepted) - len(kept))
    if count > len(kept) and (upcoming := _upcoming(inputs, plan, allowed, decisions)) is not None:
        decisions.append((upcoming, True))

    def work_out() -> ProposedCrosses:
        shortfall = inputs.pools.too_few if count > len(kept) else ""
        if count < 1 or not len(allowed):
            return ProposedCrosses(crosses, [], None, shortfall)
        planner, richest = _planner(slot, inputs, allowed, count), None
        try:
            whole = planner.plan(settings.diversity, decisions)
        except UnmetPlanError as error:
            whole, shortfall = error.plan, shortfall or f"{error} {_left_out(inputs)}"
        with suppress(UnmetPlanError):
            richest = None if shortfall else planner.plan(0, decisions)
        merit = _merit(inputs)
        proposed = sorted(set(whole.pairs.tolist()) - kept, key=lambda at: (-merit[at], at))
        return ProposedCrosses(
            crosses, list(map(found.pair, proposed)), whole if len(whole.pairs) else None, shortfall, richest
        )

    version = found.version, inputs.made, settings, decisions, kept, count
    return cache.fetch((ProposedCrosses, *slot), version, work_out)


def _upcoming(
    inputs: PlanInputs, plan: State | None, allowed: Bools, decisions: list[tuple[int, bool]]
) -> int | None:
    """The proposed cross that the last step brought onto the card. Planning again keeps it.

    It goes with that step, so an undo brings back exactly the plan that there was before.
    """
    if not (plan and plan.steps):
        return None
    last = plan.steps[-1].event
    replanned = any(each.kind == EventKind.PLANNING and each.id > last.id for each in plan.events)
    pair = () if replanned else last.detail.get("upcoming", ())
    at = inputs.predictions.find(pair) if len(pair) == 2 else None
    if at is None or not allowed[at] or at in dict(decisions):
        return None
    uses = [sum(name in each.pair for each in inputs.accepted) for name in pair]
    return at if max(uses) < (inputs.settings.max_per_parent or np.inf) else None


def _merit(inputs: PlanInputs) -> Floats:
    scores = inputs.predictions.scores
    return scores.share_accepted if inputs.settings.merit == CrossMerit.SHARE else scores.merit


def _planner(slot: tuple[object, ...], inputs: PlanInputs, allowed: Bools, crosses: int) -> Planner:
    found, cap = inputs.predictions, inputs.settings.max_per_parent
    return cache.fetch(
        (Planner, *slot),
        (found.version, inputs.made, inputs.settings.merit, cap, crosses),
        lambda: Planner(
            found.model, found.scores.female, found.scores.male, _merit(inputs), crosses, cap, allowed
        ),
    )


def _allowed(inputs: PlanInputs) -> Bools:
    found = inputs.predictions
    allowed = found.possible & ~found.among(map(tuple, inputs.made))
    allowed[found.among_parents :] = False
    return allowed


def _left_out(inputs: PlanInputs) -> str:
    """Why pairs of the parents cannot be proposed, each pair counted once."""
    found, pairs = inputs.predictions, slice(inputs.predictions.among_parents)
    wanted, scores = found.wanted, found.scores
    rejected = (each.pair for each in inputs.decided if each.standing.verdict == Verdict.REJECT)
    reasons = {
        "already made": found.among(map(tuple, inputs.made)),
        "rejected by you": found.among(rejected),
        f"unable to give {' and '.join(wanted.genes)}": scores.carriers <= 0,
        f"unable to meet your limits ({'; '.join(wanted.limits)})": ~scores.possible,
    }
    left, said = np.ones(found.among_parents, dtype=bool), []
    for reason, applies in reasons.items():
        if count := int((left & applies[pairs]).sum()):
            said.append(f"{count:,} {'is' if count == 1 else 'are'} {reason}")
        left &= ~applies[pairs]
    parents = f"{len(inputs.pools.names):,} parents make {counted(found.among_parents, 'pair')}"
    return f"The {parents}{', of which ' * bool(said)}{', '.join(said)}."


def _made(workspace: Workspace, plan: State | None) -> frozenset[frozenset[str]]:
    others = [each for each in cross_log.list_plans(workspace) if not plan or each.id != plan.selection.id]
    finished = [log.load(workspace, each.id) for each in others if each.finished_at]
    accepted = (
        each for state in finished for each in cross_log.with_verdict(workspace, state, Verdict.ACCEPT)
    )
    return _in_pedigree(workspace) | {frozenset(each.pair) for each in accepted}


@cached
def _in_pedigree(workspace: Workspace) -> frozenset[frozenset[str]]:
    pairs = set(load_pedigree(workspace).parents.values())
    return frozenset(
        frozenset((female, male)) for female, male in pairs if female and male and female != male
    )
