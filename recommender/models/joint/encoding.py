"""Turns every cohort of a problem into one set of features, in groups that share a variance."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats, Ints
from recommender.genomics.components import principal_components
from recommender.models.joint import descriptors
from recommender.models.joint.families import family_size, numbered, series_features, sib_means
from recommender.models.joint.lines import Lines
from recommender.models.joint.traits import BENDS_PER_TRAIT, Bends, complete
from recommender.problem import NO_FAULT, Answers, Cohort, Predictors, Problem, answer_columns

COMPONENTS = 256
MOST_BENDS = 150
"""Over all traits. Many traits get fewer each, which bounds the cost."""
FEW_TRAITS = 16
"""Beyond it, the lesser parts that have a feature a trait get one for each leading combination of traits."""
TURNS = np.array([1 / 3, 2 / 3])
"""The shares of a selection's answers after which the breeder may have changed their mind."""
FAULT_EMPHASIS = 2.0
"""A trait that the breeder names is seen through half the noise of a whole decision."""


class Part(Enum):
    LEVEL = auto()
    SLOPES = auto()
    BENDS = auto()
    SIBS = auto()
    FAMILY_SIZE = auto()
    SERIES = auto()
    CATEGORIES = auto()
    ANCESTORS = auto()
    VERDICTS = auto()
    EARLIER = auto()
    FAILURE = auto()
    """The share of its traits that a line failed to give."""
    FAILED_TRAITS = auto()
    SURENESS = auto()
    FORMER_SLOPES = auto()
    """How the slopes differed earlier in this selection. 0 for every line until `in_sequence` fills it in."""
    OPINION = auto()
    """What other models add. 0 in earlier cohorts, and among the candidates until `set_opinion`."""
    MARKERS = auto()


@dataclass(frozen=True, eq=False)
class Encoding:
    cohorts: list[Lines]
    """The history, then the candidates."""
    parts: list[Part]
    """Of each group. A trait's slope, its bends and a text column are each a group of their own."""
    groups: Ints
    """(features,) the group of each. The level comes first, and the markers last."""
    sources: Ints
    """(features,) for a slope or a bend, its trait; else -1."""
    bends: list[Bends]
    trait_axes: Floats
    """(traits, at most FEW_TRAITS)"""
    pedigrees: descriptors.Pedigrees

    @property
    def width_without_markers(self) -> int:
        return int(np.searchsorted(self.groups, len(self.parts) - 1))

    def columns(self, *parts: Part) -> Ints:
        return np.flatnonzero(np.array([part in parts for part in self.parts])[self.groups])

    def effects(self, weights: Floats, *parts: Part) -> Floats:
        """(candidates,) what these parts add to each one's appeal."""
        columns = self.columns(*parts)
        effects: Floats = self.cohorts[-1].features[:, columns] @ weights[columns]
        return effects

    def observations(self, cohort: int, answers: Answers) -> tuple[Lines, Floats]:
        """The answered lines and their signs, followed by a row for each trait that was named as a fault.

        That row is a rejection of the trait's own part of the line's appeal.
        """
        lines, signs = self.cohorts[cohort].answered(answers)
        faults = answer_columns(answers)[2]
        named = np.flatnonzero((faults != NO_FAULT) & (faults < len(self.bends)))
        if not len(named):
            return lines, signs
        parts = self.fault_features(lines.features[named], faults[named])
        return replace(
            lines,
            features=np.vstack([lines.features, parts]),
            families=np.append(lines.families, np.full(len(named), lines.family_count)),
            unknown=np.pad(lines.unknown, ((0, len(named)), (0, 0))),
        ), np.append(signs, -np.ones(len(named)))

    def fault_features(self, features: Floats, faults: Ints) -> Floats:
        """Of each row of `features`, only those of the trait at fault."""
        own: Floats = FAULT_EMPHASIS * features * (self.sources[: features.shape[1]] == faults[:, None])
        return own

    def in_sequence(self, answers: Answers) -> tuple[Lines, Floats]:
        """As the candidates' `observations`, but the older an answer, the less it binds today's slopes."""
        lines, signs = self.observations(-1, answers)
        scores = lines.features[:, self.columns(Part.SLOPES)] @ self.trait_axes
        before = np.arange(len(signs))[:, None] < TURNS * len(answers)
        lines.features[:, self.columns(Part.FORMER_SLOPES)] = np.hstack(
            [scores * each[:, None] for each in before.T]
        )
        return lines, signs

    def set_opinion(self, opinion: Floats) -> None:
        self.cohorts[-1].features[:, self.columns(Part.OPINION)] = opinion[:, None]


class _FeatureGroup(NamedTuple):
    part: Part
    features: list[Floats]
    """For each cohort, (lines, the group's features)."""
    trait: int = -1


def marker_components(problem: Problem, predictors: Predictors) -> Floats:
    """(genotyped lines, components) with a total variance of 1."""
    usable = predictors != Predictors.TRAITS and (problem.candidates.genotypes >= 0).any()
    scores = principal_components(problem.calls if usable else problem.calls[:0], COMPONENTS, sweeps=1).scores
    if scores.size:
        scores = scores / np.float32(np.sqrt(np.square(scores).sum(dtype=float) / len(scores)))
    return scores


