"""The agent with no model: it quotes the knowledge base, or hands off."""

import re
from typing import TYPE_CHECKING

from django.utils.translation import gettext, gettext_lazy

from conversations.agents.base import AgentKind, Briefing, Desk, Reply, ReplyType
from scenarios.small_talk import small_talk

if TYPE_CHECKING:
    from conversations.models import Agent

_AFTER_A_QUESTION = re.compile(r"(?<=\?)\s+")
_MOST_QUESTIONS = 4


def run(agent: "Agent", briefing: Briefing, desk: Desk) -> Reply:
    if not briefing.messages:
        return Reply(ReplyType.SILENT)  # A business event is worded for an agent, not for quoting to a customer.
    if any(line.attachments for line in briefing.messages):
        return Reply(ReplyType.HANDOFF, reason=gettext("The customer sent an attachment."))

    pieces = list(dict.fromkeys(_AFTER_A_QUESTION.split(briefing.text)))
    questions = [piece for piece in pieces if not small_talk(piece, briefing.language)]
    if not questions:
        if small_talk(pieces[0], briefing.language) == "greeting":
            return Reply(ReplyType.REPLY, gettext("Hello! How can I help?"))
        return Reply(ReplyType.REPLY, gettext("Happy to help! Write any time."))

    answers = [_look_up(question, desk) for question in questions[:_MOST_QUESTIONS]]
    found = list(dict.fromkeys(filter(None, answers)))
    if all(answers) and len(answers) == len(questions):
        return Reply(ReplyType.REPLY, "\n\n".join(found))
    text = "\n\n".join([*found, gettext("Someone from our team will answer the rest.")]) if found else ""
    return Reply(ReplyType.HANDOFF, text, reason=gettext("The knowledge base has no answer to this."))


def _look_up(question: str, desk: Desk) -> str:
    outcome = desk.call_tool("faq_lookup", {"query": question})
    return outcome.result[0]["answer"] if outcome.ok and outcome.result else ""


KIND = AgentKind(title=gettext_lazy("No model: quotes the knowledge base"), run=run)
