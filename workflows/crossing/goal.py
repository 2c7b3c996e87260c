"""What the breeder wants of the progeny: the learnt index, and the selection's limits and required genes."""

import re
from dataclasses import dataclass, replace

import numpy as np

from recommender.arrays import Floats
from recommender.crossing.scores import CrossGoal
from recommender.errors import UserError
from recommender.models.features import available
from recommender.models.joint import Joint
from recommender.problem import Predictors
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.crossing.inputs import CrossInputs
from workflows.crossing.parents import texts_of
from workflows.ranking.training import ranking_inputs
from workflows.selections import limits, scales
from workflows.selections.history import DecidedCohort
from workflows.selections.settings import Limit, Scale
from workflows.selections.state import State

_HETEROZYGOUS = re.compile(r"het\.?|hetero\w*|seg\.?|segregating", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class BreederGoal:
    goal: CrossGoal
    decisions: int
    """How many the index was learnt from."""
    limits: list[str]
    """What a line is told that breaks each, such as "protein under 12"."""
    genes: list[str]
    """Such as "Lr34 R"."""

    @property
    def basis(self) -> str:
        if self.decisions:
            return f"Your index is learnt from {counted(self.decisions, 'decision')} on lines."
        if self.goal.weights.any():
            return "With no decision to learn from yet, your index follows each trait's good direction."
        return "With no decision yet, and no trait with a good direction, all crosses have the same merit."


def breeder_goal(workspace: Workspace, source: State, inputs: CrossInputs) -> BreederGoal:
    """The index is that of the selection's own breeder, whoever is looking."""
    cohort, settings = inputs.cohort, source.settings
    candidates = DecidedCohort(cohort, source.standings)
    # Progeny have no family or markers yet, so only the taste in traits can be asked.
    ranking = ranking_inputs(
        workspace.acting_as(source.selection.breeder),
        candidates,
        replace(settings, predictors=Predictors.TRAITS),
    )
    if not available(ranking.problem, Predictors.TRAITS):
        raise UserError(
            f"No trait differs among the lines of cohort {cohort.info.name}, so no cross can be told from "
            "another. Import their values first."
        )
    index = Joint(ranking.problem, Predictors.TRAITS, 0).lasting_index(candidates.answers)
    columns = [inputs.traits.index(trait) for trait in ranking.traits]
    weights = np.zeros(len(inputs.traits))
    weights[columns] = index.weights

    lower, upper = np.outer([-np.inf, np.inf], np.ones(len(inputs.traits)))
    rules = [(limit, limits.limit_rule(cohort, limit)) for limit in settings.limits]
    for limit in (limit for limit, rule in rules if rule.in_force):
        at = [trait.name for trait in inputs.traits].index(limit.trait)
        low, high = _in_own_unit(limit, scales.base_value(cohort, limit.trait, limit.check))
        lower[at], upper[at] = max(lower[at], low), min(upper[at], high)

    required = {
        column: allowed
        for column, allowed in settings.filters.items()
        if limits.filter_rule(cohort, column, allowed).in_force
    }
    genes = np.empty((len(inputs.names), len(required)))
    for at, (column, allowed) in enumerate(required.items()):
        texts = texts_of(workspace, cohort, inputs.names, column)
        shares = {text: wanted_share(text, allowed, texts) for text in set(texts)}
        genes[:, at] = [shares[text] for text in texts]
    return BreederGoal(
        CrossGoal(weights, lambda values: index.chance(values[..., columns]), lower, upper, genes),
        len(candidates.answers) + sum(len(each.answers) for each in ranking.history),
        [rule.label for _, rule in rules if rule.in_force],
        [
            f"{column} {' or '.join(each or 'blank' for each in allowed)}"
            for column, allowed in required.items()
        ],
    )


def _in_own_unit(limit: Limit, base: float) -> Floats:
    ends: Floats = np.array([
        -np.inf if limit.minimum is None else limit.minimum,
        np.inf if limit.maximum is None else limit.maximum,
    ])  # fmt: skip
    if limit.scale == Scale.VALUE:
        return ends
    return ends + base if limit.scale == Scale.DIFFERENCE else ends * base / 100


def wanted_share(text: str, allowed: list[str], values: list[str]) -> float:
    """Of a line's alleles, by what a text column with these `values` says of it. NaN if it was not tested."""
    if not text:
        # Where only a blank passes, as in a column of faults, a blank is a finding and not a gap.
        return 1.0 if allowed == [""] else np.nan
    # Beside one other value, H is more likely to be "hard" or "high".
    if _HETEROZYGOUS.fullmatch(text) or (text.upper() == "H" and len(set(values) - {""}) > 2):
        return 1.0 if allowed == [text] else 0.5
    # R/S and A:G name both alleles. So do Rr and AG, where RR or AA is wanted.
    alleles = re.split("[/:]", text) if len(text) != 2 else [each * 2 for each in text]
    wanted = {
        each for value in allowed if value and len(same := set(re.split("[/:]", value))) == 1 for each in same
    }
    share = sum(allele in wanted for allele in alleles) / len(alleles)
    return share or float(text in allowed)
