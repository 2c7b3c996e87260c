"""One import under way: its transaction, the breeder's corrections and its report."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.contents import Hints
from storage.formats.words import some
from storage.queries import cohorts, imports, lines
from storage.queries.cohort_data import CohortData, Origin, read_cohort
from storage.queries.lines import Listing
from workflows.catalogue import spelling
from workflows.catalogue.cohorts import cohort_with_id
from workflows.catalogue.pedigree import origins_in, with_planned_parents
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.markers import samples
from workflows.importing.report import Report


@dataclass(frozen=True)
class Options:
    """The breeder's corrections to one file. Whatever is left out is guessed."""

    hints: Hints = field(default_factory=Hints)
    year: int | None = None
    stage: str | None = None
    directions: Mapping[str, int] = field(default_factory=dict)
    """By column: +1 where higher is better, -1 where lower is, 0 where neither."""
    traits: Mapping[str, str] = field(default_factory=dict)
    """The trait that a column holds. It is remembered."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The line that a name stands for, which is remembered. A name given as itself matches no other."""
    checks: Sequence[str] = ()
    afresh: bool = False
    """Pass over the answers that were given for files with the same headers, and forget them."""
    follows: str | None = None
    """The cohort whose next trial this file lists: the lines that reappear in it were selected."""


class Unchanged(Exception):
    """The programme already holds all that the file says, so no import is recorded."""


@dataclass
class ImportJob:
    workspace: Workspace
    connection: Connection
    import_id: int
    options: Options
    report: Report
    _listed: dict[str, int] | None = None
    pulled: bool = False
    replaces: bool = False
    """Whether it is a pull that takes the place of an earlier one."""

    @property
    def programme_id(self) -> int:
        return self.workspace.programme.id

    @property
    def source(self) -> str:
        """What the report calls that which is imported."""
        return "pull" if self.pulled else "file"

    @property
    def listed(self) -> dict[str, int]:
        """The lines that any table names, by name."""
        if self._listed is None:
            self._listed = lines.line_ids(self.connection, self.programme_id, listed=True)
        return self._listed

    def read_cohort(self, cohort_id: int) -> CohortData:
        """As it stands at this point of the import, but without its lines' origins."""
        info = cohort_with_id(cohorts.list_cohorts(self.connection, self.programme_id), cohort_id)
        return read_cohort(self.connection, self.programme_id, info, {})

    def unless_repeated(self, *parts: bytes | memoryview | str) -> None:
        """Stop here if an import with this content is already stored."""
        digest = sha256()
        for part in parts:
            digest.update(sha256(part.encode() if isinstance(part, str) else part).digest())
        earlier = imports.file_with_digest(self.connection, self.programme_id, digest.hexdigest())
        # A server's data may go back to what it was some pulls ago.
        if earlier and not self.replaces:
            raise Unchanged(f"The same data came with {earlier}, so nothing changes.")
        imports.change_import(self.connection, self.import_id, digest=digest.hexdigest())

    def match_lines(self, names: Sequence[str]) -> dict[str, str]:
        """The programme's spelling of each name that it knows."""
        distinct = dict.fromkeys(names)
        listed = self.listed
        told = {name: line for name, line in self.options.names.items() if name in distinct}
        remembered = lines.read_spellings(self.connection, self.programme_id)
        found = spelling.resolve(distinct, told, listed, remembered)
        if unknown := [line for name, line in told.items() if line != name and found[name] not in listed]:
            raise UserError(f"The programme has no line named {some(unknown)}. Check the spelling.")
        matched = {name: line for name, line in found.items() if line in listed}
        self.note_spellings(matched)
        return matched

    def note_spellings(self, matched: Mapping[str, str]) -> None:
        if respelt := {name: line for name, line in matched.items() if name != line}:
            self.report.spellings |= respelt
            pairs = [f"{name} = {line}" for name, line in respelt.items()]
            self.report.matched.append(f"{counted(len(pairs), 'name')} spelt differently: {some(pairs, 3)}.")

    def find_lines(self, names: Sequence[str]) -> list[int]:
        """Each name's line, which is made if it is new. The caller lists them."""
        matched = self.match_lines(names)
        spelt = [matched.get(name, name) for name in names]
        new = (line for line in spelt if line not in self.listed)
        ids = self.listed | lines.ensure_lines(self.connection, self.programme_id, new)
        return [ids[line] for line in spelt]

    def add_listings(self, listings: Iterable[Listing]) -> list[Listing]:
        """Record what the file says of its lines. Returns the listings with their ids."""
        names, self._listed = self.options.names, None
        told = [each._replace(same_as=names[each.name]) if each.name in names else each for each in listings]
        return lines.add_listings(self.connection, self.import_id, told)

    def conclude_listings(self) -> bool:
        """Once all are added: report what they change of origins and samples. True if an origin is new."""
        said = lines.listings_of_import_lines(self.connection, self.import_id)
        earlier = [each for each in said if each.import_id != self.import_id]
        before, after, unknown = origins_in(earlier), origins_in(said), Origin()
        changed = {line: origin for line, origin in after.items() if origin != before.get(line, unknown)}
        replaced = sum(
            any(old and old != new for old, new in zip(before[line], changed[line], strict=True))
            for line in changed.keys() & before.keys()
        )
        # A pull that replaces another names these lines itself.
        if replaced and not self.replaces:
            self.report.changed.append(f"The family or parents of {counted(replaced, 'line')}.")
        planned = with_planned_parents(self.connection, self.programme_id, after, said)
        known = with_planned_parents(self.connection, self.programme_id, before, earlier)
        if progeny := [
            new.family or "" for line, new in planned.items() if new not in (after.get(line), known.get(line))
        ]:
            families = some(sorted(set(progeny)), 3)
            self.report.matched.append(f"{counted(len(progeny), 'line')} to planned crosses: {families}.")
        new_lines = len({each.line_id for each in said}) > len({each.line_id for each in earlier})
        if (new_lines or self.report.spellings) and (
            linked := samples.link(self.connection, self.programme_id)
        ):
            pairs = [f"{name} = {line}" for name, line in linked.items()]
            self.report.matched.append(f"{counted(len(pairs), 'marker sample')} to lines: {some(pairs, 3)}.")
        return bool(changed)


@contextmanager
def importing(
    workspace: Workspace, connection: Connection, report: Report, options: Options
) -> Iterator[ImportJob]:
    """Record an import around the block, or nothing if the block finds it `Unchanged`."""
    try:
        with connection.begin_nested():
            import_id = imports.add_import(
                connection, workspace.programme.id, report.kind, report.file, workspace.user
            )
            yield ImportJob(workspace, connection, import_id, options, report)
            imports.change_import(connection, import_id, report={"sections": report.sections})
    except Unchanged as why:
        report.stored = False
        report.changed = [str(why) or "The programme already holds all of this, so nothing changes."]
