"""Notices what belongs to one customer in a text that is about to be kept for all of them."""

import re
from collections.abc import Collection, Iterator

from conversations.models import Message
from guardrails.language import get_language
from guardrails.text import Text
from guardrails.values.codes import find_references
from guardrails.values.links import find_emails
from guardrails.values.phones import find_long_numbers
from plumbing.text import fold
from scenarios.languages import load_language
from scenarios.words import words

_MESSAGES_READ = 200
_SHORTEST_NAME = 2
_LAST_DIGITS = 8  # A phone number is written with or without its country and area.
_WORD = re.compile(r"[^\W\d_]+")


class PersonalDetails:
    """Those of the customers in some conversations. The business's own phone and e-mail are not among them."""

    def __init__(self, conversation_ids: Collection[int], language: str) -> None:
        self._language = get_language(language)
        written = Message.objects.filter(conversation__in=conversation_ids, role=Message.Role.CUSTOMER)
        rows = list(written.order_by("-pk").values_list("sender__name", "sender__external_id", "text")[:_MESSAGES_READ])
        ordinary = load_language(language).function_words
        names = [
            [word for word in words(name) if len(word) >= _SHORTEST_NAME and word not in ordinary]
            for name in {name for name, _id, _text in rows if name}
        ]
        self._first_names = {name[0] for name in names if name}
        self._names = {word for name in names for word in name}
        texts = {text for _name, *theirs in rows for text in theirs if text}
        self._identifiers = {key for text in texts for key, _start, _end in self._identifiers_in(text)}

    def found_in(self, *texts: str) -> list[str]:
        return list(dict.fromkeys(text[start:end] for text in texts for start, end in self._spans(text)))

    def removed_from(self, text: str) -> str:
        for start, end in self._spans(text):
            text = text[:start] + " " * (end - start) + text[end:]
        return re.sub(r" (?=[,.?!])", "", " ".join(text.split())).lstrip(",. ")

    def _spans(self, text: str) -> list[tuple[int, int]]:
        spans = [(start, end) for key, start, end in self._identifiers_in(text) if key in self._identifiers]
        spans += [(code.start, code.end) for code in find_references(Text(text, self._language))]
        for word in _WORD.finditer(text):
            # A surname is often an ordinary word too, so it counts only with its capital.
            is_name = fold(word[0]) in (self._names if word[0][0].isupper() else self._first_names)
            if is_name and not any(start <= word.start() < end for start, end in spans):
                spans.append(word.span())
        return sorted(spans)

    def _identifiers_in(self, written: str) -> Iterator[tuple[str, int, int]]:
        text = Text(written, self._language)
        for email in find_emails(text):
            yield fold(written[email.start : email.end]), email.start, email.end
        for number in find_long_numbers(text):
            yield str(number.readings[0])[-_LAST_DIGITS:], number.start, number.end
