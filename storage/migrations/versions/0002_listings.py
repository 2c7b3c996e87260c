"""Traits with bases, prediction runs, and imports that own what they say of lines, traits and cohorts."""

import re
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

from storage.formats.directions import guess_direction

revision = "0002"
down_revision = "0001"

_PREDICTED = re.compile(r"(.+) (GEBV|genetic value)")
_COHORT_READ = re.compile(r"(.+): [\d,]+ lines?(?: and [\d,]+ checks?)?, .+")


def upgrade() -> None:
    _create_tables()
    connection, tables = op.get_bind(), sa.MetaData()
    tables.reflect(connection)
    old = _Tables(connection, tables)
    _name_listings(old)
    _list_cohorts(old)
    _list_traits(old)
    _record_runs(old)

    op.drop_table("old_trait_values")
    op.drop_table("trait_aliases")
    with op.batch_alter_table("listings") as table:
        table.alter_column("name", existing_type=sa.Text(), nullable=False)
    # The listings' facts, from which these were worked out, stay.
    with op.batch_alter_table("lines") as table:
        for name in ("family", "female_parent", "male_parent"):
            table.drop_column(name)


class _Tables:
    def __init__(self, connection: sa.Connection, tables: sa.MetaData) -> None:
        self.connection, self.tables = connection, tables.tables

    def rows(self, name: str) -> list[Any]:
        table = self.tables[name]
        return list(self.connection.execute(sa.select(table).order_by(*table.primary_key)))

    def run(self, statement: str, **values: object) -> list[Any]:
        result = self.connection.execute(sa.text(statement), values)
        return list(result) if result.returns_rows else []

    def insert(self, table: str, /, **values: object) -> int:
        key: Any = self.connection.execute(self.tables[table].insert(), values).inserted_primary_key
        return int(key[0])


def _owner(table: str, name: str, owner: str, *, nullable: bool = False) -> sa.Column[int]:
    reference = sa.ForeignKey(f"{owner}.id", name=f"fk_{table}_{name}", ondelete="CASCADE")
    return sa.Column(name, sa.Integer(), reference, nullable=nullable)


def _create(table: str, owners: dict[str, str], *columns: sa.Column[Any], own_id: bool = False) -> None:
    """Without an id of its own, its key is its owners. With one, it may lack an import."""
    op.create_table(
        table,
        *[sa.Column("id", sa.Integer(), nullable=False)] * own_id,
        *(_owner(table, name, to, nullable=own_id and to == "imports") for name, to in owners.items()),
        *columns,
        sa.PrimaryKeyConstraint(*(["id"] if own_id else owners), name=f"pk_{table}"),
        sqlite_autoincrement=own_id,
        sqlite_with_rowid=table != "trait_values",
    )
    for name in list(owners)[not own_id :]:
        op.create_index(f"ix_{table}_{name}", table, [name])


def _create_tables() -> None:
    def required(name: str, kind: Any) -> sa.Column[Any]:
        return sa.Column(name, kind, nullable=False)

    op.execute("CREATE TABLE old_trait_values AS SELECT * FROM trait_values")
    op.execute("CREATE INDEX ix_old_trait_values ON old_trait_values (import_id, trait_id)")
    op.drop_table("trait_values")
    for table, name, kind in (
        ("listings", "name", sa.Text()),
        ("listings", "same_as", sa.Text()),
        ("listings", "year", sa.Integer()),
        ("traits", "unit", sa.Text()),
        ("traits", "ontology_id", sa.Text()),
    ):
        op.add_column(table, sa.Column(name, kind))
    _create(
        "cohort_listings",
        {"cohort_id": "cohorts", "import_id": "imports"},
        required("name", sa.Text()),
        required("year", sa.Integer()),
        required("year_given", sa.Boolean()),
        sa.Column("stage", sa.Text()),
        required("stage_given", sa.Boolean()),
        own_id=True,
    )
    _create(
        "trait_listings",
        {"trait_id": "traits", "import_id": "imports"},
        required("heading", sa.Text()),
        required("basis", sa.Text()),
        sa.Column("same_as", sa.Text()),
        sa.Column("direction", sa.Integer()),
        required("direction_given", sa.Boolean()),
        sa.Column("unit", sa.Text()),
        sa.Column("target", sa.Text()),
        required("label", sa.Text()),
        own_id=True,
    )
    values: list[sa.Column[float]] = [sa.Column(name, sa.Double()) for name in ("value", "accuracy")]
    _create("trait_values", {"listing_id": "listings", "trait_listing_id": "trait_listings"}, *values)
    _create("bases_on_show", {"cohort_id": "cohorts", "trait_listing_id": "trait_listings"})
    run = required("settings", sa.JSON()), sa.Column("last_year", sa.Integer())
    _create("prediction_runs", {"import_id": "imports"}, *run)
    reading = (
        required("headers", sa.Text()),
        required("header_row", sa.Integer()),
        required("hints", sa.JSON()),
    )
    _create("readings", {"import_id": "imports"}, *reading)
    _create("prediction_sources", {"import_id": "imports", "source_id": "imports"})
    for table, name, owner in (
        ("plots", "listing_id", "listings"),
        ("plot_traits", "trait_listing_id", "trait_listings"),
    ):
        with op.batch_alter_table(table) as changed:
            changed.add_column(_owner(table, name, owner, nullable=True))
            changed.create_index(f"ix_{table}_{name}", [name])


