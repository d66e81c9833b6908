from workbench.models import (
    account,
    alert,
    erasure,
    gap,
    proposal,
    push,
    rehearsal,
    replay,
    suggested_answer,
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
    "suggested_answer",
    "suggestion",
]
