"""Whether the accepted set is narrowing, in its families or in its markers."""

from dataclasses import dataclass, replace

import numpy as np

from recommender.arrays import Ints
from recommender.diversity import effective_by_chance, effective_families
from recommender.problem import Predictors
from storage.queries.cohort_data import CohortData
from workflows.core.cache import cached
from workflows.core.workspace import Workspace
from workflows.ranking.training import RankingInputs, ranking_inputs
from workflows.selections import limits
from workflows.selections.history import DecidedCohort
from workflows.selections.state import State
from workflows.selections.verdicts import accepted_rows

ENOUGH_LINES = 15
"""The first few picks often come from one good cross, and say nothing about the final list."""
FEW_FAMILIES = 1 / 3
"""Of the number that chance would give. Selection on merit alone usually keeps half or more."""
CLOSELY_RELATED = 0.125
"""As first cousins."""


@dataclass(frozen=True)
class Breadth:
    with_family: int
    """How many accepted lines have a family."""
    families: float
    """Their effective number of families."""
    families_by_chance: float
    """That of as many candidates drawn at random."""
    genotyped: int = 0
    relationship: float | None = None
    """The mean among the genotyped accepted lines, where the cohort's is 0 and full sibs' about 0.5."""

    @property
    def warning(self) -> str:
        signs = []
        if self.with_family >= ENOUGH_LINES and self.families < FEW_FAMILIES * self.families_by_chance:
            signs.append(
                f"{self.families:.1f} effective families, against {self.families_by_chance:.0f} by chance"
            )
        if self.genotyped >= ENOUGH_LINES and (self.relationship or 0) > CLOSELY_RELATED:
            signs.append(f"mean relationship {self.relationship:.2f} (cohort 0, full sibs 0.5)")
        return f"Your accepted set is narrowing: {'; '.join(signs)}." if signs else ""


def breadth(cohort: CohortData, state: State, inputs: RankingInputs | None = None) -> Breadth:
    """Markers count only if `inputs` has them."""
    accepted, codes = accepted_rows(cohort, state), _family_codes(cohort)
    size = int((codes[accepted] >= 0).sum())
    by_family = size, effective_families(codes[accepted]), effective_by_chance(codes[~cohort.is_check], size)
    if inputs is None:
        return Breadth(*by_family)
    genotypes = inputs.problem.candidates.genotypes
    candidates = inputs.candidates
    lines = np.flatnonzero(np.isin(candidates.data.entry_ids[candidates.rows], cohort.entry_ids[accepted]))
    return Breadth(*by_family, int((genotypes[lines] >= 0).sum()), inputs.relationships.mean_among(lines))


def breadth_of(workspace: Workspace, cohort: CohortData, state: State) -> Breadth:
    """With markers, whatever the selection learns from. No model runs."""
    settings = replace(state.settings, predictors=Predictors.ALL)
    inputs = ranking_inputs(workspace.acting_as(state.selection.breeder), DecidedCohort(cohort, {}), settings)
    return breadth(cohort, state, inputs)


@cached
def _family_codes(cohort: CohortData) -> Ints:
    names, codes = limits.text_column(cohort, None)
    return codes - ("" in names)
