from workbench.models import account
from workbench.models import alert
from workbench.models import erasure
from workbench.models import gap
from workbench.models import proposal
from workbench.models import push
from workbench.models import rehearsal
from workbench.models import replay
from workbench.models import suggested_answer
from workbench.models import suggestion
from workbench.models.loaded_entry import LoadedEntry

__all__ = ["LoadedEntry", "account", "alert", "erasure", "gap", "proposal", "push", "rehearsal", "replay", "suggested_answer", "suggestion"]
