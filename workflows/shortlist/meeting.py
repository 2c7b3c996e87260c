"""Settling several selections of one cohort into one list, which is the programme's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from recommender.errors import UserError
from storage.queries.cohort_data import CohortData
from storage.queries.cohorts import CohortInfo
from storage.queries.selections import Decision, EventKind, Selection, Verdict, free_name
from workflows.catalogue.cohorts import load_cohort
from workflows.core.workspace import Workspace
from workflows.review.group import Group
from workflows.selections import adjusting, lists, log, lookup
from workflows.selections.settings import Settings
from workflows.selections.state import AGREED_BY_SIDES, Standing, State, fold

DISAGREE, SOME, AGREED, REJECTED = "Disagree", "Wanted by some", "All accept", "Rejected"
_EXPLANATIONS = {
    DISAGREE: "Decided differently. Lines that one accepts and another rejects come first.",
    SOME: "Accepted or held by whoever reviewed them, and rejected by nobody.",
    AGREED: "Accepted in every selection. They start on the list, unless a meeting has decided otherwise.",
    REJECTED: "Rejected by everyone who reviewed them. They start as rejected.",
}
_UNANIMOUS = {AGREED: Verdict.ACCEPT, REJECTED: Verdict.REJECT}


@dataclass(frozen=True, eq=False)
class Meeting:
    cohort: CohortData
    sides: list[State]
    groups: dict[str, Group]
    """By title, disagreements first. A line that nobody has decided is in none."""

    def standings(self, row: int) -> list[Standing]:
        return [side.of(self.cohort.entry_ids[row]) for side in self.sides]

    def unsettled(self, settled: State) -> dict[str, list[int]]:
        """Each group's rows that the meeting has yet to decide.

        What was taken over as agreed is open again once a colleague has changed their mind.
        """

        def is_open(title: str, standing: Standing) -> bool:
            return not standing.verdict or (_agreed(standing) and standing.verdict != _UNANIMOUS.get(title))

        entries = self.cohort.entry_ids.tolist()
        return {
            title: [row for row in group.rows if is_open(title, settled.of(entries[row]))]
            for title, group in self.groups.items()
        }


def compare(workspace: Workspace, selections: Sequence[Selection]) -> Meeting:
    """The selections side by side, as they stand now."""
    if len({each.id for each in selections}) < 2 or len({each.cohort_id for each in selections}) > 1:
        raise UserError("A meeting needs two or more selections of one cohort.")
    sides = [log.load(workspace, each.id) for each in selections]
    return _compared(load_cohort(workspace, selections[0].cohort_id), sides)


def held_for(workspace: Workspace, settled: State) -> Meeting | None:
    """The meeting whose list this is. Once finished, it keeps its sides as they stood at its end."""
    sides = [log.load(workspace, each.id) for each in joined(workspace, settled)]
    # One side is enough: the other may have gone with its import.
    if not sides:
        return None
    if settled.finished:
        end = max(event.id for event in settled.events if event.kind == EventKind.FINISH)
        sides = [fold(side.selection, [event for event in side.events if event.id < end]) for side in sides]
    return _compared(load_cohort(workspace, settled.selection.cohort_id), sides)


def usual_sides(workspace: Workspace, cohort: CohortInfo) -> list[Selection]:
    """Every breeder's selections; where there is only one, the imported decisions too."""
    known = log.list_selections(workspace, cohort.id)
    own = [each for each in known if each.breeder]
    return own if len(own) > 1 else [each for each in known if each.breeder or each.import_id]


def sides_named(workspace: Workspace, cohort: CohortInfo, names: Sequence[str]) -> list[Selection]:
    """Each name is a breeder's or a selection's."""
    known, sides = log.list_selections(workspace, cohort.id), []
    for name in names:
        theirs = [each for each in known if (each.breeder or "").casefold() == name.casefold()]
        sides += theirs or [lookup.final(workspace, cohort, name)]
    return list(dict.fromkeys(sides))


def _compared(cohort: CohortData, sides: list[State]) -> Meeting:
    found: dict[str, list[tuple[bool, int, float, int]]] = {title: [] for title in _EXPLANATIONS}
    for entry in set[int]().union(*(side.standings for side in sides)):
        row, verdicts = cohort.row_of[entry], [side.of(entry).verdict for side in sides]
        title = _title([side.of(entry) for side in sides])
        promise = max(side.of(entry).shown_index or 0 for side in sides)
        if any(verdicts) and not cohort.is_check[row]:
            opposed = Verdict.ACCEPT in verdicts and Verdict.REJECT in verdicts
            found[title].append((not opposed, -verdicts.count(Verdict.ACCEPT), -promise, row))
    groups = {
        title: Group(title, _EXPLANATIONS[title], [row for *_, row in sorted(rows)])
        for title, rows in found.items()
    }
    return Meeting(cohort, sides, groups)


