"""What keywords, search and small talk know about each language: one TOML file a language, found by its name.

A list is written as one string with commas between its items. Case and accents do not matter. `en.toml` explains
each key.
"""

import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import Any

from scenarios.text.words import words

Phrase = tuple[str, ...]

_FILES = {file.name.removesuffix(".toml"): file for file in files(__name__).iterdir() if file.name.endswith(".toml")}
LANGUAGES = tuple(sorted(_FILES))


@dataclass(frozen=True)
class Aspect:
    """Something that people ask about any subject, such as its price."""

    asked_by: Sequence[Phrase]
    implied_by: Sequence[Phrase]
    shown_by: re.Pattern[str] | None

    def is_shown_in(self, folded: str) -> bool:
        return bool(self.shown_by and self.shown_by.search(folded))


@dataclass(frozen=True)
class Plurals:
    """Singular and plural by spelling rules that staff can predict."""

    endings: Sequence[tuple[str, str]]  # Singular, plural.
    irregular: Mapping[str, str]  # Each form to the other.
    not_plural: frozenset[str]  # Words that only look like the plural of another.
    function_words: frozenset[str]

    @cached_property
    def forms(self) -> Callable[[str], frozenset[str]]:
        return lru_cache(maxsize=5000)(self._forms)

    def _forms(self, word: str) -> frozenset[str]:
        """The word with its possible plurals and singulars. Some are not real words, and so never meet anything."""
        forms = {word, self.irregular.get(word, word)}
        for one, many in self.endings:
            if word.endswith(one) and self._is_pair(word, plural := word.removesuffix(one) + many):
                forms.add(plural)
            if word.endswith(many) and self._is_pair(singular := word.removesuffix(many) + one, word):
                forms.add(singular)
        return frozenset(forms)

    def _is_pair(self, singular: str, plural: str) -> bool:
        if plural in self.not_plural:
            return False
        # Articles agree with their noun ("da diária", "das diárias"), but "on" is not the singular of "ons".
        if singular in self.function_words or plural in self.function_words:
            return singular in self.function_words and plural in self.function_words
        return len(singular) > 1 and singular[-1].isalpha()


@dataclass(frozen=True)
class Language:
    stemmer: str | None
    stemmer_endings: Mapping[str, str]
    unstemmed: frozenset[str]
    diminutives: Mapping[str, str]
    sound_alikes: frozenset[frozenset[str]]
    plurals: Plurals
    function_words: frozenset[str]
    abbreviations: Mapping[str, Phrase]
    greetings: Sequence[Phrase]
    thanks: Sequence[Phrase]
    courtesies: Sequence[Phrase]
    not_only_small_talk: Sequence[Phrase]
    filler: Sequence[Phrase]
    asking: frozenset[str]
    conjunctions: frozenset[str]
    circumstances: frozenset[str]
    binders: frozenset[str]
    measures: Sequence[Phrase]
    in_passing: frozenset[str]
    complaints: Sequence[Phrase]
    reversals: Sequence[Phrase]
    bookings: Sequence[Phrase]
    agreeing: Sequence[Phrase]
    disagreeing: Sequence[Phrase]
    yes: Sequence[Phrase]
    no: Sequence[Phrase]
    bot_names: Sequence[Phrase]
    placeholders: Sequence[Phrase]
    details: Sequence[Phrase]
    days: Sequence[Phrase]
    aspects: Mapping[str, Aspect]
    synonyms: Sequence[Sequence[Phrase]]
    kinds: Mapping[Phrase, Sequence[Phrase]]
    headings: Mapping[str, Sequence[Phrase]]
    columns: Mapping[str, Sequence[Phrase]]

    def spell_out(self, said: Sequence[str]) -> list[str]:
        """Replace chat abbreviations with the words that they stand for."""
        return [word for short in said for word in self.abbreviations.get(short, (short,))]


def load_language(code: str) -> Language:
    """`pt-BR` reads as `pt`. A language with no file gets no rules, so its words match only as written."""
    base = re.split("[-_]", code.lower())[0]
    return _load(base if base in _FILES else "")


def field_headed(heading: str) -> str:
    """What a spreadsheet's column holds, such as `answer`, if any language knows its heading."""
    said = tuple(word for word in words(heading) if not word.isdigit())  # "Variation 2".
    return next((field for code in LANGUAGES for field, names in _load(code).headings.items() if said in names), "")


def language_of_headings(headings: Sequence[str], expected: str) -> str:
    """The language that knows most of a table's headings, and `expected` unless another knows more."""
    said = {tuple(words(heading)) for heading in headings}

    def count_known(code: str) -> int:
        return len(said & {name for names in load_language(code).columns.values() for name in names})

    return max((expected, *LANGUAGES), key=count_known)


