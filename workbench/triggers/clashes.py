"""Finds conflicts among one scenario's keywords, exclusions and examples, and with other scenarios'."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from scenarios.routing.choices import Candidate
from scenarios.routing.router import Router
from scenarios.text.words import words


@dataclass(frozen=True)
class Overlap:
    """One keyword is the other, or holds it. `winner` gets a message that says `longer`."""

    ours: str
    theirs: str
    other: Candidate
    longer: str
    winner: Candidate


@dataclass(frozen=True)
class CapturedExamples:
    """A keyword of `taker` gets messages that `owner` lists as its examples."""

    keyword: str
    taker: Candidate
    owner: Candidate
    examples: tuple[str, ...]


@dataclass(frozen=True)
class SharedExample:
    example: str
    other: Candidate


@dataclass(frozen=True)
class SelfExclusion:
    """An exclusion rules a scenario out for one of its own keywords or examples."""

    exclusion: str
    text: str
    is_keyword: bool


Clash = Overlap | CapturedExamples | SharedExample | SelfExclusion


def find_self_exclusions(ours: Candidate, language: str) -> Iterator[SelfExclusion]:
    router = Router([Candidate(ours.key, exclusions=ours.exclusions)], language)
    for texts, is_keyword in ((ours.keywords, True), (ours.examples, False)):
        for text in texts:
            for match in router.ruled_out(text):
                yield SelfExclusion(match.matched[0], text, is_keyword)


def find_clashes(ours: Candidate, others: Sequence[Candidate], language: str) -> Iterator[Clash]:
    inbox = _ClashFinder(ours, others, language)
    yield from inbox.overlaps()
    yield from inbox.captures()
    said = {tuple(words(example)): example for example in ours.examples}
    for other in others if said else ():
        for example in other.examples:
            if same := said.get(tuple(words(example))):
                yield SharedExample(same, other)


class _ClashFinder:
    def __init__(self, ours: Candidate, others: Sequence[Candidate], language: str) -> None:
        self._ours, self._others = ours, others
        self._by_key = {each.key: each for each in (ours, *others)}
        self._alone = Router([ours], language)
        # Without examples, it chooses by keyword or not at all.
        self._together = Router([replace(each, examples=()) for each in self._by_key.values()], language)

    def overlaps(self) -> Iterator[Overlap]:
        longer_of: dict[tuple[str, str, str], str] = {}
        for keyword in self._ours.keywords:
            for match in self._together.keywords_in(keyword):
                if match.key != self._ours.key:
                    longer_of |= {(keyword, theirs, match.key): keyword for theirs in match.matched}
        for other in self._others:
            for theirs in other.keywords:
                for match in self._alone.keywords_in(theirs):
                    for keyword in match.matched:
                        longer_of.setdefault((keyword, theirs, other.key), theirs)
        for (keyword, theirs, key), longer in longer_of.items():
            # An exclusion that keeps the two apart has settled it on purpose.
            is_settled = any(match.key in (key, self._ours.key) for match in self._together.ruled_out(longer))
            if not is_settled and (winner := self._together.choose(longer).key) is not None:
                yield Overlap(keyword, theirs, self._by_key[key], longer, self._by_key[winner])

    def captures(self) -> Iterator[CapturedExamples]:
        taken: dict[tuple[str, str, str], list[str]] = defaultdict(list)
        for owner in self._by_key.values():
            for example in owner.examples:
                if owner is self._ours or self._alone.keywords_in(example):
                    choice = self._together.choose(example)
                    if choice.key is not None and choice.key != owner.key and self._ours.key in (choice.key, owner.key):
                        taken[choice.matched[0], choice.key, owner.key].append(example)
        for (keyword, taker, owner_key), examples in sorted(taken.items(), key=lambda item: -len(item[1])):
            yield CapturedExamples(keyword, self._by_key[taker], self._by_key[owner_key], tuple(examples))
