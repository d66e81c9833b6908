from workbench.models import alert, erasure, gap, proposal, push, rehearsal, replay, suggestion
from workbench.models.loaded_entry import LoadedEntry

__all__ = ["LoadedEntry", "alert", "erasure", "gap", "proposal", "push", "rehearsal", "replay", "suggestion"]
