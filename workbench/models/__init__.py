from workbench.models import rehearsal, suggestion
from workbench.models.loaded_entry import LoadedEntry

__all__ = ["LoadedEntry", "rehearsal", "suggestion"]
