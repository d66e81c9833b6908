import re
from collections.abc import Collection, Iterable, Iterator

from django.db.models import F, Q

from conversations.models import Contact, Conversation, Inbox, Message
from guardrails.languages import get_language
from guardrails.text import Text
from guardrails.values.codes import find_references
from guardrails.values.links import find_emails
from scenarios.models import Article
from scenarios.text.words import words
from workbench.dashboard.query_plans import as_subquery
from workbench.personal_details.names import Names

_MESSAGES_READ = 2000
_CHARACTERS_READ = 2000
_FEWEST_DIGITS = 5
_SHARED_DIGITS = 8  # A phone number is written with or without its country and area.
_SHORTEST_CODE = 6
_NUMBER = re.compile(r"[+(]?\d(?:[ ()./\u00a0\u2010-\u2013-]{0,3}\d)+")
_CURRENCY = re.compile(r"[$€£] ?$")
_CPF = re.compile(r"\d{3}\.\d{3}\.\d{3}-\d{2}")  # Someone's, even if staff looked it up.
_CODE = re.compile(r"(?<!\w)(?:[A-Z]{2,3} (?=\d))?[^\W_]+(?:-[^\W_]+)*")  # A number plate or a passport.
_HANDLE = re.compile(r"(?<![\w.])@\w+(?:\.\w+)*")
# As a voice note's transcript has them.
_DIGITS_IN_WORDS = (
    "zero um dois tres quatro cinco seis sete oito nove",
    "cero uno dos tres cuatro cinco seis siete ocho nueve",
    "zero one two three four five six seven eight nine",
)
_SPOKEN_DIGITS = {word: str(digit) for row in _DIGITS_IN_WORDS for digit, word in enumerate(row.split())}
_SPOKEN_DIGITS |= {"uma": "1", "duas": "2", "meia": "6"}
_SPOKEN_SIGNS = {"arroba", "ponto", "punto", "dot", "at", "traco", "hifen", "dash", "underline"}


class PersonalDetails:
    """Detects the names and identifiers of some conversations' customers, from all that they wrote to the inbox."""

    def __init__(self, inbox: Inbox, conversation_ids: Collection[int], *, only: Contact | None = None) -> None:
        direct = Conversation.objects.filter(kind=Conversation.Kind.DIRECT)
        their_others = direct.filter(contact__in=direct.filter(pk__in=conversation_ids).values("contact"))
        conversations = as_subquery({*conversation_ids, *their_others.order_by().values_list("pk", flat=True)})
        messages = Message.objects.filter(conversation__in=conversations).exclude(role=Message.Role.NOTE)
        if only:
            messages = messages.filter(Q(sender=only) | ~Q(role=Message.Role.CUSTOMER))
        # "+ 0" keeps the planner from walking all messages backwards by their key.
        newest = messages.order_by((F("pk") + 0).desc())[:_MESSAGES_READ]
        rows = list(newest.values_list("role", "sender__name", "sender__external_id", "sender__known_ids", "text"))
        self._names = Names(inbox.language, _business_words(inbox))
        written, asked = set(), ""
        for role, name, external_id, known_ids, text in reversed(rows):
            if role != Message.Role.CUSTOMER:
                asked = text
                continue
            self._names.add_name(name or "")
            self._names.read_message(text[:_CHARACTERS_READ], in_answer_to=asked)
            written |= {text, external_id or "", *(known_ids or "").splitlines()}
            asked = ""
        self._identifiers = Identifiers(written, inbox.language)

    def found_in(self, *texts: str) -> list[str]:
        return list(dict.fromkeys(text[start:end] for text in texts for start, end in self._spans(text)))

    def is_named_in(self, title: str) -> bool:
        """Whether a title or label surely identifies them. Its capitals mean nothing, so they are not a clue."""
        return self._names.has_any_in(title) or any(self._identifiers.spans_in(title))

    def removed_from(self, text: str) -> str:
        for start, end in self._spans(text):
            text = text[:start] + " " * (end - start) + text[end:]
        return re.sub(r" (?=[,.?!])", "", " ".join(text.split())).lstrip(",. ")

    def _spans(self, text: str) -> list[tuple[int, int]]:
        """The spans of personal details in order, with those that touch joined."""
        spans: list[tuple[int, int]] = []
        for start, end in sorted([*self._identifiers.spans_in(text), *self._names.spans_in(text)]):
            if spans and start <= spans[-1][1]:
                spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
            else:
                spans.append((start, end))
        return spans


def _business_words(inbox: Inbox) -> set[str]:
    """The words that the business itself uses, such as products and places, which are nobody's secret."""
    articles = Article.objects.filter(knowledge_base__inboxes=inbox).values_list("question", "answer")
    texts = [inbox.name, *inbox.all_scenarios().values_list("instructions", flat=True), *map(" ".join, articles)]
    return {word for text in texts for word in words(text)}


class Identifiers:
    def __init__(self, written: Iterable[str], language: str) -> None:
        self._language = get_language(language)
        self._written = "\n".join(map(_bare, written))

    def spans_in(self, text: str) -> Iterator[tuple[int, int]]:
        read = Text(text, self._language)
        yield from ((code.start, code.end) for code in find_references(read))
        yield from (found.span() for found in _CPF.finditer(text))
        addresses = [(email.start, email.end) for email in find_emails(read)]
        addresses += [found.span() for found in _HANDLE.finditer(text)]
        yield from ((start, end) for start, end in addresses if _bare(text[start:end]) in self._written)
        for found in _NUMBER.finditer(text):
            is_price = _CURRENCY.search(text, max(found.start() - 2, 0), found.start())
            if not is_price and self._wrote_number(_bare(found[0])):
                yield found.span()
        for found in _CODE.finditer(text):
            is_mixed = re.search(r"\d", found[0]) and re.search(r"[^\W\d]", found[0])
            if is_mixed and len(code := _bare(found[0])) >= _SHORTEST_CODE and code in self._written:
                yield found.span()

    def _wrote_number(self, digits: str) -> bool:
        starts = range(max(len(digits) - _SHARED_DIGITS, 0) + 1)
        return len(digits) >= _FEWEST_DIGITS and any(digits[at : at + _SHARED_DIGITS] in self._written for at in starts)


def _bare(text: str) -> str:
    return "".join(_SPOKEN_DIGITS.get(word, word) for word in words(text) if word not in _SPOKEN_SIGNS)
