"""The one way to offer a file. With sign-in, its address serves only those who may see the programme."""

import sys
from collections.abc import Callable
from typing import Any, BinaryIO

import streamlit as st
from streamlit.runtime import memory_media_file_storage

from pages.components import session
from pages.server.gate import media
from storage.queries.people import Person, Role

# Streamlit knows a large file by its length and three samples, and serves the one that it already has. A list
# with one accept turned into a reject would come out as it was before.
memory_media_file_storage._PARTIAL_HASH_THRESHOLD = sys.maxsize  # type: ignore[misc]


def button(
    label: str,
    content: Callable[[], bytes | BinaryIO],
    file_name: str,
    mime: str = "application/octet-stream",
    *,
    needs: Role = Role.VIEW,
    **options: Any,
) -> None:
    """`content` is called on the click. The other options are those of `st.download_button`."""
    if isinstance(session.user(), Person):
        workspace = session.find_workspace()
        # Without a programme only administrators get this far, and they may see any.
        mime = media.labelled(mime, workspace.programme.id if workspace else 0, needs)
    st.download_button(label, content, file_name, mime, **options)
