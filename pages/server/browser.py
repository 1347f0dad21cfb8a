"""What a browser remembers for tdscore, and how it is asked. `browser.js` is the other end.

The tasks are `greet`, at the start of a session; `handOver`, which sends a kept study back;
`keep`, in every run; `listen`, which answers when another tab's `keep` has news; and `measure`,
which answers when the page's width changes. A browser may answer anything, so answers are checked
as any input is.
"""

import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import cattrs
import streamlit as st

Answer = TypeVar("Answer")
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


@dataclass(frozen=True)
class Tab:
    """The study that a browser tab had open. `origin` is set for a copy of the demo or the like.

    `waiting` names the tab's files that were not imported yet.
    """

    key: str
    name: str
    origin: str | None
    is_own_work: bool
    waiting: list[str]


@dataclass(frozen=True)
class Kept:
    """A study in the browser. `sizes` are those of its parts, and `saved` is when they were.

    One that `is_behind` has changed since, on a server that may be gone.
    """

    key: str
    name: str
    sizes: dict[str, int]
    is_behind: bool
    saved: float = 0
    origin: str | None = None
    edition: str = ""


@dataclass(frozen=True)
class Greeting:
    """`token` finds the visitor's workspace again. It is never in the URL."""

    token: str
    tab: Tab | None = None
    kept: list[Kept] = field(default_factory=list)
    has_forgotten: bool = False


def is_present() -> bool:
    """Return whether the client is a browser, which alone can remember anything."""
    return st.context.url is not None


def ask(task: str, key: str, on_answer: Callable[[], None] = lambda: None, **data: Any) -> Any:
    """Give the browser a task, and return its answer, or None until there is one."""
    component = st.components.v2.component("browser", js=_SCRIPT)
    data |= {"task": task}
    return component(key=key, data=data, on_answer_change=on_answer).answer


def checked(answer: Any, answer_type: type[Answer]) -> Answer | None:
    try:
        return cattrs.structure(answer, answer_type)
    except (cattrs.errors.CattrsError, TypeError, ValueError, KeyError):
        return None


def greeting(*, is_hosted: bool) -> Greeting | None:
    """Return what the browser remembers, or None until it has answered."""
    state = st.session_state
    if "greeting" not in state:
        token = state.setdefault("fresh_token", secrets.token_hex(32))
        if not is_present():
            state["greeting"] = Greeting(token)
            return state["greeting"]
        # A tab that outlives a server would give the answer that it gave to that one.
        key, forgets = f"greeting/{token[:8]}", state.get("forgets", False)
        answer = ask("greet", key, token=token, is_hosted=is_hosted, forgets=forgets)
        if not isinstance(answer, dict):
            return None
        kept = answer.get("kept") if isinstance(answer.get("kept"), list) else []
        state["greeting"] = Greeting(
            answer["token"] if re.fullmatch("[0-9a-f]{64}", str(answer.get("token"))) else token,
            checked(answer.get("tab"), Tab),
            [study for record in kept or () if (study := checked(record, Kept))],
            answer.get("has_forgotten") is True,
        )
        st.rerun()  # Else the page would be drawn below the question, and move at the next click.
    return state["greeting"]
