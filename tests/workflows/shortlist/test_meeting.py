import pytest

from recommender.errors import UserError
from recommender.problem import Answer
from storage.queries import selections
from storage.queries.selections import Decision
from tests.databases import on_sqlite
from workflows.review.ballot import PAGE, Ballot
from workflows.review.group import Group
from workflows.selections import history, log
from workflows.shortlist import meeting


@pytest.fixture
def sides(sheet, work):
    ana, ben = work(sheet.acting_as("Ana"), "2024", target=2), work(sheet.acting_as("Ben"), "2024", target=3)
    ana.decide("accept", "A", "B", "C", "D")
    ana.mark("F", "reject", reason="No seed")
    ben.mark("A", "accept", note="stiff straw", tags=["reserve"])
    ben.mark("B", "hold")
    ben.mark("C", "reject")
    ben.mark("F", "reject", reason="Yield")
    return ana, ben


def compared(sheet, sides):
    return meeting.compare(sheet, [each.selection for each in sides])


def named(cohort, rows_by_title):
    return ["".join(cohort.names[row] for row in rows) for rows in rows_by_title.values()]


def test_disagreements_come_first_and_agreements_start_the_programmes_list(sheet, sides):
    found = compared(sheet, sides)
    assert named(found.cohort, {title: group.rows for title, group in found.groups.items()}) == [
        "CB",
        "D",
        "A",
        "F",
    ]
    ours = meeting.begin(sheet, found)
    state = log.load(sheet, ours.id)
    first, last = (state.of(sides[0].entry(name)) for name in "AF")
    assert (first.verdict, first.note, first.tags) == ("accept", "Ben: stiff straw", ("reserve",))
    assert (last.reason, last.answer) == ("Yield", False)
    assert named(found.cohort, found.unsettled(state)) == ["CB", "D", "", ""]
    assert (ours.breeder, state.settings.target, meeting.meetings(sheet, ours.cohort_id)) == (None, 3, [ours])

    log.mark(sheet, ours, [Decision(sides[0].entry("C"), "accept")])
    log.finish(sheet, ours)
    assert sorted(history.decided(sheet.acting_as("Newcomer"), sides[0].info).answers) == [
        Answer(0, True),
        Answer(2, True),
        Answer(5, False),
    ]
    assert sides[1].of("C").verdict == "reject", "a meeting leaves each side as it was"


@on_sqlite
def test_a_change_of_mind_reopens_what_was_taken_over_as_agreed(sheet, sides):
    ours = meeting.begin(sheet, compared(sheet, sides))
    sides[1].mark("A", "reject")
    assert 0 in compared(sheet, sides).unsettled(log.load(sheet, ours.id))[meeting.DISAGREE]


@on_sqlite
def test_a_finished_meeting_stays_settled_when_a_breeder_decides_more(sheet, sides):
    ours = meeting.begin(sheet, compared(sheet, sides))
    log.mark(sheet, ours, [Decision(sides[0].entry(name), "reject") for name in "BCD"])
    log.finish(sheet, ours)
    sides[1].mark("A", "reject")
    sides[1].mark("E", "accept")

    def left():
        state = log.load(sheet, ours.id)
        return "".join(named(sides[0].cohort, meeting.held_for(sheet, state).unsettled(state)))

    assert left() == ""
    log.reopen(sheet, ours)
    assert left() == "AE"


def test_starting_a_meeting_is_all_or_nothing_and_happens_once(sheet, sides, monkeypatch):
    def append(connection, selection_id, event, subject, append=selections.append):
        if event.marks:
            raise OSError("the disk is full")
        return append(connection, selection_id, event, subject)

    with monkeypatch.context() as failing, pytest.raises(OSError, match="full"):
        failing.setattr(selections, "append", append)
        meeting.begin(sheet, compared(sheet, sides))
    assert len(log.list_selections(sheet)) == 2
    assert len({meeting.begin(sheet, compared(sheet, sides)).id for _ in range(2)}) == 1


@on_sqlite
def test_long_notes_are_taken_over_whole_and_destinations_must_agree(sheet, sides):
    for side in sides:
        side.mark("A", note="x" * 7000)
    sides[0].mark("A", destination="parent")
    standing = log.load(sheet, meeting.begin(sheet, compared(sheet, sides)).id).of(sides[0].entry("A"))
    assert (standing.note.count("x"), standing.verdict) == (14_000, None)


@on_sqlite
def test_the_targets_of_one_breeders_segments_add_up(sheet, work):
    segments = [work(sheet, "2024", name, target=2) for name in ("Red", "White")]
    assert meeting.usual_target(compared(sheet, segments)) == 4
    with pytest.raises(UserError, match="two or more selections"):
        compared(sheet, segments[:1] * 2)


@on_sqlite
def test_a_long_group_is_sent_a_page_at_a_time(filled, work):
    mine = work(filled, "2023")
    ballot = Ballot(mine.cohort, [Group("Empty", "", []), Group("All", "", list(range(3, 123)))])
    pages = [ballot.page(filled, mine.state, "All", number)["lines"] for number in (0, 1, 99)]
    assert len(pages[0]) == PAGE
    assert [line["name"] for page in pages for line in page] == mine.cohort.names[3:]
    assert ballot.page(filled, mine.state, "Gone", 1)["tab"] == "Empty"


@on_sqlite
def test_a_second_meeting_keeps_what_the_first_settled_until_someone_objects(sheet, sides, work):
    ana, ben = sides
    first = meeting.begin(sheet, compared(sheet, sides))
    a, b, c, d, e = map(ana.entry, "ABCDE")
    settled = [
        Decision(a, "reject", "No seed"),
        Decision(b, "accept", destination="retest"),
        Decision(c, "accept"),
        Decision(d, "reject"),
        Decision(e, "accept", note="seen in the field"),
    ]
    log.mark(sheet, first, settled)
    log.finish(sheet, first)
    ben.mark("D", "accept")
    cleo = work(sheet.acting_as("Cleo"), "2024")
    cleo.mark("C", "reject")
    found = compared(sheet, (ana, ben, cleo))
    state = log.load(sheet, meeting.begin(sheet, found).id)
    assert [state.of(each).verdict for each in (a, b, c, d, e)] == ["reject", "accept", None, None, "accept"]
    assert (state.of(a).answer, state.of(a).note) == (None, "Ben: stiff straw")
    assert (state.of(b).destination, state.of(e).note) == ("retest", "seen in the field")
    assert named(found.cohort, found.unsettled(state)) == ["C", "D", "", ""]


@on_sqlite
def test_one_undo_too_many_does_not_empty_a_meetings_list(sheet, sides):
    with pytest.raises(UserError, match="only 6 lines"):
        meeting.begin(sheet, compared(sheet, sides), 7)
    ours = meeting.begin(sheet, compared(sheet, sides))
    with pytest.raises(UserError, match="nothing to undo"):
        log.undo(sheet, ours)
    assert log.load(sheet, ours.id).with_verdict("accept") == [sides[0].entry("A")]


@on_sqlite
def test_a_meeting_goes_on_when_one_side_has_gone_with_its_import(sheet, sides):
    ana, ben = sides
    ours = meeting.begin(sheet, compared(sheet, sides))
    with sheet.write() as connection:
        selections.delete_selection(connection, ben.selection.id)
    state = log.load(sheet, ours.id)
    assert "".join(named(ana.cohort, meeting.held_for(sheet, state).unsettled(state))) == "BCD"
