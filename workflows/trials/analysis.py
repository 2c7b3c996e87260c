"""Analysing a trait's trials. Each is fitted once, and again only when its plots change."""

from functools import partial

import pandas as pd

from recommender.errors import UserError
from recommender.threads import use_one_thread
from recommender.trials.series import SeriesFit, fit_series, gather
from recommender.trials.single import TrialFit, fingerprint, fit_trial, pooled
from storage.queries import traits
from workflows.catalogue.trials import trial_data
from workflows.core.cache import cache
from workflows.core.jobs import Work
from workflows.core.workspace import Workspace
from workflows.trials import stored, tables
from workflows.trials.choosing import TrialChoice, trials_of
from workflows.trials.results import TrialResults
from workflows.trials.screening import trait_plots

_INPUTS = ["line_id", "value", "family", "set", "rep", "block", "row", "col"]
_QUICK = 50_000
"""So many plots are fitted sooner than a worker starts. One with a position counts as ten."""


def stored_results(workspace: Workspace, choice: TrialChoice) -> TrialResults | None:
    """At once, if nothing needs fitting. Otherwise None: run `results_work`."""
    held: TrialResults | None = cache.get((TrialResults, workspace.place, choice), workspace.revision())
    if held:
        return held
    run = _AnalysisRun(workspace, choice)
    return run.finish([]) if run.is_stored else None


def results_work(workspace: Workspace, choice: TrialChoice) -> Work[TrialResults]:
    """A task for each trial that needs fitting, or none where they are quick. It stores what it fits."""
    run = _AnalysisRun(workspace, choice)
    waiting = [run.inputs[each] for each in run.unfitted]
    quick = sum(len(plots) + 9 * plots["row"].count() * choice.spatial for plots in waiting) < _QUICK
    return Work(
        [] if quick else [partial(fit_trial, plots, spatial=choice.spatial) for plots in waiting], run.finish
    )


def trial_results_of(workspace: Workspace, choice: TrialChoice) -> TrialResults:
    """The same, in this thread and however long it takes."""
    return stored_results(workspace, choice) or _AnalysisRun(workspace, choice).finish([])


class _AnalysisRun:
    """Reads all that it needs when it is made, so that its results are those of one state of the data."""

    def __init__(self, workspace: Workspace, choice: TrialChoice) -> None:
        self.workspace, self.choice, self.revision = workspace, choice, workspace.revision()
        held, screened = trial_data(workspace), trait_plots(workspace, choice.trait)
        ids = [each for each in trials_of(held, choice.trait) if each in (choice.trial_ids or [each])]
        if set(choice.trial_ids) - set(ids):
            raise UserError(f"A chosen trial no longer has values of {choice.trait}. Choose again.")
        self.trials = [held.trials[each] for each in ids]
        self.questions = [each for each in screened.questions if each.trial_id in ids]
        self.plots = screened.plots[screened.plots["trial_id"].isin(ids)]
        # A trial that is wholly in question is still described, in its own unit.
        whole = self.plots.groupby("trial_id")["in_question"].transform("all")
        fitted = self.plots[
            ~(self.plots["left_out"] | self.plots["slip"] | (self.plots["in_question"] & ~whole))
        ]
        rows, inputs = fitted.groupby("trial_id").indices, fitted[_INPUTS].rename(columns={"line_id": "line"})
        self.inputs = {each: inputs.iloc[rows[each]] for each in ids if each in rows}
        self.unused = (
            dict.fromkeys(set(ids) - set(self.inputs), "every plot is left out")
            | dict.fromkeys(self.plots["trial_id"][whole].unique().tolist(), "its unit is in question")
            | dict.fromkeys(held.trials_left_out[choice.trait], "left out")
        )
        self.used = [each for each in self.trials if each.id not in self.unused]
        self.checks = self.plots.loc[self.plots["is_check"], ["trial_id", "line_id"]].drop_duplicates()

        with workspace.read() as connection:
            known = traits.list_traits(connection, workspace.programme.id)
        self.trait = next(each for each in known if each.id == held.traits[choice.trait])
        self.keys = {each: fingerprint(plots, spatial=choice.spatial) for each, plots in self.inputs.items()}
        self.trial_fits = stored.trial_fits(workspace, self.trait.id, spatial=choice.spatial)
        self.found = self.trial_fits.read(ids)
        self.unfitted = [each for each, key in self.keys.items() if key not in self.found]

        made_from = [(each.id, self.keys[each.id], each.year, each.location) for each in self.used]
        kind = f"{self.trial_fits.kind} series of {len(ids)} from {ids[0]}"
        self.series_fits = stored.StoredFits(workspace, self.trait.id, kind, SeriesFit)
        self.series_key = stored.digest(self.checks, made_from, choice.pool_errors)
        self.series = self.series_fits.read(ids[-1:]).get(self.series_key)
        self.is_stored = not self.unfitted and bool(self.series or not self.used)

    def finish(self, made: list[TrialFit]) -> TrialResults:
        """`made` has a fit for each unfitted trial, or none."""
        use_one_thread()
        made = made or [fit_trial(self.inputs[each], spatial=self.choice.spatial) for each in self.unfitted]
        new = {each: (self.keys[each], fit) for each, fit in zip(self.unfitted, made, strict=True)}
        self.trial_fits.write(new)
        known, series = self.found | dict(new.values()), self.series
        fits = {each: known[key] for each, key in self.keys.items()}
        if self.used and not series:
            series = self._combine(fits)
            self.series_fits.write({self.trials[-1].id: (self.series_key, series)})
        records = self._records(fits)
        plots = tables.plot_table(self.plots, {each: rows.index for each, rows in self.inputs.items()}, fits)
        cells = tables.cell_table(records, plots, self.unused)
        results = TrialResults(
            choice=self.choice,
            trait=self.trait,
            trials=tables.trial_table(self.trials, self.unused, fits, plots, cells),
            plots=plots,
            cells=cells,
            lines=tables.line_table(cells, series, self.trait.direction),
            questions=self.questions,
            series=series,
            records=records[~records["trial"].isin(self.unused)],
        )
        return cache.put((TrialResults, self.workspace.place, self.choice), results, self.revision)

    def _combine(self, fits: dict[int, TrialFit]) -> SeriesFit:
        fits = {each.id: fits[each.id] for each in self.used}
        if self.choice.pool_errors:
            given = pooled(list(fits.values()))
            fits = {
                each: fit_trial(self.inputs[each], spatial=self.choice.spatial, given=given) for each in fits
            }
        return fit_series(self._records(fits))

    def _records(self, fits: dict[int, TrialFit]) -> pd.DataFrame:
        if not fits:
            raise UserError(f"Every plot of {self.choice.trait} in these trials is left out. Take some back.")
        trials = [each for each in self.trials if each.id in fits]
        records = gather(
            [fits[each.id] for each in trials],
            [each.location for each in trials],
            [each.year or float("nan") for each in trials],
        )
        records["trial"] = records["trial"].map(dict(enumerate(each.id for each in trials)))
        flagged = pd.MultiIndex.from_frame(records[["trial", "line"]]).isin(
            pd.MultiIndex.from_frame(self.checks)
        )
        return records.assign(is_check=flagged)
