"""Everything that may support a reply."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

from django.utils.functional import cached_property

from guardrails.case import Case, ToolResult
from guardrails.evidence.passage import PASSAGE_LENGTH, Fact, Passage
from guardrails.evidence.results import passages_of
from guardrails.language import Language
from guardrails.text import Text
from guardrails.values.value import Kind, Value

RECENT_MESSAGES = 6


class Evidence:
    """Reads no more than it must: a reply with no time in it costs no search for times."""

    def __init__(self, case: Case, language: Language, *, is_strict: bool = False) -> None:
        self.case = case
        self.is_strict = is_strict
        self.language = language
        self._facts: dict[str, list[Fact]] = {}
        self._by_reading: dict[str, dict[Hashable, list[Fact]]] = {}

    @cached_property
    def passages(self) -> list[Passage]:
        """What can be trusted, newest first within each origin, since the first match is shown as the source."""
        passages = [passage for call in self.calls for passage in passages_of(call, self.language)]
        if not self.is_strict:
            passages += self._told()
        return [
            piece
            for passage in passages
            for piece in (passage.pieces() if len(passage.content) > 2 * PASSAGE_LENGTH else (passage,))
        ]

    @cached_property
    def calls(self) -> list[ToolResult]:
        """The tool calls that may be evidence, newest first."""
        calls = [call for call in self.case.tool_results if call.is_current or not self.is_strict]
        return sorted(calls, key=lambda call: call.is_current)[::-1]

    def _told(self) -> Iterator[Passage]:
        for said in reversed(self.case.history):
            if said.role == "staff" or said.role == "event":
                yield Passage(said.text, self.language, said.role, said.id)
            if said.role == "event" and said.data is not None:
                fields = passages_of(ToolResult(said.role, {}, said.data, id=said.id), self.language)
                yield from (replace(passage, origin="event") for passage in fields)
        yield Passage(self.case.instructions, self.language, "instructions")

    @cached_property
    def customer_passages(self) -> list[Passage]:
        """Newest first. These support only what `guardrails.evidence.customer` allows."""
        history = reversed(self.case.history)
        return [Passage(said.text, self.language, "customer", said.id) for said in history if said.role == "customer"]

    @cached_property
    def recent(self) -> list[Text]:
        """The last messages, newest first. They show what is being talked about, and prove nothing."""
        return [Text(said.text, self.language) for said in reversed(self.case.history[-RECENT_MESSAGES:])]

    def facts(self, kind: Kind) -> list[Fact]:
        if kind.name not in self._facts:
            self._facts[kind.name] = [
                Fact(value, passage) for passage in self.passages for value in passage.values(kind)
            ]
        return self._facts[kind.name]

    def stating(self, kind: Kind, claim: Value) -> Iterator[Fact]:
        """The facts that agree with a claimed value. One may come twice."""
        if kind.locate:
            for passage in self._hinting_at(kind, claim):
                yield from (Fact(value, passage) for value in kind.locate(claim, passage.text))
            return
        if kind.name not in self._facts:
            # Most claims are true and spelled in digits, and their source is found without reading the rest.
            for passage in self._hinting_at(kind, claim):
                yield from (Fact(value, passage) for value in passage.values(kind) if value.agrees_with(claim))
        index = self._index(kind)
        for reading in claim.readings:
            yield from (fact for fact in index.get(reading, ()) if fact.value.shares_unit(claim))

    def _hinting_at(self, kind: Kind, claim: Value) -> Iterator[Passage]:
        return (passage for hint in kind.hints(claim) for passage in self.passages if hint in passage.content)

    def _index(self, kind: Kind) -> dict[Hashable, list[Fact]]:
        if kind.name not in self._by_reading:
            index = self._by_reading[kind.name] = {}
            for fact in self.facts(kind):
                for reading in fact.value.readings:
                    index.setdefault(reading, []).append(fact)
        return self._by_reading[kind.name]
