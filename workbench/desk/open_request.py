"""Finds what a customer is asking for, in their own words, less greetings and requests for a person."""

import re
from dataclasses import dataclass
from itertools import takewhile

from conversations.models import Conversation, Message, Turn
from guardrails.statements.handoff_requests import text_beside_request
from scenarios.text.analysis import Analysis, analyzer_for
from scenarios.text.small_talk import small_talk
from scenarios.text.words import is_word, tokens
from workbench.desk.transcript import newest_first

_MESSAGES_READ = 40
_MOST_MESSAGES = 6
_LONGEST_CLAUSE_JUDGED = 120
_CLAUSE_START = re.compile(r"(?<=[.!?,;…]\s)|(?<=\n)")


@dataclass(frozen=True)
class CustomerRequest:
    """Messages that the customer wrote with no answer between them."""

    messages: list[Message]
    text: str


def find_requests(conversation: Conversation) -> list[CustomerRequest]:
    """Those since the bot last got the conversation, the latest first. In a group, one waiting member's."""
    runs: list[list[tuple[Message, str]]] = [[]]
    for message in _recent_messages(conversation):
        if message.role != Message.Role.CUSTOMER:
            runs.append([])
        elif words := without_small_talk(message.meant_text, conversation.inbox.language):
            runs[-1].append((message, words))
    in_order = (run[:_MOST_MESSAGES][::-1] for run in runs if run)
    return [CustomerRequest([one for one, _ in run], "\n".join(words for _, words in run)) for run in in_order]


def without_small_talk(text: str, language: str) -> str:
    """Leaves out each clause that only greets, thanks or asks for a person."""
    clauses = [(clause, _beside_request(clause, language)) for clause in _CLAUSE_START.split(text)]
    kept = [
        clause
        for clause, rest in clauses
        if (
            _has_words(clause) and not small_talk(clause, language) if rest is None else _analyze(rest, language).topics
        )
    ]
    left = "".join(kept).strip(" ,;\n")
    # Beside a request for a person, a word such as "please" is no request of its own.
    if any(rest is not None for _clause, rest in clauses):
        analysis = _analyze(left, language)
        return left if analysis.terms or analysis.aspects or analysis.is_complaint else ""
    return left


def _beside_request(clause: str, language: str) -> str | None:
    return text_beside_request(clause, language) if len(clause) <= _LONGEST_CLAUSE_JUDGED else None


def _has_words(clause: str) -> bool:
    return any(map(str.isalnum, clause))


def _analyze(text: str, language: str) -> Analysis:
    return analyzer_for(language).analyze([*filter(is_word, tokens(text))])


def _recent_messages(conversation: Conversation) -> list[Message]:
    """The customer's messages and the answers to them, the latest first. A hand-off's last words are no answer."""
    began = conversation.state_changes.filter(state=Conversation.State.BOT).order_by("-at").first()

    def is_recent(message: Message) -> bool:
        if message.turn:
            return message.turn.episode == conversation.episode or bool(began and message.created_at >= began.at)
        return began is None or message.created_at >= began.at or message.status == Message.Status.WAITING

    rows = newest_first(conversation.pk).select_related("turn", "sender").defer("search_keys")[:_MESSAGES_READ]
    said = [one for one in rows if _is_answer(one) or (one.role == Message.Role.CUSTOMER and not one.is_withdrawn)]
    if not conversation.is_group:
        return list(takewhile(is_recent, said))
    asked = [one for one in said if one.role == Message.Role.CUSTOMER and is_recent(one)]
    asked = [one for one in asked if one.turn or one.status == Message.Status.WAITING]
    waiting = conversation.triage_contact_ids
    member = next((one.sender_id for one in asked if not waiting or one.sender_id in waiting), None)
    theirs = [one for one in asked if one.sender_id == member]
    turn_ids = {one.turn_id for one in theirs}
    return [one for one in said if one in theirs or (_is_answer(one) and one.turn_id in (None, *turn_ids))]


def _is_answer(message: Message) -> bool:
    if message.role == Message.Role.AGENT:
        return not (message.turn and message.turn.status == Turn.Status.ESCALATED)
    return message.role == Message.Role.STAFF
