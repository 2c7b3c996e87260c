"""In any order of events, each acknowledged decision stands or was knowingly overruled."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from uuid import uuid4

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
from storage.backups import BackupReason
from storage.backups.restoring import restore
from storage.database import Database
from storage.formats.marked_up import read_marked_up
from storage.queries.selections import Decision
from tests.seasons import uncached
from tests.workbooks import mark_up
from tests.workflows.selections.reference import List, Step, Tab, Unsent, Workbook, agreed
from workflows.catalogue.cohorts import find_cohort, find_entry, load_cohort
from workflows.core.workspace import LocalOwner, ensure_programme
from workflows.exporting import returning
from workflows.exporting.files import EXPORTS
from workflows.importing.run import import_files
from workflows.review.delivery import database_key, deliver
from workflows.selections import deciding, lists, log
from workflows.shortlist import meeting

LINES, PEOPLE = "ABC", ("Ana", "Ben")
lines, people = st.sampled_from(LINES), st.sampled_from(PEOPLE)
verdicts = st.sampled_from(["accept", "reject", "hold"])
tabs = st.integers(0, 2)
# Mostly one list, so that people get in each other's way.
places = st.sampled_from([0, 0, 0, 1, -1])


class Season(RuleBasedStateMachine):
    def __init__(self, location, folder, moved):
        super().__init__()
        self.location, self.folder, self.moved = location, folder, moved
        self.workspace = ensure_programme(Database(location), LocalOwner())
        self.yields, self.workbook, self.backup, self.upheavals = {}, None, None, Counter()
        self.import_yields(dict.fromkeys(LINES, 1))
        started = [log.start(self.workspace.acting_as(name), self.cohort.info) for name in PEOPLE]
        self.lists = {each.uid: List() for each in started}
        self.tabs = [Tab("laptop", "Ana"), Tab("phone", "Ana"), Tab("office", "Ben")]
        for tab in range(3):
            self.look(tab, 0)

    def teardown(self):
        self.workspace.database.close()

    @property
    def cohort(self):
        return load_cohort(self.workspace, find_cohort(self.workspace, "2024").id)

    def pick(self, place):
        selection = log.list_selections(self.workspace)[place]
        return selection, self.lists[selection.lasting_uid]

    def find(self, selection):
        """As it is now; None if a restore has taken it away."""
        known = log.list_selections(self.workspace)
        return next((each for each in known if each.lasting_uid == selection.lasting_uid), None)

    @rule(yields=st.dictionaries(lines, st.integers(1, 9), min_size=1))
    def import_yields(self, yields):
        file = self.folder / "lines.csv"
        file.write_text("line,cohort,yield\n" + "".join(f"{line},2024,{y}.5\n" for line, y in yields.items()))
        import_files(self.workspace, [file])
        self.yields = self.yields | {line: value + 0.5 for line, value in yields.items()}

    @rule(user=people, place=places, line=lines, verdict=verdicts)
    def decide_by_command(self, user, place, line, verdict):
        (selection, model), cohort = self.pick(place), self.cohort
        arguments = self.workspace.acting_as(user), cohort, Decision(find_entry(cohort, line), verdict)
        if model.finished:
            with pytest.raises(UserError, match="is finished"):
                deciding.decide(*arguments, selection.name)
        else:
            deciding.decide(*arguments, selection.name)
            model.add(Step(uuid4().hex, user, {line: verdict}, self.yields))

    @rule(user=people, place=places)
    def undo(self, user, place):
        selection, model = self.pick(place)
        own = [step for step in model.steps if step.by == user]
        if own and not model.finished:
            log.undo(self.workspace.acting_as(user), selection)
            model.steps.remove(own[-1])
        else:
            with pytest.raises(UserError):
                log.undo(self.workspace.acting_as(user), selection)

    @rule(place=places, briefly=st.booleans())
    def finish_or_reopen(self, place, briefly):
        selection, model = self.pick(place)
        if not model.finished:
            log.finish(self.workspace, selection)
        model.finished = not (model.finished or briefly)
        if not model.finished:
            log.reopen(self.workspace, selection)

    @precondition(lambda self: len(self.lists) == 2)
    @rule(user=people)
    def hold_a_meeting(self, user):
        (hers, first), (his, second) = self.pick(0), self.pick(1)
        ours = meeting.begin(self.workspace.acting_as(user), meeting.compare(self.workspace, [hers, his]))
        self.lists[ours.uid] = model = List()
        if start := agreed(first.verdicts, second.verdicts):
            model.add(Step(uuid4().hex, "nobody", start, self.yields))

    @rule(tab=tabs, place=places)
    def look(self, tab, place):
        tab, (selection, model) = self.tabs[tab], self.pick(place)
        tab.selection, tab.seen = selection, log.load(self.workspace, selection.id).events[-1].uid
        tab.knows |= {step.id for step in model.steps}
        tab.yields, tab.version = self.yields, self.cohort.versions[-1]

    @rule(tab=tabs, keys=st.lists(st.tuples(lines, verdicts), min_size=1, max_size=3), online=st.booleans())
    def press_keys(self, tab, keys, online):
        at = self.tabs[tab]
        for line, verdict in keys:
            step = Step(uuid4().hex, at.user, {line: verdict}, at.yields, at.name)
            message = {"id": step.id, "kind": "mark", "name": line, "verdict": verdict, "sender": at.name}
            message |= {"database": database_key(self.workspace.database), "selection": at.selection.uid}
            message |= {"seen": at.seen, "dataVersion": at.version}
            at.outbox.append(Unsent(at.selection, message, step, set(at.knows)))
            at.knows.add(step.id)
        if online:
            self.connect(tab, answer_lost=False)

    @rule(tab=tabs, line=lines, rivals=st.permutations(["accept", "reject", "hold"]), applied=st.booleans())
    def cross_with_another_tab(self, tab, line, rivals, applied):
        """Chance alone seldom brings these steps together."""
        for each in (tab, tab - 1):
            self.look(each, 0)
        self.press_keys(tab, [(line, rivals[0])], online=False)
        self.press_keys(tab - 1, [(line, rivals[1])], online=True)
        self.connect(tab, answer_lost=False)
        if applied and self.tabs[tab].outbox:
            self.apply_held(self.tabs[tab], self.tabs[tab].outbox[-1])

    @rule(tab=tabs, answer_lost=st.booleans())
    def connect(self, tab, answer_lost):
        at = self.tabs[tab]
        for unsent in [each for each in at.outbox if not each.remedy]:
            if self.hand_in(unsent) and not answer_lost:
                at.outbox.remove(unsent)

    def hand_in(self, unsent):
        selection, step = self.find(unsent.selection), unsent.step
        if selection is None:
            return False
        model, ((line, verdict),) = self.lists[selection.lasting_uid], step.verdicts.items()
        receipt = deliver(self.workspace.acting_as(step.by), selection, [unsent.message])
        if refusal := receipt.refused.get(step.id):
            crowded = any(line in each.verdicts for each in model.steps)
            assert model.finished or crowded or selection.uid != unsent.selection.uid
            unsent.remedy = refusal.amendment, {each.id for each in model.steps}
            return False
        assert receipt.stored == [step.id]
        if step.id not in model.ever:
            standing = model.last_on(line)
            assert model.verdicts.get(line) in (None, verdict) or standing.id in unsent.knows
            model.finished &= "reopens" not in unsent.message
            # After a restore the values that the tab showed may be gone, and with them their version.
            model.add(replace(step, yields=None) if self.upheavals["restore"] else step)
        return True

    @precondition(lambda self: any(each.remedy for tab in self.tabs for each in tab.outbox))
    @rule(data=st.data(), applied=st.booleans())
    def settle(self, data, applied):
        held = [(tab, each) for tab in self.tabs for each in tab.outbox if each.remedy]
        tab, unsent = held[data.draw(st.integers(0, len(held) - 1))]
        if applied:
            self.apply_held(tab, unsent)
        else:
            tab.outbox.remove(unsent)

    def apply_held(self, tab, unsent):
        (amendment, shown), unsent.remedy = unsent.remedy or ({}, set()), ()
        unsent.message |= amendment
        unsent.knows |= shown if "seen" in amendment else set()
        if self.hand_in(unsent):
            tab.outbox.remove(unsent)

    @rule(place=places)
    def export(self, place):
        (selection, model), file = self.pick(place), self.folder / "list.xlsx"
        file.write_bytes(EXPORTS["workbook"].content(self.workspace, selection))
        code = str(read_marked_up(file).stamp)
        self.workbook = Workbook(selection, code, model.verdicts, self.yields, model.verdicts)

    @rule(
        cells=st.dictionaries(lines, verdicts | st.just("as it was"), min_size=1),
        overrule=st.sets(lines),
        meanwhile=st.dictionaries(lines, verdicts),
    )
    def write_and_bring_back(self, cells, overrule, meanwhile):
        if self.workbook is None:
            self.export(0)
        for line, verdict in meanwhile.items():
            self.decide_by_command("Ben", 0, line, verdict)
        book, file = self.workbook, self.folder / "list.xlsx"
        cells = {
            line: book.exported.get(line) if cell == "as it was" else cell for line, cell in cells.items()
        }
        book.unread |= {line for line, cell in cells.items() if cell != book.cells.get(line)}
        book.written_in |= book.unread
        book.cells = book.cells | cells
        mark_up(file, decision={line: cell or "not reviewed" for line, cell in cells.items()})
        selection = self.find(book.selection)
        if selection and not (model := self.lists[selection.lasting_uid]).finished:
            plan = returning.plan(self.workspace.acting_as("Ana"), selection, read_marked_up(file))
            self.judge(book, model, {change.line: change.conflict for change in plan.changes})
            returning.apply(self.workspace.acting_as("Ana"), plan, overrule)
            if taken := [each.line for each in plan.changes if not each.conflict or each.line in overrule]:
                said = {line: book.cells.get(line) for line in taken}
                seen = None if self.upheavals["restore"] else book.yields
                model.add(Step(uuid4().hex, "Ana", said, seen, book.code))
            book.unread = set()

    def judge(self, book, model, conflict_by_line):
        """A workbook lists all that is new in it, nothing else, and overturns unasked only what it knew."""
        brought = List([step for step in model.steps if step.source == book.code])
        for line in LINES:
            cell, now, earlier = book.cells.get(line), model.verdicts.get(line), brought.last_on(line)
            knew = earlier.verdicts[line] if earlier else book.exported.get(line)
            if line in conflict_by_line:
                assert line in book.written_in or earlier
                assert cell != now
                assert conflict_by_line[line] or now in (None, knew)
            else:
                assert line not in book.unread or cell in (now, knew)

    @precondition(lambda self: self.upheavals["restore"] < 2)
    @rule()
    def back_up_or_restore(self):
        if self.backup is None:
            path = self.workspace.database.back_up(BackupReason.DELETION).path
            self.backup = path, self.workspace.programme.name, deepcopy(self.lists), self.yields
            return
        path, name, kept, self.yields = self.backup
        restore(self.workspace.database.url, path)
        self.workspace, self.lists = (
            ensure_programme(self.workspace.database, LocalOwner(), name),
            deepcopy(kept),
        )
        self.upheavals["restore"] += 1

    @precondition(lambda self: not self.upheavals["move"] and any(each.steps for each in self.lists.values()))
    @rule()
    def move_in_an_archive(self):
        self.workspace = self.moved(self.workspace)
        self.upheavals["move"] += 1

    @rule()
    def restart(self):
        self.workspace.database.close()
        name = self.workspace.programme.name
        self.workspace = uncached(ensure_programme(Database(self.location), LocalOwner(), name))

    @invariant()
    def agrees(self):
        cohort = self.cohort
        states = lists.selections_of(self.workspace, cohort.info.id)
        assert dict(zip(cohort.names, cohort.values[:, 0], strict=True)) == self.yields
        assert [state.selection.lasting_uid for state in states] == list(self.lists)
        for state, model in zip(states, self.lists.values(), strict=True):
            decided = {
                row: state.of(entry) for entry, row in cohort.row_of.items() if state.of(entry).verdict
            }
            assert {cohort.names[row]: each.verdict for row, each in decided.items()} == model.verdicts
            assert state.finished == model.finished
            for row, standing in decided.items():
                if seen := model.last_on(cohort.names[row]).yields:
                    assert cohort.values_at(standing.event.data_version)[row, 0] == seen[cohort.names[row]]
        if len(states) > 2:
            assert [lists.list_among(states, name) for name in PEOPLE] == [states[-1]] * 2


def test_the_database_agrees_with_a_plain_model(new_location, database_kind, tmp_path, moved):
    runs = {"sqlite": 7, "postgresql": 2}[database_kind]
    run_state_machine_as_test(
        lambda: Season(new_location(database_kind), tmp_path, moved),
        settings=settings(max_examples=runs, stateful_step_count=50),
    )
