"""A plan of crosses: the most merit for the diversity kept, worked out again around the breeder's decisions.

Diversity is measured by the parents' group coancestry (Meuwissen 1997), each parent counting once for every
cross that it is in. The steps of the control are bounds on it, from that of the plan with the most merit down
to nearly the least that these parents allow. The default step lies a fixed distance above that least, so that
a cap on each parent, which keeps diversity too, does not cost gain twice.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from recommender.arrays import Bools, Floats, Ints
from recommender.crossing.progeny import CrossModel
from recommender.crossing.search import Mating, PlanSearch
from recommender.errors import UserError

STEPS = 11
DEFAULT_DIVERSITY = 6
DEFAULT_LOSS = 0.06
"""The share of the diversity among inbred lines that the default gives up, beyond the least possible."""
_MOST_REMEMBERED = 2000

CrossVerdict = tuple[int, bool]
"""A pair's place in the list of pairs, and whether the breeder accepted it."""


@dataclass(frozen=True, eq=False)
class CrossPlan:
    pairs: Ints
    """Places in the list of pairs: the accepted ones first, and then the others by merit."""
    merit: float
    """The mean over the crosses."""
    coancestry: float
    """The parents' group coancestry."""
    parents: int


class UnmetPlanError(UserError):
    def __init__(self, wanted: int, cap: int | None, plan: CrossPlan) -> None:
        self.plan = plan
        """The largest plan that can be made."""
        most = len(plan.pairs)
        super().__init__(
            f"The pairs that can be crossed make only {most:,} of the {wanted:,} crosses. "
            "Ask for fewer crosses, or add parents."
            if cap is None
            else f"With at most {cap:,} per parent, only {most:,} of the {wanted:,} crosses can be "
            "made. Allow more crosses per parent, ask for fewer crosses, or add parents."
        )


@dataclass(frozen=True, eq=False)
class _Proposal:
    free: Ints
    """(crosses, 2) the parents of the crosses that the breeder has yet to decide."""
    bound: float
    price: float