def _sentences(record: Any, section: str) -> list[str]:
    sentences: list[str] = record.report.get("sections", {}).get(section, [])
    return sentences


def _name_listings(old: _Tables) -> None:
    """Names as written were not kept, so each listing gets its line's, which no rule may match anew."""
    old.run("UPDATE listings SET name = (SELECT name FROM lines WHERE lines.id = listings.line_id)")
    old.run("UPDATE listings SET same_as = name")
    old.run("CREATE INDEX ix_old_plots ON plots (import_id, line_id)")
    old.run("CREATE INDEX ix_old_listings ON listings (import_id, line_id)")
    old.run(
        "UPDATE listings SET year = (SELECT min(year) FROM plots "
        "WHERE plots.import_id = listings.import_id AND plots.line_id = listings.line_id)"
    )
    old.run(
        "UPDATE plots SET listing_id = (SELECT min(id) FROM listings "
        "WHERE plots.import_id = listings.import_id AND plots.line_id = listings.line_id)"
    )
    old.run("DROP INDEX ix_old_plots")
    old.run("DROP INDEX ix_old_listings")

    matched = {each.id: " ".join(_sentences(each, "Matched")) for each in old.rows("imports")}
    sampled = {(each.name, each.line_id) for each in old.rows("samples")}
    for alias in old.rows("aliases"):
        own = old.run(
            "SELECT id, import_id, name, same_as FROM listings WHERE line_id = :line", line=alias.line_id
        )
        own.sort(key=lambda each: each.id)
        naming = [each for each in own if f"{alias.name} = {each.same_as}" in matched[each.import_id]]
        if not own or ((alias.name, alias.line_id) in sampled and not naming):
            continue
        # A report names only its first few; any other is put down to the line's latest import.
        listing = (naming or own[-1:])[0]
        if listing.name == listing.same_as:
            old.run("UPDATE listings SET name = :name WHERE id = :id", name=alias.name, id=listing.id)
        else:
            said = {"name": alias.name, "same_as": listing.same_as, "facts": {}}
            old.insert("listings", import_id=listing.import_id, line_id=alias.line_id, **said)


def _list_cohorts(old: _Tables) -> None:
    """Which import gave a year or a stage was not kept, so each of a cohort's says all of it."""
    cohorts = {each.id: each for each in old.rows("cohorts")}
    listed = defaultdict(list)
    for import_id, cohort_id in old.run(
        "SELECT DISTINCT import_id, cohort_id FROM listings "
        "JOIN entries ON entries.id = entry_id ORDER BY 1, 2"
    ):
        listed[import_id].append(cohorts[cohort_id])
    for record in old.rows("imports"):
        names = [(cohort, cohort.name) for cohort in listed[record.id]]
        for cohort, name in names + _former_names(record, listed[record.id]):
            said = {"name": name, "year": cohort.year, "stage": cohort.stage}
            given = {"year_given": False, "stage_given": False}
            old.insert("cohort_listings", cohort_id=cohort.id, import_id=record.id, **said, **given)


def _former_names(record: Any, cohorts: list[Any]) -> list[tuple[Any, str]]:
    """An import's report has the names by which its file will ask for cohorts that were since renamed."""
    then = [found[1] for each in _sentences(record, "Read") if (found := _COHORT_READ.fullmatch(each))]
    renamed = [cohort for cohort in cohorts if cohort.name not in then]
    former = [name for name in then if name not in {cohort.name for cohort in cohorts}]
    return list(zip(renamed, former, strict=True)) if len(renamed) == len(former) else []


