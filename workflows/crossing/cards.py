"""What is said of one cross, on the desk and in the crossing list."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from recommender.arrays import Floats
from storage.queries.cohort_data import CohortData
from workflows.catalogue.pedigree import load_pedigree
from workflows.core.cache import cache
from workflows.core.workspace import Workspace
from workflows.crossing.planning import PlanInputs
from workflows.crossing.predictions import CrossPredictions, to_raise
from workflows.selections import scales
from workflows.selections.cross_log import ParentPair


@dataclass(frozen=True, eq=False)
class CrossFigures:
    """Arrays have one item for each of the predictions' traits."""

    mean: Floats
    sd: Floats
    usefulness: Floats
    merit: float
    """The best tenth's mean index, in standard deviations from the cohort's."""
    coancestry: float
    carriers: float
    share_accepted: float
    to_raise: int | None
    possible: bool


def cross_figures(inputs: PlanInputs, pairs: Iterable[ParentPair]) -> dict[ParentPair, CrossFigures]:
    """A cross is left out if the programme no longer has one of its parents."""
    found, wanted = inputs.predictions, inputs.settings.wanted
    known = [pair for pair in pairs if set(pair) <= found.inputs.row_of.keys() and pair.female != pair.male]
    others = sorted(pair for pair in known if found.find(pair) is None)
    apart = (
        cache.fetch((cross_figures, found.version), others, lambda: found.also(others)) if others else found
    )
    return {pair: _figures(apart if pair in others else found, pair, wanted) for pair in known}


def _figures(found: CrossPredictions, pair: ParentPair, wanted: int) -> CrossFigures:
    scores = found.scores_of(pair)
    share = float(scores.share_accepted[0])
    return CrossFigures(
        mean=scores.mean[0],
        sd=scores.sd[0],
        usefulness=scores.usefulness(found.directions)[0],
        merit=float(found.standardised(scores.merit)[0]),
        coancestry=float(scores.coancestry[0]),
        carriers=float(scores.carriers[0]),
        share_accepted=share,
        to_raise=to_raise(share, wanted),
        possible=bool(scores.possible[0]),
    )


def trait_decimals(cohort: CohortData, column: int) -> int:
    """A mean of two scores needs a decimal even where the scores are whole."""
    values = cohort.values[:, column]
    return max(scales.decimals(values, given=False), int(np.nanstd(values) < 10))


def cautions(
    workspace: Workspace,
    inputs: PlanInputs,
    figures: dict[ParentPair, CrossFigures],
    pairs: Iterable[ParentPair],
) -> dict[ParentPair, list[str]]:
    """What speaks against each cross. None of it keeps the breeder from making one."""
    programme, parents = load_pedigree(workspace).line_ids, set(inputs.pools.names)
    uses = Counter(name for each in inputs.accepted for name in each.pair)
    accepted, cap = {each.pair for each in inputs.accepted}, inputs.settings.max_per_parent
    males = None if inputs.pools.males is None else set(inputs.pools.males)

    def against(pair: ParentPair) -> Iterator[str]:
        for name in pair:
            if name not in programme:
                yield f"{name} is no longer in the programme"
            elif name not in parents:
                yield f"{name} is not among the plan's parents"
            if cap and uses[name] + (pair not in accepted) > cap:
                yield f"{name} is over its cap of {cap}"
        if males is not None and set(pair) <= parents and (pair.female in males or pair.male not in males):
            yield "Not a female of one pool by a male of the other"
        if frozenset(pair) in inputs.made:
            yield "Already made"
        if pair[::-1] in accepted:
            yield "Its reciprocal is accepted"
        if pair in figures and not figures[pair].possible:
            yield "Cannot meet your limits" if figures[pair].carriers else "Cannot give the required genes"

    return {pair: list(against(pair)) for pair in pairs}
