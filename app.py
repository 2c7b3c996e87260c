"""The app: navigation, theme and the sign-in gate. Start it with `breeders-eye` or `streamlit run app.py`."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from pages.components import text
from pages.components.browser import MODULES_ROUTE
from pages.components.outbox import courier
from pages.server import gate, lifespan
from pages.server.gate.guard import Guard
from workflows.core.workspace import LocalOwner, User, is_admin

COMPONENTS = Path(__file__).parent / "pages" / "components"

# Menu, then the module in `pages` (also the page's address) and its title.
# Streamlit puts the pages without a menu first; theme.css moves Review to its place in the season.
PAGES = {
    "": {"home": "Cohorts", "review": "Review"},
    "Data": {
        "upload": "Upload",
        "breeding_database": "Breeding database",
        "history": "History from a trial list",
        "data": "Look at the data",
    },
    "Trials": {
        "trials": "Trial results",
        "predict": "From trials to a selection",
        "validate": "How accurate are the predictions?",
        "gain": "Genetic gain",
        "hindsight": "Hindsight",
    },
    "Shortlist": {
        "limits": "Limits",
        "explore": "Explore",
        "chosen": "Chosen set",
        "second_look": "Second look",
        "meeting": "Meeting",
        "finish": "Export",
        "bring_back": "Bring back a workbook",
    },
    "Next season": {"planting": "Next trial", "crosses": "Crosses"},
    "More": {
        "learnt": "What it has learnt",
        "evaluation": "How well does it work?",
        "methods": "Methods",
        "backups": "Backups",
        "archive": "Archive",
        "people": "People",
        "account": "Account",
    },
}


def main() -> None:
    st.set_page_config("Breeder's Eye", COMPONENTS / "eye.svg", layout="wide")
    st.logo(str(COMPONENTS / "eye.svg"), size="large")
    st.html(COMPONENTS / "theme.css")
    with text.mendable():
        if user := gate.admit():
            st.session_state["user"] = user
            _navigate(user)
        else:
            # Or the browser would keep the menu of whoever was here before.
            st.navigation([st.Page(lambda: None, title="Sign in")], position="hidden")


def _navigate(user: User) -> None:
    signed_in, admin = not isinstance(user, LocalOwner), is_admin(user)
    offered = {"backups": admin, "people": signed_in and admin, "account": signed_in}
    pages = {
        name: st.Page(_renderer(name), title=title, url_path=name, default=name == "home")
        for titles in PAGES.values()
        for name, title in titles.items()
        if offered.get(name, True)
    }
    st.session_state["pages"] = pages
    menus = {menu: [pages[name] for name in titles if name in pages] for menu, titles in PAGES.items()}
    page = st.navigation(menus, position="top")
    # Always a container, so that what follows keeps its place and is not drawn anew.
    with st.container(key="told"):
        lifespan.show_trouble()
        text.show_told()
    courier()
    page.run()


def _renderer(name: str) -> Callable[[], None]:
    # A page's libraries load when it is first opened, not at start-up.
    return lambda: import_module(f"pages.{name}").render()


# As an `st.App`, a link straight to a page still passes through `main`.
app = st.App(
    main,
    routes=[MODULES_ROUTE],
    middleware=[Middleware(Guard)],
    lifespan=lifespan.lifespan,
    on_script_error=text.apologise,
)
