"""The files that a tab has uploaded, with the breeder's corrections, until they are imported."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from recommender.errors import UserError
from storage.formats.contents import Genotypes, Layout, LayoutError
from workflows.core.workspace import Workspace
from workflows.importing import run
from workflows.importing.job import Options
from workflows.importing.report import Report
from workflows.importing.run import Draft


@dataclass
class Upload:
    key: str
    name: str
    path: Path
    options: Options = field(default_factory=Options)
    outcome: Draft | UserError | None = None
    """Of reading the file with the hints in `options`; None until that is done."""

    @property
    def draft(self) -> Draft | None:
        return replace(self.outcome, options=self.options) if isinstance(self.outcome, Draft) else None

    @property
    def layout(self) -> Layout | None:
        if isinstance(self.outcome, Draft):
            return None if isinstance(self.outcome.contents, Genotypes) else self.outcome.contents.layout
        return self.outcome.layout if isinstance(self.outcome, LayoutError) else None

    def correct(self, **options: Any) -> None:
        self.options = replace(self.options, **options)

    def hint(self, **hints: Any) -> None:
        """A correction for which the file must be read again."""
        self.correct(hints=replace(self.options.hints, **hints))
        self.outcome = None


class Tray:
    """One uploader's files. Their copies on disk go when the tray is emptied or the tab's session ends."""

    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="breeders-eye-")
        self.key = Path(self._folder.name).name
        self._held: dict[str, Upload] = {}
        self._previewed: tuple[object, list[Report] | UserError] = (None, [])
        self.uploads: list[Upload] = []

    def take(self, files: Sequence[UploadedFile]) -> None:
        if [file.file_id for file in files] == list(self._held):
            return
        for key in self._held.keys() - {file.file_id for file in files}:
            self._held.pop(key).path.unlink(missing_ok=True)
        for file in files:
            if file.file_id not in self._held:
                path = self._place(file.name)
                path.write_bytes(file.getbuffer())
                self._held[file.file_id] = Upload(file.file_id, file.name, path)
        wanted = run.files_to_read(upload.path for upload in self._held.values())
        self.uploads = [upload for upload in self._held.values() if upload.path in wanted]
        for upload in self.uploads:
            # A new file may be the missing part of another, or name the lines of a marker grid.
            if upload.layout is None:
                upload.outcome = None

    def read(self, workspace: Workspace | None) -> None:
        if all(upload.outcome for upload in self.uploads):
            return
        known = run.known_lines(workspace)
        for upload in sorted(self.uploads, key=lambda upload: upload.path.stat().st_size):
            try:
                upload.outcome = upload.outcome or run.read_draft(
                    upload.path, upload.options, known, upload.name
                )
            except UserError as error:
                upload.outcome = error
            known = known.union(upload.draft.contents.lines if upload.draft else ())

    @property
    def drafts(self) -> list[Draft]:
        return [draft for upload in self.uploads if (draft := upload.draft)]

    def preview(self, workspace: Workspace) -> list[Report] | UserError:
        """A report for each of `drafts`, or why they cannot be imported."""
        basis = (workspace.revision(), [(upload.outcome, upload.options) for upload in self.uploads])
        if self._previewed[0] != basis:
            try:
                self._previewed = (basis, run.preview(workspace, self.drafts))
            except UserError as error:
                self._previewed = (basis, error)
        return self._previewed[1]

    def _place(self, name: str) -> Path:
        """Users' names are no safe file names, but PLINK's three files must keep a common stem."""
        given = PurePath(name)
        suffix = given.suffix.lower() if given.suffix[1:].isalnum() and len(given.suffix) < 8 else ""
        stem = sha256(given.stem.encode()).hexdigest()[:16]
        paths = (Path(self._folder.name, f"{stem}-{copy}{suffix}") for copy in count())
        return next(path for path in paths if not path.exists())


def tray(name: str) -> Tray:
    if f"tray {name}" not in st.session_state:
        empty_tray(name)
    found: Tray = st.session_state[f"tray {name}"]
    return found


def empty_tray(name: str) -> None:
    st.session_state[f"tray {name}"] = Tray()