def encode(problem: Problem, predictors: Predictors, components: Floats) -> Encoding:
    cohorts = [*(past.cohort for past in problem.history), problem.candidates]
    traits = 0 if predictors == Predictors.MARKERS else len(problem.directions)
    stacked, unknown = complete(np.vstack([cohort.scores[:, :traits] for cohort in cohorts]))
    ends = np.cumsum([len(cohort) for cohort in cohorts])[:-1]
    scores = [_centred(own) for own in np.split(stacked, ends)]
    bends = [Bends.along(column, min(MOST_BENDS // traits, BENDS_PER_TRAIT)) for column in stacked.T]
    axes = np.eye(traits) if traits <= FEW_TRAITS else _leading_axes(stacked)
    families = [numbered(cohort) for cohort in cohorts]
    pedigrees = descriptors.Pedigrees.of(cohorts)

    def blank(width: int) -> list[Floats]:
        return [np.zeros((len(cohort), width)) for cohort in cohorts]

    groups = [
        _FeatureGroup(Part.LEVEL, [each + 1 for each in blank(1)]),
        *(_FeatureGroup(Part.SLOPES, [own[:, [trait]] for own in scores], trait) for trait in range(traits)),
        *(
            _FeatureGroup(Part.BENDS, [_centred(bend.at(own[:, trait])) for own in scores], trait)
            for trait, bend in enumerate(bends)
        ),
        _varying(
            Part.SIBS, [sib_means(own @ axes, each) for own, each in zip(scores, families, strict=True)]
        ),
        _varying(Part.FAMILY_SIZE, list(map(family_size, cohorts, families))),
        _FeatureGroup(Part.SERIES, series_features(problem, cohorts)),
        _FeatureGroup(Part.ANCESTORS, list(map(pedigrees.features, cohorts))),
        _varying(Part.VERDICTS, list(map(descriptors.verdict_features, cohorts))),
        *(() if predictors == Predictors.MARKERS else _sheet_groups(problem, cohorts, axes)),
        _FeatureGroup(Part.FORMER_SLOPES, blank(len(TURNS) * axes.shape[1])),
        _FeatureGroup(Part.OPINION, blank(1)),
        _FeatureGroup(Part.MARKERS, [_marker_features(cohort, components) for cohort in cohorts]),
    ]
    numbers = np.repeat(np.arange(len(groups)), [group.features[0].shape[1] for group in groups])
    sources = np.array([group.trait for group in groups])[numbers]
    belongs = np.vstack([sources == np.arange(traits)[:, None], numbers == len(groups) - 1])

    encoded = []
    for at, (cohort, missing) in enumerate(zip(cohorts, np.split(unknown, ends), strict=True)):
        features = np.hstack([group.features[at] for group in groups], dtype=np.float32)
        gaps = np.column_stack([missing, cohort.genotypes < 0])
        variances = belongs * np.square(features).sum(axis=0) / np.maximum((1 - gaps).sum(axis=0), 1)[:, None]
        encoded.append(Lines(features, families[at], int(families[at].max()) + 1, gaps, variances))
    return Encoding(encoded, [group.part for group in groups], numbers, sources, bends, axes, pedigrees)


def _sheet_groups(problem: Problem, cohorts: list[Cohort], axes: Floats) -> Iterator[_FeatureGroup]:
    for column in descriptors.category_features(cohorts, len(problem.text_columns)):
        yield _FeatureGroup(Part.CATEGORIES, column)
    results = len(problem.earlier_names)
    yield _FeatureGroup(Part.EARLIER, [descriptors.earlier_features(cohort, results) for cohort in cohorts])
    failures = list(map(descriptors.failure_features, cohorts))
    yield _varying(Part.FAILURE, [each[:, :1] for each in failures])
    yield _varying(Part.FAILED_TRAITS, [each[:, 1:] @ axes for each in failures])
    sureness = map(descriptors.sureness_features, cohorts)
    yield _varying(Part.SURENESS, [np.hstack([each[:, :1], each[:, 1:] @ axes]) for each in sureness])


def _varying(part: Part, features: list[Floats]) -> _FeatureGroup:
    """Without the features that are 0 for every line, which would only cost time."""
    used = np.any([(np.abs(each) > 1e-6).any(axis=0) for each in features], axis=0)
    return _FeatureGroup(part, [each[:, used] for each in features])


def _centred(values: Floats) -> Floats:
    centred: Floats = values - values.mean(axis=0)
    return centred


def _leading_axes(scores: Floats) -> Floats:
    return np.linalg.eigh(scores.T @ scores)[1][:, -FEW_TRAITS:]


def _marker_features(cohort: Cohort, components: Floats) -> Floats:
    """Centred on the cohort's genotyped lines and 0 for the rest, so no weights can tell the two apart."""
    features = np.zeros((len(cohort), components.shape[1]), dtype=np.float32)
    if components.size and (known := cohort.genotypes >= 0).any():
        features[known] = _centred(components[cohort.genotypes[known]])
    return features
