"""Which articles and rows a reply is about. With a whole knowledge base in view, almost any value stands somewhere."""

from collections.abc import Iterable, Iterator

from django.utils.functional import cached_property

from guardrails.evidence.entries import Entry
from guardrails.evidence.index import Evidence
from guardrails.evidence.passage import Fact, Mismatch, Row
from guardrails.evidence.price_lists import without_price_words
from guardrails.text import Span, Text
from guardrails.text.stems import Words, roots_of
from guardrails.values.kinds import Claim, find_claims
from guardrails.values.quantities import ANY_TIME, QUANTITY, quantities_of
from guardrails.values.value import Value

# How much a word says about a value, by where it stands.
IN_CLAUSE, IN_QUESTION, IN_SENTENCE, EARLIER, IN_REPLY = 1.0, 0.8, 0.7, 0.3, 0.25
EARLIER_MESSAGES = 3

# Scores, in words that only one entry has.
FAINT = 0.25
SOME = 0.7
SIGNIFICANT = 1.1  # More than one word of a body, which may be there by chance.
CLEAR = 1.5
CERTAIN = 2.5

MOST_RIVALS = 4
MOST_IN_FOCUS = 4
MOST_RANKED = 8
# The kinds that recur by chance. A phone or a link is the business's wherever it stands.
RECURRING = ("money", "percent", "time", "quantity", "count", "rating", "password")

Weights = dict[str, float]


