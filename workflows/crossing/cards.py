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
from workflows.crossing.planning import PlanInputs, ProposedCrosses
from workflows.crossing.predictions import CrossPredictions, to_raise
from workflows.crossing.settings import CrossMerit
from workflows.selections import cross_log, scales
from workflows.selections.cross_log import ParentPair

_MOST_DECIMALS = 6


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
    rows = found.inputs.row_of.keys()
    known = sorted({pair for pair in pairs if set(pair) <= rows and pair.female != pair.male})
    if not known:
        return {}
    return cache.fetch(
        (cross_figures, found.version), (known, wanted), lambda: _figures(found, known, wanted)
    )


def _figures(found: CrossPredictions, pairs: list[ParentPair], wanted: int) -> dict[ParentPair, CrossFigures]:
    scores = found.scores_of(pairs)
    usefulness, merit = scores.usefulness(found.directions), found.standardised(scores.merit)
    counts, possible = to_raise(scores.share_accepted, wanted), scores.possible
    figures = {}
    for at, pair in enumerate(pairs):
        # At the very edge of a limit, the card must not contradict the plan that proposes it.
        listed = found.find(pair)
        figures[pair] = CrossFigures(
            mean=scores.mean[at],
            sd=scores.sd[at],
            usefulness=usefulness[at],
            merit=round(float(merit[at]), 4),
            coancestry=round(float(scores.coancestry[at]), 4),
            carriers=round(float(scores.carriers[at]), 4),
            share_accepted=round(float(scores.share_accepted[at]), 4),
            to_raise=None if np.isnan(counts[at]) else int(counts[at]),
            possible=bool(possible[at] if listed is None else found.possible[listed]),
        )
    return figures


def most_gain(inputs: PlanInputs, proposal: ProposedCrosses) -> str:
    """What the plan gives up for its diversity. Empty if nothing."""
    whole, richest = proposal.whole, proposal.richest
    if whole is None or richest is None:
        return ""
    if inputs.settings.merit == CrossMerit.SHARE:
        ours, most = (f"{each.merit:.0%}" for each in (whole, richest))
        name = "you would accept"
    else:
        merits = inputs.predictions.standardised(np.array([whole.merit, richest.merit]))
        ours, most = (f"{merit:+z.2f} SD" for merit in merits)
        name = "best tenth"
    if ours == most or richest.merit < whole.merit:
        return ""
    return f"With the most gain: {name} {most}, coancestry {richest.coancestry:z.3f}"


def trait_decimals(cohort: CohortData, column: int) -> int:
    """Enough for a spread within a cross, however few the parents' own values have."""
    values = cohort.values[:, column]
    spread = np.nan_to_num(values - scales.known_mean(values)).std() or 1
    return int(np.clip(np.ceil(1 - np.log10(spread / 2)), 0, _MOST_DECIMALS))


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
    # The progeny of a cross on this list are no reason against it.
    families = cross_log.families_in_files(workspace)
    sown = {each.pair for each in inputs.accepted if each.stored.family in families}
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
        if frozenset(pair) in inputs.made and pair not in sown:
            yield "Already made"
        if pair[::-1] in accepted:
            yield "Its reciprocal is accepted"
        if pair in figures and not figures[pair].possible:
            yield "Cannot meet your limits" if figures[pair].carriers else "Cannot give the required genes"

    return {pair: list(against(pair)) for pair in pairs}
