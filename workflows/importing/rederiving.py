"""After a removal: making the programme what the remaining imports alone would give."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from storage.database import Connection
from storage.queries import cohorts, lines
from storage.queries.cohorts import Entry
from storage.queries.lines import Listing
from workflows.catalogue import spelling
from workflows.catalogue.cohorts import derive_cohorts
from workflows.catalogue.traits import derive_traits
from workflows.importing import plots
from workflows.importing.lines import entries
from workflows.importing.markers import samples


def rederive(connection: Connection, programme_id: int, names: Iterable[str]) -> list[Listing]:
    """`names` are those of the lines that were listed by what has gone, in every spelling.

    Returns the remaining listings of candidates, on which the files' decisions count.
    """
    _match_again(connection, programme_id, names)
    cohorts.delete_unlisted_entries(connection, programme_id)
    derive_cohorts(connection, programme_id)
    derive_traits(connection, programme_id)
    remaining = lines.read_listings(connection, programme_id)
    described, checks = entries.descriptions(remaining)
    entries.store_descriptions(connection, programme_id, described)
    plots.replay(connection, programme_id)
    samples.link(connection, programme_id)
    lines.delete_unused_lines(connection, programme_id)
    return [each for each in remaining if each.entry_id and each.id not in checks]


def _match_again(connection: Connection, programme_id: int, names: Iterable[str]) -> None:
    """A spelling or a match goes with the import that brought it, for later files too."""
    ids = lines.line_ids(connection, programme_id)
    name_of = {line_id: name for name, line_id in ids.items()}
    # Names are only ever matched to their like, so no other line can be affected.
    alike = set(map(spelling.loose, names))
    listings = lines.read_listings(connection, programme_id)
    spellings = {(each.name, each.line_id) for each in listings}
    affected = {line for name, line in spellings if {*map(spelling.loose, (name, name_of[line]))} & alike}
    meant = _lines_meant([each for each in listings if each.line_id in affected])

    renamed: dict[int, str] = {}
    wanted = {name for _, name in meant}
    for listing, name in meant:
        if name not in ids and name_of[listing.line_id] not in wanted and listing.line_id not in renamed:
            renamed[listing.line_id], ids[name] = name, listing.line_id
    lines.rename_lines(connection, renamed)
    ids |= lines.ensure_lines(connection, programme_id, sorted(wanted))
    moved = [each._replace(line_id=ids[name]) for each, name in meant if ids[name] != each.line_id]
    if moved:
        lines.move_listings(connection, _in_their_entries(connection, programme_id, moved, listings))


def _lines_meant(listings: list[Listing]) -> list[tuple[Listing, str]]:
    meant: list[tuple[Listing, str]] = []
    known: set[str] = set()
    remembered: dict[str, str] = {}
    for _, rows in groupby(listings, lambda each: each.import_id):
        own = list(rows)
        told = {each.name: each.same_as for each in own if each.same_as}
        found = spelling.resolve(dict.fromkeys(each.name for each in own), told, known, remembered)
        known.update(found.values())
        remembered |= {name: line for name, line in found.items() if name != line}
        meant += [(each, found[each.name]) for each in own]
    return meant


def _in_their_entries(
    connection: Connection, programme_id: int, moved: list[Listing], every: list[Listing]
) -> Iterable[Listing]:
    """An entry whose listings all go to one line goes with them, and so keeps its decisions."""
    stored = cohorts.read_entries(connection, programme_id)
    entry_of = {entry: entry_id for entry_id, entry in stored.items()}
    lines_of: dict[int | None, set[int]] = defaultdict(set)
    for listing in ({each.id: each for each in every} | {each.id: each for each in moved}).values():
        lines_of[listing.entry_id].add(listing.line_id)
    for listing in moved:
        if listing.entry_id is None:
            yield listing
            continue
        place = Entry(stored[listing.entry_id].cohort_id, listing.line_id)
        if place not in entry_of and len(lines_of[listing.entry_id]) == 1:
            cohorts.move_entry(connection, listing.entry_id, listing.line_id)
            entry_of[place] = entry_of.pop(stored[listing.entry_id], listing.entry_id)
        elif place not in entry_of:
            cohorts.add_entries(connection, place.cohort_id, {place.line_id: entries.UNDESCRIBED})
            entry_of[place] = cohorts.entry_ids(connection, place.cohort_id)[place.line_id]
        yield listing._replace(entry_id=entry_of[place])
