"""Which trait and trials to analyse, and finding them by the names that a user gives."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from recommender.errors import UserError
from storage.formats import words
from storage.formats.plots.headers import short_name
from storage.formats.trait_headings import parse_heading
from workflows.catalogue.trials import TrialData, trial_data
from workflows.core.workspace import Workspace
from workflows.selections.scales import is_yield


@dataclass(frozen=True)
class TrialChoice:
    trait: str
    """A label among those of `trial_data(workspace).traits`."""
    trial_ids: tuple[int, ...] = ()
    """By default, all that measured the trait."""
    spatial: bool = True
    pool_errors: bool = False
    """Give all trials one error variance and one block variance, as a one-stage model does."""


def choose(
    workspace: Workspace,
    trait: str,
    trials: Sequence[str] = (),
    years: Collection[int] = (),
    *,
    spatial: bool = True,
    pool_errors: bool = False,
) -> TrialChoice:
    """The trials with one of these names, if any are given, and of one of these years, if any are."""
    held = trial_data(workspace)
    label = find_trait(held, trait)
    measured = [held.trials[each] for each in trials_of(held, label)]
    known = sorted({each.year for each in measured if each.year})
    if unknown := set(years) - set(known):
        remedy = f"It was measured in {words.some(known, 30)}." if known else "No trial of it has a year."
        raise UserError(f"No trial of {words.some(sorted(unknown))} measured {label}. {remedy}")
    named = {find_trial(held, label, name) for name in trials}
    if outside := [held.trials[each].name for each in named if years and held.trials[each].year not in years]:
        raise UserError(f"{words.some(sorted(outside))} is not of the years chosen. Name trials or years.")
    chosen = named or {each.id for each in measured if each.year in years}
    return TrialChoice(label, tuple(sorted(chosen)), spatial, pool_errors)


def trials_of(held: TrialData, trait: str) -> list[int]:
    """The ids of those that measured the trait, by year and name."""
    found = held.layout["trial_id"][held.measured[trait].notna()].unique().tolist()
    return sorted(found, key=lambda each: (held.trials[each].year or 0, held.trials[each].name, each))


def years_of(held: TrialData, trait: str) -> list[int | None]:
    """Those in which the trait was measured, in order. None stands for the trials without a year."""
    return list(dict.fromkeys(held.trials[each].year for each in trials_of(held, trait)))


def choice_of_years(
    held: TrialData, trait: str, years: Collection[int | None], *, spatial: bool = True
) -> TrialChoice:
    """All of the trait's trials in these years, of which there must be some."""
    ids = sorted(each for each in trials_of(held, trait) if held.trials[each].year in years)
    return TrialChoice(trait, tuple(ids), spatial)


def traits_in_order(held: TrialData) -> list[str]:
    """Yield first, and then those that the most plots have."""
    counts = held.measured.count()
    return sorted(held.traits, key=lambda label: (not is_yield(label), -counts[label]))


def find_name(wanted: str, known: Sequence[str]) -> str | None:
    """By its exact name, or else, where that is unambiguous, in another case or without its code or unit."""
    for shortened in (str, short_name, lambda name: parse_heading(name).stem):
        if alike := [name for name in known if words.key(shortened(name)) == words.key(wanted)]:
            return wanted if wanted in alike else alike[0] if len(alike) == 1 else None
    # Plots go by their first file's heading, which may lack a unit that a later one states.
    heading = parse_heading(wanted)
    bare = [name for name in known if words.key(name) == words.key(heading.stem)]
    return bare[0] if len(bare) == 1 and not heading.estimate else None


def find_trait(held: TrialData, wanted: str) -> str:
    if not held.traits:
        raise UserError("The programme has no measured plots. Import a file of plots.")
    if found := find_name(wanted, list(held.traits)):
        return found
    problem = f"No plots have a trait named {wanted}" if wanted else "Name a trait"
    raise UserError(f"{problem}. Choose from: {words.some(map(short_name, held.traits), 40)}.")


def find_trial(held: TrialData, trait: str, wanted: str) -> int:
    ids = {held.trials[each].name: each for each in trials_of(held, trait)}
    if found := find_name(wanted, list(ids)):
        return ids[found]
    raise UserError(f"No trial named {wanted} measured {trait}. Choose from: {words.some(ids, 40)}.")
