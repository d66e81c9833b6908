"""Moves a sample into the past. It cannot be played there: the articles that it quotes did not exist yet."""

from datetime import timedelta
from typing import Any

from django.db.models import DateTimeField, F

from conversations import models

_PATHS: dict[Any, str] = {
    models.Conversation: "pk",
    models.Contact: "conversations",
    models.Message: "conversation",
    models.Delivery: "conversation",
    models.StateChange: "conversation",
    models.Turn: "conversation",
    models.Attempt: "turn__conversation",
    models.ToolCall: "conversation",
}


def backdate(conversation: models.Conversation, by: timedelta) -> None:
    for model, path in _PATHS.items():
        times = [field.name for field in model._meta.fields if isinstance(field, DateTimeField)]
        model.objects.filter(**{path: conversation.pk}).update(**{name: F(name) - by for name in times})
