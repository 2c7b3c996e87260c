"""What the predictions of crosses rest on, in sentences."""

from collections.abc import Sequence

import numpy as np

from recommender.crossing.inheritance import LEAST_INHERITED
from recommender.crossing.linkage import CHROMOSOME_CENTIMORGANS, LinkageSource
from storage.formats.words import some
from storage.queries.traits import Basis
from workflows.catalogue.traits import MEASURED
from workflows.core.wording import counted
from workflows.crossing.parent_values import gebv_beside, progeny_trait
from workflows.crossing.predictions import CrossPredictions
from workflows.crossing.settings import PROGENY

_LINKAGE = {
    LinkageSource.MAP: "the genetic map",
    LinkageSource.POSITIONS: f"their physical positions, at {CHROMOSOME_CENTIMORGANS} cM a chromosome",
    LinkageSource.FAMILIES: "the linkage seen within families, since there is no map",
    LinkageSource.LINES: "their correlations among the lines, since there is no map",
}
_VALUES: dict[str, str] = {
    Basis.UPLOADED: "uploaded values",
    Basis.ADJUSTED_MEAN: "adjusted means of plots",
    Basis.GENETIC_VALUE: "genetic values predicted from plots",
    Basis.GEBV: "GEBVs predicted from plots",
}
_BY_GEBV = (
    " A parent counts by its GEBV, which is what it passes on, and not by the genetic value that the cohort "
    "shows. The GEBVs are given the same mean as those values."
)
_FIT_OF_A_GEBV = 0.5
"""Values that markers predict less well than this are unlikely to have come from markers."""
_PLOIDY = {3: "triploid", 4: "tetraploid", 6: "hexaploid", 8: "octoploid"}


def basis(found: CrossPredictions) -> list[str]:
    inputs, wanted, pools, cohort = found.inputs, found.wanted, found.pools, found.inputs.cohort
    replaced = [each for each in inputs.traits if gebv_beside(cohort, cohort.columns.index(each)) is not None]
    values = dict.fromkeys(_VALUES[Basis.GEBV if each in replaced else each.basis] for each in inputs.traits)
    said = [
        f"{pools.sentence} The progeny are {PROGENY[found.model.progeny]}.",
        f"Means are the parents' means, from {' and '.join(values)}." + _BY_GEBV * bool(replaced),
        *_spread(found, pools.names),
        wanted.basis,
    ]
    with_gebvs = {each.trait_id for each in cohort.columns if each.basis == Basis.GEBV}
    if any(each.basis in MEASURED and each.trait_id in with_gebvs for each in cohort.traits):
        said.append("The cohort also has GEBVs predicted from plots. Show those to plan by them.")
    if wanted.limits:
        said.append(f"Progeny do not count with {'; or '.join(wanted.limits)}.")
    if wanted.genes:
        said.append(f"Progeny must have {' and '.join(wanted.genes)}, each taken as one gene.")
    rows = inputs.rows(pools.names)
    if gaps := [
        inputs.names[row] for row in rows[np.isnan(inputs.inheritance.lines.values[rows]).any(axis=1)]
    ]:
        said.append(f"Values that a parent lacks come from its markers, or else are the mean: {some(gaps)}.")
    return said + inputs.notes


def _spread(found: CrossPredictions, parents: Sequence[str]) -> list[str]:
    inputs, inheritance = found.inputs, found.inputs.inheritance
    rough = "the spread among the cohort's lines and how closely the parents are related"
    fits = dict(zip(inputs.traits, inheritance.effects.fit.tolist(), strict=True))
    fitted = {progeny_trait(trait): fit for trait, fit in fits.items() if not np.isnan(fit)}
    linkage = inheritance.linkage
    if linkage is None:
        return [f"Without markers, spreads are rough: they come from {rough} by pedigree."]
    if not fitted:
        return [f"Too few lines have both markers and values, so spreads are rough: they come from {rough}."]
    unplaced = f", with {linkage.unplaced:,} unplaced" if linkage.unplaced else ""
    said = [
        f"Spreads come from the effects of {counted(inheritance.calls.shape[1], 'marker')} and "
        f"{_LINKAGE[linkage.source]}{unplaced}. They predict a left-out line's value with a "
        f"correlation of {some([f'{fit:.2f} for {name}' for name, fit in fitted.items()], 8)}. "
        "For predicted values, that says nothing of their accuracy in the field.",
        "A spread is less sure than a mean. That of predicted values is less than the true one.",
    ]
    if noisy := [t.name for t in inputs.traits if t.basis in MEASURED and fits[t] < _FIT_OF_A_GEBV]:
        said.append(
            f"Markers explain little of {some(noisy)}. If these are field results, the progeny will "
            "fall back toward the cohort's mean. GEBVs allow for that."
        )
    if raised := [
        progeny_trait(inputs.traits[at]) for at in np.flatnonzero(inheritance.unexplained.diagonal())
    ]:
        said.append(
            f"Markers account for under {LEAST_INHERITED:.0%} of the variance in {some(raised)}. That much "
            "is taken to be inherited, so the spread also follows from how closely the parents are related."
        )
    if inheritance.heterozygous:
        kind = _PLOIDY.get(inheritance.lines.ploidy, "heterozygous")
        said.append(f"The parents are {kind} and their phase is not known, so spreads are approximate.")
    if others := [progeny_trait(trait) for trait, fit in fits.items() if np.isnan(fit)]:
        said.append(f"For {some(others)}, spreads come from {rough}.")
    if bare := [name for name in parents if not inheritance.genotyped[inputs.row_of[name]]]:
        said.append(f"Crosses of a parent without markers have a rough spread, by pedigree: {some(bare)}.")
    return said