class Relevance:
    """Ranks entries by a reply's words. A source is rejected only if another fits far better, never on its own."""

    def __init__(self, reply: Text, evidence: Evidence) -> None:
        self.reply = reply
        self.evidence = evidence
        self._words: dict[tuple[Text, Span], Words] = {}
        self._weights: dict[Claim, tuple[Weights, Weights]] = {}
        self._best_entries: dict[Claim, list[Entry]] = {}

    def mismatch(self, fact: Fact, claim: Claim) -> Mismatch | None:
        if claim.kind.name not in RECURRING or not fact.passage.row or self._is_plainly_about(fact.passage.row, claim):
            return None
        entries = self.evidence.entries
        own = entries.of(fact.passage.row)
        if own is None or entries.subject_count < 2:
            return None
        if own.is_article and own.language is not self.reply.language:
            return None  # Words would match only by chance.
        clause, around = self._weights_for(claim)
        if own.is_article and (entries.score(own, clause) >= CLEAR or self._has_same_label(fact, claim)):
            return None
        for rival in self._best_entries_for(claim)[:MOST_RIVALS]:
            if self._is_rival(rival, own) and (
                self._is_namesake(rival, own, claim) or self._fits_far_better(rival, own, claim)
            ):
                return Mismatch(own.title, rival.title)
        is_unrelated = entries.score(own, around) < SOME and entries.score(own, clause) < FAINT
        return Mismatch(own.title, tool) if is_unrelated and (tool := self._ignored_tool(claim)) else None

    def facts_in_best_entries(self, claim: Claim) -> Iterator[Fact]:
        """The facts that agree with a claim in the entries that it is most about."""
        for entry in self._best_entries_for(claim) if claim.kind.name in RECURRING else ():
            for passage in entry.passages:
                values = claim.kind.supporting(claim.value, passage.values(claim.kind), self.evidence.case.today)
                yield from (Fact(value, passage) for value in values)

    @cached_property
    def articles(self) -> list[Entry]:
        """The few articles that the exchange is about: the best, then those that explain words it leaves over."""
        entries, context = self.evidence.entries, self._context
        left = entries.ranked(context, entries.articles)[:MOST_RANKED]
        if len(entries.articles) < MOST_IN_FOCUS:  # So few were chosen by a search.
            return list(dict.fromkeys([*left, *entries.articles]))
        if not left or left[0].language is not self.reply.language:
            return entries.articles
        chosen: list[Entry] = []
        covered: Words = frozenset()
        while left and len(chosen) < MOST_IN_FOCUS:
            gains = {
                entry: entries.score(entry, context, covered) + entries.score(entry, context) / 3 for entry in left
            }
            best = max(left, key=gains.__getitem__)
            if chosen and gains[best] < CLEAR:
                break
            chosen.append(best)
            left.remove(best)
            covered |= best.words
        return chosen

    def narrowed(self, rows: list[Row]) -> list[Row]:
        """Drop each half-named row if another has its words and more. A long table has many."""
        entries = self.evidence.entries
        titles = {row: entry.title_words for row in rows if (entry := entries.of(row))}
        said = {row: title.intersection(self._context) for row, title in titles.items()}
        distinct = set(said.values())
        outdone = {row for row in said if said[row] < titles[row] and any(said[row] < other for other in distinct)}
        return [row for row in rows if row not in outdone]

    def _is_plainly_about(self, row: Row, claim: Claim) -> bool:
        """Whether the reply uses the row's words. Most do, which settles it without reading any other entry."""
        reply, position = self.reply, claim.value.start
        said = self._words_of(reply, (reply.clause_at(position)[0], position))
        texts = [text for text in row.record.values() if type(text) is str]
        keys = () if row.is_article else map(str, row.record)
        words = roots_of("\n".join([*texts, *keys]), self.evidence.language)
        if not said or not said <= words:
            return False
        asked = self._words_of(reply.preceding, reply.preceding.whole)
        return len(said) > 1 or not asked.isdisjoint(words)

    def _has_same_label(self, fact: Fact, claim: Claim) -> bool:
        """Whether most of the words that lead to the value in its source stand in the reply's sentence too."""
        text, start = fact.passage.text, fact.value.start
        label = self._words_of(text, (text.clause_at(start)[0], start))
        shared = label & self._words_of(self.reply, self.reply.sentence_at(claim.value.start))
        return len(shared) > 1 and 3 * len(shared) >= 2 * len(label)

    def _is_rival(self, rival: Entry, own: Entry) -> bool:
        """Whether it is another article, or a named row of another table. `RowCheck` compares those of one table."""
        if rival.is_article:
            return rival.content != own.content
        names = (roots_of(name, self.evidence.language) for name in rival.row.names)
        is_named = any(len(self._context.keys() & name) * 2 > len(name) for name in names)
        return is_named and rival.row.siblings is not own.row.siblings

    def _is_namesake(self, rival: Entry, own: Entry, claim: Claim) -> bool:
        """Whether the rival shares words with the source and is named instead: the small pizza, not the small latte."""
        if own.is_article or rival.is_article:
            return False
        said = self._weights_for(claim)[1].keys()
        shared = own.title_words.intersection(said)
        is_named_instead = bool(shared) and shared < own.title_words and shared < rival.title_words <= said
        if not is_named_instead or not own.words.intersection(said) <= rival.words:
            return False
        values = _comparable(rival.facts(claim.kind), claim)
        return bool(values) and not any(map(self._is_stated, values))

    def _fits_far_better(self, rival: Entry, own: Entry, claim: Claim) -> bool:
        score = self.evidence.entries.score
        clause, around = self._weights_for(claim)
        lead, near = score(rival, around), score(rival, clause)
        if lead < max(SIGNIFICANT, 2 * score(own, around)):
            return False
        # A reply may be about both.
        if score(own, around, rival.words) >= SIGNIFICANT or score(own, clause) >= max(FAINT, near * 0.6):
            return False
        is_stated = [self._is_stated(value) for value in _comparable(rival.facts(claim.kind), claim)]
        if not is_stated:  # The value could not have come from there, so it takes more to rule the other source out.
            return near >= CLEAR or (lead >= CERTAIN and not score(own, around))
        # Once the reply has given the rival's answer, a further value may well be about something else.
        return near >= (CLEAR if all(is_stated) else SOME if any(is_stated) else 0)

    def _ignored_tool(self, claim: Claim) -> str:
        """A tool that has just answered with values of this kind, of which the reply gives none."""
        for call, facts in self.evidence.lookup_facts(claim.kind):
            values = _comparable(facts, claim)
            if values and not any(map(self._is_stated, values)):
                return call.tool
        return ""

    def _is_stated(self, value: Value) -> bool:
        return any(value.agrees_with(claim.value) for claim in self.reply.extract(find_claims))

    def _best_entries_for(self, claim: Claim) -> list[Entry]:
        if claim not in self._best_entries:
            entries = self.evidence.entries
            self._best_entries[claim] = entries.ranked(self._weights_for(claim)[1], entries.all)[:MOST_RANKED]
        return self._best_entries[claim]

    def _weights_for(self, claim: Claim) -> tuple[Weights, Weights]:
        """The words of the value's clause, and all those around it. A value is no sign of its own subject."""
        if claim not in self._weights:
            reply, position = self.reply, claim.value.start
            itself = self._words_of(reply, (position, claim.value.end))
            sentence = reply.sentence_at(position)
            clause = dict.fromkeys(self._words_of(reply, reply.clause_at(position)) - itself, IN_CLAUSE)
            # After "and the other one?" the conversation names what the reply is not about.
            has_moved_on = reply.find("rows.others", sentence) or reply.preceding.find("rows.others_asked")
            nearby = dict.fromkeys(self._words_of(reply, sentence), IN_SENTENCE)
            around = _strongest([clause, nearby, {} if has_moved_on else self._context])
            self._weights[claim] = clause, {word: weight for word, weight in around.items() if word not in itself}
        return self._weights[claim]

    @cached_property
    def _context(self) -> Weights:
        texts = [(self.reply.preceding, IN_QUESTION), (self.reply, IN_REPLY)]
        texts += [(text, EARLIER) for text in self.evidence.recent[: 1 + EARLIER_MESSAGES]]
        return _strongest(dict.fromkeys(self._words_of(text, text.whole), weight) for text, weight in texts)

    def _words_of(self, text: Text, span: Span) -> Words:
        if (text, span) not in self._words:
            roots = roots_of(without_price_words(text, span), self.evidence.language)
            self._words[text, span] = frozenset(root for root in roots if len(root) > 2 or root.isdigit())
        return self._words[text, span]


def _strongest(weights: Iterable[Weights]) -> Weights:
    """Each word with the greatest of its weights."""
    return dict(sorted((pair for some in weights for pair in some.items()), key=lambda pair: pair[1]))


def _comparable(facts: Iterable[Fact], claim: Claim) -> list[Value]:
    """The values that could stand in the claim's place: a length of time for a length of time."""
    values = (fact.value for fact in facts if fact.passage.is_field or not fact.value.is_tentative)
    if claim.kind is QUANTITY:
        return [value for value in values if _dimension(value) == _dimension(claim.value)]
    return [value for value in values if value.shares_unit(claim.value)]


def _dimension(value: Value) -> str:
    dimension = quantities_of(value)[0].dimension
    return "time" if dimension in ("months", ANY_TIME) else dimension
