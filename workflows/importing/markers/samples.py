"""Which line each marker sample belongs to.

Links are worked out afresh whenever names come or go, so the order of the files makes no difference.
A sample that matches no line in any table has a line of its own.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.words import some
from storage.queries import lines, markers
from workflows.catalogue import spelling

NO_LINE = ""
"""A sample's `same_as` where it is not even the line of its own name."""


@dataclass(frozen=True)
class LineNames:
    """What the programme's tables call their lines."""

    listed: Collection[str]
    spellings: Mapping[str, str]

    @classmethod
    def read(cls, connection: Connection, programme_id: int, listed: Collection[str] = ()) -> "LineNames":
        listed = listed or lines.line_ids(connection, programme_id, listed=True)
        return cls(spelling.KnownNames(listed), lines.read_spellings(connection, programme_id))

    def find(self, names: Collection[str]) -> dict[str, str]:
        """The line that the breeder means by each name, for those that are one."""
        found = {name: name for name in names if name in self.listed}
        found |= {
            name: self.spellings[name] for name in names if name not in found and name in self.spellings
        }
        return found | spelling.match([name for name in names if name not in found], self.listed)

    def checked(self, line_of: Mapping[str, str]) -> dict[str, str]:
        """The breeder's matches in the tables' spelling. A sample given its own name matches no other."""
        meant = {line for name, line in line_of.items() if line not in (name, NO_LINE)}
        found = self.find(meant)
        if unknown := sorted(meant - found.keys()):
            raise UserError(f"The programme has no line named {some(unknown)}. Check the spelling.")
        return {name: line if line == name else found.get(line, line) for name, line in line_of.items()}

    def lines_of(self, file: str, same_as: Mapping[str, str | None]) -> dict[str, str]:
        """The line of each sample of one file, given what the breeder said of each."""
        free = [name for name, said in same_as.items() if said is None]
        spelt = {
            name: self.spellings[name] for name in free if name in self.spellings and name not in self.listed
        }
        found = spelling.match_samples({name for name in free if name not in spelt}, self.listed) | spelt
        meant = self.find({said for name, said in same_as.items() if said and said != name})
        for name, said in same_as.items():
            if said not in (None, name):
                found[name] = meant.get(said or "") or (f"{name} ({file})" if name in self.listed else name)
        return {name: found.get(name, name) for name in same_as}


def link(connection: Connection, programme_id: int) -> dict[str, str]:
    """Bring every link up to date. Returns the line of each sample that has newly found one."""
    unsettled = markers.panels_with_other_names(connection, programme_id)
    panels = [each for each in markers.list_panels(connection, programme_id) if each.import_id in unsettled]
    if not panels:
        return {}
    known = LineNames.read(connection, programme_id)
    linked: dict[str, str] = {}
    moved_any = False
    for panel in panels:
        samples = markers.read_samples(connection, panel.import_id)
        found = known.lines_of(panel.file_name, {sample.name: sample.same_as for sample in samples})
        if moved := {s: line for s in samples if (line := found[s.name]) != s.line}:
            ids = lines.ensure_lines(connection, programme_id, moved.values())
            markers.move_samples(
                connection, panel.import_id, {s.position: ids[line] for s, line in moved.items()}
            )
            linked |= {sample.name: line for sample, line in moved.items() if line in known.listed}
            moved_any = True
    if moved_any:
        lines.delete_unused_lines(connection, programme_id)
    return linked
