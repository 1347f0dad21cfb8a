"""A study's main answers, drawn from the claims of every topic."""

from tdscore.overview.headlines import (
    Answer,
    Question,
    Summary,
    answer,
    questions,
    summarise,
    summary_in,
)

__all__ = ["Answer", "Question", "Summary", "answer", "questions", "summarise", "summary_in"]
