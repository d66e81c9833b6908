"""The messages shown beside suggestions, read afresh so that one that has been erased is gone here too."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.functions import Left
from django.utils.text import Truncator

from conversations.models import Inbox, Message
from workbench.suggestions.preview import CHARACTERS_READ
from workbench.suggestions.suggesting import Suggestions

_CHARACTERS_SHOWN = 200


def with_samples(found: Suggestions, readable: QuerySet[Inbox]) -> dict[str, Any]:
    ids = {pk for suggestion in (*found["keywords"], *found["examples"]) for pk in suggestion["sample_ids"]}
    messages = Message.objects.filter(pk__in=ids, conversation__inbox__in=readable).exclude(text="")
    texts = {
        pk: Truncator(" ".join(text.split())).chars(_CHARACTERS_SHOWN)
        for pk, text in messages.values_list("pk", Left("text", CHARACTERS_READ))
    }
    lists = {
        name: [{**one, "samples": [texts[pk] for pk in one["sample_ids"] if pk in texts]} for one in suggestions]
        for name, suggestions in (("keywords", found["keywords"]), ("examples", found["examples"]))
    }
    return {**found, **lists}
