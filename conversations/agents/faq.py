"""The agent with no model: it quotes the knowledge base, or hands off."""

import re

from django.utils.formats import date_format
from django.utils.translation import gettext, gettext_lazy

from conversations.agents.base import AgentKind, AgentRuntime, Briefing, Reply, ReplyType
from conversations.attachments.kinds import is_voice_note, transcript_of
from scenarios.knowledge.periods import Period
from scenarios.text.languages import column_kind
from scenarios.text.small_talk import small_talk

_AFTER_A_QUESTION = re.compile(r"(?<=\?)\s+")
_PLAIN_PRICE_HEADINGS = ("price", "prices", "preço", "preços", "valor", "valores", "precio", "precios")
_CURRENCY = re.compile(r"[$€£]")
_MOST_QUESTIONS = 4


def run(agent: object, briefing: Briefing, runtime: AgentRuntime) -> Reply:
    if not briefing.messages:
        return Reply(ReplyType.SILENT)  # A business event is worded for an agent, not for quoting to a customer.
    unread = _unread_attachment(briefing)
    words = "\n".join(line.chosen_option or line.text for line in briefing.messages if line.text)
    pieces = list(dict.fromkeys(_AFTER_A_QUESTION.split(words)))
    questions = [piece for piece in pieces if not small_talk(piece, briefing.language)]
    if unread and not (words.strip() and questions):
        return Reply(ReplyType.HANDOFF, reason=unread)
    if not questions:
        if small_talk(pieces[0], briefing.language) == "greeting":
            return Reply(ReplyType.REPLY, gettext("Hello! How can I help?"))
        return Reply(ReplyType.REPLY, gettext("Happy to help! Write any time."))

    answers = [_answer(question, briefing, runtime) for question in questions[:_MOST_QUESTIONS]]
    found = list(dict.fromkeys(filter(None, answers)))
    if all(answers) and len(answers) == len(questions) and not unread:
        return Reply(ReplyType.REPLY, "\n\n".join(found))
    text = "\n\n".join([*found, gettext("Someone from our team will answer the rest.")]) if found else ""
    return Reply(ReplyType.HANDOFF, text, reason=unread or gettext("The knowledge base has no answer to this."))


def _unread_attachment(briefing: Briefing) -> str:
    """What to tell staff, if something came that only a person can read."""
    unread = [one for line in briefing.messages for one in line.attachments if not transcript_of(one)]
    if any(map(is_voice_note, unread)):
        return gettext("The customer sent a voice note that could not be transcribed.")
    return gettext("The customer sent an attachment.") if unread else ""


def _answer(question: str, briefing: Briefing, runtime: AgentRuntime) -> str:
    tools = {tool.name for tool in briefing.tools}
    if "table_lookup" not in tools:
        return _quote_article(question, runtime)
    return ("faq_lookup" in tools and _quote_article(question, runtime)) or _quote_rows(question, runtime)


def _quote_article(question: str, runtime: AgentRuntime) -> str:
    outcome = runtime.call_tool("faq_lookup", {"query": question})
    if not outcome.ok or not outcome.result:
        return ""
    # A question about a month may have one answer for each part of it.
    best = [found for found in outcome.result if found["question"] == outcome.result[0]["question"]]
    if not any(map(_dates, best)):
        return best[0]["answer"]
    return "\n\n".join(found["answer"] + _dates(found) for found in best)


def _quote_rows(question: str, runtime: AgentRuntime) -> str:
    outcome = runtime.call_tool("table_lookup", {"query": question})
    if not outcome.ok or outcome.result.get("is_partial_match"):
        return ""
    lines = [_row_line(row) for rows in outcome.result["rows"].values() for row in rows]
    text = "\n".join(f"- {line}" for line in lines) if len(lines) > 1 else "".join(lines)
    if outcome.result["left_out_count"]:
        return text + "\n\n" + gettext("There are more. Which one would you like to know about?")
    return text


def _row_line(row: dict[str, str]) -> str:
    (_column, name), *details = [item for item in row.items() if item[0] not in ("valid_from", "valid_until")]
    if details and _is_plain_price(*details[0]):
        name = f"{name}: {details.pop(0)[1]}"
    rest = (cell if _is_plain_remark(column, cell) else f"{column}: {cell}" for column, cell in details)
    return " — ".join([name, *rest]) + _dates(row)


def _is_plain_price(column: str, cell: str) -> bool:
    """Its heading adds nothing. "Nightly rate" would, and so would "Price (R$)" over a bare number."""
    return column.casefold() in _PLAIN_PRICE_HEADINGS and bool(_CURRENCY.search(cell))


def _is_plain_remark(column: str, cell: str) -> bool:
    return column_kind(column) == "remark" and len(column.split()) == 1 and any(map(str.isalpha, cell))


def _dates(found: dict[str, str]) -> str:
    period = Period.from_json(found)
    days = {"first": date_format(period.first), "last": date_format(period.last)}
    if period.valid_from:
        wording = gettext("from %(first)s to %(last)s") if period.valid_until else gettext("from %(first)s")
    else:
        wording = gettext("until %(last)s") if period.valid_until else ""
    return wording and f" ({wording % days})"


KIND = AgentKind(
    title=gettext_lazy("No model: quotes the knowledge base"),
    position=100,
    is_for_specialists=False,
    run=run,
    uses_a_model=False,
)