def _list_traits(old: _Tables) -> None:
    imports = {each.id: each for each in old.rows("imports")}
    traits = {each.id: each for each in old.rows("traits")}
    columns = old.run("SELECT DISTINCT import_id, trait_id FROM old_trait_values ORDER BY 1, 2")
    predicted = {
        (import_id, trait_id): found
        for import_id, trait_id in columns
        if imports[import_id].kind == "predictions" and (found := _PREDICTED.fullmatch(traits[trait_id].name))
    }
    # Only a name that the app itself gave is surely a basis of the trait that it begins with.
    stems = {trait_id: found[1] for (_, trait_id), found in predicted.items()}
    known = {(each.programme_id, each.name): each for each in traits.values() if each.id not in stems}
    by_name = {(each.programme_id, each.name): each for each in traits.values()}

    def trait_named(programme_id: int, name: str, direction: int) -> Any:
        bare = name.partition("|")[0].strip().casefold()
        alike = (
            each for (own, other), each in known.items() if own == programme_id and other.casefold() == bare
        )
        if not (trait := known.get((programme_id, name)) or next(alike, None)):
            new = old.insert("traits", programme_id=programme_id, name=name, direction=direction)
            trait = known[programme_id, name] = old.run("SELECT * FROM traits WHERE id = :id", id=new)[0]
        return trait

    def add(trait: Any, import_id: int | None, heading: str, label: str, basis: str, same_as: str) -> int:
        said = {"heading": heading, "label": label, "basis": basis, "same_as": same_as}
        # Where two traits become one, a direction that the breeder corrected stands over a guess.
        was = by_name.get((trait.programme_id, label), trait)
        given = was.direction != guess_direction(label) and basis != "observed"
        if given:
            old.run("UPDATE traits SET direction = :way WHERE id = :id", way=was.direction, id=trait.id)
        ways = {"direction": was.direction, "direction_given": given}
        return old.insert("trait_listings", trait_id=trait.id, import_id=import_id, **ways, **said)

    lasting = {
        each.id: trait_named(each.programme_id, stems[each.id], each.direction) if each.id in stems else each
        for each in traits.values()
    }
    for import_id, trait_id in columns:
        name = traits[trait_id].name
        heading, basis = (
            found.groups() if (found := predicted.get((import_id, trait_id))) else (name, "uploaded")
        )
        old.run(
            "INSERT INTO trait_values (listing_id, trait_listing_id, value, accuracy) "
            "SELECT min(listings.id), :column, min(value), min(accuracy) FROM old_trait_values AS old "
            "JOIN listings ON listings.entry_id = old.entry_id AND listings.import_id = old.import_id "
            "WHERE old.import_id = :source AND old.trait_id = :trait GROUP BY old.entry_id",
            column=add(lasting[trait_id], import_id, heading, name, basis, heading),
            source=import_id,
            trait=trait_id,
        )
    for import_id, position, name in old.run(
        "SELECT import_id, position, name FROM plot_traits ORDER BY 1, 2"
    ):
        trait = trait_named(imports[import_id].programme_id, name, guess_direction(name))
        old.run(
            "UPDATE plot_traits SET trait_listing_id = :column "
            "WHERE import_id = :source AND position = :position",
            column=add(trait, import_id, name, name, "observed", name),
            source=import_id,
            position=position,
        )
    names = by_name.keys() | known.keys()
    for alias in old.rows("trait_aliases"):
        if (alias.programme_id, alias.name) not in names:
            name = traits[alias.trait_id].name
            add(lasting[alias.trait_id], None, alias.name, name, "uploaded", name)
    old.run("DELETE FROM traits WHERE id NOT IN (SELECT trait_id FROM trait_listings)")


def _record_runs(old: _Tables) -> None:
    """A run's report names its files and, where they were limited, its years."""
    imports = {each.id: each for each in old.rows("imports")}
    years: dict[int, set[int | None]] = defaultdict(set)
    for import_id, year in old.run("SELECT DISTINCT import_id, year FROM plots"):
        years[import_id].add(year)
    for run in (each for each in imports.values() if each.kind == "predictions"):
        said = _sentences(run, "Read")
        named = {int(number) for number in re.findall(r"\(import (\d+)\)", " ".join(said))}
        earlier = {
            each.id for each in imports.values() if each.programme_id == run.programme_id and each.id < run.id
        }
        # An archive renumbers the imports, but not their reports.
        files = {each for each in earlier if f"{imports[each].file_name} (import " in " ".join(said)}
        sources = (files & named) if files & named and named <= files else files
        used = {year for source in sources for year in years.get(source, ())}
        for limited in (each for each in said if each.startswith("Years: only")):
            used = set(map(int, re.findall(r"\d{4}", limited)))
        last = None if None in used else max(filter(None, used), default=None)
        old.insert("prediction_runs", import_id=run.id, settings={}, last_year=last)
        for source in sorted(sources):
            old.insert("prediction_sources", import_id=run.id, source_id=source)
