"""What only the breeder knows of a file's plots, once they have been set beside the stored ones."""

from collections.abc import Collection
from dataclasses import replace
from itertools import count

import numpy as np

from storage.formats.contents import Hints, Question, Reply
from storage.formats.words import some
from workflows.importing.plots.deriving import DerivedPlots
from workflows.importing.plots.identity import Identities
from workflows.importing.plots.trials import ListedTrial, TrialDoubt

_FEWEST_VALUES = 6
_CONVERTED = 0.98
"""Values that correlate so closely with the earlier ones were converted or rounded, and not measured anew."""


def open_questions(derived: DerivedPlots, import_id: int, undated: Collection[str]) -> list[Question]:
    """`undated` names the trials that had no year before this import."""
    listed = derived.files[import_id]
    several = len(listed) > 1
    if doubts := derived.doubts[import_id]:
        return [_which_trial(doubts, "The plots are laid out like those of {}.", several)]
    doubts = [doubt for each in listed if (doubt := _overwritten(derived.identities, each, undated))]
    if not doubts:
        return []
    text = "Nearly all values differ from those stored for {}, and no year tells the two apart."
    question = _which_trial(doubts, text, several)
    # Another season is likelier than a correction of every value.
    return [replace(question, answers=question.answers[::-1])]


def _overwritten(found: Identities, listed: ListedTrial, undated: Collection[str]) -> TrialDoubt | None:
    """The rows may be another year's at the same site, if they leave nothing of the earlier values."""
    new, old = found.rows.values[listed.rows], found.rows.before[listed.rows]
    both = ~np.isnan(new + old)
    compared = [
        (new[rows, at], old[rows, at]) for at, rows in enumerate(both.T) if rows.sum() >= _FEWEST_VALUES
    ]
    varying = [pair for pair in compared if all(map(np.ptp, pair))]
    anew = [
        np.mean(ours != theirs) > 0.5 and np.corrcoef(ours, theirs)[0, 1] < _CONVERTED
        for ours, theirs in varying
    ]
    if listed.facts.name_given or 2 * sum(anew) <= len(anew):
        return None
    plot = found.plot_of[listed.rows[both.any(axis=1).argmax()]]
    name = next(trial.facts.name for trial in found.trials if plot in trial.plots)
    if listed.facts.likely_year and name not in undated:
        return None
    taken = {trial.facts.name for trial in found.trials}
    return TrialDoubt(listed, [name], next(own for n in count(2) if (own := f"{name} ({n})") not in taken))


def _which_trial(doubts: list[TrialDoubt], text: str, several: bool) -> Question:
    def answer(said: str, trials: list[str]) -> Reply:
        named = zip(doubts, trials, strict=True)
        return Reply(said, Hints(envs={doubt.listed.facts.name if several else "": t for doubt, t in named}))

    answers = []
    for turn in range(max(len(doubt.trials) for doubt in doubts)):
        trials = [doubt.trials[min(turn, len(doubt.trials) - 1)] for doubt in doubts]
        answers.append(answer(f"The plots of {some(trials, 3)}", trials))
    if all(doubt.own_name for doubt in doubts):
        answers.append(answer("Another trial", [doubt.own_name for doubt in doubts]))
    alike = some(dict.fromkeys(trial for doubt in doubts for trial in doubt.trials))
    return Question(f"{text.format(alike)} Which trial are they of?", answers)
