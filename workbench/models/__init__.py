from workbench.models import alert, figures, gap, rehearsal, suggestion
from workbench.models.loaded_entry import LoadedEntry

__all__ = ["LoadedEntry", "alert", "figures", "gap", "rehearsal", "suggestion"]
