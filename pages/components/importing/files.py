"""The files that a tab has uploaded, with the breeder's corrections, until they are imported."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from hashlib import sha256
from itertools import count
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from recommender.errors import UserError
from storage.formats.contents import Hints, Layout, LayoutError, Question, Reply
from workflows.core.workspace import Workspace
from workflows.importing import run
from workflows.importing.job import Options
from workflows.importing.reading import Draft, earlier_readings, files_to_read, known_lines, read_draft
from workflows.importing.report import Report

_LARGE_BYTES = 1_000_000
"""Files of this size take more than a moment to read and check."""


@dataclass
class Upload:
    key: str
    name: str
    path: Path
    options: Options = field(default_factory=Options)
    answers: dict[str, tuple[Question, Reply]] = field(default_factory=dict)
    """By the question's text. They stay on screen, so that the breeder can change them."""
    outcome: Draft | UserError | None = None
    """Of reading the file with `hints`; None until that is done."""
    layout: Layout | None = None
    """The last that there was, so that a correction which spoils the reading can be taken back."""
    asked: list[str] = field(default_factory=list)
    """The questions' texts in the order in which they came up, which answering does not change."""

    @property
    def hints(self) -> Hints:
        """The answers, and over them what the breeder has set unasked."""
        answered = reduce(Hints.plus, (answer.hints for _, answer in self.answers.values()), Hints())
        return answered.plus(self.options.hints)

    @property
    def answered_options(self) -> Options:
        return replace(self.options, hints=self.hints)

    @property
    def draft(self) -> Draft | None:
        return (
            replace(self.outcome, options=self.answered_options) if isinstance(self.outcome, Draft) else None
        )

    def questions(self, report: Report | None) -> list[Question]:
        """Those that are open."""
        asked = (self.draft.contents.questions if self.draft else []) + (report.questions if report else [])
        return [question for question in asked if question.text not in self.answers]

    def correct(self, **options: Any) -> None:
        self.options = replace(self.options, **options)

    def hint(self, **hints: Any) -> None:
        """A correction for which the file must be read again. It takes the place of answers on that point."""
        new, self.outcome = replace(self.options.hints, **hints), None
        changed = Hints(**{name: value for name, value in hints.items() if value})
        self.answers = {
            text: (question, answer)
            for text, (question, answer) in self.answers.items()
            if not any(answer.hints.overlaps(changed) for answer in question.answers)
        }
        self.correct(hints=new)

    def answer(self, question: Question, answer: Reply) -> None:
        self.answers[question.text], self.outcome = (question, answer), None

    def start_over(self, **hints: Any) -> None:
        """For a correction after which the file has other columns."""
        whole_file = ("kind", "sheets", "encoding", "header_rows", "cohort")
        kept = {name: getattr(self.options.hints, name) for name in whole_file}
        self.correct(hints=Hints(**kept | hints), directions={}, traits={}, names={})
        self.answers, self.outcome = {}, None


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
        wanted = files_to_read(upload.path for upload in self._held.values())
        self.uploads = [upload for upload in self._held.values() if upload.path in wanted]
        for upload in self.uploads:
            # A new file may be the missing part of another, or name the lines of a marker grid.
            if upload.layout is None:
                upload.outcome = None

    @property
    def is_new_and_large(self) -> bool:
        size = sum(upload.path.stat().st_size for upload in self.uploads)
        return (
            size > _LARGE_BYTES
            and not any(upload.outcome or upload.layout for upload in self.uploads)
            and not self._previewed[0]
        )

    def read(self, workspace: Workspace | None, show: Callable[[Upload], None] = lambda _: None) -> None:
        """`show` is given each file as soon as it has been read."""
        if all(upload.outcome for upload in self.uploads):
            return
        known, earlier = known_lines(workspace), earlier_readings(workspace)
        for upload in sorted(self.uploads, key=lambda upload: upload.path.stat().st_size):
            try:
                upload.outcome = upload.outcome or read_draft(
                    upload.path, upload.answered_options, known, earlier, upload.name
                )
            except UserError as error:
                upload.outcome = error
            if isinstance(upload.outcome, Draft | LayoutError):
                upload.layout = upload.outcome.layout
            show(upload)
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

    def take_likely_answers(self, workspace: Workspace) -> bool:
        """Give the open questions the answers that are shown. False if those raise further questions."""
        for upload, question in self._open_questions(workspace):
            upload.answer(question, question.answers[0])
        self.read(workspace)
        return len(self.drafts) == len(self.uploads) and not self._open_questions(workspace)

    def _open_questions(self, workspace: Workspace) -> list[tuple[Upload, Question]]:
        reports = self.preview(workspace)
        if isinstance(reports, UserError):
            raise reports
        return [
            (each, q)
            for each, report in zip(self.uploads, reports, strict=True)
            for q in each.questions(report)
        ]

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
