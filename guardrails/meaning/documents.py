"""The documents that the checker (the meaning check's model) is shown, and the search for a quotation in them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from guardrails.case import SHOWN_KNOWLEDGE, Case, HistoryMessage, ToolResult
from guardrails.evidence.tool_results import evidence_in_result
from guardrails.text import WORD, Span, fold_in_place
from guardrails.verdict import Origin
from plumbing.text import json_line

_MESSAGES_READ = 12
_LONGEST_MESSAGE = 4000
_EARLIER_RESULT_CHARACTERS = 24_000  # As many as the agent is given.
_SHORTEST_QUOTATION = 4  # In letters and digits. Anything shorter stands in every text, unless it is an amount.
_AMOUNT = re.compile(r"\S\s*\d|\d\S")
_ESCAPE = re.compile(r"\\[nrt]")
_AFTER_A_KEY = re.compile(r'": [\[{"]*')
_BETWEEN_VALUES = re.compile(r'(?:"[\]}]*|[\]}]+|(?<=\d)(?=, ")), [\[{]*"(?:answer: )?')
_OMISSION = re.compile(r"…|\.\.\.")


@dataclass(frozen=True)
class Document:
    line: dict[str, Any]  # What the checker is shown.
    text: str = ""  # What may be quoted of it.
    origin: Origin = "tool"
    origin_id: str = ""
    author: str = ""  # In a group.

    @property
    def is_evidence(self) -> bool:
        return bool(self.text) and self.origin != "customer"


@dataclass(frozen=True)
class Quotation:
    document: Document
    text: str  # As the document has it.

    @property
    def readable(self) -> str:
        """The text without the punctuation of JSON, which staff do not read."""
        return _BETWEEN_VALUES.sub(" · ", _AFTER_A_KEY.sub(": ", _ESCAPE.sub(" ", self.text))).replace('\\"', '"')


def build_documents(case: Case, *, is_strict: bool) -> list[Document]:
    """A case as documents. What stays the same from turn to turn comes first, so that providers can cache it."""
    calls = [call for call in case.tool_results if call.is_current or not is_strict]
    shown = sorted((call for call in calls if call.id == SHOWN_KNOWLEDGE), key=lambda call: not call.is_current)
    told = [] if is_strict else [_text_document("instructions", case.instructions, "instructions")]
    today = f"Today is {case.today:%A, %Y-%m-%d}." if case.today else ""
    return [
        *(document for document in told if document.text),
        *(document for call in shown for document in _knowledge(call)),
        *(_text_document("calendar", text, "calendar") for text in [f"{today} {case.clock}".strip()] if text),
        *_results([call for call in calls if call.id != SHOWN_KNOWLEDGE]),
        *_conversation(case, is_strict),
    ]


def find_quotation(quoted: str, documents: Sequence[Document]) -> Quotation | None:
    """Find the words, whatever the case, accents and punctuation. Evidence is searched before customers' words."""
    for document in sorted(documents, key=lambda document: not document.is_evidence):
        shortest = _SHORTEST_QUOTATION if document.is_evidence and not _AMOUNT.search(quoted) else 0
        if span := find_words(quoted, document.text, shortest=shortest):
            return Quotation(document, document.text[slice(*span)])
    return None


def find_words(wanted: str, text: str, *, shortest: int = 0) -> Span | None:
    """Where the words stand in the text. An ellipsis among them stands for any others."""
    pieces = [words for piece in _OMISSION.split(wanted) if (words := WORD.findall(_folded(piece)))]
    if not pieces or sum(len(word) for words in pieces for word in words) < shortest:
        return None
    folded, starts, end = _folded(text), [], 0
    for words in pieces:
        # "R$ 1.100" holds neither "R$ 1" nor "100".
        pattern = r"(?<![^\W_])(?<!\d[.,](?=\d))" + r"[\W_]+".join(words) + r"(?![^\W_])(?!(?<=\d)[.,]\d*[1-9])"
        if words[0] not in folded or not (found := re.compile(pattern).search(folded, end)):
            return None
        starts.append(found.start())
        end = found.end()
    return starts[0], end


@lru_cache(maxsize=512)
def _folded(text: str) -> str:
    return fold_in_place(_ESCAPE.sub("  ", text))


def _text_document(name: str, text: str, origin: Origin) -> Document:
    return Document({"evidence": name, "text": text}, text, origin)


def _knowledge(call: ToolResult) -> Iterator[Document]:
    for entry in call.result if isinstance(call.result, list) else [call.result]:
        yield Document({"evidence": "knowledge", **entry}, json_line(entry), origin_id=call.id)


def _results(calls: Sequence[ToolResult]) -> Iterable[Document]:
    documents, room = [], _EARLIER_RESULT_CHARACTERS
    for call in reversed(calls):
        about = {"tool": call.tool, "arguments": call.arguments}
        if (result := evidence_in_result(call)) is None:
            outcome = "done, and proves nothing else" if call.echoes_input else "failed"
            documents.append(Document({"not_evidence": "tool call", **about, "outcome": outcome}))
            continue
        text = result if isinstance(result, str) else json_line(result)
        room -= 0 if call.is_current else len(text)
        if call.is_current or room >= 0:
            documents.append(Document({"evidence": "tool result", **about, "result": result}, text, origin_id=call.id))
    return reversed(documents)


def _conversation(case: Case, is_strict: bool) -> Iterator[Document]:
    """The latest messages, and however old, those of staff, of events and of a group's members."""
    names = {message.id: message.sender.name for message in case.history if message.sender}
    for age, message in zip(range(len(case.history), 0, -1), case.history, strict=True):
        is_evidence = message.role in ("staff", "event") and not is_strict
        if is_evidence or message.sender or age <= _MESSAGES_READ:
            yield _message(message, is_evidence, answers=names.get(message.reply_to, ""))


def _message(message: HistoryMessage, is_evidence: bool, answers: str) -> Document:
    author = message.sender.name if message.sender else ""
    text = message.text if is_evidence else message.text[:_LONGEST_MESSAGE]
    facts = {"name": author, "answering": answers, "text": text, "data": message.data}
    role = "assistant" if message.role in ("agent", "system") else message.role
    line = {"evidence" if is_evidence else "message_from": role} | {key: fact for key, fact in facts.items() if fact}
    if is_evidence:
        origin: Origin = "staff" if message.role == "staff" else "event"
        return Document(line, f"{text} {json_line(message.data) if message.data else ''}", origin, message.id, author)
    return Document(line, text if message.role == "customer" else "", "customer", message.id, author)
