"""The tools that add a file, a location or choices to a reply. They send nothing themselves."""

from dataclasses import replace
from typing import Any

from django.utils.translation import gettext_lazy as _

from conversations.agents.reply_format import LONGEST_CAPTION, LONGEST_NAME, LONGEST_OPTION, MOST_OPTIONS, build_choices
from conversations.channels.parts import FilePart, LocationPart, Part, part_to_json
from conversations.engine.reply_parts import MOST_PARTS, read_attached_parts
from conversations.tools.gateway import ToolContext
from scenarios.knowledge.sendables import Entry, find_entry, read_entries, suggest_entries
from scenarios.models import KnowledgeFile, Place
from scenarios.tools.arguments import object_schema, string_schema
from scenarios.tools.definitions import OFFER_CHOICES, SEND_FILE, SEND_LOCATION, Tool, ToolError, ToolOutput

_WITH_THE_REPLY = "It leaves with your reply, after its text. Text beside this call must be your whole answer."


def send_file(context: ToolContext, *, name: str, caption: str = "") -> ToolOutput:
    entry = _find(KnowledgeFile, "file", name, context)
    if (row := KnowledgeFile.objects.select_related("file").filter(pk=entry.id).first()) is None:
        raise ToolError("That file has just been deleted.")
    return _attach(
        replace(FilePart.from_file(row.file, caption.strip()), name=row.shown_name), context, row.description
    )


def send_location(context: ToolContext, *, name: str) -> ToolOutput:
    if (place := Place.objects.filter(pk=_find(Place, "place", name, context).id).first()) is None:
        raise ToolError("That place has just been deleted.")
    return _attach(LocationPart(*place.coordinates, place.title, place.address), context, place.description)


def offer_choices(context: ToolContext, *, options: list[str], text: str = "") -> ToolOutput:
    try:
        return ToolOutput({"attached": part_to_json(build_choices(text, options))})
    except ValueError as error:
        raise ToolError(str(error)) from None


def _find(model: type[KnowledgeFile | Place], noun: str, name: str, context: ToolContext) -> Entry:
    entries = read_entries(model, context.conversation.inbox_id)
    if entry := find_entry(entries, name):
        return entry
    if not entries:
        raise ToolError(f"Staff have added no {noun}, so you cannot send one.")
    nearest = ", ".join(entry.as_line() for entry in suggest_entries(entries, name))
    raise ToolError(f"No {noun} has that title, so nothing was attached. The nearest are: {nearest}")


def _attach(part: Part, context: ToolContext, description: str) -> ToolOutput:
    if len(read_attached_parts(context.attempt)) >= MOST_PARTS:
        raise ToolError(f"One reply takes at most {MOST_PARTS} files and places, so this was not attached.")
    result: dict[str, Any] = {"attached": part_to_json(part)}
    return ToolOutput(result | ({"description": description} if description else {}))


TOOLS = (
    Tool(
        name=SEND_FILE,
        title=_("Send a file"),
        summary=_("Sends a photo or a document from this inbox's knowledge bases."),
        description=f"Attach one of the business's photos or documents, by its title. {_WITH_THE_REPLY}",
        parameters=object_schema(
            required=["name"],
            name=string_schema("Its title, as listed in your instructions.", LONGEST_NAME),
            caption=string_schema("A few words to show under it.", LONGEST_CAPTION),
        ),
        run=send_file,
        changes_something=False,
        echoes_input=True,
    ),
    Tool(
        name=SEND_LOCATION,
        title=_("Send a location"),
        summary=_("Sends a place from this inbox's knowledge bases, as a pin on a map."),
        description=f"Attach one of the business's places as a pin on a map, by its title. {_WITH_THE_REPLY}",
        parameters=object_schema(
            required=["name"], name=string_schema("Its title, as listed in your instructions.", LONGEST_NAME)
        ),
        run=send_location,
        changes_something=False,
        echoes_input=True,
    ),
    Tool(
        name=OFFER_CHOICES,
        title=_("Offer choices"),
        summary=_("Ends a reply with buttons, or with a numbered list where there are none."),
        description=f"End your reply with options to pick from. Do not list them in your text. {_WITH_THE_REPLY}",
        parameters=object_schema(
            required=["options"],
            options={
                "type": "array",
                "description": "Plain labels with no numbering. Up to three, of up to 20 characters, show best.",
                "items": {"type": "string", "maxLength": LONGEST_OPTION},
                "minItems": 2,
                "maxItems": MOST_OPTIONS,
            },
            text=string_schema("The question, unless your reply asks it.", LONGEST_CAPTION),
        ),
        run=offer_choices,
        changes_something=False,
        echoes_input=True,
    ),
)
