"""Which entries are the demo's, and which of their values are still as the demo left them."""

from typing import Any, Generic

from workbench.configuration.fingerprints import Fingerprint
from workbench.configuration.sections.base import Row, Section


class DemoEntry(Generic[Row]):
    """The demo keeps fingerprints of its own: what someone loads from a file is their edit, like one in the admin."""

    def __init__(self, section: Section[Row], slug: str) -> None:
        self._section, self._slug = section, slug
        self._fingerprint = Fingerprint(section, slug, prefix="demo:")

    @property
    def was_created(self) -> bool:
        return self._fingerprint.was_loaded

    def find(self) -> Row | None:
        """None if staff have removed it, or if the slug belongs to something of theirs."""
        return self._section.rows().filter(slug=self._slug).first() if self.was_created else None

    def claim(self) -> None:
        """Call this on what the demo has just loaded."""
        self._fingerprint.remember(self._section.read(self._section.rows().get(slug=self._slug)))

    def create_once(self, **fields: Any) -> None:
        """What staff remove stays removed."""
        if not self.was_created and not self._section.rows().filter(slug=self._slug).exists():
            row = self._section.model(slug=self._slug, **fields)
            self._save(row, list(self._section.keys))

    def update_unless_edited(self, **fields: Any) -> bool:
        """Sets all of these fields, or none if staff have edited one."""
        if (row := self.find()) is None:
            return False
        current = self._section.read(row)
        if not all(self._fingerprint.matches(name, current[name]) for name in fields):
            return False
        if any(getattr(row, name) != value for name, value in fields.items()):
            for name, value in fields.items():
                setattr(row, name, value)
            self._save(row, list(fields))
        return True

    def _save(self, row: Row, names: list[str]) -> None:
        row.save(update_fields=names if row.pk else None)
        written = {name: value for name, value in self._section.read(row).items() if name in names}
        self._fingerprint.remember(written)
        Fingerprint(self._section, self._slug).remember(written)  # Or `load` would take this for staff's edit.
