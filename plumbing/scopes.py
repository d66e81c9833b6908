"""The scopes of API keys: what each may do."""

from collections.abc import Collection
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Scope(models.TextChoices):
    ALL = "all", _("Everything")
    MESSAGES = "messages", _("Post messages from a channel")
    CONVERSATIONS_READ = "conversations:read", _("Read conversations")
    CONVERSATIONS_WRITE = "conversations:write", _("Read and act on conversations, and pause the bot")
    SCENARIOS_READ = "scenarios:read", _("Read scenarios and experiments")
    SCENARIOS_WRITE = "scenarios:write", _("Read, change and publish scenarios and experiments")
    KNOWLEDGE_WRITE = "knowledge:write", _("Import knowledge")
    PRIVACY = "privacy", _("Export and erase a contact's data")
    METRICS = "metrics", _("Read the server's metrics")


# Each opens only what all inboxes share, so it would give nothing to a key that is limited to a few.
SHARED_BY_INBOXES = (Scope.SCENARIOS_WRITE, Scope.METRICS)

# Whoever changes a thing is shown it in the answer.
_ALSO_GIVEN_BY = {Scope.CONVERSATIONS_READ: Scope.CONVERSATIONS_WRITE, Scope.SCENARIOS_READ: Scope.SCENARIOS_WRITE}


def covers(held: Collection[str], needed: Scope) -> bool:
    return any(scope in held for scope in (Scope.ALL, needed, _ALSO_GIVEN_BY.get(needed)))


def every_scope() -> list[str]:
    return [Scope.ALL.value]


def validate_scopes(scopes: Any) -> None:
    if not isinstance(scopes, list) or not all(scope in Scope.values for scope in scopes):
        raise ValidationError(gettext("Choose from: %(scopes)s."), params={"scopes": ", ".join(Scope.values)})
