import re
from collections.abc import Collection

from django.db.models import Q

from conversations.models import Contact, Conversation, Inbox, Message
from scenarios.models import Article
from scenarios.text.words import words
from workbench.personal_details.identifiers import Identifiers
from workbench.personal_details.names import Names

_MESSAGES_READ = 2000
_CHARACTERS_READ = 2000


class PersonalDetails:
    """Detects the names and identifiers of some conversations' customers, from all that they wrote to the inbox."""

    def __init__(self, inbox: Inbox, conversation_ids: Collection[int], *, only: Contact | None = None) -> None:
        direct = Conversation.objects.filter(kind=Conversation.Kind.DIRECT)
        their_others = direct.filter(contact__in=direct.filter(pk__in=conversation_ids).values("contact"))
        conversations = Conversation.with_trials.filter(Q(pk__in=conversation_ids) | Q(pk__in=their_others))
        messages = Message.objects.filter(conversation__in=conversations).exclude(role=Message.Role.NOTE)
        if only:
            messages = messages.filter(Q(sender=only) | ~Q(role=Message.Role.CUSTOMER))
        rows = messages.order_by("-pk").values_list("role", "sender__name", "sender__external_id", "text")
        self._names = Names(inbox.language, _business_words(inbox))
        written, asked = set(), ""
        for role, name, external_id, text in reversed(list(rows[:_MESSAGES_READ])):
            if role != Message.Role.CUSTOMER:
                asked = text
                continue
            self._names.add_name(name or "")
            self._names.read_message(text[:_CHARACTERS_READ], in_answer_to=asked)
            written |= {text, external_id or ""}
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
