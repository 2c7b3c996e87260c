"""Making the stored trials and plots what the imports say they are."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from storage.database import Connection
from storage.queries import plots, trial_results, trials
from storage.queries.plots import ListedPlots
from storage.queries.trials import TrialInfo
from workflows.importing.plots.identity import Identities
from workflows.importing.plots.pairing import PlotRows
from workflows.importing.plots.reach import imports_within_reach
from workflows.importing.plots.trials import ListedTrial, TrialDoubt


@dataclass(frozen=True, eq=False)
class DerivedPlots:
    listed: ListedPlots
    identities: Identities
    files: dict[int, list[ListedTrial]]
    doubts: dict[int, list[TrialDoubt]]
    """Both by import."""


def replay(connection: Connection, programme_id: int, added: int | None = None) -> DerivedPlots:
    """Trials and plots that stay keep their ids, and so whatever was left out of them.

    If nothing has changed but that one import was `added`, only the trials that it can touch are derived.
    """
    facts = plots.read_trial_listings(connection, programme_id)
    source = plots.imports_of_trial_listings(connection, programme_id)
    touched = imports_within_reach(added, ((source[at], facts[at]) for at in facts)) if added else set()
    listed = plots.read_listed_plots(connection, programme_id, touched)
    rows_of: dict[tuple[int, int], list[int]] = defaultdict(list)
    for row, key in enumerate(
        zip(*(listed.rows[n].tolist() for n in ("import_id", "trial_listing_id")), strict=True)
    ):
        rows_of[key].append(row)
    by_import = defaultdict(list)
    for (import_id, listing_id), rows in rows_of.items():
        by_import[import_id].append(ListedTrial(facts[listing_id], rows))
    identities = Identities(_comparable(listed))
    doubts = {import_id: identities.add_file(each) for import_id, each in by_import.items()}
    identities.finish()
    if _store(connection, programme_id, listed, identities) or not added:
        trials.delete_unlisted(connection, programme_id)
    return DerivedPlots(listed, identities, by_import, doubts)


def _comparable(listed: ListedPlots) -> PlotRows:
    column_of = {label: at for at, label in enumerate(sorted({each.label for each in listed.traits}))}
    values = np.full((len(listed.rows), len(column_of)), np.nan)
    for each in listed.traits:
        rows = each.observations.plots
        values[rows, column_of[each.label]] = each.observations.column(len(values))[rows]
    return PlotRows(listed.places(), values)


def _store(connection: Connection, programme_id: int, listed: ListedPlots, identities: Identities) -> bool:
    """True if a plot or a trial has lost all of its rows."""
    old_plot, old_trial = (listed.rows[name].tolist() for name in ("plot_id", "trial_id"))
    # Here a plot goes by its first row, and a trial by its place in the list.
    trial_of = {plot: at for at, trial in enumerate(identities.trials) for plot in trial.plots}
    placed = sorted(identities.plot_of.items())
    plot_links = [(plot, old_plot[row]) for row, plot in placed if old_plot[row]]
    trial_links = list(
        dict.fromkeys((trial_of[plot], old_trial[row]) for row, plot in placed if old_trial[row])
    )

    trial_ids, stored = _inherited(trial_links), set(trials.list_trials(connection, programme_id))
    for at, facts in enumerate(trial.facts for trial in identities.trials):
        info = TrialInfo(
            trial_ids.get(at, 0), facts.name, facts.likely_year, facts.location, facts.stage, facts.design
        )
        if info not in stored:
            trial_ids[at] = trials.save_trial(connection, programme_id, info)

    plot_ids, was_in = _inherited(plot_links), dict(zip(old_plot, old_trial, strict=True))
    now_in = {plot_id: trial_ids[trial_of[plot]] for plot, plot_id in plot_ids.items()}
    trials.move_plots(connection, {plot: trial for plot, trial in now_in.items() if trial != was_in[plot]})
    new = sorted(trial_of.keys() - plot_ids.keys())
    plot_ids.update(
        zip(new, trials.add_plots(connection, [trial_ids[trial_of[p]] for p in new]), strict=True)
    )

    now = {row: plot_ids[plot] for row, plot in placed}
    keys = enumerate(zip(listed.rows["import_id"].tolist(), listed.rows["position"].tolist(), strict=True))
    plots.point_listings(
        connection, [(*key, now.get(row)) for row, key in keys if now.get(row, 0) != old_plot[row]]
    )
    _pass_on_exclusions(
        connection, programme_id, _heirs(trial_links, trial_ids), _heirs(plot_links, plot_ids)
    )
    return bool({*old_plot} - {0, *plot_ids.values()} or {*old_trial} - {0, *trial_ids.values()})


def _inherited(links: Iterable[tuple[int, int]]) -> dict[int, int]:
    """From pairs of a thing and an id that one of its rows had: the first free id of each thing."""
    ids: dict[int, int] = {}
    taken = set()
    for thing, old in links:
        if thing not in ids and old not in taken:
            ids[thing] = old
            taken.add(old)
    return ids


def _heirs(links: Sequence[tuple[int, int]], ids: dict[int, int]) -> dict[int, set[int]]:
    """For an id whose rows have been split up or joined to others, the other ids that they have now."""
    heirs = defaultdict(set)
    for thing, old in links:
        if ids[thing] != old:
            heirs[old].add(ids[thing])
    return heirs


def _pass_on_exclusions(
    connection: Connection, programme_id: int, of_trials: dict[int, set[int]], of_plots: dict[int, set[int]]
) -> None:
    trial_results.pass_on_answers(connection, of_trials, of_plots)
    whole = trials.read_trials_left_out(connection, programme_id)
    trials.leave_out(
        connection,
        [each._replace(trial_id=heir) for each in whole for heir in of_trials.get(each.trial_id, ())],
    )
    single = trials.read_observations_left_out(connection, programme_id)
    trials.leave_out(
        connection,
        [each._replace(plot_id=heir) for each in single for heir in of_plots.get(each.plot_id, ())],
    )
