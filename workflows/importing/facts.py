"""A line's origin and an entry's description follow from what the imports said of them, the latest last."""

from collections.abc import Iterable

from storage.database import Connection
from storage.queries import cohorts, lines
from storage.queries.cohorts import Description
from storage.queries.lines import Facts, Listing, Origin

UNDESCRIBED = Description(False, {})


def described(before: Description, facts: Facts) -> Description:
    return Description(facts.get("check", before.is_check), before.attributes | facts.get("texts", {}))


def update_origins(
    connection: Connection, programme_id: int, listings: Iterable[Listing], forget: Iterable[int] = ()
) -> tuple[int, int]:
    """Apply the listings, afresh for the lines in `forget`. Returns how many gained and changed."""
    before = lines.read_origins(connection, programme_id)
    after = dict.fromkeys(before.keys() & forget, Origin())
    for line_id, _, facts in listings:
        after[line_id] = _origin(after.get(line_id, before[line_id]), facts)
    after = {line_id: origin for line_id, origin in after.items() if origin != before[line_id]}
    lines.set_origins(connection, after)
    replaced = sum(
        any(old and old != new for old, new in zip(before[line_id], origin, strict=True))
        for line_id, origin in after.items()
    )
    return len(after) - replaced, replaced


def redescribe(connection: Connection, cohort_id: int, listings: Iterable[Listing]) -> set[int]:
    """Describe a cohort's entries afresh from these listings, and return their ids."""
    before = cohorts.read_descriptions(connection, cohort_id)
    after = dict.fromkeys(before, UNDESCRIBED)
    for _, entry_id, facts in listings:
        if entry_id is not None and entry_id in after:
            after[entry_id] = described(after[entry_id], facts)
    cohorts.set_descriptions(connection, {entry: new for entry, new in after.items() if new != before[entry]})
    return set(after)


def _origin(before: Origin, facts: Facts) -> Origin:
    female = facts.get("female_parent", before.female_parent)
    male = facts.get("male_parent", before.male_parent)
    named = before.family if before.family != _cross(before.female_parent, before.male_parent) else None
    return Origin(facts.get("family") or named or _cross(female, male), female, male)


def _cross(female: str | None, male: str | None) -> str | None:
    """The family of a line that has parents and no family name."""
    return f"{female} × {male or 'unknown'}" if female else None
