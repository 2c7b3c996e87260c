"""Each part's share in the probit of a line's breeder index."""

import numpy as np
from scipy.special import ndtri

from recommender.arrays import Floats, Ints
from recommender.models.explainer import Contributions
from recommender.models.joint.encoding import Encoding, Part
from recommender.models.joint.mixture import Mixture
from recommender.problem import ANCESTORS, Problem


def contributions(problem: Problem, encoding: Encoding, mixture: Mixture, rows: Ints) -> Contributions:
    """The scenarios' terms are averaged. What that leaves of the index goes to the base."""
    lines = encoding.cohorts[-1]
    weights, family = np.zeros((len(rows), len(encoding.groups))), np.zeros(len(rows))
    for share, each in zip(mixture.weights, mixture.posteriors, strict=True):
        scale = share / each.spread[rows]
        weights[:, : len(each.posterior.mean)] += scale[:, None] * each.posterior.mean
        family += scale * each.posterior.family_effects()[lines.families[rows]]
    terms = lines.features[rows] * weights

    def total(*parts: Part) -> Floats:
        summed: Floats = terms[:, encoding.columns(*parts)].sum(axis=1)
        return summed

    def padded(columns: Floats, count: int) -> Floats:
        """Where only markers predict, the sheet's columns have no terms."""
        return np.pad(columns, ((0, 0), (0, count - columns.shape[1])))

    text = np.flatnonzero([part == Part.CATEGORIES for part in encoding.parts])
    of_ancestors = weights[:, encoding.columns(Part.ANCESTORS)]
    places = [encoding.pedigrees.by_place(problem.candidates, place)[rows] for place in range(ANCESTORS)]
    genes = 0 if mixture.genes is None else mixture.genes[rows]
    return Contributions(
        rows=rows,
        base=ndtri(mixture.index[rows]) - terms[:, 1:].sum(axis=1) - family - genes,
        traits=terms @ (encoding.sources[:, None] == np.arange(len(problem.directions))),
        sibs=total(Part.SIBS),
        family_size=total(Part.FAMILY_SIZE),
        series=total(Part.SERIES),
        family=family,
        markers=total(Part.MARKERS),
        other_models=total(Part.OPINION) + genes,
        relatives=[()] * len(rows),
        categories=padded(terms @ (encoding.groups[:, None] == text), len(problem.text_columns)),
        ancestors=np.column_stack([(each * of_ancestors).sum(axis=1) for each in places]),
        ancestor_verdicts=total(Part.VERDICTS),
        earlier=padded(terms[:, encoding.columns(Part.EARLIER)], len(problem.earlier_names)),
        failed=total(Part.FAILURE, Part.FAILED_TRAITS),
        sureness=total(Part.SURENESS),
    )
