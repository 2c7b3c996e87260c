"""Every pair of parents: its progeny's traits, and the share that the breeder would accept."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recommender.arrays import Bools, Floats, Ints
from recommender.crossing.lines import Progeny, usual_progeny
from recommender.crossing.progeny import CrossModel, all_pairs
from recommender.crossing.scores import CrossScores, progeny_to_raise, score_crosses
from recommender.errors import UserError
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.crossing.goal import BreederGoal, breeder_goal
from workflows.crossing.inputs import CrossInputs, load_cross_inputs
from workflows.crossing.parent_values import progeny_trait
from workflows.crossing.parents import ParentPools
from workflows.selections import history
from workflows.selections.cross_log import ParentPair
from workflows.selections.state import State

MOST_PAIRS = 2_500_000
MOST_PAIRS_BY_TRAITS = 25_000_000
_PAIRS_AT_A_TIME = 10_000
_MOST_TO_RAISE = 100_000


@dataclass(frozen=True, eq=False)
class CrossPredictions:
    """Of the pairs among the parents, and then of the breeder's own crosses that are not among those."""

    inputs: CrossInputs
    pools: ParentPools
    wanted: BreederGoal
    model: CrossModel
    scores: CrossScores
    among_parents: int
    version: object = field(default_factory=object)
    """Stands for these predictions in the cache's keys, where they would be counted again."""

    def pair(self, at: int) -> ParentPair:
        names = self.inputs.names
        return ParentPair(names[self.scores.female[at]], names[self.scores.male[at]])

    def find(self, pair: Sequence[str | None]) -> int | None:
        """The pair's place in `scores`, in its own direction or else in the other."""
        female, male = (self._places.get(name or "") for name in pair)
        if female is None or male is None:
            return None
        return next((int(at) for at in self._at[[female, male], [male, female]] if at >= 0), None)

    def scores_of(self, pairs: Sequence[ParentPair]) -> CrossScores:
        """Of any pairs of the lines. For a few, the shares are more exact than those of very many."""
        female, male = (self.inputs.rows(pair[side] for pair in pairs) for side in (0, 1))
        model, parents = self.model, np.union1d(female, male)
        if not np.isin(parents, model.parents).all():
            model = CrossModel(self.inputs.inheritance, parents, model.progeny)
        return score_crosses(model, female, male, self.wanted.goal)

    def among(self, pairs: Iterable[Sequence[str | None]]) -> Bools:
        found = np.zeros(len(self.scores.female), dtype=bool)
        found[[at for pair in pairs if (at := self.find(pair)) is not None]] = True
        return found

    @cached_property
    def possible(self) -> Bools:
        return self.scores.possible

    @cached_property
    def directions(self) -> Ints:
        """Each trait's good direction or, where it has none, the way that the breeder's index leans."""
        stated = np.array([trait.direction for trait in self.inputs.traits])
        return np.where(stated, stated, np.where(self.wanted.goal.weights < 0, -1, 1))

    def standardised(self, index: Floats) -> Floats:
        """Values of the linear index in standard deviations from the mean of the cohort's candidates."""
        mean, spread = self._index_scale
        return (index - mean) / spread

    @cached_property
    def _index_scale(self) -> tuple[float, float]:
        rows = np.flatnonzero(~self.inputs.cohort.is_check)
        index = self.inputs.inheritance.values[rows] @ self.wanted.goal.weights
        return float(index.mean()), float(index.std()) or np.inf

    @cached_property
    def _places(self) -> dict[str, int]:
        return {self.inputs.names[row]: place for place, row in enumerate(self.model.parents.tolist())}

    @cached_property
    def _at(self) -> Ints:
        at = np.full((len(self._places),) * 2, -1, dtype=np.int32)
        places = self.model.places(self.scores.female), self.model.places(self.scores.male)
        at[places] = np.arange(len(self.scores.female))
        return at


def predict_crosses(
    workspace: Workspace,
    source: State,
    pools: ParentPools,
    progeny: str | None,
    own: Sequence[ParentPair] = (),
    plan_id: int | None = None,
    *,
    every_pair: bool = False,
) -> CrossPredictions:
    """One of the breeder's `own` crosses is left out if the programme no longer has both its parents.

    Of too many parents the best are taken, unless `every_pair` is asked for.
    """
    selection = source.selection
    learnt_from = history.revision(workspace, selection, source.settings.learn_from), source.position
    parents = [*pools.names, *(name for pair in own for name in pair)]
    inputs = load_cross_inputs(workspace, selection.cohort_id, source.settings, parents)
    if every_pair:
        _refuse_too_many(pools, _most_pairs(inputs))
    place = workspace.place, selection.cohort_id, selection.id, workspace.user, plan_id
    wanted = cache.fetch(
        (BreederGoal, *place), (inputs, learnt_from), lambda: breeder_goal(workspace, source, inputs)
    )
    pools = _best_parents(pools, inputs, wanted)
    extra = _beyond(pools, [pair for pair in own if set(pair) <= inputs.row_of.keys()])

    def predict() -> CrossPredictions:
        kind = Progeny(progeny) if progeny else usual_progeny(inputs.inheritance.lines)
        return _predict(inputs, wanted, kind, pools, extra)

    return cache.fetch((CrossPredictions, *place), (wanted, pools, progeny, extra), predict)


