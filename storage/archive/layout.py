"""What an archive holds, and where."""

from sqlalchemy import Column, ColumnElement, Table, select

FORMAT = "breeders-eye-archive"
FORMAT_VERSION = 2
MANIFEST = "manifest.json"

LEFT_OUT = {"rankings", "trial_fits", "people", "memberships", "sign_ins", "servers"}
"""Caches; and who may sign in and what may be contacted, which is each server's own business."""


def archived(tables: list[Table]) -> list[Table]:
    return [table for table in tables if table.name not in LEFT_OUT]


def table_path(table: Table) -> str:
    return f"tables/{table.name}.jsonl"


def binary_path(column: Column[bytes], row_number: int) -> str:
    return f"binary/{column.table.name}/{column.name}-{row_number}.bin"


def of_programme(table: Table, programme_id: int) -> ColumnElement[bool]:
    """True for the programme's rows: those whose first owner is the programme's."""
    if table.name == "programmes":
        return table.c.id == programme_id
    owner = next(column for column in table.c if column.foreign_keys and not column.nullable)
    (reference,) = owner.foreign_keys
    return owner.in_(select(reference.column).where(of_programme(reference.column.table, programme_id)))
