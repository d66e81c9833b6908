"""The names of people and places that customers gave for themselves. The patterns read folded text."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile

from rapidfuzz.distance import OSA

from plumbing.text import fold
from scenarios.knowledge.questions import looks_like_question
from scenarios.text.languages import load_language
from scenarios.text.small_talk import small_talk
from scenarios.text.words import words

_MOST_WORDS = 5
_SHORTEST = 2
_SHORTEST_WITH_A_TYPO = 6
_LOOK_BACK = 30
_PARTICLES = {"da", "das", "de", "del", "do", "dos", "van", "von"}
_KINDS_OF_DETAIL = {"cpf", "cnpj", "rg", "cnh", "cep", "id", "pix", "email", "whatsapp", "instagram"}
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f])*")
_CLAUSE_END = re.compile(r"(?<=[?])|[,;!\n]|(?<=\w{4})\.(?!\w)")
_INTRODUCTION = re.compile(
    r"\b(?:meu (?:sobre)?nome(?: completo)?(?: eh?\b)?|nome ?:|me chamo|chamo-me|me chamar? de|se chama"
    r"|(?:sou|aqui eh?|quem fala eh?) [oa]|(?:em|no) nome d[aeo]"
    r"|my (?:full |last |sur)?name(?: is|.s)|name ?:|under the name(?: of)?"
    r"|me llamo|mi nombre es|a nombre de)(?!\w)"
)
_ABOUT_THEMSELVES = re.compile(
    r"\b(?:meus?|minhas?|sou|somos|moro|moramos|trabalho|aqui eh?|att"
    r"|my|i am|i.?m|i live|i work|this is|mis?|soy|vivo)\b"
)
_ASKS_FOR_A_NAME = re.compile(r"\b(?:nome|name|nombre|se chama|te llamas|com quem (?:eu )?(?:falo|estou))\b")
_TITLE = re.compile(r"\b(?:(?:sra?|srta|mrs?|ms)\.?|dona|senhora?|senora?) $")
_GREETING = re.compile(
    r"\b(?:oi|ola|bom dia|boa tarde|boa noite|obrigad[oa]|prezad[oa]|hi|hello|dear|thanks|hola|gracias),? $"
)
_NAME_ENDS = re.compile(r" ?(?:[,.!?\n]|$)| [A-ZÀ-Þ]")
_STREET = re.compile(
    r"\b(?:(?:rua|avenida|alameda|travessa|estrada|rodovia|pra[cç]a|calle|av\.?|r\.) "
    r"(?P<name>(?:[^\W\d_]+,? ){1,5}?(?=(?:n\w{0,5}\.? ?)?\d)|(?:d[aeo]s? )?[^\W\d_]+)(?:(?:n\w{0,5}\.? ?)?\d+)?"
    r"|\d+ (?P<english>(?:[^\W\d_]+ ){1,3})(?:street|st|road|rd|avenue|ave|lane|drive)\b)",
    re.IGNORECASE,
)
_SAME_SOUNDS = {"ph": "f", "h": "", "y": "i", "z": "s", "w": "v", "k": "c"}


class Names:
    """Finds customers' names. The surer it is that a word is one, the less it must look like one in context."""

    def __init__(self, language: str, business_words: Collection[str]) -> None:
        table = load_language(language)
        self._language = language
        short_answers = {phrase[0] for phrase in (*table.yes, *table.no, *table.filler) if len(phrase) == 1}
        self._ordinary = table.function_words | table.asking | short_answers | _KINDS_OF_DETAIL
        self._business = set(map(_sound_of, business_words))
        self._first_names: set[str] = set()  # In any case.
        self._names: set[str] = set()  # With a capital, or after another: a surname is often an ordinary word too.
        self._possible: set[str] = set()  # With a capital that the start of a sentence does not explain.
        self._streets: set[str] = set()

    def add_name(self, name: str) -> None:
        sounds = self._sounds(name)
        self._first_names.update(sounds[:1])
        self._names.update(sounds)

    def read_message(self, text: str, *, in_answer_to: str) -> None:
        was_asked = bool(_ASKS_FOR_A_NAME.search(fold(in_answer_to)))
        for clause in _CLAUSE_END.split(fold(text)):
            if not self._sounds(clause) or small_talk(clause, self._language):
                continue
            is_short_statement = len(words(clause)) <= _MOST_WORDS and not looks_like_question(clause, self._language)
            if introduction := _INTRODUCTION.search(clause):
                following = words(clause[introduction.end() :])[:_MOST_WORDS]
                self.add_name(" ".join(takewhile(lambda w: w in _PARTICLES or w not in self._ordinary, following)))
            elif was_asked and is_short_statement:
                self.add_name(clause)
            was_asked = False
            if is_short_statement or _ABOUT_THEMSELVES.search(clause):
                self._possible.update(set(self._sounds(clause)) - self._business)
        for street in _STREET.finditer(text):
            self._streets.update(set(self._sounds(street["name"] or street["english"])[:1]) - self._business)
        self._possible |= self._streets

    def has_any_in(self, text: str) -> bool:
        return not (self._names - self._business).isdisjoint(self._sounds(text))

    def spans_in(self, text: str) -> Iterator[tuple[int, int]]:
        for street in _STREET.finditer(text):
            if not self._streets.isdisjoint(self._sounds(street["name"] or street["english"])):
                yield street.span()
        last_end = None
        for word in _WORD.finditer(text):
            between = None if last_end is None else fold(text[last_end : word.start()][:_LOOK_BACK])
            continues = between is not None and between.strip(" ") in {"", "-", *_PARTICLES}
            if self._is_name(word, follows_a_name=continues):
                yield last_end if continues and last_end else word.start(), word.end()
                last_end = word.end()

    def _is_name(self, word: re.Match[str], *, follows_a_name: bool) -> bool:
        if not (sounds := self._sounds(word[0])):
            return False
        sound = sounds[0]
        if sound in self._first_names or (follows_a_name and (sound in self._names or sound in self._possible)):
            return True
        if not word[0][0].isupper():
            return False
        if sound in self._names:
            return True
        if sound in self._business:
            return False
        before = fold(word.string[max(word.start() - _LOOK_BACK, 0) : word.start()])
        stands_alone = bool(_NAME_ENDS.match(word.string, word.end()))
        if follows_a_name or _TITLE.search(before) or (stands_alone and _GREETING.search(before)):
            return True
        if before.rstrip(" ")[-1:] in ".!?\n" and not stands_alone:
            return False
        may_be_mistyped = self._names if len(word[0]) >= _SHORTEST_WITH_A_TYPO else ()
        return sound in self._possible or any(OSA.distance(sound, name) <= 1 for name in may_be_mistyped)

    def _sounds(self, text: str) -> list[str]:
        significant = (word for word in words(text) if word not in self._ordinary and word not in _PARTICLES)
        return [_sound_of(word) for word in significant if len(word) >= _SHORTEST and not word.isdigit()]


def _sound_of(word: str) -> str:
    """A phonetic key, the same for Thaís and Taiz, and for Joana and Joanna."""
    for letters, sound in _SAME_SOUNDS.items():
        word = word.replace(letters, sound)
    return re.sub(r"(.)\1+", r"\1", word)
