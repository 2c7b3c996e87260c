"""What the window that the app was started from says, and opening the browser."""

import os
import sys
import webbrowser
from contextlib import suppress
from threading import Thread

import streamlit as st

from storage.database import Database

OPENS_BROWSER = "BREEDERS_EYE_OPENS_BROWSER"
"""How `breeders-eye serve` asks for the browser. Under `streamlit run`, `server.headless` decides."""


def welcome(database: Database) -> None:
    """Call it once the server listens: only then is its port known."""
    url = _url()
    wanted = os.environ.get(OPENS_BROWSER, not st.get_option("server.headless"))
    opens = wanted and _has_screen()
    if opens:
        # With some browsers this returns only when they are closed.
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    how = "If your browser does not open, go to that address." if opens else "Open it in a browser."
    say(
        f"Breeder's Eye is running at {url}\n{how}\n"
        f"Your data is in {database.name}\n"
        "Keep this window open while you work. Ctrl+C stops the app."
    )


def say(message: str) -> None:
    # The window may have been closed, and a pipe on Windows takes only the letters of its code page.
    encoding = sys.stdout.encoding or "utf-8"
    with suppress(OSError):
        print(message.encode(encoding, "replace").decode(encoding), flush=True)


def _url() -> str:
    address = st.get_option("server.address")
    host = "127.0.0.1" if address in (None, "0.0.0.0", "::") else address
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    place = f"{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
    return f"{scheme}://{place}/{st.get_option('server.baseUrlPath').strip('/')}".removesuffix("/")


def _has_screen() -> bool:
    """Without one, Python would start a text browser in this very window."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
