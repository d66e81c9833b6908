"""The tools that every installation has."""

from datetime import datetime

from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from conversations import labels
from conversations.agents.base import Reply, ReplyType, join_answer
from conversations.engine.knowledge import lookup_scope, unsaved_article
from conversations.engine.replies import ReplyOutcome, submit_reply
from conversations.models import ConversationLabel, Inbox
from conversations.tools import contact_details, parts, reminder, web_search, who_said
from conversations.tools.gateway import ToolContext
from scenarios.knowledge.lookup import look_up_articles, look_up_rows
from scenarios.tools.arguments import object_schema, string_schema
from scenarios.tools.definitions import Tool, ToolError, ToolOutput


def faq_lookup(context: ToolContext, *, query: str, date: str = "") -> ToolOutput:
    inbox, unsaved = context.conversation.inbox, unsaved_article(context.conversation)
    return look_up_articles(query, lookup_scope(inbox, context.now, query, date, unsaved=unsaved))


def look_up(inbox: Inbox, query: str, *, date: str = "", now: datetime | None = None) -> ToolOutput:
    return look_up_articles(query, lookup_scope(inbox, now or timezone.now(), query, date))


def table_lookup(context: ToolContext, *, query: str = "", table: str = "", date: str = "") -> ToolOutput:
    return look_up_in_tables(context.conversation.inbox, query, table=table, date=date, now=context.now)


def look_up_in_tables(inbox: Inbox, query: str, *, now: datetime, table: str = "", date: str = "") -> ToolOutput:
    return look_up_rows(query, lookup_scope(inbox, now, query, date), table=table)


def handoff(context: ToolContext, *, reason: str = "", text: str = "") -> ToolOutput:
    reply = Reply(ReplyType.HANDOFF, join_answer([context.answer, text]), reason, needs_notice=not text.strip())
    if submit_reply(context.attempt, reply, now=context.now) != ReplyOutcome.ESCALATED:
        raise ToolError("This attempt is over.")
    return ToolOutput({"handed_off": True, "next": "The customer has been told. Send no reply."})


def add_label(context: ToolContext, *, label: str) -> ToolOutput:
    try:
        added = labels.add_label(context.conversation, label, source=ConversationLabel.Source.AGENT)
    except ValidationError as error:
        raise ToolError(" ".join(error.messages)) from None
    return ToolOutput({"label": added.name})


_DATE = string_schema(
    "The day (YYYY-MM-DD) or month (YYYY-MM) that the customer asks about. Leave it out for today.", 40
)
BUILTIN_TOOLS = (
    Tool(
        name="faq_lookup",
        title=_("Search the knowledge base"),
        summary=_("Looks up prices, hours and rules in this inbox's articles."),
        description=(
            "Search the business's knowledge base. Use it before stating any price, time, password or rule that "
            "you have not been shown. It goes mostly by words, so if it finds nothing, try others."
        ),
        parameters=object_schema(
            required=["query"],
            query=string_schema("One question, in the customer's language.", settings.MAX_MESSAGE_CHARACTERS),
            date=_DATE,
        ),
        run=faq_lookup,
        changes_something=False,
    ),
    Tool(
        name="table_lookup",
        title=_("Search the tables"),
        summary=_("Looks up rows in this inbox's tables, such as a price list."),
        description=(
            "Search the business's tables, such as its price lists. Use it before stating an item's price or "
            "details that you have not been shown, and take each value from that item's own row. `rows` holds the "
            "rows whose words fit, by table. `tables` names the tables that exist. If `left_out_count` is above "
            "zero, more rows fit: ask for something narrower."
        ),
        parameters=object_schema(
            required=[],
            query=string_schema("The item wanted, in the customer's language.", settings.MAX_MESSAGE_CHARACTERS),
            table=string_schema("A table's name, to search only that one. With no query, lists its rows.", 200),
            date=_DATE,
        ),
        run=table_lookup,
        changes_something=False,
    ),
    Tool(
        name="handoff",
        title=_("Call a person"),
        summary=_("Puts the customer in the queue for a person, and tells them so."),
        description="Pass the conversation to a member of staff when you cannot help. This ends your turn.",
        parameters=object_schema(
            required=[],
            reason=string_schema("For staff: what the customer needs.", 2000),
            text=string_schema("Your last words to the customer. Leave it out for the standard notice.", 4000),
        ),
        run=handoff,
        changes_something=True,
        runs_guards=True,
        echoes_input=True,
    ),
    Tool(
        name="add_label",
        title=_("Add a label"),
        summary=_("Marks the conversation so that you can find it later."),
        description="Put a short label on this conversation, for staff. The customer does not see it.",
        parameters=object_schema(required=["label"], label=string_schema("The label.", labels.LONGEST_LABEL)),
        run=add_label,
        changes_something=True,
        echoes_input=True,
    ),
    *reminder.TOOLS,
    *parts.TOOLS,
    contact_details.TOOL,
    who_said.TOOL,
    web_search.TOOL,
)