def begin(
    workspace: Workspace, meeting: Meeting, target: int | None = None, shown_as: Settings | None = None
) -> Selection:
    """Start the programme's list with what all agree on, and with everybody's notes and tags.

    If a meeting of the same selections is under way, that one is returned, so two people join one meeting.
    What an earlier meeting settled stands, unless a side has spoken against it that was not heard then.
    The base and the traits on show are those of `shown_as`.
    """
    cohort, ids = meeting.cohort.info, [side.selection.id for side in meeting.sides]
    adjusting.check_target(cohort, target or 0)
    with workspace.write() as connection:
        known = log.lock_cohort(workspace, connection, cohort.id)
        held = [state for each in known if not each.breeder and (state := log.load(workspace, each.id)).joins]
        if held and not held[-1].finished and set(held[-1].joins) == set(ids):
            return held[-1].selection
        sides = {side: log.Writer(workspace, connection, side).state for side in sorted(ids)}
        meeting = _compared(meeting.cohort, [sides[side] for side in ids])
        settled = {mark.entry_id: mark for mark in _settled_in(held[-1], meeting)} if held else {}
        agreed = [
            mark
            for title, group in meeting.groups.items()
            for row in group.rows
            if (mark := _taken_over(meeting, row, _UNANIMOUS.get(title))) != Decision(mark.entry_id)
            and mark.entry_id not in settled
        ]
        earlier = [mark for mark in settled.values() if mark != Decision(mark.entry_id)]
        name = free_name(connection, cohort.id, "Meeting")
        settings = Settings(target or usual_target(meeting))
        settings = settings.showing_like(shown_as or settings)
        writer = log.begin(workspace, connection, cohort, settings, name, own=False)
        writer.add(EventKind.MEETING, detail={"selections": ids})
        for marks in filter(None, (agreed, earlier)):
            writer.add(EventKind.MARK, marks=tuple(marks), detail={AGREED_BY_SIDES: marks is agreed})
    return writer.state.selection


def usual_target(meeting: Meeting) -> int:
    """One breeder's selections are segments, whose targets add up. Colleagues select toward the same one."""
    by_breeder: dict[str | None, int] = {}
    for side in meeting.sides:
        by_breeder[side.selection.breeder] = by_breeder.get(side.selection.breeder, 0) + side.settings.target
    return min(max(by_breeder.values()), meeting.cohort.info.candidates)


def joined(workspace: Workspace, state: State) -> list[Selection]:
    """The selections that this one settles; none unless it is a meeting's list."""
    known = log.list_selections(workspace, state.selection.cohort_id)
    return [each for each in known if each.id in state.joins]


def meetings(workspace: Workspace, cohort_id: int) -> list[Selection]:
    """The cohort's meeting lists, oldest first."""
    return [each.selection for each in lists.selections_of(workspace, cohort_id) if each.joins]


def _title(standings: list[Standing]) -> str:
    verdicts = [each.verdict for each in standings]
    given = set(verdicts) - {None}
    if len(given) > 1 or len({each.destination for each in standings} - {None}) > 1:
        return DISAGREE
    if given == {Verdict.REJECT}:
        return REJECTED
    return AGREED if set(verdicts) == {Verdict.ACCEPT} else SOME


def _taken_over(meeting: Meeting, row: int, verdict: Verdict | None) -> Decision:
    standings = meeting.standings(row)
    notes = [
        f"{side.selection.breeder or side.selection.name}: {standing.note}"
        for side, standing in zip(meeting.sides, standings, strict=True)
        if standing.note
    ]
    tags = list(dict.fromkeys(tag for standing in standings for tag in standing.tags))
    note = "\n".join(notes)
    mark = Decision(int(meeting.cohort.entry_ids[row]), note=note or None, tags=tags or None)
    if not verdict:
        return mark
    # A rejection trains if anybody made it on merit.
    decider = min((each for each in standings if each.verdict), key=lambda each: each.answer is None)
    if decider.reason:
        mark = mark._replace(reason=decider.reason, merit=decider.merit)
    return mark._replace(verdict=verdict, destination=decider.destination)


def _agreed(standing: Standing) -> bool:
    return standing.event is not None and standing.event.detail.get(AGREED_BY_SIDES, False)


def _settled_in(earlier: State, meeting: Meeting) -> Iterator[Decision]:
    """A mark for each line that the earlier meeting decided itself; without a verdict if it is open again."""
    for entry, then in earlier.standings.items():
        row = meeting.cohort.row_of[entry]
        if then.event is None or _agreed(then) or meeting.cohort.is_check[row]:
            continue
        standings = meeting.standings(row)
        said = _taken_over(meeting, row, None)
        notes = dict.fromkeys([*then.note.splitlines(), *(said.note or "").splitlines()])
        tags = list(dict.fromkeys([*then.tags, *(said.tags or ())]))
        mark = Decision(entry, note="\n".join(notes) or None, tags=tags or None)
        contested = any(
            now.event
            and (now.verdict, now.destination) != (then.verdict, then.destination)
            and (side.selection.id not in earlier.joins or now.event.id > then.event.id)
            for side, now in zip(meeting.sides, standings, strict=True)
        )
        if then.reason and not contested:
            mark = mark._replace(reason=then.reason, merit=then.merit)
        yield mark if contested else mark._replace(verdict=then.verdict, destination=then.destination)
