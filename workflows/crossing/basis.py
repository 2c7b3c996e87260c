"""What the predictions of crosses rest on, in sentences."""

from collections.abc import Sequence

import numpy as np

from recommender.crossing.linkage import CHROMOSOME_CENTIMORGANS, LinkageSource
from storage.formats.words import some
from storage.queries.traits import Basis
from workflows.core.wording import counted
from workflows.crossing.parents import ParentPools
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
_UNSHRUNK = (Basis.UPLOADED, Basis.ADJUSTED_MEAN)
_FIT_OF_A_GEBV = 0.5
"""Values that markers predict less well than this are unlikely to have come from markers."""
_PLOIDY = {3: "triploid", 4: "tetraploid", 6: "hexaploid", 8: "octoploid"}


def basis(found: CrossPredictions, pools: ParentPools) -> list[str]:
    inputs, wanted = found.inputs, found.wanted
    values = dict.fromkeys(_VALUES[trait.basis] for trait in inputs.traits)
    said = [
        f"{pools.sentence} The progeny are {PROGENY[found.model.progeny]}.",
        f"Means are the parents' means, from {' and '.join(values)}.",
        *_spread(found, pools.names),
        wanted.basis,
    ]
    with_gebvs = {each.trait_id for each in inputs.cohort.columns if each.basis == Basis.GEBV}
    if any(each.basis != Basis.GEBV and each.trait_id in with_gebvs for each in inputs.cohort.traits):
        said.append(
            "The cohort also has GEBVs, which count only what is inherited. Show those to plan by them."
        )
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
    fits = dict(zip((trait.name for trait in inputs.traits), inheritance.effects.fit.tolist(), strict=True))
    fitted = {name: fit for name, fit in fits.items() if not np.isnan(fit)}
    linkage = inheritance.linkage
    if linkage is None:
        return [f"Without markers, spreads are rough: they come from {rough} by pedigree."]
    if not fitted:
        return [f"Too few lines have both markers and values, so spreads are rough: they come from {rough}."]
    unplaced = f", with {linkage.unplaced:,} unplaced" if linkage.unplaced else ""
    said = [
        f"Spreads come from the effects of {counted(inheritance.calls.shape[1], 'marker')} and "
        f"{_LINKAGE[linkage.source]}{unplaced}. They predict a left-out line's value with a "
        f"correlation of {some([f'{fit:.2f} for {name}' for name, fit in fitted.items()], 8)}.",
        "A spread is that of predicted values, which is less than the true one. "
        "It is less sure than the mean.",
    ]
    if noisy := [t.name for t in inputs.traits if t.basis in _UNSHRUNK and fits[t.name] < _FIT_OF_A_GEBV]:
        said.append(
            f"Markers explain little of {some(noisy)}. If these are field results, the progeny will "
            "fall back toward the cohort's mean. GEBVs allow for that."
        )
    if inheritance.heterozygous:
        kind = _PLOIDY.get(inheritance.lines.ploidy, "heterozygous")
        said.append(f"The parents are {kind} and their phase is not known, so spreads are approximate.")
    if others := [name for name in fits if name not in fitted]:
        said.append(f"For {some(others)}, spreads come from {rough}.")
    if bare := [name for name in parents if not inheritance.genotyped[inputs.row_of[name]]]:
        said.append(f"Crosses of a parent without markers have a rough spread, by pedigree: {some(bare)}.")
    return said
