"""Picks the questions out of what a customer wrote."""

import re
from functools import lru_cache

from guardrails.statements.handoff_requests import asks_for_person
from scenarios.knowledge.search.gist import Gist, gist_of
from scenarios.text.languages import load_language
from scenarios.text.small_talk import small_talk
from scenarios.text.words import words

LONGEST_QUESTION = 500

_LONGEST_READ = 2000
_SENTENCE_END = re.compile(r"(?:(?<=[?!])|(?<=\w{3}\.)|(?<=\d\.))\s+|\n")  # Not after "Dr." or "R.".
_COMMA = re.compile(r",\s+")


def questions_in(text: str, language: str) -> list[str]:
    """Without greetings, thanks and requests for a person. What asks nothing counts only if nothing else asks."""
    sentences = [_trimmed(sentence, language) for sentence in _SENTENCE_END.split(text[:_LONGEST_READ])]
    sentences = [sentence for sentence in sentences if words(sentence)]
    asking = [
        sentence for sentence in sentences if looks_like_question(sentence, language) and gist_of(sentence, language)
    ]
    if not any(gist_of(sentence, language).topics for sentence in asking):
        asking = [" ".join(sentences)]  # "I have a dog. Is that all right?"
    return [question[:LONGEST_QUESTION] for question in asking if gist_of(question, language)]


def question_behind(query: str, text: str, language: str) -> str:
    """The customer's own words for what an agent looked up, or the query where they cannot stand alone."""
    wanted = gist_of(query, language)
    shares = {each: len(wanted.shared_with(gist_of(each, language))) for each in questions_in(text, language)}
    best = max(shares, key=shares.__getitem__, default="")
    return best if shares.get(best) else " ".join(query.split())[:LONGEST_QUESTION]


def subjects_in(text: str, language: str) -> list[Gist]:
    """One for each thing that is asked about: "is there a pool and a sauna?" has two."""
    sides = (side for question in questions_in(text, language) for side in _conjunction(language).split(question))
    return [gist for side in sides if (gist := gist_of(side, language))]


def looks_like_question(sentence: str, language: str) -> bool:
    table = load_language(language)
    return "?" in sentence or not table.asking.isdisjoint(table.spell_out(words(sentence))[:3])


def _trimmed(sentence: str, language: str) -> str:
    clauses = _COMMA.split(" ".join(sentence.split()))
    kept = ", ".join(each for each in clauses if not (small_talk(each, language) or asks_for_person(each, language)))
    return kept[:1].upper() + kept[1:]


@lru_cache(maxsize=32)
def _conjunction(language: str) -> re.Pattern[str]:
    return re.compile(rf"\s(?:{'|'.join(sorted(load_language(language).conjunctions)) or '&'})\s", re.IGNORECASE)
