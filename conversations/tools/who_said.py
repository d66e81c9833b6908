"""Looks up who said something in a group."""

from django.utils.translation import gettext_lazy as _

from conversations.groups.memory_format import describe_statement
from conversations.groups.memory_search import find_statements
from conversations.groups.speakers import find_speakers_by_name
from conversations.tools.gateway import ToolContext
from scenarios.tools.arguments import object_schema, string_schema
from scenarios.tools.definitions import Tool, ToolError, ToolOutput


def who_said(context: ToolContext, *, query: str = "", speaker: str = "") -> ToolOutput:
    conversation = context.conversation
    if not conversation.is_group:
        raise ToolError("This is not a group: the only speaker is the customer.")
    if not (query.strip() or speaker.strip()):
        raise ToolError("Give a query, a speaker, or both.")
    by = find_speakers_by_name(conversation, speaker) if speaker.strip() else None
    if by == []:
        raise ToolError("Nobody with that name has spoken in this group.")
    asking = context.attempt.turn.messages.values_list("pk", flat=True)
    found = find_statements(conversation, query, by=by, without=list(asking))
    return ToolOutput([{"name": one.speaker.label, **describe_statement(one, conversation.inbox)} for one in found])


TOOL = Tool(
    name="who_said",
    title=_("Look up who said something"),
    summary=_("In a group, finds what its members said about a subject, however long ago."),
    description=(
        "Find what members of this group said, and who said it, including in messages too old to be shown to you. "
        "The results are their opinions, not facts. An empty list means that nobody spoke of it."
    ),
    parameters=object_schema(
        required=[],
        query=string_schema("A few words of the subject, in the group's language.", 2000),
        speaker=string_schema(
            "A member's name, to search only what they said. With no query, their latest statements.", 200
        ),
    ),
    run=who_said,
    changes_something=False,
    echoes_input=True,
)
