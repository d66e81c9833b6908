"""What a message in a group is about, and whether it asks, agrees or disagrees. No model is called."""

import re
from functools import lru_cache

from django.db import models
from django.utils.translation import pgettext_lazy

from scenarios.text.analysis import analyzer_for
from scenarios.text.languages import load_language
from scenarios.text.phrases import PhraseTable
from scenarios.text.requests import is_question
from scenarios.text.small_talk import small_talk
from scenarios.text.words import words

_LONGEST_READ = 2000
_MOST_TOPICS = 16
_SHORTEST_TOPIC = 3
_NOT_WORDS = re.compile(r"https?://\S+|@\S+")
_WORD = re.compile(r"[^\W_]+")
_CLAUSE = re.compile(r"([^,.;:!?\n]+)([,.;:!?\n]*)")
_OPENING_CLAUSES = 2  # The first may be only a name.


class Stance(models.TextChoices):
    SAID = "said", pgettext_lazy("stance", "said")
    ASKED = "asked", pgettext_lazy("stance", "asked")
    AGREED = "agreed", pgettext_lazy("stance", "agreed")
    DISAGREED = "disagreed", pgettext_lazy("stance", "disagreed")
    CHATTED = "chatted", pgettext_lazy("stance", "chatted")  # Small talk, which is not worth recalling.


def stance_of(text: str, language: str) -> Stance:
    text = _NOT_WORDS.sub(" ", text[:_LONGEST_READ])
    known = load_language(language)
    anywhere, alone = _markers(language)
    for index, (clause, ending) in enumerate(_CLAUSE.findall(text)):
        said = known.spell_out(words(clause))
        if "?" in ending:  # "Do you agree?" takes no side.
            continue
        if index < _OPENING_CLAUSES and (stance := alone.get(tuple(said))):
            return stance
        for start in range(len(said)):  # The earliest and longest wins, so "I do not agree" is no agreement.
            if stance := anywhere.at(said, start)[1]:
                return stance
    if small_talk(text, language):
        return Stance.CHATTED
    return Stance.ASKED if is_question(text, language) else Stance.SAID


def topics_of(text: str, language: str) -> dict[str, str]:
    """The terms by which the text can be found, in its order, each with the word that was written for it."""
    analyzer = analyzer_for(language)
    written = _WORD.findall(_NOT_WORDS.sub(" ", text[:_LONGEST_READ]))
    topics: dict[str, str] = {}
    for word in written:
        said = analyzer.language.spell_out(words(word))
        if (
            len(word) >= _SHORTEST_TOPIC
            and said
            and not small_talk(word, language)
            and not _takes_sides(said, language)
        ):
            analysis = analyzer.analyze(said)
            for term in analysis.topics | (analysis.details & analyzer.days):
                topics.setdefault(term, word.lower())
        if len(topics) >= _MOST_TOPICS:
            break
    return topics


def _takes_sides(said: list[str], language: str) -> bool:
    anywhere, alone = _markers(language)
    return tuple(said) in alone or bool(anywhere.at(said, 0)[1])


@lru_cache(maxsize=32)
def _markers(code: str) -> tuple[PhraseTable[Stance], dict[tuple[str, ...], Stance]]:
    language = load_language(code)
    anywhere = dict.fromkeys(language.agreeing, Stance.AGREED) | dict.fromkeys(language.disagreeing, Stance.DISAGREED)
    alone = dict.fromkeys(language.yes, Stance.AGREED) | dict.fromkeys(language.no, Stance.DISAGREED)
    return PhraseTable(anywhere), alone
