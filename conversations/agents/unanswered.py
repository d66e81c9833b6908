"""Tells which questions a model could not answer from the knowledge in view.

The agent then looks those up, and so leaves the empty lookups that "What to improve" counts.
"""

import re

from conversations.agents.base import Briefing
from guardrails.languages import get_language
from guardrails.statements.rule_parser import expresses_doubt
from guardrails.text import Text
from scenarios.knowledge.questions import LONGEST_QUESTION, looks_like_question, questions_in

HOW_TO_MARK = (
    "When the customer asks something about the business that nothing here answers, tell them that you do not know, "
    "and end your text with <unanswered>that question, in their language</unanswered>. It is removed before sending, "
    "and tells staff what to add."
)

_MARK = re.compile(r"<unanswered>([^<]*)(?:</unanswered>)?|</?unanswered ?/?>", re.IGNORECASE)
_MOST_QUESTIONS = 3


def extract_unanswered_marks(text: str) -> tuple[str, list[str]]:
    """The text for the customer, and the questions that the model marked in it."""
    marked = [question.strip()[:LONGEST_QUESTION] for question in _MARK.findall(text) if question.strip()]
    return _MARK.sub("", text).strip(), marked


def unanswered_questions(briefing: Briefing, answer: str, marked: list[str], *, hands_off: bool) -> list[str]:
    """The marked questions. Not every model marks them, so otherwise the customer's, if it is unsure or gives up."""
    if marked or not briefing.text:
        return list(dict.fromkeys(marked))[:_MOST_QUESTIONS]
    is_unsure = expresses_doubt(Text(answer, get_language(briefing.language)))
    if not (is_unsure or hands_off):
        return []
    questions = questions_in(briefing.text, briefing.language)
    return [one for one in questions if is_unsure or looks_like_question(one, briefing.language)][:_MOST_QUESTIONS]
