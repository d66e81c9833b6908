"""Deletes labels, which outlive their conversations and are often worded after a customer."""

from collections.abc import Iterable

from conversations.labels import abandoned_labels
from conversations.models import Contact, Conversation, Inbox, Label
from workbench.personal_details import PersonalDetails
from workbench.privacy.unlinked_rows import delete_history


def delete_abandoned_labels() -> None:
    """Delete them all, since nothing records which conversation one was taken off."""
    ours = {name for inbox in Inbox.objects.all() for name in (inbox.triage_label_name, inbox.review_label_name)}
    abandoned_labels().exclude(slug__in=map(Label.slugify, ours)).delete()


def labels_naming(contact: Contact, conversation: Conversation) -> list[str]:
    if not (names := list(conversation.labellings.values_list("tag__name", flat=True))):
        return []
    personal = PersonalDetails(contact.inbox, [conversation.pk], only=contact)
    return [name for name in names if personal.is_named_in(name)]


def delete_unused_labels(names: Iterable[str]) -> None:
    """Delete those that no conversation has, even if staff set them up or edited them."""
    unused = Label.objects.filter(slug__in=[Label.slugify(name) for name in names], labellings=None)
    delete_history(Label, unused.values_list("pk", flat=True))
    unused.delete()
