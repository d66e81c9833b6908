"""Tell whether a fact stands in the row that the reply, or the conversation, is about."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import repeat
from operator import contains

from django.utils.functional import cached_property

from guardrails.evidence.index import Evidence, SubstringIndex
from guardrails.evidence.passage import Fact, Mismatch, Row
from guardrails.languages import Language
from guardrails.text import Span, Text, fold_in_place, only_words
from guardrails.text.stems import Words, content_stems
from guardrails.values.dates import DATE
from guardrails.values.kinds import Claim, find_claims

SHORT_STEM = 3
SPELLED_WITH_NAMES = ("address",)  # The street of a claimed address would always name its own row.


@dataclass(frozen=True, slots=True)
class _Mention:
    """How much of one row's names a stretch of text holds."""

    marks: frozenset[str | Words]  # Each word found, and each name found whole.
    name: str  # The best name, if at least half of it was found.


class _NameIndex:
    """Finds the few rows worth stemming, by plain search in all the names at once."""

    def __init__(self, table: list[Row], language: Language) -> None:
        self._table = table
        # Each word stands between spaces, so that a search can ask for its start or for all of it.
        folded = [only_words(fold_in_place(" ".join(["", *row.names, ""]))) for row in table]
        self._folded = SubstringIndex(folded)
        self.shared = frozenset(stem for stem in content_stems(folded[0], language) if _is_in_all(stem, folded))

    def rows_that_may_have(self, stems: Words) -> list[Row]:
        indexes = {index for stem in stems - self.shared for index in self._folded.containing(f" {_start_of(stem)}")}
        return [self._table[index] for index in sorted(indexes)]


def _start_of(stem: str) -> str:
    """The prefix of every form of a word. A stem's last letter may not be its word's: "city" gives "citi"."""
    return stem[:-1] if len(stem) > SHORT_STEM else stem


def _is_in_all(stem: str, texts: list[str]) -> bool:
    is_whole_word = len(stem) <= SHORT_STEM or not stem.isalpha()  # "Room 1" is not in "Room 10".
    return all(map(contains, texts, repeat(f" {stem} " if is_whole_word else stem.removesuffix("i"))))


