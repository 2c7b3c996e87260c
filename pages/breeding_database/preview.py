"""What was fetched, with the same questions and corrections as an upload, until it is imported."""

from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st

from pages.components import session, text
from pages.components.importing import asking, cards, corrections, steps
from pages.components.importing.files import Tray, Upload
from recommender.errors import UserError
from storage.formats.contents import Genotypes
from workflows.core.workspace import Workspace
from workflows.importing.pulling import drafts
from workflows.importing.pulling.fetching import Fetched
from workflows.importing.reading import Draft


class _Pulled(Upload):
    @property
    def draft(self) -> Draft | None:
        """As it was read, since its options hold those of earlier pulls too."""
        return self.outcome if isinstance(self.outcome, Draft) else None


class PullTray(Tray):
    def __init__(self, fetched: Fetched) -> None:
        super().__init__()
        self._fetched, self._read_with = fetched, object()
        self.uploads = [
            _Pulled(f"{self.key} {at}", name, Path()) for at, name in enumerate(drafts.draft_names(fetched))
        ]

    def read(self, workspace: Workspace | None, show: Callable[[Upload], None] = lambda _: None) -> None:
        if workspace is None:
            return
        options = [each.answered_options for each in self.uploads]
        basis = workspace.revision(), options
        if basis == self._read_with and all(each.outcome for each in self.uploads):
            return
        try:
            read: Sequence[Draft | UserError] = drafts.read_drafts(workspace, self._fetched, options)
        except UserError as error:
            read = [error] * len(options)
        for upload, outcome in zip(self.uploads, read, strict=True):
            upload.outcome, upload.layout = outcome, outcome.layout if isinstance(outcome, Draft) else None
        self._read_with = basis


def show(pulled: PullTray, close: Callable[[], None]) -> None:
    workspace = session.real_workspace()
    with st.spinner("Checking…"):
        pulled.read(workspace)
        first = pulled.uploads[0].outcome
        outcome = first if isinstance(first, UserError) else pulled.preview(workspace)
    reports = [] if isinstance(outcome, UserError) else outcome
    ready = any(report.stored for report in reports)
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = ready and st.button("Import", type="primary", icon=":material/check:")
        st.button("Discard" if ready else "Back", on_click=close)
        if ready:
            text.paragraph(steps.advice(pulled, reports), quiet=True)
    if isinstance(outcome, UserError):
        text.message(str(outcome), "error")
    elif not ready:
        text.message("The programme is up to date with the server.", "success")
    if pressed:
        steps.store(workspace, pulled, "pulled", close)
    for at, upload in enumerate(pulled.uploads):
        if upload.draft:
            report = reports[at] if reports else None
            with st.container(border=True):
                text.subheading(upload.name)
                asking.show(upload, report)
                if ready and isinstance(upload.draft.contents, Genotypes):
                    corrections.grid(upload, upload.draft.contents)
                if report:
                    cards.findings(upload, report, workspace)