class Planner:
    """`female`, `male`, `merit` and `allowed` have an item for each pair. Only allowed pairs are proposed."""

    def __init__(
        self,
        model: CrossModel,
        female: Ints,
        male: Ints,
        merit: Floats,
        crosses: int,
        max_per_parent: int | None = None,
        allowed: Bools | None = None,
    ) -> None:
        self._wanted, self._merit = crosses, merit
        self._allowed = np.ones(len(merit), bool) if allowed is None else allowed
        self._crosses = np.column_stack([model.places(female), model.places(male)])
        self._pair_of = np.full(model.coancestries.shape, -1, np.int32)
        # Where a cross and its reciprocal are both listed, the allowed one stands for the two.
        for pairs in (np.flatnonzero(~self._allowed), np.flatnonzero(self._allowed)):
            first, second = self._crosses[pairs].T
            self._pair_of[np.minimum(first, second), np.maximum(first, second)] = pairs
        self._pair_of = np.maximum(self._pair_of, self._pair_of.T)

        scores = np.full(len(merit) + 1, -np.inf, np.float32)
        if len(usable := merit[self._allowed]):
            scores[:-1][self._allowed] = (usable - usable.mean()) / (usable.std() or 1)
        table = scores[self._pair_of]
        best = np.maximum(table.max(axis=1, initial=-np.inf), -1e9)
        self._mating = Mating(table, best, model.coancestries, max_per_parent or crosses)
        self._steps = self._along_the_curve()
        self._remembered: dict[tuple[int, tuple[CrossVerdict, ...]], _Proposal] = {}

    def plan(self, diversity: int = DEFAULT_DIVERSITY, decisions: Sequence[CrossVerdict] = ()) -> CrossPlan:
        """`diversity` is a step of the control, and `decisions` are those that stand, in their order.

        Each decision changes the plan that the ones before it gave. So accepting a proposed cross moves no
        other, and an undo brings the earlier plan back.
        """
        if len(self._remembered) > _MOST_REMEMBERED:
            self._remembered = {}
        proposal, verdicts = self._steps[diversity], tuple(decisions)
        for count in range(1, len(verdicts) + 1):
            key = diversity, verdicts[:count]
            proposal = self._remembered[key] = self._remembered.get(key) or self._around(proposal, key[1])
        return self._checked(proposal, verdicts)

    def curve(self) -> list[CrossPlan]:
        """The plan at each step, before any decision."""
        return [self.plan(step) for step in range(STEPS)]

    def within(self, bound: float) -> CrossPlan:
        """The plan with the most merit at this group coancestry or less, or else the one with the least."""
        start = next((step for step in self._steps if step.bound <= bound), self._steps[-1])
        search = self._search(start.free)
        search.improve(bound, start.price, self._moves)
        return self._checked(replace(start, free=search.free), ())

    @property
    def _moves(self) -> int:
        return 200 + 4 * self._wanted

    def _search(self, free: Ints, fixed: Sequence[int] = (), barred: Sequence[int] = ()) -> PlanSearch:
        return PlanSearch(self._mating, self._crosses[list(fixed)], free, self._crosses[list(barred)])

    def _along_the_curve(self) -> list[_Proposal]:
        mating, search = self._mating, self._search(self._crosses[:0])
        if self._allowed.any():
            search.resize(self._wanted, 0)
        search.improve(np.inf, 0, self._moves)
        richest, highest = search.free, mating.group_coancestry(search.free)
        if len(richest) < self._wanted:
            return [_Proposal(richest, np.inf, 0)] * STEPS
        search.improve(-np.inf, 1e4, self._moves)
        lowest = mating.group_coancestry(search.free)
        lost = mating.merit[*richest.T].mean() - mating.merit[*search.free.T].mean()

        # Merit grows about as the root of the coancestry allowed, so the steps are spaced evenly in that.
        span = max(highest - lowest, 1e-6)
        default = min(np.sqrt(DEFAULT_LOSS * mating.coancestry.diagonal().mean() / span), 0.9)
        roots = np.interp(np.arange(STEPS), [0, DEFAULT_DIVERSITY, STEPS], [1, default, 0])
        steps: list[_Proposal] = []
        for root in roots[::-1]:
            bound = lowest + root**2 * span
            price = max(lost, 0.01) / (2 * max(root, 1e-3) * span)
            search.improve(bound, price, self._moves)
            steps.insert(0, _Proposal(search.free.copy(), bound, price))
        found = max(richest, search.free, key=lambda free: mating.merit[*free.T].mean())
        # The most diverse step began from a plan that was chosen without regard to merit, and needs longer.
        search = self._search(steps[-1].free)
        search.improve(steps[-1].bound, steps[-1].price, 3 * self._moves)
        return [_Proposal(found, np.inf, 0), *steps[1:-1], replace(steps[-1], free=search.free)]

    def _around(self, proposal: _Proposal, decisions: Sequence[CrossVerdict]) -> _Proposal:
        verdicts = dict(decisions)
        accepted = [pair for pair, verdict in verdicts.items() if verdict]
        proposed = self._pair_of[*proposal.free.T]
        decided = np.isin(proposed, self._pair_of[*self._crosses[list(verdicts)].T])
        free, wanted = proposal.free[~decided], max(self._wanted - len(accepted), 0)
        uses = np.bincount(np.vstack([free, self._crosses[accepted]]).ravel(), minlength=len(self._pair_of))
        if len(free) == wanted and not np.any(uses[free] > self._mating.cap):
            return replace(proposal, free=free)

        search = self._search(free, accepted, list(verdicts))
        search.resize(wanted, proposal.price)
        bound = proposal.bound
        if len(free) > wanted or np.any(uses > self._mating.cap):
            # The breeder's own crosses may be closely related, and the others should not pay for that.
            bound = max(
                bound, self._mating.group_coancestry(np.vstack([search.free, self._crosses[accepted]]))
            )
        search.improve(bound, proposal.price, 40)
        return _Proposal(search.free, bound, proposal.price)

    def _checked(self, proposal: _Proposal, decisions: Sequence[CrossVerdict]) -> CrossPlan:
        verdicts, proposed = dict(decisions), np.sort(self._pair_of[*proposal.free.T])
        accepted = np.array([pair for pair, verdict in verdicts.items() if verdict], int)
        pairs = np.concatenate([accepted, proposed[np.argsort(-self._merit[proposed], kind="stable")]])
        crosses, merit = self._crosses[pairs], float(self._merit[pairs].sum() / max(len(pairs), 1))
        plan = CrossPlan(pairs, merit, self._mating.group_coancestry(crosses), len(np.unique(crosses)))
        if len(pairs) < self._wanted:
            decided = np.unique(self._pair_of[*self._crosses[list(verdicts)].T])
            unused = self._allowed.sum() - self._allowed[decided].sum() - len(proposed)
            raise UnmetPlanError(self._wanted, self._mating.cap if unused else None, plan)
        return plan