@lru_cache(maxsize=1024)
def column_kind(heading: str) -> str:
    """A key of a language's `[columns]`, such as `price` or `item`, if any language knows a table's heading."""
    said = tuple(words(heading))
    if any((word,) in _column_words("price") for word in said) or heading.strip("() ") in ("R$", "$", "US$", "€", "£"):
        return "price"
    kinds = ("item", "group", "code", "measure", "remark", "bookkeeping")
    return next((kind for length in (2, 1) for kind in kinds if said[:length] in _column_words(kind)), "")


@lru_cache(maxsize=1024)
def price_qualifiers(heading: str) -> frozenset[str]:
    """The words that say which price a column holds. "Price" and "Valor 2031 (R$)" have none."""
    plain = _column_words("price") | _column_words("neutral")
    said = [word for word in words(heading) if (word,) not in plain]
    is_price = column_kind(heading) == "price"
    return frozenset(word for word in said if not (is_price and re.fullmatch(r"20\d\d", word)))


def stands_for_a_price(text: str) -> bool:
    """As "On request", "Sold out" and a dash do."""
    said = words(text)
    return len("".join(said)) < 3 or any((word,) in _column_words("instead_of_price") for word in said)


def names_an_offer(text: str) -> bool:
    said, offers = tuple(words(text)), _column_words("offer")
    return any(said[at : at + length] in offers for at in range(len(said)) for length in (1, 2))


def is_title_of_questions(heading: str) -> bool:
    """As "Frequently asked questions" is."""
    return tuple(word for word in words(heading) if word != "faq") in {(), *_column_words("over_questions")}


@cache
def _column_words(kind: str) -> frozenset[Phrase]:
    return frozenset(phrase for code in LANGUAGES for phrase in _load(code).columns.get(kind, ()))


@cache
def _load(code: str) -> Language:
    data = tomllib.loads(_FILES[code].read_text(encoding="utf-8")) if code else {}

    def listed(key: str) -> list[Phrase]:
        return _phrases(data.get(key, ""))

    def word_set(key: str) -> frozenset[str]:
        return frozenset(words(data.get(key, "")))

    irregular = [(one, many) for one, many in listed("irregular_plurals")]
    return Language(
        stemmer=data.get("stemmer"),
        stemmer_endings=data.get("stemmer_endings", {}),
        unstemmed=word_set("unstemmed"),
        diminutives={pair[0]: pair[1] for pair in listed("diminutives")},
        sound_alikes=frozenset(frozenset(pair) for pair in word_set("sound_alikes")),
        plurals=Plurals(
            endings=[(one, many) for one, many in data.get("plural_endings", [])],
            irregular=dict(irregular) | {many: one for one, many in irregular},
            not_plural=word_set("not_plural"),
            function_words=word_set("function_words"),
        ),
        function_words=word_set("function_words"),
        abbreviations={short: tuple(full) for short, *full in listed("abbreviations")},
        greetings=listed("greetings"),
        thanks=listed("thanks"),
        courtesies=listed("courtesies"),
        not_only_small_talk=listed("not_only_small_talk"),
        filler=listed("filler"),
        asking=word_set("asking"),
        conjunctions=word_set("conjunctions"),
        circumstances=word_set("circumstances"),
        binders=word_set("binders"),
        measures=listed("measures"),
        in_passing=word_set("in_passing"),
        complaints=listed("complaints"),
        reversals=listed("reversals"),
        bookings=listed("bookings"),
        agreeing=listed("agreeing"),
        disagreeing=listed("disagreeing"),
        yes=listed("yes"),
        no=listed("no"),
        bot_names=listed("bot_names"),
        placeholders=listed("placeholders"),
        details=listed("details"),
        days=listed("days"),
        aspects={name: _aspect(table) for name, table in data.get("aspects", {}).items()},
        synonyms=[_phrases(group) for group in data.get("synonyms", [])],
        kinds={tuple(words(general)): _phrases(kinds) for general, kinds in data.get("kinds", {}).items()},
        headings={field: _phrases(names) for field, names in data.get("headings", {}).items()},
        columns={kind: _phrases(names) for kind, names in data.get("columns", {}).items()},
    )


def _aspect(table: Mapping[str, Any]) -> Aspect:
    shown_by = re.compile(table["shown_by"]) if "shown_by" in table else None
    return Aspect(_phrases(table["asked_by"]), _phrases(table.get("implied_by", "")), shown_by)


def _phrases(listed: str) -> list[Phrase]:
    return [phrase for item in listed.split(",") if (phrase := tuple(words(item)))]
