"""One import under way: its transaction, the breeder's corrections and its report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from hashlib import sha256

from recommender.errors import UserError
from storage.database import Connection
from storage.formats.contents import Hints
from storage.formats.words import some
from storage.queries import imports, lines, traits
from storage.queries.lines import Listing
from workflows.catalogue import spelling
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing import facts, samples
from workflows.importing.report import Report


@dataclass(frozen=True)
class Options:
    """The breeder's corrections to one file. Whatever is left out is guessed."""

    hints: Hints = field(default_factory=Hints)
    cohort: str | None = None
    """For rows that name no cohort."""
    year: int | None = None
    stage: str | None = None
    directions: Mapping[str, int] = field(default_factory=dict)
    """By column: +1 where higher is better, -1 where lower is, 0 where neither."""
    traits: Mapping[str, str] = field(default_factory=dict)
    """The trait that a column holds. It is remembered."""
    names: Mapping[str, str] = field(default_factory=dict)
    """The line that a name stands for, which is remembered. A name given as itself matches no other."""
    checks: Sequence[str] = ()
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

    @property
    def programme_id(self) -> int:
        return self.workspace.programme.id

    def unless_repeated(self, *parts: bytes | memoryview | str) -> None:
        """Stop here if an import with this content is already stored."""
        digest = sha256()
        for part in parts:
            digest.update(sha256(part.encode() if isinstance(part, str) else part).digest())
        if earlier := imports.file_with_digest(self.connection, self.programme_id, digest.hexdigest()):
            raise Unchanged(f"The same data came with {earlier}, so nothing changes.")
        imports.change_import(self.connection, self.import_id, digest=digest.hexdigest())

    def match_lines(self, names: Sequence[str]) -> dict[str, str]:
        """The programme's spelling of each name that it knows."""
        distinct = dict.fromkeys(names)
        listed = lines.line_ids(self.connection, self.programme_id, listed=True)
        given = {name: line for name, line in self.options.names.items() if name in distinct}
        if unknown := [line for name, line in given.items() if line != name and line not in listed]:
            raise UserError(f"The programme has no line named {some(unknown)}. Check the spelling.")
        aliases = lines.read_aliases(self.connection, self.programme_id)
        told = {name: aliases[name] for name in distinct if name in aliases and name not in listed} | given
        found = spelling.match({told.get(name, name) for name in distinct}, listed)
        matched = {name: told.get(name) or found[name] for name in distinct if name in told or name in found}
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
        ids = lines.ensure_lines(self.connection, self.programme_id, spelt)
        aliases = lines.read_aliases(self.connection, self.programme_id)
        for settled in (False, True):
            new = {
                name: ids[line]
                for name, line in matched.items()
                if name != line and aliases.get(name) != line and (name in self.options.names) == settled
            }
            lines.set_aliases(self.connection, self.programme_id, new, settled=settled)
        return [ids[line] for line in spelt]

    def add_listings(self, listings: Sequence[Listing]) -> bool:
        """Record what the file says of its lines. True if a family or parent is new."""
        lines.add_listings(self.connection, self.import_id, listings)
        added, replaced = facts.update_origins(self.connection, self.programme_id, listings)
        if replaced:
            self.report.changed.append(f"The family or parents of {counted(replaced, 'line')}.")
        if linked := samples.link(self.connection, self.programme_id):
            pairs = [f"{name} = {line}" for name, line in linked.items()]
            self.report.matched.append(f"{counted(len(pairs), 'marker sample')} to lines: {some(pairs, 3)}.")
        return bool(added or replaced)

    def trait_names(self, headers: Sequence[str]) -> list[str]:
        """Each column's trait: as told, as remembered, or as spelt but for case and punctuation."""
        if unknown := [header for header in self.options.traits if header not in headers]:
            raise UserError(
                f"{self.report.file} has no trait {some(unknown)}. Its traits: {some(headers, 30)}."
            )
        known = {trait.name: trait.id for trait in traits.list_traits(self.connection, self.programme_id)}
        told = traits.read_aliases(self.connection, self.programme_id)
        told = {header: name for header, name in told.items() if header not in known and name not in headers}
        told |= self.options.traits
        found = spelling.match({told.get(header, header) for header in headers}, known)
        names = [told.get(header) or found.get(header, header) for header in headers]
        for header, name in zip(headers, names, strict=True):
            if names.count(name) > 1:
                raise UserError(f"Two columns of {self.report.file} would both be {name}. Leave one out.")
            if name != header:
                self.report.matched.append(f"Column {header} is the trait {name}.")
                if name in known:
                    traits.set_alias(self.connection, self.programme_id, header, known[name])
        self.report.traits |= dict(zip(headers, names, strict=True))
        return names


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
