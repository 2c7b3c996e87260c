"""Which line each marker sample belongs to.

Links are worked out afresh whenever names come or go, so the order of the files makes no difference.
A sample that matches no line in any table has a line of its own.
"""

from collections.abc import Collection

from storage.database import Connection
from storage.queries import lines, markers
from workflows.catalogue import spelling


def owners(connection: Connection, programme_id: int, names: Collection[str]) -> dict[str, str]:
    """The line of each sample in one file, for those that have one in a table."""
    listed = lines.line_ids(connection, programme_id, listed=True)
    settled = lines.read_aliases(connection, programme_id, settled=True)
    aliases = lines.read_aliases(connection, programme_id)
    told = {
        name: aliases[name] for name in names if name in settled or (name in aliases and name not in listed)
    }
    found = spelling.match_samples({name for name in names if name not in told}, listed) | told
    return {name: found[name] for name in names if found.get(name) in listed}


def link(connection: Connection, programme_id: int) -> dict[str, str]:
    """Bring every link up to date. Returns the line of each sample that has newly found one."""
    linked: dict[str, str] = {}
    moved_any = False
    for panel in markers.list_panels(connection, programme_id):
        samples = markers.read_samples(connection, panel.import_id)
        found = owners(connection, programme_id, dict.fromkeys(sample.name for sample in samples))
        moved = {s: line for s in samples if (line := found.get(s.name, s.name)) != s.line}
        if moved:
            ids = lines.ensure_lines(connection, programme_id, moved.values())
            markers.move_samples(
                connection, panel.import_id, {s.position: ids[line] for s, line in moved.items()}
            )
            linked |= {sample.name: line for sample, line in moved.items() if sample.name in found}
            moved_any = True
    if moved_any:
        lines.delete_unused_lines(connection, programme_id)
    return linked