class RowCheck:
    def __init__(self, reply: Text, evidence: Evidence) -> None:
        self.reply = reply
        self.evidence = evidence
        self._indexes: dict[int, _NameIndex] = {}
        self._names: dict[Row, list[tuple[str, Words]]] = {}
        self._mentions: dict[tuple[int, Words], dict[Row, _Mention]] = {}
        self._words: dict[tuple[Text, Span], Words] = {}

    def mismatch(self, fact: Fact, claim: Claim) -> Mismatch | None:
        """The fact's row and the one that is meant, if they differ. The nearest text that names a row decides."""
        row = fact.passage.row if claim.kind.belongs_to_row else None
        column = fact.passage.label.key if fact.passage.label else ""
        while row and not row.is_article:  # An article is about more than its title, so `Relevance` checks it.
            if mismatch := self._mismatch_in_table(row, column, claim):
                return mismatch
            row = row.parent
        return None

    def is_mentioned(self, row: Row, text: Text) -> bool:
        mention = self._mentions_in(row.siblings, self.words_of(text, text.whole)).get(row)
        return bool(mention and mention.name)

    def _mismatch_in_table(self, row: Row, column: str, claim: Claim) -> Mismatch | None:
        if len(row.siblings) < 2:
            return None
        for text, span in self._scopes(claim, row.siblings):
            words = self.words_of(text, span)
            if text is self.reply and claim.kind.name in SPELLED_WITH_NAMES:
                words -= self.words_of(text, claim.value.span)
            mentions = self._mentions_in(row.siblings, words)
            own = mentions[row].marks if row in mentions else frozenset()
            for rival, mention in mentions.items():
                is_alike = column in rival.record or column not in row.record
                if mention.name and is_alike and own < mention.marks and not self._has_date_of(rival, column, claim):
                    names = self._distinctive_names(row)
                    owner = next((name for name, words in names if not words <= mention.marks), "")
                    return Mismatch(owner or next(iter(row.names), ""), mention.name)
            if row in mentions and mentions[row].name:
                return None
        return None

    def _has_date_of(self, row: Row, column: str, claim: Claim) -> bool:
        """Whether the reply gave the row its own date. A further one is then for something else, like the return."""
        if claim.kind is not DATE:
            return False
        own = Text(str(row.record.get(column, "")), self.reply.language).extract(DATE.find)
        return any(any(DATE.supporting(said, own, self.evidence.case.today)) for said in self.reply.extract(DATE.find))

    def _scopes(self, claim: Claim, table: list[Row]) -> Iterator[tuple[Text, Span]]:
        """Where to look for a name, nearest first."""
        reply, position = self.reply, claim.value.start
        sentence = reply.sentence_at(position)
        alike = self._positions[claim.kind.name]
        neighbours = alike[bisect_left(alike, sentence[0]) : bisect_left(alike, sentence[1])]
        # In "A is 10 and B is 20" each clause has its own row. In "A and B are 10 and 20" they do not.
        clauses = {reply.clause_at(neighbour) for neighbour in neighbours} if len(neighbours) > 1 else set()
        if len(clauses) == len(neighbours) > 1 and all(self._names_a_row(table, clause) for clause in clauses):
            yield reply, reply.clause_at(position)
        if reply.find("rows.others", sentence):
            clause = reply.clause_at(position)
            others = reply.language.anywhere("rows.others").finditer(reply.folded, *clause)
            # "The Silver also has a pool" is still about the row that it names, and "a cheaper one" is not.
            if len(neighbours) == 1 and all(other[0] in reply.language.words("rows.additions") for other in others):
                yield reply, clause
            return
        yield reply, sentence
        yield reply, reply.line_at(position)
        # With several values, or a word such as "another", the reply may have moved to another row.
        if len(alike) > 2 or reply.find("rows.others"):
            return
        yield reply, reply.whole
        for message in self.evidence.recent[:4]:
            if message.find("rows.others_asked") and message is self.evidence.recent[0]:
                return
            yield message, message.whole

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        """Where the reply's claims start, by kind."""
        positions: dict[str, list[int]] = {}
        for claim in self.reply.extract(find_claims):
            positions.setdefault(claim.kind.name, []).append(claim.value.start)
        return positions

    def _names_a_row(self, table: list[Row], span: Span) -> bool:
        return any(mention.name for mention in self._mentions_in(table, self.words_of(self.reply, span)).values())

    def words_of(self, text: Text, span: Span) -> Words:
        if (text, span) not in self._words:
            self._words[text, span] = frozenset(content_stems(text.folded[slice(*span)], self.reply.language))
        return self._words[text, span]

    def _mentions_in(self, table: list[Row], words: Words) -> dict[Row, _Mention]:
        key = (id(table), words)
        if key not in self._mentions:
            named = ((row, self._distinctive_names(row)) for row in self._index_of(table).rows_that_may_have(words))
            mentioned = ((row, names) for row, names in named if any(not name.isdisjoint(words) for _, name in names))
            self._mentions[key] = {row: _mention(names, words) for row, names in mentioned}
        return self._mentions[key]

    def _index_of(self, table: list[Row]) -> _NameIndex:
        if id(table) not in self._indexes:
            self._indexes[id(table)] = _NameIndex(table, self.reply.language)
        return self._indexes[id(table)]

    def _distinctive_names(self, row: Row) -> list[tuple[str, Words]]:
        """The row's names, without the words that every row has."""
        if row not in self._names:
            shared = self._index_of(row.siblings).shared
            names = ((name, stems_of_name(name, self.reply.language)) for name in row.names)
            self._names[row] = [(name, distinctive) for name, words in names if (distinctive := words - shared)]
        return self._names[row]


@lru_cache(maxsize=8192)
def stems_of_name(name: str, language: Language) -> Words:
    return frozenset(content_stems(fold_in_place(name), language))


def _mention(names: list[tuple[str, Words]], words: Words) -> _Mention:
    marks: set[str | Words] = set()
    best_share, best_name = 0.0, ""
    for name, name_words in names:
        found = name_words & words
        # A number alone names nothing: it is more likely a count or a price than part of "Studio 54".
        if all(word.isdigit() for word in found):
            continue
        marks |= found
        share = len(found) / len(name_words)
        if share == 1:
            marks.add(name_words)
        if share >= 0.5 and share > best_share:
            best_share, best_name = share, name
    return _Mention(frozenset(marks), best_name)
