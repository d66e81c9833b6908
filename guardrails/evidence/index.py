"""The index of a case's evidence, which finds the facts that agree with a claim."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import accumulate, islice

from django.utils.functional import cached_property

from guardrails.case import Case, ToolResult
from guardrails.evidence.entries import Entries
from guardrails.evidence.passage import Chunk, Fact, Passage, facts_in
from guardrails.evidence.tool_results import RowCounts, count_rows, evidence_in_result, split_result
from guardrails.languages import Language
from guardrails.text import Text, as_displayed
from guardrails.values.value import Value, ValueKind

RECENT_MESSAGES = 6
FEW_HINTED = 30  # Passages read for one claim before reading them all becomes the cheaper way.
MOST_HINTED = 500  # Passages searched for one code.


class Evidence:
    """Everything that may support a reply. It is parsed lazily: a reply with no time costs no search for times."""

    def __init__(self, case: Case, language: Language, *, is_strict: bool = False) -> None:
        self.case = case
        self.is_strict = is_strict
        self.language = language
        self._facts: dict[str, list[Fact]] = {}
        self._by_key: dict[str, dict[Hashable, list[Fact]]] = {}

    @cached_property
    def passages(self) -> list[Passage]:
        """The trusted passages, newest first within each origin, since the first match is shown as the source."""
        return [passage for chunk_set in self._chunk_sets for chunk in chunk_set.chunks for passage in chunk.passages]

    @cached_property
    def entries(self) -> Entries:
        """Articles, and the rows of tables that were shown whole. Rows that were asked for are to the point."""
        shown = (
            chunk
            for call, chunk_set in zip(self.calls, self._chunk_sets, strict=False)
            for chunk in chunk_set.chunks
            if chunk.row and (not call.arguments or chunk.row.outermost.is_article)
        )
        return Entries(shown, self.language)

    @cached_property
    def _chunk_sets(self) -> list["_ChunkSet"]:
        chunk_sets = [_ChunkSet(partial(split_result, call, self.language)) for call in self.calls]
        if not self.is_strict:
            chunk_sets.append(_ChunkSet(partial(_chunks_outside_tools, self.case, self.language)))
        return chunk_sets

    @cached_property
    def calls(self) -> list[ToolResult]:
        """The tool calls that may be evidence, newest first."""
        calls = [call for call in self.case.tool_results if call.is_current or not self.is_strict]
        return sorted(calls, key=lambda call: call.is_current)[::-1]

    @cached_property
    def customer_passages(self) -> list[Passage]:
        """The customer's messages, newest first. They support only what `guardrails.evidence.customer` allows."""
        messages = (message for message in reversed(self.case.history) if message.role == "customer")
        return [Passage(one.text, self.language, "customer", one.id) for one in (*messages, *self.case.details)]

    @cached_property
    def recent(self) -> list[Text]:
        """The last messages, newest first. They show what is being talked about, and prove nothing."""
        return [Text(message.text, self.language) for message in reversed(self.case.history[-RECENT_MESSAGES:])]

    def facts(self, kind: ValueKind) -> list[Fact]:
        if kind.name not in self._facts:
            self._facts[kind.name] = list(facts_in(self.passages, kind))
        return self._facts[kind.name]

    def lookup_facts(self, kind: ValueKind) -> Iterator[tuple[ToolResult, list[Fact]]]:
        """The fields that this turn's calls gave when asked for something in particular."""
        for call, chunk_set in zip(self.calls, self._chunk_sets, strict=False):
            if call.is_current and call.arguments:
                fields = (passage for chunk in chunk_set.chunks for passage in chunk.passages if passage.is_field)
                yield call, [fact for fact in facts_in(fields, kind) if not fact.value.is_tentative]

    def searched_for(self, kind: ValueKind, language: Language) -> list[Value]:
        """The values in the arguments of the calls that found something."""
        calls = (call for call in self.calls if evidence_in_result(call))
        return [value for call in calls for value in Text(str(call.arguments), language).extract(kind.find)]

    @cached_property
    def row_counts(self) -> list[RowCounts]:
        return [count_rows(call) for call in self.calls]

    def matching_facts(self, kind: ValueKind, claim: Value) -> Iterator[Fact]:
        """The facts that agree with a claimed value. One may come twice."""
        yield from self.search_by_hints(kind, claim)
        yield from self.search_all(kind, claim)

    def search_by_hints(self, kind: ValueKind, claim: Value) -> Iterator[Fact]:
        """Search the few passages that have the claim's hints. Most claims are true and spelled as in their source."""
        if kind.name in self._by_key:
            yield from self.search_all(kind, claim)
            return
        for passage in islice(self._hinted_passages(kind, claim), FEW_HINTED):
            if kind.locate:
                yield from (Fact(value, passage) for value in kind.locate(claim, passage.text))
            elif values := passage.values(kind):
                yield from (Fact(value, passage) for value in kind.supporting(claim, values, self.case.today))

    def search_all(self, kind: ValueKind, claim: Value) -> Iterator[Fact]:
        """Search every passage, for any spelling. Each is parsed once for each kind."""
        if kind.locate:
            indexes = (index for hint in kind.hints(claim) for index in self._displayed.containing(hint))
            for passage in map(self.passages.__getitem__, islice(indexes, MOST_HINTED)):
                yield from (Fact(value, passage) for value in kind.locate(claim, passage.text))
            return
        index = self._index(kind)
        for key in kind.claim_keys(claim, self.case.today):
            yield from (fact for fact in index.get(key, ()) if fact.value.shares_unit(claim))

    @cached_property
    def _displayed(self) -> "SubstringIndex":
        return SubstringIndex([as_displayed(passage.content)[0] for passage in self.passages])

    def _hinted_passages(self, kind: ValueKind, claim: Value) -> Iterator[Passage]:
        for hint in kind.hints(claim):
            hinting = (chunk for chunk_set in self._chunk_sets for chunk in chunk_set.containing(hint))
            for chunk in islice(hinting, FEW_HINTED):
                yield from (passage for passage in chunk.passages if hint in passage.content)

    def _index(self, kind: ValueKind) -> dict[Hashable, list[Fact]]:
        if kind.name not in self._by_key:
            index = self._by_key[kind.name] = {}
            for fact in self.facts(kind):
                for key in kind.fact_keys(fact.value, self.case.today):
                    index.setdefault(key, []).append(fact)
        return self._by_key[kind.name]


