"""Which trial each row of a table of plots is of."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from recommender.errors import UserError
from storage.formats.plots.records import TrialFacts, dated
from storage.formats.words import some, year_in

_TRIAL_IN_ID = re.compile(r"(.+?)[-_]rep\d+[-_]")
"""Breedbase names a plot trial_rep1_line_101."""
_EXPORT = re.compile(r"(\d{4})(?:-\d\d){5}_(.+)_(?:table|database)(?: ?\(\d+\))?")
"""Field Book names a file after the time of exporting and the field."""


def trials_in_ids(ids: list[str]) -> list[str]:
    """Each plot's trial, if every id begins with one."""
    trials = [found[1] for name in ids if (found := _TRIAL_IN_ID.match(name))]
    return trials if len(trials) == len(ids) else []


def name_trials(
    cells: Mapping[str, list[str]], file: str, source: str | None
) -> tuple[list[str], dict[str, TrialFacts]]:
    """Each row's trial, named so that no two sites or years share one; and what is said of each.

    `cells` are by role, with the trials' outside ids under "trial_id".
    """
    stem = PurePath(file.removesuffix(".gz")).stem
    export = _EXPORT.fullmatch(stem)
    places = list(zip(cells["env"], cells["location"], cells["year"], cells["trial"], strict=True))
    last_row = {place: row for row, place in enumerate(places)}
    locations: dict[str, set[str]] = defaultdict(set)
    for env, location, _, _ in last_row:
        locations[env] |= {location} - {""}

    names, trials = {}, dict[str, TrialFacts]()
    for place, row in last_row.items():
        env, location, season, trial = place
        # Trials at one site and season lie in different fields, and BMS numbers them from 1 in every book.
        experiment = "" if env else f"{stem} {trial}" if trial.isdigit() and not location else trial
        several = len(locations[env]) > 1
        stated = "_".join(filter(None, [env, location * several] if env else [location, experiment]))
        name = stated or (export[2] if export else stem)
        name = dated(name, season or (export[1] if export and not stated else ""))
        year = (
            year_in(season) or year_in(stated) or (int(season) if re.fullmatch(r"\d{1,4}", season) else None)
        )
        if stated and season not in ("", str(year)):
            # Two seasons of one year are two experiments.
            experiment = f"{experiment} {season}".strip()
        said = {
            "env": env,
            "location": location,
            "experiment": experiment,
            "outside_id": cells["trial_id"][row],
        }
        said |= {"stage": cells["stage"][row], "design": cells["design"][row]}
        names[place] = name
        facts = trials.get(name) or TrialFacts(name, year=year, source=source)
        trials[name] = replace(facts, **{part: word for part, word in said.items() if word})  # type: ignore[arg-type]
    return [names[place] for place in places], trials


def as_told(trials: dict[str, TrialFacts], told: Mapping[str, str], label: str) -> dict[str, TrialFacts]:
    """With the names that the breeder gave. They stay under those that the file gave."""
    if "" in told and len(trials) > 1:
        raise UserError(f"{label} holds the trials {some(trials)}. Say which of them {told['']} is.")
    renamed = dict(trials)
    for name, given in told.items():
        # With a year that was given too, the name has grown by it.
        found = [own for own in trials if own == name] or [
            own for own in trials if not name or name.startswith(f"{own}_")
        ]
        if not found or not given:
            raise UserError(
                f'{label} has no trial "{name}", or it was given no name. Its trials: {some(trials, 20)}.'
            )
        renamed[found[0]] = replace(trials[found[0]], name=given, name_given=True)
    return renamed
