"""Everything that may support a reply."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import accumulate, islice

from django.utils.functional import cached_property

from guardrails.case import Case, ToolResult
from guardrails.evidence.entries import Entries
from guardrails.evidence.passage import Bundle, Fact, Passage
from guardrails.evidence.tool_results import RowCounts, bundles_of, count_rows
from guardrails.languages import Language
from guardrails.text import Text, as_seen
from guardrails.values.value import Kind, Value

RECENT_MESSAGES = 6
FEW_HINTED = 30  # Passages read for one claim before reading them all becomes the cheaper way.
MOST_HINTED = 500  # Passages searched for one code.


class Evidence:
    """Reads no more than it must: a reply with no time in it costs no search for times."""

    def __init__(self, case: Case, language: Language, *, is_strict: bool = False) -> None:
        self.case = case
        self.is_strict = is_strict
        self.language = language
        self._facts: dict[str, list[Fact]] = {}
        self._by_key: dict[str, dict[Hashable, list[Fact]]] = {}

    @cached_property
    def passages(self) -> list[Passage]:
        """What can be trusted, newest first within each origin, since the first match is shown as the source."""
        return [passage for shelf in self._shelves for bundle in shelf.bundles for passage in bundle.passages]

    @cached_property
    def entries(self) -> Entries:
        """Articles, and the rows of tables that were shown whole. Rows that were asked for are to the point."""
        shown = (
            bundle
            for call, shelf in zip(self.calls, self._shelves, strict=False)
            for bundle in shelf.bundles
            if bundle.row and (not call.arguments or bundle.row.outermost.is_article)
        )
        return Entries(shown, self.language)

    @cached_property
    def _shelves(self) -> list["_Shelf"]:
        shelves = [_Shelf(partial(bundles_of, call, self.language)) for call in self.calls]
        return shelves if self.is_strict else [*shelves, _Shelf(partial(_told, self.case, self.language))]

    @cached_property
    def calls(self) -> list[ToolResult]:
        """The tool calls that may be evidence, newest first."""
        calls = [call for call in self.case.tool_results if call.is_current or not self.is_strict]
        return sorted(calls, key=lambda call: call.is_current)[::-1]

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

    def looked_up(self, kind: Kind) -> Iterator[tuple[ToolResult, list[Fact]]]:
        """The fields that this turn's calls gave when asked for something in particular."""
        for call, shelf in zip(self.calls, self._shelves, strict=False):
            if call.is_current and call.arguments:
                fields = (passage for bundle in shelf.bundles for passage in bundle.passages if passage.is_field)
                facts = (Fact(value, passage) for passage in fields for value in passage.values(kind))
                yield call, [fact for fact in facts if not fact.value.is_tentative]

    @cached_property
    def row_counts(self) -> list[RowCounts]:
        return [count_rows(call) for call in self.calls]

    def stating(self, kind: Kind, claim: Value) -> Iterator[Fact]:
        """The facts that agree with a claimed value. One may come twice."""
        yield from self.plainly_stating(kind, claim)
        yield from self.otherwise_stating(kind, claim)

    def plainly_stating(self, kind: Kind, claim: Value) -> Iterator[Fact]:
        """Most claims are true and spelled as in their source, which is then found without reading the rest."""
        if kind.name in self._by_key:
            yield from self.otherwise_stating(kind, claim)
            return
        for passage in islice(self._hinting_at(kind, claim), FEW_HINTED):
            if kind.locate:
                yield from (Fact(value, passage) for value in kind.locate(claim, passage.text))
            elif values := passage.values(kind):
                yield from (Fact(value, passage) for value in kind.supporting(claim, values, self.case.today))

    def otherwise_stating(self, kind: Kind, claim: Value) -> Iterator[Fact]:
        """In any spelling. This reads every passage, once for each kind."""
        if kind.locate:
            indexes = (index for hint in kind.hints(claim) for index in self._as_seen.having(hint))
            for passage in map(self.passages.__getitem__, islice(indexes, MOST_HINTED)):
                yield from (Fact(value, passage) for value in kind.locate(claim, passage.text))
            return
        index = self._index(kind)
        for key in kind.sought(claim, self.case.today):
            yield from (fact for fact in index.get(key, ()) if fact.value.shares_unit(claim))

    @cached_property
    def _as_seen(self) -> "Strings":
        return Strings([as_seen(passage.content)[0] for passage in self.passages])

    def _hinting_at(self, kind: Kind, claim: Value) -> Iterator[Passage]:
        for hint in kind.hints(claim):
            hinting = (bundle for shelf in self._shelves for bundle in shelf.having(hint))
            for bundle in islice(hinting, FEW_HINTED):
                yield from (passage for passage in bundle.passages if hint in passage.content)

    def _index(self, kind: Kind) -> dict[Hashable, list[Fact]]:
        if kind.name not in self._by_key:
            index = self._by_key[kind.name] = {}
            for fact in self.facts(kind):
                for key in kind.offered(fact.value, self.case.today):
                    index.setdefault(key, []).append(fact)
        return self._by_key[kind.name]


def _told(case: Case, language: Language) -> Iterator[Bundle]:
    for said in reversed(case.history):
        if said.role == "staff" or said.role == "event":
            yield Bundle(said.text, Passage(said.text, language, said.role, said.id).pieces)
        if said.role == "event" and said.data is not None:
            yield from bundles_of(ToolResult(said.role, {}, said.data, id=said.id), language, "event")
    for text in (case.instructions, *filter(None, [case.clock])):
        yield Bundle(text, Passage(text, language, "instructions").pieces)


class _Shelf:
    """The bundles of one tool call, or of all that was told, made only if a search gets this far."""

    def __init__(self, make: Callable[[], Iterable[Bundle]]) -> None:
        self._make = make

    @cached_property
    def bundles(self) -> list[Bundle]:
        return list(self._make())

    @cached_property
    def _contents(self) -> "Strings":
        return Strings([bundle.content for bundle in self.bundles])

    def having(self, hint: str) -> Iterator[Bundle]:
        return map(self.bundles.__getitem__, self._contents.having(hint))


class Strings:
    """Many strings joined into one, which is searched much faster than a list."""

    def __init__(self, strings: list[str]) -> None:
        self._joined = "".join(strings)
        self._ends = list(accumulate(map(len, strings)))

    def having(self, part: str) -> Iterator[int]:
        """The indexes of the strings that may hold `part`."""
        position = self._joined.find(part)
        while 0 <= position < len(self._joined):
            index = bisect_right(self._ends, position)
            yield index
            position = self._joined.find(part, self._ends[index])
