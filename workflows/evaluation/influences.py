"""Everything that counts in a breeder's decisions, ranked by its whole effect and put in words."""

from dataclasses import dataclass
from enum import StrEnum

from recommender.preferences.effects import Effect, Source
from recommender.preferences.responses import Responses
from recommender.problem import Problem
from storage.formats.out.tables import Table
from workflows.ranking.further_reasons import NOTICEABLE
from workflows.ranking.text_columns import NO_REMARK

_NAMES = {
    Source.FAMILY: "Family",
    Source.PARENTS: "Parents",
    Source.MARKERS: "Markers",
    Source.FAILED: "Missing values",
    Source.SURENESS: "Accuracy of the values",
}
_GROUPS = {
    "traits": (Source.TRAIT, Source.EARLIER, Source.FAILED, Source.SURENESS),
    "text columns": (Source.TEXT,),
    "pedigree": (Source.FAMILY, Source.PARENTS),
    "markers": (Source.MARKERS,),
}


class Liking(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    WINDOW = "window"
    NONE = ""


@dataclass(frozen=True, eq=False)
class Influence:
    name: str
    effect: Effect
    liking: Liking
    """Of a trait."""
    preferred: str
    """What the breeder prefers, in a few words; empty where that is not clear."""


def influences(problem: Problem, traits: list[str], found: Responses, untaught: list[str]) -> list[Influence]:
    """The strongest first, without the traits whose weights are only the model's start."""
    described = (_described(problem, traits, found, effect) for effect in found.effects)
    return [each for each in described if each.effect.source != Source.TRAIT or each.name not in untaught]


def shares(known: list[Influence]) -> dict[str, float]:
    """Of the differences between candidates, the share that each kind of data makes, if it makes any."""
    variances = {
        group: sum(each.effect.size**2 for each in known if each.effect.source in sources)
        for group, sources in _GROUPS.items()
    }
    return {group: variance / sum(variances.values()) for group, variance in variances.items() if variance}


def influence_table(known: list[Influence]) -> Table:
    return Table(
        ["rank", "name", "kind", "effect", "preferred"],
        [
            [place, each.name, each.effect.source.value, round(each.effect.size, 4), each.preferred]
            for place, each in enumerate(known, start=1)
        ],
    )


def level_name(level: str) -> str:
    return "(blank)" if level == NO_REMARK else level


def _described(problem: Problem, traits: list[str], found: Responses, effect: Effect) -> Influence:
    column, clear = effect.column, effect.size >= NOTICEABLE
    if effect.source == Source.TEXT:
        best = level_name(found.levels[column].levels[0]) if clear else ""
        return Influence(problem.text_columns[column].name, effect, Liking.NONE, best)
    if effect.source == Source.EARLIER:
        return Influence(f"{problem.earlier_names[column]}, last stage", effect, Liking.NONE, "")
    if effect.source != Source.TRAIT:
        return Influence(_NAMES[effect.source], effect, Liking.NONE, "")
    curve, weight = found.curves[column], found.weights[column]
    if clear and curve and (window := curve.window):
        return Influence(traits[column], effect, Liking.WINDOW, _range(*window))
    sure = clear and abs(weight) > found.margins[column]
    liking = (Liking.HIGHER if weight > 0 else Liking.LOWER) if sure else Liking.NONE
    return Influence(traits[column], effect, liking, liking.value)


def _range(low: float, high: float) -> str:
    places = next((places for places in range(8) if (high - low) * 10**places >= 4), 2)
    ends = dict.fromkeys(f"{end:z.{places}f}" for end in (low, high))
    return f"about {' to '.join(ends)}"
