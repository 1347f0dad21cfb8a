"""Doubts about a file, put to the analyst."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import pandas as pd

from tdscore.data import DataError, listing

T = TypeVar("T")
READING, SOMETHING_ELSE = "reading", "Something else"


class Question(DataError):
    """A doubt that only the analyst can settle.

    `text` asks it, and `choices` are the possible answers, the likeliest first. `key` is the same
    whenever this doubt arises about these headers. `hint` says how Python settles it, and `place`
    names the file; both are only in the error's message. `previews` show, for some choices, the
    first rows as they would be understood.
    """

    def __init__(
        self, key: str, text: str, choices: Iterable[str], hint: str = "", place: str = ""
    ) -> None:
        self.key, self.text, self.hint, self.place = key, text, hint, place
        self.choices = tuple(dict.fromkeys(choices))
        self.ids: dict[str, str] = {}
        self.previews: dict[str, pd.DataFrame] = {}
        super().__init__(key, text, self.choices, hint, place)

    def __str__(self) -> str:
        place = f"{self.place}: " if self.place else ""
        choices = listing(f"“{choice}”" for choice in self.choices)
        hint = self.hint or "Answer on the Data page, or with read_files(ask=…)."
        return f"{place}{self.text} The choices are {choices}. {hint}"

    def about(self, place: str) -> "Question":
        """Return the question with its file's name."""
        question = Question(self.key, self.text, self.choices, self.hint, place)
        question.ids, question.previews = self.ids, self.previews
        return question

    def id_of(self, choice: str) -> str:
        """Return what is remembered of a choice, whose own words may count this file's products."""
        return self.ids.get(choice, choice)


@dataclass
class Doubts:
    """The questions that a table has raised, and the analyst's `answers` by key."""

    answers: Mapping[str, str] = field(default_factory=dict)
    asked: dict[str, Question] = field(default_factory=dict)

    def ask(self, key: str, text: str, choices: Iterable[str], hint: str = "") -> str:
        """Record a question. Return the analyst's answer or, until there is one, the likeliest."""
        self.asked[key] = Question(key, text, choices, hint)
        return self.taken(self.asked[key])

    def choose(self, key: str, text: str, meanings: Mapping[str, T], hint: str = "") -> T:
        """Ask, and return what the answer means."""
        return meanings[self.ask(key, text, meanings, hint)]

    def taken(self, question: Question) -> str:
        return self._answer(question) or question.choices[0]

    @property
    def open(self) -> tuple[Question, ...]:
        return tuple(question for question in self.asked.values() if not self._answer(question))

    def _answer(self, question: Question) -> str | None:
        answer = self.answers.get(question.key)
        return next((c for c in question.choices if answer in (c, question.id_of(c))), None)
