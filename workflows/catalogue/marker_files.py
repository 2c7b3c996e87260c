"""Naming one of a programme's marker files, and correcting its year."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from recommender.errors import UserError
from storage.formats.words import some
from storage.queries import markers
from storage.queries.markers import PanelInfo
from workflows.core.workspace import Workspace


def panel_named(panels: Sequence[PanelInfo], file: str | int) -> PanelInfo:
    """By its name, or by the number of its import."""
    found = [panel for panel in panels if isinstance(file, str) and panel.file_name == PurePath(file).name]
    found = found or [panel for panel in panels if str(panel.import_id) == str(file)]
    if len(found) > 1:
        raise UserError(f"Several marker files are named {file}. Give its number: {files_listed(found)}.")
    if not found:
        choice = f"Choose from {files_listed(panels)}." if panels else "None has been imported."
        raise UserError(f"There is no marker file {file}. {choice}")
    return found[0]


def files_listed(panels: Iterable[PanelInfo]) -> str:
    return some((f"{panel.file_name} (import {panel.import_id})" for panel in panels), 20)


def set_years(workspace: Workspace, years: Mapping[str, int | None] | Mapping[int, int | None]) -> None:
    """By file. With None, a file's year follows from its lines again."""
    with workspace.change_data() as connection:
        panels = markers.list_panels(connection, workspace.programme.id)
        for file, year in years.items():
            markers.set_year(connection, panel_named(panels, file).import_id, year)
