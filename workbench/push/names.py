"""Whether a notification or an e-mail may name a customer, and how it does."""

from django.contrib.auth.models import User

from conversations.models import Conversation
from workbench.models.push import NotificationPreference

_LONGEST_NAME = 60


def hides_names(user: User) -> bool:
    return NotificationPreference.objects.filter(user=user, hides_names=True).exists()


def customer_name(conversation: Conversation) -> str:
    """On one short line, since the customer chose it. Empty for a group, and for someone who gave none."""
    return " ".join(conversation.customer_name.split())[:_LONGEST_NAME]
