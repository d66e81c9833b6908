"""Labels outlive their conversations, and staff and the bot often word them after a customer."""

from collections.abc import Iterable

from conversations.labels import abandoned_labels
from conversations.models import Contact, Conversation, Inbox, Label
from workbench.personal_details import PersonalDetails
from workbench.privacy.leftovers import drop_history


def drop_abandoned_labels() -> None:
    """All of them, since nothing records which conversation one was taken off."""
    ours = {name for inbox in Inbox.objects.all() for name in (inbox.triage_label_name, inbox.review_label_name)}
    abandoned_labels().exclude(slug__in=map(Label.slugify, ours)).delete()


def labels_naming(contact: Contact, conversation: Conversation) -> list[str]:
    if not (names := list(conversation.labellings.values_list("tag__name", flat=True))):
        return []
    personal = PersonalDetails(contact.inbox, [conversation.pk], only=contact)
    return [name for name in names if personal.is_named_in(name)]


def drop_unused_labels(names: Iterable[str]) -> None:
    """Even those that staff set up or edited."""
    unused = Label.objects.filter(slug__in=[Label.slugify(name) for name in names], labellings=None)
    drop_history(Label, unused.values_list("pk", flat=True))
    unused.delete()
