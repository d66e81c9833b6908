"""Removes what replaying a conversation for a proposal has left: the results, and any trial that is still playing."""

from datetime import datetime

from conversations.engine.trials import delete_trial
from conversations.models import Conversation
from workbench.models.replay import TurnPlay


def remove_replays(conversation: Conversation, *, now: datetime) -> None:
    """All of its turns' plays, since each was given the history. Locking them keeps a run from starting one."""
    plays = TurnPlay.objects.filter(turn__in=conversation.turns.values("pk"))
    if held := list(plays.select_for_update().values_list("pk", "trial")):
        for _pk, trial_id in held:
            if trial_id:
                delete_trial(trial_id, now=now)
        plays.delete()
