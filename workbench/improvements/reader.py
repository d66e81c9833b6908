"""Analyses what customers and staff wrote against an inbox's knowledge, and remembers the results."""

from datetime import datetime
from functools import lru_cache, partial

from conversations.models import Inbox
from plumbing.build_cache import BuildCache
from scenarios.knowledge.coverage import Coverage, Passage
from scenarios.knowledge.questions import looks_like_question, question_behind, questions_in
from scenarios.knowledge.search.gist import gist_of
from scenarios.text.analysis import analyzer_for
from scenarios.text.words import words

_TEXTS_KEPT = 2000
_LONGEST_READ = 4000
_FEWEST_TERMS = 3  # "Hello, let me see" says nothing that the knowledge could hold.
_MOSTLY = 0.6


class Reader:
    """Analysis takes most of the page's time, and nearly all of its texts are the same as last time."""

    def __init__(self, coverage: Coverage, language: str) -> None:
        self._coverage, self._language = coverage, language
        remembered = lru_cache(_TEXTS_KEPT)
        self.mentions = coverage.mentions
        self.find_answer = remembered(coverage.find_answer)
        self.gist = remembered(partial(gist_of, language=language))
        self.question_behind = remembered(partial(question_behind, language=language))
        self.questions = remembered(self._questions)
        self.terms = remembered(self._terms)
        self.find_source = remembered(self._find_source)

    def is_informative(self, text: str) -> bool:
        return len(self.terms(text)) >= _FEWEST_TERMS

    def share_in(self, text: str, other: str) -> float:
        """How much of what `text` says is also in `other`, from 0 to 1."""
        return len(self.terms(text) & self.terms(other)) / max(len(self.terms(text)), 1)

    def _questions(self, text: str) -> list[tuple[str, bool]]:
        """Each thing that the text is about, and whether it is put as a question."""
        return [(one, looks_like_question(one, self._language)) for one in questions_in(text, self._language)]

    def _terms(self, text: str) -> frozenset[str]:
        """The topics and numbers."""
        said = words(text[:_LONGEST_READ])
        numbers = {word for word in said if word[0].isdigit() and word.strip("0")}
        return analyzer_for(self._language).analyze(said).topics | numbers

    def _find_source(self, answer: str) -> Passage | None:
        """The passage that already says what staff answered."""
        if not self.is_informative(answer):
            return None
        passages = self._coverage.find_nearest(answer[:_LONGEST_READ])
        best = max(passages, key=lambda passage: self.share_in(answer, passage.text), default=None)
        if best is None:
            return None
        is_quoted = self.is_informative(best.text) and self.share_in(best.text, answer) >= _MOSTLY
        return best if is_quoted or self.share_in(answer, best.text) >= _MOSTLY else None


_readers = BuildCache[Reader](capacity=40, weigh=lambda reader: 1)


def reader_for(inbox: Inbox, *, now: datetime) -> Reader:
    coverage = Coverage(inbox.knowledge_ids(), language=inbox.language, today=now.astimezone(inbox.zone).date())
    return _readers.get((inbox.pk, inbox.language), coverage.edition, lambda _old: Reader(coverage, inbox.language))
