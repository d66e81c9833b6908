"""Removes what replaying a conversation for a proposal or a suggested reply has left: results and running trials."""

from datetime import datetime

from conversations.engine.trials import delete_trial
from conversations.models import Conversation
from workbench.models.replay import TurnPlay
from workbench.models.suggested_reply import SuggestedReply


def remove_replays(conversation: Conversation, *, now: datetime) -> None:
    """All of its turns' plays, since each was given the history. Locking them keeps a run from starting one."""
    for suggestion in SuggestedReply.objects.filter(conversation=conversation):
        if suggestion.trial_id:
            delete_trial(suggestion.trial_id, now=now)
        suggestion.delete()
    plays = TurnPlay.objects.filter(turn__in=conversation.turns.values("pk"))
    if held := list(plays.select_for_update().values_list("pk", "trial")):
        for _pk, trial_id in held:
            if trial_id:
                delete_trial(trial_id, now=now)
        plays.delete()
