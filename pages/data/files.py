"""The imports: what each brought, changed and dropped."""

from functools import partial

import streamlit as st

from pages.components import downloads, text
from pages.components.importing import cards
from pages.data.removing import removal_button
from storage.formats.out.tables import csv_bytes
from workflows.core.wording import counted
from workflows.core.workspace import Workspace
from workflows.importing.inventory import ValueChange, list_imports, value_changes
from workflows.importing.removal import remove_import

_SHOWN = 200


def show(workspace: Workspace) -> None:
    imports = {each.id: each for each in reversed(list_imports(workspace))}
    left, right = st.container(key="stacks").columns(2, gap="large")
    with left:
        rows = [
            [each.file_name, each.kind, f"{each.made_at:%d\xa0%b\xa0%Y %H:%M}", each.made_by]
            for each in imports.values()
        ]
        text.table(["File", "Kind", "When (UTC)", "By"], rows)
    with right:
        key = st.selectbox(
            "What a file brought",
            imports,
            format_func=lambda key: f"{imports[key].file_name} (import {key})",
        )
        cards.sections(imports[key].report.get("sections", {}))
        if changes := value_changes(workspace, key):
            text.subheading(f"{counted(len(changes), 'value')} replaced, the largest changes first")
            rows = [[*change[:3], f"{change.before:g}", f"{change.after:g}"] for change in changes[:_SHOWN]]
            text.table([name.title() for name in ValueChange._fields], rows, numeric=(3, 4))
            downloads.button(
                "Download all changes",
                partial(csv_bytes, ValueChange._fields, changes),
                "changes.csv",
                "text/csv",
            )
        removal_button(
            workspace, "Remove this import…", imports[key].file_name, partial(remove_import, workspace, key)
        )
