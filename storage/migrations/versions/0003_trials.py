"""Trials, plots with a lasting identity, observations, exclusions and outside ids."""

from collections import Counter
from typing import Any

import numpy as np
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

_PLACE = ("set", "rep", "block", "plot", "row", "col")


def upgrade() -> None:
    connection, old = op.get_bind(), sa.MetaData()
    rows, traits = (sa.Table(name, old, autoload_with=connection) for name in ("plots", "plot_traits"))
    imports = old.tables["imports"]
    query = sa.select(rows, imports.c.programme_id).join_from(rows, imports)
    listed = connection.execute(query.order_by(rows.c.import_id, rows.c.position)).mappings().all()
    measured = connection.execute(sa.select(traits)).mappings().all()
    op.drop_table("plot_traits")
    op.drop_table("plots")
    tables = _create_tables()
    for name, records in (_carried(listed) | {"plot_traits": _observations(listed, measured)}).items():
        if records:
            connection.execute(tables[name].insert(), records)
        if records and "id" in tables[name].c and connection.dialect.name == "postgresql":
            connection.execute(
                sa.select(sa.func.setval(sa.func.pg_get_serial_sequence(name, "id"), len(records)))
            )


def _carried(listed: Any) -> dict[str, list[dict[str, Any]]]:
    """Rows are one plot exactly where the first format took them for one."""
    trials: dict[Any, dict[str, Any]] = {}
    trial_listings: dict[Any, dict[str, Any]] = {}
    plots: dict[Any, dict[str, Any]] = {}
    plot_listings = []
    turns: Counter[Any] = Counter()
    sizes: Counter[int] = Counter()
    for row in listed:
        source, env, unknown = row["import_id"], row["env"], {"year": None, "location": None}
        new = {"id": len(trials) + 1, "programme_id": row["programme_id"], "name": env}
        trial = trials.setdefault((row["programme_id"], env), new | unknown)
        new = {
            "id": len(trial_listings) + 1,
            "import_id": source,
            "name": env,
            "env": env,
            "name_given": False,
        }
        listing = trial_listings.setdefault((source, env), new | unknown)
        for described in (trial, listing):
            described.update({name: row[name] for name in unknown if row[name] is not None})
        place = trial["id"], row["name"] or tuple(row[name] for name in ("line_id", *_PLACE))
        turns[source, place] += 1
        plot = plots.setdefault(
            (place, turns[source, place]), {"id": len(plots) + 1, "trial_id": trial["id"]}
        )
        plot_listings.append(
            {name: row[name] for name in ("import_id", "listing_id", "is_check", "name", *_PLACE)}
            | {"position": sizes[source], "trial_listing_id": listing["id"], "plot_id": plot["id"]}
        )
        sizes[source] += 1
    return {
        "trials": list(trials.values()),
        "plots": list(plots.values()),
        "trial_listings": list(trial_listings.values()),
        "plot_listings": plot_listings,
    }


def _observations(listed: Any, measured: Any) -> list[dict[str, Any]]:
    positions: dict[int, list[int]] = {}
    for row in listed:
        positions.setdefault(row["import_id"], []).append(row["position"])
    records = []
    for trait in measured:
        values = np.frombuffer(trait["measurements"], "<f8")[positions.get(trait["import_id"], [])]
        present = np.flatnonzero(~np.isnan(values))
        arrays = {"positions": present.astype("<i4").tobytes(), "measurements": values[present].tobytes()}
        records.append({"trait_listing_id": trait["trait_listing_id"], "repeats": "last", **arrays})
    return records


def _create_tables() -> dict[str, sa.Table]:
    tables = {}

    def create(name: str, key: list[str], *columns: Any, counted: bool = False) -> None:
        primary = sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}"))
        references = [each for each in columns if "refers_to" in each.info]
        foreign = (
            sa.ForeignKeyConstraint(
                [each.name],
                [f"{each.info['refers_to']}.id"],
                name=op.f(f"fk_{name}_{each.name}"),
                ondelete=each.info["on_delete"],
            )
            for each in references
        )
        tables[name] = op.create_table(name, *columns, *foreign, primary, sqlite_autoincrement=counted)
        for each in references:
            if each.name != key[0]:
                op.create_index(op.f(f"ix_{name}_{each.name}"), name, [each.name])

    def refer(name: str, table: str, *, nullable: bool = False, on_delete: str = "CASCADE") -> sa.Column[int]:
        info = {"refers_to": table, "on_delete": on_delete}
        return sa.Column(name, sa.Integer, nullable=nullable, autoincrement=False, info=info)

    def needed(name: str, kind: Any) -> sa.Column[Any]:
        return sa.Column(name, kind, nullable=False)

    def texts(*names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, sa.Text) for name in names]

    create(
        "trials",
        ["id"],
        needed("id", sa.Integer),
        refer("programme_id", "programmes"),
        needed("name", sa.Text),
        sa.Column("year", sa.Integer),
        *texts("location", "stage", "design"),
        counted=True,
    )
    create("plots", ["id"], needed("id", sa.Integer), refer("trial_id", "trials"), counted=True)
    create(
        "trial_listings",
        ["id"],
        needed("id", sa.Integer),
        refer("import_id", "imports"),
        needed("name", sa.Text),
        *texts("env", "location", "experiment"),
        sa.Column("year", sa.Integer),
        *texts("stage", "design", "source", "outside_id"),
        needed("name_given", sa.Boolean),
    )
    create(
        "plot_listings",
        ["import_id", "position"],
        refer("import_id", "imports"),
        sa.Column("position", sa.Integer, nullable=False, autoincrement=False),
        refer("trial_listing_id", "trial_listings"),
        refer("listing_id", "listings", nullable=True),
        refer("plot_id", "plots", nullable=True, on_delete="SET NULL"),
        needed("is_check", sa.Boolean),
        *texts("outside_id", "name", "set", "rep", "block", "plot"),
        sa.Column("row", sa.Double),
        sa.Column("col", sa.Double),
    )
    create(
        "plot_traits",
        ["trait_listing_id"],
        refer("trait_listing_id", "trait_listings"),
        needed("positions", sa.LargeBinary),
        needed("measurements", sa.LargeBinary),
        sa.Column("times", sa.LargeBinary),
        needed("repeats", sa.Text),
    )
    create("trials_left_out", ["trial_id", "label"], refer("trial_id", "trials"), needed("label", sa.Text))
    create(
        "observations_left_out",
        ["plot_id", "label", "value"],
        refer("plot_id", "plots"),
        needed("label", sa.Text),
        needed("value", sa.Double),
    )
    create(
        "outside_ids",
        ["id"],
        needed("id", sa.Integer),
        refer("import_id", "imports"),
        refer("listing_id", "listings", nullable=True),
        refer("trait_listing_id", "trait_listings", nullable=True),
        needed("source", sa.Text),
        needed("outside_id", sa.Text),
        sa.CheckConstraint(
            "(listing_id IS NULL) <> (trait_listing_id IS NULL)", name=op.f("ck_outside_ids_of_one_thing")
        ),
    )
    return tables
