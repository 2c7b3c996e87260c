"""Selecting without a screen."""

from uuid import uuid4

from storage.queries.selections import Decision
from workflows.catalogue.cohorts import find_cohort, find_entry, load_cohort
from workflows.ranking import ranking
from workflows.review.delivery import database_key
from workflows.selections import log, lookup
from workflows.selections.settings import Settings


class Work:
    """A selection, with lines called by name."""

    def __init__(self, workspace, cohort, name="", **settings):
        self.workspace, self.info = workspace, find_cohort(workspace, cohort)
        self.selection = log.start(
            workspace, self.info, Settings.usual(self.info.candidates, **settings), name
        )

    @property
    def cohort(self):
        return load_cohort(self.workspace, self.info.id)

    @property
    def state(self):
        return log.load(self.workspace, self.selection.id)

    def follow(self, workspace):
        """Go on in the database that the programme was moved to."""
        self.workspace, self.info = workspace, find_cohort(workspace, self.info.name)
        self.selection = lookup.final(workspace, self.info, self.selection.name)

    def entry(self, name):
        return find_entry(self.cohort, name)

    def mark(self, name, verdict=None, **more):
        return log.mark(self.workspace, self.selection, [Decision(self.entry(name), verdict, **more)])

    def decide(self, verdict, *names, **more):
        marks = [Decision(self.entry(name), verdict, **more) for name in names]
        return log.mark(self.workspace, self.selection, marks)

    def message(self, name, verdict=None, **more):
        """What a browser that has seen the log so far would send."""
        return {
            "id": uuid4().hex,
            "kind": "mark",
            "database": database_key(self.workspace.database),
            "selection": self.selection.uid,
            "sender": "one tab",
            "seen": self.state.events[-1].uid,
            "name": name,
            "verdict": verdict,
        } | more

    def of(self, name):
        return self.state.of(self.entry(name))

    def verdicts(self):
        cohort, standings = self.cohort, self.state.standings.items()
        return {cohort.names[cohort.row_of[entry]]: each.verdict for entry, each in standings if each.verdict}

    def change(self, **settings):
        log.change_settings(self.workspace, self.selection, **settings)

    def finish(self):
        log.finish(self.workspace, self.selection)

    def ranked(self):
        return ranking.undecided_table(self.state, ranking.rank(self.workspace, self.state)).rows

    def inputs(self):
        return ranking.learner_for(self.workspace, self.state).inputs
