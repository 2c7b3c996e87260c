"""Reasons that say whether they are about merit; destinations; and selections that keep their identity."""

from itertools import count

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_NOT_MERIT = {"no seed", "mix-up", "other, not merit"}
"""Until now a rejection trained unless its reason was one of these, in any case."""


def upgrade() -> None:
    op.add_column("marks", sa.Column("destination", sa.Text))
    op.add_column("marks", sa.Column("merit", sa.Boolean))
    op.add_column("selections", sa.Column("first_uid", sa.Text))
    op.create_table(
        "carries",
        _reference("carries", "import_id", "imports"),
        _reference("carries", "cohort_id", "cohorts"),
        _reference("carries", "selection_id", "selections", "SET NULL"),
        sa.PrimaryKeyConstraint("import_id", name="pk_carries"),
    )
    op.create_table(
        "issued_plot_ids",
        _reference("issued_plot_ids", "selection_id", "selections"),
        _reference("issued_plot_ids", "entry_id", "entries"),
        sa.Column("plot_id", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("selection_id", "entry_id", name="pk_issued_plot_ids"),
    )
    op.create_index("ix_issued_plot_ids_entry_id", "issued_plot_ids", ["entry_id"])
    connection = op.get_bind()
    _flag_reasons(connection)
    _keep_plot_ids(connection)
    _find_carries(connection)
    _find_steps_from_files(connection)
    _number_namesakes(connection)


def _reference(table: str, name: str, target: str, on_delete: str = "CASCADE") -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", ondelete=on_delete, name=f"fk_{table}_{name}")
    return sa.Column(name, sa.Integer, key, nullable=on_delete != "CASCADE")


def _flag_reasons(connection: sa.Connection) -> None:
    marks = sa.table("marks", sa.column("reason", sa.Text), sa.column("merit", sa.Boolean))
    given = marks.c.reason != ""
    reasons = connection.scalars(sa.select(marks.c.reason).where(given).distinct())
    others = [reason for reason in reasons if reason.casefold() in _NOT_MERIT]
    connection.execute(marks.update().where(given).values(merit=marks.c.reason.not_in(others)))


def _keep_plot_ids(connection: sa.Connection) -> None:
    """A tablet may hold observations under the id of any check, or of any line that was ever accepted."""
    connection.exec_driver_sql(
        """INSERT INTO issued_plot_ids (selection_id, entry_id, plot_id)
        SELECT s.id, e.id, substr(s.uid, 1, 8) || '_' || CAST(e.id AS TEXT)
        FROM selections s JOIN entries e ON e.cohort_id = s.cohort_id
        WHERE e.is_check OR EXISTS (
            SELECT 1 FROM marks m JOIN events v ON v.id = m.event_id
            WHERE m.entry_id = e.id AND v.selection_id = s.id AND m.verdict = 'accept')"""
    )


def _find_carries(connection: sa.Connection) -> None:
    """Such an import was known only by its name. Of two namesakes, either may have made it."""
    connection.exec_driver_sql(
        """INSERT INTO carries (import_id, cohort_id, selection_id)
        SELECT i.id, min(c.id), CASE WHEN count(*) = 1 THEN min(s.id) END
        FROM selections s JOIN cohorts c ON c.id = s.cohort_id
        JOIN imports i ON i.programme_id = c.programme_id
            AND i.file_name = 'Accepted in ' || c.name || ' · ' || s.name
        GROUP BY i.id"""
    )


def _find_steps_from_files(connection: sa.Connection) -> None:
    """The selection that an import opened began, within the same moments, with a copy of its decisions."""
    events = sa.table("events", sa.column("id"), sa.column("detail", sa.JSON))
    first_steps = sa.text(
        """SELECT s.cohort_id, s.import_id, s.started_at, v.id, v.made_at
        FROM selections s JOIN events v
        ON v.id = (SELECT min(id) FROM events WHERE selection_id = s.id AND kind = 'mark')
        WHERE s.import_id IS NOT NULL OR s.breeder IS NOT NULL"""
    ).columns(started_at=sa.DateTime, made_at=sa.DateTime)
    steps = connection.execute(first_steps).all()
    imported = {step.cohort_id: step for step in steps if step.import_id}

    def said(event_id: int) -> set[tuple[int, str]]:
        query = sa.text("SELECT entry_id, verdict FROM marks WHERE event_id = :id")
        return set(map(tuple, connection.execute(query, {"id": event_id})))

    for step in steps:
        file = imported.get(step.cohort_id)
        at_once = file and 0 <= (step.made_at - file.started_at).total_seconds() < 60
        if file and at_once and not step.import_id and said(step.id) == said(file.id):
            connection.execute(
                events.update().where(events.c.id == step.id).values(detail={"from_file": True})
            )


def _number_namesakes(connection: sa.Connection) -> None:
    """The latest keeps the name, since a command that gave the name meant that one."""
    rows = connection.exec_driver_sql("SELECT id, cohort_id, name FROM selections ORDER BY id DESC").all()
    taken, seen = {(row.cohort_id, row.name.casefold()) for row in rows}, set()
    for row in rows:
        if (row.cohort_id, row.name.casefold()) in seen:
            names = (f"{row.name} ({number})" for number in count(2))
            name = next(name for name in names if (row.cohort_id, name.casefold()) not in taken)
            taken.add((row.cohort_id, name.casefold()))
            rename = sa.text("UPDATE selections SET name = :name WHERE id = :id")
            connection.execute(rename, {"name": name, "id": row.id})
        seen.add((row.cohort_id, row.name.casefold()))