def pair_table(found: CrossPredictions, wanted: int) -> Iterator[dict[str, NDArray[Any]]]:
    """A row for each pair and trait on show, by column and some pairs at a time."""
    scores, names = found.scores, np.array(found.inputs.names, dtype=object)
    traits = np.array(list(map(progeny_trait, found.inputs.cohort.traits)), dtype=object)
    usefulness = scores.usefulness(found.directions)
    for start in range(0, found.among_parents, _PAIRS_AT_A_TIME):
        pairs = slice(start, min(start + _PAIRS_AT_A_TIME, found.among_parents))
        columns = {
            "female": names[scores.female[pairs], None],
            "male": names[scores.male[pairs], None],
            "trait": traits,
            "mean": scores.mean[pairs, : len(traits)],
            "sd": scores.sd[pairs, : len(traits)],
            "usefulness": usefulness[pairs, : len(traits)],
            "coancestry": scores.coancestry[pairs, None],
            "share_accepted": scores.share_accepted[pairs, None],
            "carrying_genes": scores.carriers[pairs, None],
            "progeny_to_raise": to_raise(scores.share_accepted[pairs, None], wanted),
        }
        yield {name: np.broadcast_to(each, columns["mean"].shape).ravel() for name, each in columns.items()}


def to_raise(shares: Floats, wanted: int) -> Floats:
    """How many progeny give `wanted` acceptable ones on average. NaN where hardly any is acceptable."""
    counts = progeny_to_raise(shares, wanted)
    return np.where(counts < _MOST_TO_RAISE, counts, np.nan)


def _beyond(pools: ParentPools, own: Sequence[ParentPair]) -> list[ParentPair]:
    """Those that are no pair among the parents. A pair stands for only one of two reciprocal crosses."""
    females, males = set(pools.females), set(pools.females if pools.males is None else pools.males)

    def listed(female: str, male: str) -> bool:
        return female in females and male in males and (pools.males is not None or female < male)

    return [
        pair
        for pair in own
        if not listed(*pair) and (pair[::-1] in own or not listed(pair.male, pair.female))
    ]


def _predict(
    inputs: CrossInputs, wanted: BreederGoal, progeny: Progeny, pools: ParentPools, own: Sequence[ParentPair]
) -> CrossPredictions:
    among = all_pairs(inputs.rows(pools.females), None if pools.males is None else inputs.rows(pools.males))
    female, male = (np.append(among[side], inputs.rows(pair[side] for pair in own)) for side in (0, 1))
    # With no pair there is still a model, which says what the predictions would rest on.
    model = CrossModel(inputs.inheritance, np.union1d(female, male) if len(male) else np.arange(1), progeny)
    return CrossPredictions(
        inputs, pools, wanted, model, score_crosses(model, female, male, wanted.goal), len(among[0])
    )


def _most_pairs(inputs: CrossInputs) -> int:
    return min(MOST_PAIRS, MOST_PAIRS_BY_TRAITS // len(inputs.traits))


def _refuse_too_many(pools: ParentPools, most: int) -> None:
    if pools.pairs > most:
        raise UserError(
            f"Too many parents: {len(pools.names):,} make {pools.pairs:,} pairs, and with these traits "
            f"{most:,} can be predicted. Accept the best lines first."
        )


def _best_parents(pools: ParentPools, inputs: CrossInputs, wanted: BreederGoal) -> ParentPools:
    """All of them or, where they make too many pairs, the same share of each pool."""
    if pools.pairs <= (most := _most_pairs(inputs)):
        return pools
    index, share = inputs.inheritance.values @ wanted.goal.weights, np.sqrt(most / pools.pairs)

    def best(names: tuple[str, ...]) -> tuple[str, ...]:
        order = np.argsort(-index[inputs.rows(names)], kind="stable")
        return tuple(sorted(names[at] for at in order[: max(int(share * len(names)), 1)]))

    kept = replace(pools, females=best(pools.females), males=pools.males and best(pools.males))
    return replace(
        kept,
        source=f"the best {len(kept.names):,} on your index of {pools.source}",
        warnings=(*pools.warnings, "There are too many pairs to predict, so only the best parents are used."),
    )
