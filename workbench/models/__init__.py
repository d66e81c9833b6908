from workbench.models import (
    account,
    alert,
    erasure,
    gap,
    proposal,
    push,
    rehearsal,
    replay,
    saved_reply,
    suggested_answer,
    suggested_reply,
    suggestion,
)
from workbench.models.loaded_entry import LoadedEntry

__all__ = [
    "LoadedEntry",
    "account",
    "alert",
    "erasure",
    "gap",
    "proposal",
    "push",
    "rehearsal",
    "replay",
    "saved_reply",
    "suggested_answer",
    "suggested_reply",
    "suggestion",
]
