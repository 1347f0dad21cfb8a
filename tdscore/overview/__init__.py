"""A study's main answers, drawn from the claims of every topic."""

from tdscore.overview.headlines import Answer, Summary, answer, questions, summarise

__all__ = ["Answer", "Summary", "answer", "questions", "summarise"]
