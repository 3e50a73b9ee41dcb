"""Choosing among the questions of an export."""

from landloom.errors import RatingsError, listing
from landloom.geodata.tables import column_key


def choose_question(questions: list[str], wanted: str | None, name: str) -> str:
    """Return the only question, or the only one that has the wanted words in it."""
    key = column_key(wanted or "")
    exact = [question for question in questions if column_key(question) == key]
    if len(found := exact or [q for q in questions if key in column_key(q)]) == 1:
        return found[0]
    if not questions:
        raise RatingsError(f"{name} holds no answers to a question with choices.")
    shown = listing((f"'{question[:90]}'" for question in found or questions), 20)
    problem = "several questions" if found else f"no question with '{wanted}' in it, only"
    raise RatingsError(f"{name} has {problem}: {shown}. Give some words of one with --column.")
