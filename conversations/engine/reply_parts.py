"""The parts of an agent's reply: what it is told that it may send, and what its tool calls have attached."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from conversations.channels.parts import ChoicesPart, FilePart, LocationPart, Part, part_from_json
from conversations.engine.tokens import without_tokens
from conversations.models import Attempt, ToolCall
from guardrails.case import ToolResult
from plumbing.text import storable
from scenarios.knowledge.sendables import Listing, list_files, list_places
from scenarios.models import KnowledgeFile
from scenarios.tools.definitions import PART_TOOLS, SEND_FILE, SEND_LOCATION

MOST_PARTS = 6  # Each is a message of its own, which a channel may bill.
SENDABLES = "sendables"  # The id of the evidence that is staff's descriptions of files and places.

_LISTERS = {SEND_FILE: list_files, SEND_LOCATION: list_places}
_HEADINGS = {SEND_FILE: "Files", SEND_LOCATION: "Places"}
_THERE_ARE_MORE = "There are more. Call it with your best guess at a title, and you will be told the nearest."


def list_sendables(tools: Sequence[str], inbox_id: int) -> dict[str, Listing]:
    """By tool, for those of the scenario."""
    return {tool: read(inbox_id) for tool, read in _LISTERS.items() if tool in tools}


def describe_sendables(listings: Mapping[str, Listing]) -> list[str]:
    """Sections of the agent's instructions."""
    return [
        "\n".join(
            [
                f"{_HEADINGS[tool]} that you can send with {tool}, by title. You cannot send any others:",
                *(entry.as_line() for entry in listing.entries),
                *([] if listing.is_complete else [_THERE_ARE_MORE]),
            ]
        )
        for tool, listing in listings.items()
        if listing.entries
    ]


def sendables_as_evidence(
    listings: Mapping[str, Listing], calls: Iterable[ToolResult], parts: Iterable[Part]
) -> list[ToolResult]:
    """What staff wrote about them supports a reply as an article does. A caption is the agent's, and does not."""
    written = {entry.title: entry.description for listing in listings.values() for entry in listing.entries}
    for call in calls:
        if call.tool in _LISTERS and call.is_current:
            attached = call.result["attached"]
            title = attached["name"].rpartition(".")[0] if call.tool == SEND_FILE else attached["name"]
            written[title] = f"{attached.get('address', '')} {call.result.get('description', '')}".strip()
    articles = [{"question": title, "answer": f"{title}. {about}".strip()} for title, about in written.items()]
    if names := [part.name for part in parts if isinstance(part, FilePart | LocationPart)]:  # For the meaning check.
        articles.append({"question": "Attachments", "answer": f"Sent with this reply: {', '.join(names)}"})
    return [ToolResult("knowledge_files", {}, articles, changes_something=False, id=SENDABLES)] if articles else []


def read_attached_parts(attempt: Attempt) -> list[Part]:
    """Only this attempt's calls count, so nothing of a reply that was corrected leaves with the next."""
    calls = attempt.tool_calls.filter(tool__in=PART_TOOLS, status=ToolCall.Status.OK)
    return [part_from_json(result["attached"]) for result in calls.values_list("result", flat=True) if result]


def arrange_parts(text: str, parts: Iterable[Part]) -> tuple[Part, ...]:
    """Each file and place once, then the last choices.

    Words that only repeat the reply's text are left out, but for the captions of several files, which tell them apart.
    """
    parts = list(parts)
    has_several_files = len({part.uid for part in parts if isinstance(part, FilePart)}) > 1

    def clean(words: str) -> str:
        return without_tokens(storable(words)).strip()

    def unless_said(words: str) -> str:
        return "" if clean(words) in text else clean(words)

    attached: dict[object, Part] = {}
    choices: list[Part] = []
    for part in parts:
        if isinstance(part, ChoicesPart):
            choices = [ChoicesPart(unless_said(part.text), tuple(filter(None, map(clean, part.options))))]
        elif isinstance(part, FilePart):
            is_a_label = has_several_files and clean(part.caption) != text
            attached[part.uid] = replace(part, caption=clean(part.caption) if is_a_label else unless_said(part.caption))
        else:
            attached[part] = part
    return (*attached.values(), *choices)


def attachment_kinds(parts: Iterable[Part]) -> tuple[str, ...]:
    """For the guards."""
    return tuple(part.type for part in parts if isinstance(part, FilePart | LocationPart))


def has_withdrawn_file(parts: Iterable[Part], inbox_id: int) -> bool:
    """Whether staff have since deleted or replaced one of the files, or taken its base from the inbox."""
    uids = {part.uid for part in parts if isinstance(part, FilePart)}
    kept = KnowledgeFile.objects.filter(knowledge_base__inboxes=inbox_id, file__uid__in=uids)
    return bool(uids) and kept.values("file").distinct().count() < len(uids)
