"""A model's contributions and its estimate of lines left, in a breeder's words."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from recommender.arrays import Floats
from recommender.models.explainer import Contributions, LinesLeft, Relative
from recommender.problem import Answers, series_of
from workflows.core.wording import counted
from workflows.ranking.further_reasons import NOTICEABLE, FurtherReasons
from workflows.ranking.training import RankingInputs

MOST_FOR, MOST_AGAINST = 3, 2
_TAIL = 0.35
"""The share of the cohort at either end that counts as high or low."""
_NAMED_RELATIVES = 2


class Reason(NamedTuple):
    text: str
    """Plain text, with the user's names in it."""
    weight: float
    """Its contribution: above 0 it speaks for the line, below 0 against it."""


def reasons(inputs: RankingInputs, answers: Answers, parts: Contributions) -> list[list[Reason]]:
    """For each of `parts.rows`, what speaks for the line and then what speaks against it, strongest first.

    `answers` are this selection's, settled and recent.
    """
    cohort = inputs.problem.candidates
    ordered = [np.sort(column[~np.isnan(column)]) for column in cohort.scores.T]
    verdicts = np.zeros(len(cohort), dtype=int)
    for row, accepted, _ in answers:
        verdicts[row] = 1 if accepted else -1
    further = FurtherReasons(inputs, answers, parts)

    def all_reasons(at: int, row: int) -> Iterator[Reason]:
        for trait, score, others, weight in zip(
            inputs.traits, cohort.scores[row], ordered, parts.traits[at].tolist(), strict=True
        ):
            if abs(weight) >= NOTICEABLE:
                yield Reason(_trait(trait.name, score, others), weight)
        if cohort.families[row] >= 0:
            family = inputs.problem.family_names[cohort.families[row]]
            members = np.flatnonzero(cohort.families == cohort.families[row])
            sibs = verdicts[members[members != row]]
            if sibs.any():
                fared = _better(parts.family[at])
                tally = f"{(sibs > 0).sum()} of {counted(int((sibs != 0).sum()), 'decided sib')} accepted"
                yield Reason(f"Family {family} has fared {fared} than expected: {tally}.", parts.family[at])
            yield Reason(f"Its sibs' traits speak {_side(parts.sibs[at])} it.", parts.sibs[at])
            size = f"Family {family} has {counted(len(members), 'line')} here"
            yield Reason(
                f"{size}, which tends to count {_side(parts.family_size[at])} a line.", parts.family_size[at]
            )
            if series := series_of(family):
                fared = f"have fared {_better(parts.series[at])} than their traits suggest"
                yield Reason(f"Families whose names begin with {series} {fared}.", parts.series[at])
        yield from (Reason(text, weight) for text, weight in further.of(at, row) if text)
        yield Reason(_markers(inputs, parts.relatives[at], parts.markers[at] > 0), parts.markers[at])
        rating = "higher" if parts.other_models[at] > 0 else "lower"
        yield Reason(f"Further patterns in your decisions rank it {rating}.", parts.other_models[at])

    return [_strongest(all_reasons(at, row)) for at, row in enumerate(parts.rows.tolist())]


def lines_left_sentence(left: LinesLeft, unreviewed: int) -> str:
    """Empty while the decisions cannot support a count."""
    if not (unreviewed and left.supported):
        return ""
    among = f"of the {counted(unreviewed, 'unreviewed line')}"
    if left.high == 0:
        return f"You would probably accept none {among}."
    about = f"about {round(left.expected):,}" if round(left.expected) else "hardly any"
    return f"You would accept {about} {among} (80% range: {left.low:,} to {left.high:,})."


def _strongest(found: Iterator[Reason]) -> list[Reason]:
    ranked = sorted(
        (Reason(text, float(weight)) for text, weight in found), key=lambda each: -abs(each.weight)
    )
    in_favour = [reason for reason in ranked if reason.weight >= NOTICEABLE]
    against = [reason for reason in ranked if reason.weight <= -NOTICEABLE]
    return in_favour[:MOST_FOR] + against[:MOST_AGAINST]


def _trait(name: str, score: float, ordered: Floats) -> str:
    if np.isnan(score):
        return f"{name} is unknown, and judged from its other traits."
    # Ties count as ahead of the line, so a score that half the cohort shares is never "top 1%".
    top = (len(ordered) - ordered.searchsorted(score, "left")) / len(ordered)
    bottom = ordered.searchsorted(score, "right") / len(ordered)
    if min(top, bottom) <= _TAIL:
        level, end = ("high", "top") if top < bottom else ("low", "lowest")
        return f"{name} is {level} ({end} {math.ceil(100 * min(top, bottom))}%)."
    if abs(score) < 0.1:
        return f"{name} is near the cohort's average."
    side = "above" if score > 0 else "below"
    return f"{name} is {'a little ' * int(abs(score) < 0.4)}{side} the cohort's average."


def _markers(inputs: RankingInputs, relatives: tuple[Relative, ...], favourable: bool) -> str:
    verdict = "accepted" if favourable else "rejected"
    alike = [relative for relative in relatives if relative.accepted == favourable]
    if not alike:
        return f"Its markers lean toward lines you {verdict}."
    cohorts = [*inputs.history, inputs.candidates]
    names = dict.fromkeys(
        cohorts[relative.cohort].names[relative.row] for relative in alike[:_NAMED_RELATIVES]
    )
    closest = f"{len(alike)} of its {counted(len(relatives), 'closest decided relative')}"
    return f"Its markers resemble lines you {verdict}, such as {' and '.join(names)} ({closest})."


def _better(weight: float) -> str:
    return "better" if weight > 0 else "worse"


def _side(weight: float) -> str:
    return "for" if weight > 0 else "against"
