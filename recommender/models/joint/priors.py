"""What the model expects of a breeder whom it has not met."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats
from recommender.models.directions import starting_weights, wishes
from recommender.models.joint.encoding import Encoding, Part
from recommender.models.joint.inference import Prior
from recommender.models.joint.variances import Firmness, Variances
from recommender.problem import Problem


class Expected(NamedTuple):
    """Of the effects of one part, where the noise of a decision has a variance of 1."""

    lasting: float
    seasonal: float
    together: float
    alone: float = 1e3
    """This and `together` are as in `Firmness`."""
    mean: float = 0.0


EXPECTED = {
    Part.LEVEL: Expected(1e-4, 1.0, 1e6, 1e6, mean=-1.0),
    Part.SLOPES: Expected(0.08, 0.02, 3.0, 3.0),
    Part.BENDS: Expected(0.008, 0.0016, 4.0, 2.0),
    Part.SIBS: Expected(0.03, 0.01, 3.0),
    Part.FAMILY_SIZE: Expected(0.03, 0.01, 3.0),
    Part.SERIES: Expected(0.1, 0.03, 5.0),
    Part.CATEGORIES: Expected(0.15, 0.03, 5.0, 2.0),
    Part.ANCESTORS: Expected(0.15, 0.02, 2.0),
    Part.VERDICTS: Expected(0.05, 0.01, 3.0, mean=0.1),
    Part.EARLIER: Expected(0.03, 0.01, 3.0),
    Part.FAILURE: Expected(0.5, 0.15, 3.0, mean=-0.5),
    Part.FAILED_TRAITS: Expected(0.05, 0.03, 3.0),
    Part.SURENESS: Expected(0.5, 0.1, 3.0),
    Part.FORMER_SLOPES: Expected(1e-4, 0.01, 1.0),
    Part.OPINION: Expected(1e-4, 0.25, 1e6, 1e6, mean=1.0),
    Part.MARKERS: Expected(0.15, 0.15, 10.0),
}
PER_TRAIT = Part.SLOPES, Part.BENDS, Part.SIBS, Part.FORMER_SLOPES, Part.FAILED_TRAITS, Part.SURENESS
FAMILY_VARIANCE, FAMILY_FIRMNESS = 0.2, 15.0
OWN_TO_FAMILY = 0.25
"""The share of the family variance that is left where the parents have effects of their own."""
USUAL_TRAITS = 5
OWN_WEIGHTS_TRUST = 0.5
"""What is left of the slopes' variance when the breeder has stated them."""


@dataclass(frozen=True)
class Temperament:
    """Breeders run from mostly eye to a spreadsheet rule. Noise stays at 1, so a rule has large effects."""

    chance: float
    """Before any decision is known."""
    slopes: float
    bends: float
    text: float
    former: float = 1.0
    """Each is how many times the usual size such effects have."""
    directed: float = 1.0
    """What is left of a slope's variance if the trait has a good direction, which rules rarely go against."""
    markers: bool = False
    """Whether likeness by markers is worth its cost. It is not where the sheet explains nearly all."""
    anew: float = 0.0
    """The chance that a breeder who was otherwise takes this up, with wholly new priorities."""
    sharpens: int | None = None
    """The place among `TEMPERAMENTS` of the next milder one. History is searched along these steps."""


TEMPERAMENTS = (
    Temperament(0.45, slopes=1, bends=1, text=1, markers=True, anew=0.05),
    Temperament(0.20, slopes=0.45, bends=0.5, text=0.7, markers=True),
    Temperament(0.14, slopes=2.3, bends=2, text=2, former=2.3, anew=0.02, sharpens=0),
    Temperament(0.06, slopes=10, bends=1, text=2, directed=0.5, anew=0.01, sharpens=2),
    Temperament(0.08, slopes=200, bends=1, text=2, directed=0.5, sharpens=3),
    Temperament(0.04, slopes=3, bends=9, text=5, directed=0.5, anew=0.01, sharpens=2),
    Temperament(0.03, slopes=12, bends=36, text=15, directed=0.5, sharpens=5),
)
"""The usual one comes first."""


def general_prior(problem: Problem, encoding: Encoding, temperament: Temperament) -> Prior:
    lasting, seasonal, _, alone, means = np.array([EXPECTED[part] for part in encoding.parts]).T
    sizes = {
        Part.LEVEL: max(temperament.slopes, 1.0),
        Part.SLOPES: temperament.slopes,
        Part.BENDS: temperament.bends,
        Part.CATEGORIES: temperament.text,
        Part.ANCESTORS: temperament.text,
        Part.EARLIER: temperament.text,
        Part.FAILURE: temperament.text,
        Part.FORMER_SLOPES: temperament.former,
    }
    size = np.array([sizes.get(part, 1.0) for part in encoding.parts])
    scale = size**2 * np.array([_share(problem, encoding, part) for part in encoding.parts])
    mean = (means * size)[encoding.groups]
    mean[encoding.columns(Part.SLOPES)] = temperament.slopes * wished_slopes(problem, encoding)
    directed = np.where(wishes(problem)[: len(encoding.bends)] != 0, temperament.directed, 1.0)
    scale[encoding.groups[encoding.columns(Part.SLOPES)]] *= directed * (
        1.0 if problem.weights is None else OWN_WEIGHTS_TRUST
    )
    firmness = Firmness(
        np.array([list(Part).index(part) for part in encoding.parts]),
        np.array([EXPECTED[part].together for part in Part]),
        alone,
        FAMILY_FIRMNESS,
    )
    family = FAMILY_VARIANCE * (OWN_TO_FAMILY if len(encoding.pedigrees.linking) else 1)
    return Prior(encoding.groups, Variances(lasting * scale, seasonal * scale, family), firmness, mean)


def wished_slopes(problem: Problem, encoding: Encoding) -> Floats:
    slopes = encoding.columns(Part.SLOPES)
    return starting_weights(encoding.cohorts[-1].features[:, slopes], wishes(problem)[: len(slopes)])


def trait_share(encoding: Encoding) -> float:
    """More traits than usual share the same total variance."""
    return USUAL_TRAITS / max(len(encoding.bends), USUAL_TRAITS)


def _share(problem: Problem, encoding: Encoding, part: Part) -> float:
    if part in PER_TRAIT:
        return trait_share(encoding)
    counts = {Part.CATEGORIES: len(problem.text_columns), Part.EARLIER: len(problem.earlier_names)}
    return USUAL_TRAITS / max(counts.get(part, 0), USUAL_TRAITS)
