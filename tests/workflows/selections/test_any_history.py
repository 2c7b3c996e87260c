"""Whatever a breeder does, in whatever order, the database agrees with a list kept on the side."""

from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from recommender.errors import UserError
from storage.database import Database
from storage.queries.selections import Decision
from tests.seasons import uncached
from workflows.catalogue.cohorts import find_cohort, find_entry, load_cohort
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.importing.run import import_files
from workflows.review.delivery import deliver
from workflows.selections import log

LINES = "ABCDEF"
verdicts = st.sampled_from(["accept", "reject", "hold"])
numbers = count()


class Season(RuleBasedStateMachine):
    def __init__(self, location, folder):
        super().__init__()
        self.location, self.file, self.name = location, folder / "lines.csv", f"Programme {next(numbers)}"
        self.workspace = ensure_programme(Database(location), LocalOwner(), self.name)
        # The model: each line's yield, and the decisions in force with the yield that each one saw.
        self.yields, self.steps, self.finished = {}, [], False
        self.sent = []
        self.import_lines({"A": 1, "B": 2, "C": 3})
        self.selection = log.start(self.workspace, find_cohort(self.workspace, "2024"))

    def teardown(self):
        self.workspace.database.close()

    @property
    def cohort(self):
        return load_cohort(self.workspace, self.selection.cohort_id)

    @rule(yields=st.dictionaries(st.sampled_from(LINES), st.integers(1, 9), min_size=1))
    def import_lines(self, yields):
        self.file.write_text(
            "line,cohort,yield\n" + "".join(f"{line},2024,{y}.5\n" for line, y in yields.items())
        )
        import_files(self.workspace, [self.file])
        self.yields |= {line: value + 0.5 for line, value in yields.items()}

    @precondition(lambda self: not self.finished)
    @rule(data=st.data(), verdict=verdicts, in_browser=st.booleans())
    def decide(self, data, verdict, in_browser):
        self.record(data.draw(st.sampled_from(sorted(self.yields))), verdict, in_browser)

    @precondition(lambda self: self.steps and not self.finished)
    @rule(data=st.data(), verdict=verdicts)
    def change(self, data, verdict):
        self.record(data.draw(st.sampled_from(self.steps))[0], verdict, in_browser=False)

    def record(self, line, verdict, in_browser):
        entry = find_entry(self.cohort, line)
        if in_browser:
            seen = log.load(self.workspace, self.selection.id).events[-1].uid
            event = {"id": str(len(self.sent)), "kind": "mark", "name": line, "verdict": verdict}
            self.sent.append(event | {"seen": seen})
            assert deliver(self.workspace, self.selection, self.sent[-1:]).stored == [event["id"]]
        else:
            log.mark(self.workspace, self.selection, [Decision(entry, verdict)])
        self.steps.append((line, verdict, self.yields[line]))

    @precondition(lambda self: self.sent)
    @rule()
    def send_everything_again(self):
        assert not deliver(self.workspace, self.selection, self.sent).refused

    @rule()
    def undo(self):
        if self.steps and not self.finished:
            log.undo(self.workspace, self.selection)
            self.steps.pop()
        else:
            with pytest.raises(UserError):
                log.undo(self.workspace, self.selection)

    @rule()
    def finish_or_reopen(self):
        if self.finished:
            with pytest.raises(UserError, match="is finished"):
                log.mark(self.workspace, self.selection, [Decision(find_entry(self.cohort, "A"), "accept")])
        (log.reopen if self.finished else log.finish)(self.workspace, self.selection)
        self.finished = not self.finished

    @rule()
    def restart(self):
        self.workspace.database.close()
        self.workspace = uncached(ensure_programme(Database(self.location), LocalOwner(), self.name))

    @invariant()
    def agrees(self):
        cohort, state = self.cohort, log.load(self.workspace, self.selection.id)
        assert dict(zip(cohort.names, cohort.values[:, 0], strict=True)) == self.yields
        stored = {
            cohort.names[row]: (standing.verdict, cohort.values_at(standing.event.data_version)[row, 0])
            for entry, row in cohort.row_of.items()
            if (standing := state.of(entry)).verdict
        }
        assert stored == {line: (verdict, seen) for line, verdict, seen in self.steps}
        assert state.finished == self.finished


def test_the_database_agrees_with_a_trivial_model(database, tmp_path):
    run_state_machine_as_test(
        lambda: Season(database.name, tmp_path), settings=settings(max_examples=15, stateful_step_count=30)
    )