def _chunks_outside_tools(case: Case, language: Language) -> Iterator[Chunk]:
    for message in reversed(case.history):
        if message.role == "staff" or message.role == "event":
            yield Chunk(message.text, Passage(message.text, language, message.role, message.id).pieces)
        if message.role == "event" and message.data is not None:
            yield from split_result(ToolResult(message.role, {}, message.data, id=message.id), language, "event")
    for text in (case.instructions, *filter(None, [case.clock])):
        yield Chunk(text, Passage(text, language, "instructions").pieces)


class _ChunkSet:
    """The chunks of one tool call, or of all the other evidence, made only if a search gets this far."""

    def __init__(self, make: Callable[[], Iterable[Chunk]]) -> None:
        self._make = make

    @cached_property
    def chunks(self) -> list[Chunk]:
        return list(self._make())

    @cached_property
    def _contents(self) -> "SubstringIndex":
        return SubstringIndex([chunk.content for chunk in self.chunks])

    def containing(self, hint: str) -> Iterator[Chunk]:
        return map(self.chunks.__getitem__, self._contents.containing(hint))


class SubstringIndex:
    """Many strings joined into one, which is searched much faster than a list."""

    def __init__(self, strings: list[str]) -> None:
        self._joined = "".join(strings)
        self._ends = list(accumulate(map(len, strings)))

    def containing(self, part: str) -> Iterator[int]:
        """The indexes of the strings that may hold `part`."""
        position = self._joined.find(part)
        while 0 <= position < len(self._joined):
            index = bisect_right(self._ends, position)
            yield index
            position = self._joined.find(part, self._ends[index])
