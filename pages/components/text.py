"""Showing users' text as text. Streamlit's labels and messages read Markdown, so names never go into them."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from html import escape
from typing import Literal

import streamlit as st

from recommender.errors import UserError
from storage.queries.programmes import Programme

Tone = Literal["info", "success", "warning", "error"]


def heading(title: str, subtitle: str = "", programme: Programme | None = None) -> None:
    """A page's title. Given the programme, it says so if the data is simulated."""
    badge = '<span class="be-badge">Simulated data</span>' if programme and programme.simulated else ""
    below = f"<p>{escape(subtitle)}</p>" if subtitle else ""
    st.html(f'<header class="be-heading"><h1>{escape(title)}</h1>{badge}{below}</header>')


def subheading(title: str) -> None:
    st.html(f'<h3 class="be-subheading">{escape(title)}</h3>')


def paragraph(text: str, *, quiet: bool = False) -> None:
    st.html(f'<p class="be-text{" be-quiet" if quiet else ""}">{escape(text)}</p>')


def message(text: str, tone: Tone = "info") -> None:
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="be-message be-{tone}" role="{role}">{escape(text)}</div>')


def figures(named: Mapping[str, str]) -> None:
    """A row of headline numbers."""
    tiles = (f"<div><dt>{escape(name)}</dt><dd>{escape(value)}</dd></div>" for name, value in named.items())
    st.html(f'<dl class="be-figures">{"".join(tiles)}</dl>')


def table(header: Sequence[str], rows: Sequence[Sequence[object]], numeric: Container[int] = ()) -> None:
    """A table to read. Columns of whole numbers, and those in `numeric`, are set to the right."""
    right = [at in numeric or any(isinstance(row[at], int) for row in rows) for at in range(len(header))]

    def cells(tag: str, row: Sequence[object]) -> str:
        texts = (f"{cell:,}" if isinstance(cell, int) else escape(str(cell or "")) for cell in row)
        starts = (f'<{tag} class="be-number">' if number else f"<{tag}>" for number in right)
        return (
            "<tr>"
            + "".join(f"{start}{cell}</{tag}>" for start, cell in zip(starts, texts, strict=True))
            + "</tr>"
        )

    body = "".join(cells("td", row) for row in rows)
    content = f"<table><thead>{cells('th', header)}</thead><tbody>{body}</tbody></table>"
    st.html(f'<div class="be-table" tabindex="0">{content}</div>')


def spoken(name: str) -> str:
    """Users' text for a hidden label, which only a screen reader meets: its words, without any Markdown."""
    return " ".join(re.findall(r"[^\W_]+", name))


def capital(words: str) -> str:
    """Unlike `str.capitalize`, it leaves the names that follow as they are."""
    return words[:1].upper() + words[1:]


def tell_after_rerun(text: str, tone: Tone = "success") -> None:
    """Show a message once, at the top of whichever page is drawn next."""
    st.session_state["told"] = (text, tone)


def show_told() -> None:
    if "told" in st.session_state:
        message(*st.session_state.pop("told"))


@contextmanager
def mendable() -> Iterator[None]:
    """Turn a problem that the user can mend into a message, and go on with the page."""
    try:
        yield
    except UserError as error:
        message(str(error), "error")


def apologise(_error: Exception) -> bool:
    """Shown for a fault of ours, in place of Streamlit's own words. The details go to the server's log."""
    message(
        "Something went wrong on this page. Your saved decisions are safe. Reload to try again; "
        "the details are in the window that the app was started from.",
        "error",
    )
    return True
