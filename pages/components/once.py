"""A double click runs a page twice, perhaps in two threads at once. What it asks for is done once."""

import time
from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

import streamlit as st

_DOUBLE_CLICK_SECONDS = 1.0

Result = TypeVar("Result")


class _LastAction:
    def __init__(self) -> None:
        self.lock = Lock()
        self.request: object = None
        self.result: Any = None
        self.ended_at = 0.0


def once(request: object, action: Callable[[], Result]) -> Result:
    """The action's result. An equal request, made while it runs or just after, gets the same one.

    The action must not touch Streamlit, which may end a run at any such call.
    """
    last = st.session_state.setdefault("last action", _LastAction())
    with last.lock:
        if request != last.request or time.monotonic() - last.ended_at > _DOUBLE_CLICK_SECONDS:
            last.result = action()
            last.request, last.ended_at = request, time.monotonic()
        result: Result = last.result
    return result
