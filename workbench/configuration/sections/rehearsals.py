from dataclasses import replace
from functools import cached_property

from workbench.configuration.keys import Key
from workbench.configuration.sections.base import Section
from workbench.models.rehearsal import Rehearsal


class Rehearsals(Section[Rehearsal]):
    """A dump ends up in version control, where no erasure reaches, so it leaves out real customers' words."""

    name = "rehearsals"
    model = Rehearsal

    @cached_property
    def field_keys(self) -> dict[str, Key]:
        keys = {name: key for name, key in super().field_keys.items() if name != "is_private"}
        return keys | {"messages": replace(keys["messages"], is_required=True)}

    def rows_to_dump(self) -> list[Rehearsal]:
        return [rehearsal for rehearsal in super().rows_to_dump() if not rehearsal.is_private]
