"""From what each file said, in the order of importing, to the trials and plots that there are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from storage.formats.plots.records import TrialFacts
from storage.formats.words import folded
from workflows.importing.plots.fingerprints import Fingerprint
from workflows.importing.plots.pairing import Pairing, Pairs, PlotRows
from workflows.importing.plots.trials import (
    FoundTrial,
    ListedTrial,
    TrialDoubt,
    naming_of,
    same_study,
    says_more,
    years_differ,
)

_RANK = {"same": 3, "mixed": 2, "unknown": 1, "different": 0}


class Identities:
    """Give it each file in turn, and then `finish`."""

    def __init__(self, rows: PlotRows) -> None:
        self.rows = rows
        self.trials: list[FoundTrial] = []
        self.plot_of: dict[int, int] = {}
        """From each row to its plot's first. A row that names no line and finds no plot is absent."""
        self._by_name: dict[str, FoundTrial] = {}
        self._waiting: list[ListedTrial] = []

    def add_file(self, listed_trials: Sequence[ListedTrial]) -> list[TrialDoubt]:
        # Whatever one file tells apart is different.
        earlier, doubts = self.trials.copy(), []
        for listed in listed_trials:
            own_name = ""
            if self.rows.places[listed.rows[0]].line is None:
                unsure = self._join(listed, earlier)
                self._waiting.append(listed)
            elif unsure := self._add(listed, earlier):
                own_name = self.trials[-1].facts.name
            if unsure:
                doubts.append(TrialDoubt(listed, [trial.facts.name for trial in unsure], own_name))
        self.trials = [trial for trial in self.trials if trial.experiments]
        return doubts

    def finish(self) -> None:
        """A harvest whose layout was removed finds its plots in the layout that came in its place."""
        for listed in self._waiting:
            if rows := [row for row in listed.rows if row not in self.plot_of]:
                self._join(replace(listed, rows=rows), self.trials)

    def _add(self, listed: ListedTrial, earlier: list[FoundTrial]) -> list[FoundTrial]:
        """Place rows that name their lines. Returns the trials that they may belong to instead."""
        namesake = self._named(listed.facts.name)
        if namesake and listed.facts.is_named:
            if listed.facts.year_is_assumed and not self._is_same_year(listed, namesake):
                facts = replace(listed.facts, year=None).in_year(listed.facts.year or 0)
                return self._add(replace(listed, facts=facts), earlier)
            self._enter(listed, namesake, listed.rows)
            return []
        possible = self._alike_in_values(listed, self._possible(listed, earlier), namesake)
        pairings = {trial: self._best(trial, listed.rows) for trial in possible}
        verdicts = {trial: self._is_same(listed, trial, pairing) for trial, pairing in pairings.items()}
        same = [trial for trial, verdict in verdicts.items() if verdict]
        same.sort(key=lambda trial: _strength(pairings[trial]), reverse=True)
        if tied := _tied({trial: pairings[trial] for trial in same}):
            same = []
        if len(same) == 1 and not self._is_part(listed, same[0], pairings[same[0]]):
            self._enter(listed, same[0], listed.rows)
            return []
        rows, moved = listed.rows, []
        for trial in same:
            before, rows = rows, self._take(trial, rows)[0]
            if says_more(listed.naming, trial.naming):
                moved += self._release(trial, {self.plot_of[row] for row in before if row in self.plot_of})
        if rows or moved:
            self.trials.append(own := FoundTrial(self._uniquely_named(listed.facts), listed.naming))
            self._plant(own, [], moved + rows)
            self._by_name[folded(own.facts.name)] = own
        return [] if same else tied or [trial for trial, verdict in verdicts.items() if verdict is None]

    def _is_same_year(self, listed: ListedTrial, trial: FoundTrial) -> bool:
        """A file may be named for another year than its trial, as a later download of it is."""
        if not years_differ(listed.facts, trial.facts):
            return True
        pairing = self._best(trial, listed.rows)
        return pairing.values == "same" or (pairing.by_id and pairing.values == "unknown")

    def _is_same(self, listed: ListedTrial, trial: FoundTrial, pairing: Pairing) -> bool | None:
        """Whether the rows are plots of a trial that they do not name. None where only the breeder knows."""
        if not self._is_same_year(listed, trial):
            return False
        namesake = folded(listed.facts.name) == folded(trial.facts.name)
        if pairing.by_id and (pairing.values != "different" or namesake or not listed.facts.is_named):
            return True
        if not pairing.covers:
            return False
        if namesake or pairing.values == "same":
            return True
        if pairing.values != "unknown":
            return None if pairing.values == "mixed" else False
        related = (listed.naming.keys() & trial.naming.keys()) - {"year"}
        if related and not says_more(listed.naming, trial.naming):
            return True
        if not self.rows.are_measured(listed.rows):
            return False
        if pairing.by_position and not self.rows.are_measured(trial.plots):
            return True
        return None if related or pairing.by_position else False

    def _is_part(self, listed: ListedTrial, trial: FoundTrial, pairing: Pairing) -> bool:
        """Whether the rows give a name to only some plots of a trial, which then had pooled several."""
        return says_more(listed.naming, trial.naming) and 2 * len(pairing.pairs) <= len(trial.plots)

    def _join(self, listed: ListedTrial, earlier: list[FoundTrial]) -> list[FoundTrial]:
        """Find the plots of rows that name no lines. Returns the trials that have an equal claim to them."""
        namesake = self._named(listed.facts.name)
        trials = [namesake] if namesake and listed.facts.is_named else self._possible(listed, earlier)
        pairings = {trial: self._best(trial, listed.rows) for trial in trials}
        order = sorted(
            trials, key=lambda trial: (trial is namesake, _strength(pairings[trial])), reverse=True
        )
        if namesake not in order and (tied := _tied({trial: pairings[trial] for trial in order})):
            return tied
        rows = listed.rows
        for trial in order:
            rows = self._take(trial, rows)[0]
        return []

    def _named(self, name: str) -> FoundTrial | None:
        trial = self._by_name.get(folded(name))
        return trial if trial and trial.experiments and folded(trial.facts.name) == folded(name) else None

    def _possible(self, listed: ListedTrial, trials: list[FoundTrial]) -> list[FoundTrial]:
        """Those that nothing in the file rules out."""
        if listed.facts.name_given:
            return []
        said = listed.naming.items()
        fitting = [
            trial
            for trial in trials
            if all(trial.naming.get(part, word) == word for part, word in said)
            or same_study(listed.facts, trial.facts)
        ]
        keys = self._keys(listed.rows) if fitting else set()
        return [trial for trial in fitting if not keys.isdisjoint(trial.keys)]

    def _alike_in_values(
        self, listed: ListedTrial, trials: list[FoundTrial], namesake: FoundTrial | None
    ) -> Iterator[FoundTrial]:
        own = Fingerprint.of(self.rows, listed.rows if trials else [])
        for trial in trials:
            trial.fingerprint = trial.fingerprint or Fingerprint.of(self.rows, trial.plots)
            if trial is namesake or not own.rules_out(trial.fingerprint):
                yield trial

    def _keys(self, rows: list[int]) -> set[object]:
        places = (self.rows.places[row] for row in rows)
        return {key for each in places for key in (each.line, each.name, each.outside_id, each.plot) if key}

    def _best(self, trial: FoundTrial, rows: list[int]) -> Pairing:
        return next(self._pairings(trial, rows), (None, self.rows.pair([], rows)))[1]

    def _pairings(self, trial: FoundTrial, rows: list[int]) -> Iterator[tuple[list[int], Pairing]]:
        """With each experiment, the closest first."""
        found = [(plots, self.rows.pair(plots, rows)) for plots in trial.experiments]
        return iter(sorted(found, key=lambda each: _strength(each[1]), reverse=True))

    def _take(self, trial: FoundTrial, rows: list[int]) -> tuple[list[int], list[int]]:
        """Join rows to the trial's plots. Returns the rest, and the experiment that took the first."""
        home: list[int] = []
        trial.fingerprint = None
        for plots, pairing in self._pairings(trial, rows):
            pairs: Pairs = self.rows.pair(plots, rows).pairs if home else pairing.pairs
            if pairs:
                trial.keys |= self._keys(list(pairs))
                self.rows.merge(pairs)
                self.plot_of |= pairs
                rows, home = [row for row in rows if row not in pairs], home or plots
        return rows, home

    def _enter(self, listed: ListedTrial, trial: FoundTrial, rows: list[int]) -> None:
        rest, home = self._take(trial, rows)
        self._plant(trial, home, rest)
        said = {name: value for name, value in vars(listed.facts).items() if value}
        renamed = says_more(listed.naming, trial.naming) or same_study(listed.facts, trial.facts)
        if not renamed or trial.facts.name_given or self._named(listed.facts.name):
            del said["name"]
        if listed.facts.year_is_assumed and trial.facts.likely_year:
            del said["year"]
        trial.facts = replace(trial.facts, **said)
        trial.naming, self._by_name[folded(trial.facts.name)] = naming_of(trial.facts), trial

    def _plant(self, trial: FoundTrial, experiment: list[int], plots: list[int]) -> None:
        if plots and not experiment:
            trial.experiments.append(experiment)
        experiment += plots
        self.plot_of.update(zip(plots, plots, strict=True))
        trial.keys |= self._keys(plots)

    @staticmethod
    def _release(trial: FoundTrial, plots: set[int]) -> list[int]:
        rest = ([plot for plot in experiment if plot not in plots] for experiment in trial.experiments)
        trial.experiments = list(filter(None, rest))
        return sorted(plots)

    def _uniquely_named(self, facts: TrialFacts) -> TrialFacts:
        name, count = facts.name, 1
        while self._named(name):
            name = f"{facts.name} ({(count := count + 1)})"
        return replace(facts, name=name)


def _strength(pairing: Pairing) -> tuple[bool, int, int]:
    return pairing.covers, _RANK[pairing.values], len(pairing.pairs)


def _tied(pairings: dict[FoundTrial, Pairing]) -> list[FoundTrial]:
    """The trials that claim the same rows with the same right as the first."""
    best = next(iter(pairings.values()), None)
    tied = [
        trial
        for trial, each in pairings.items()
        if best and _strength(each) == _strength(best) and each.pairs.keys() & best.pairs.keys()
    ]
    return tied if len(tied) > 1 else []
