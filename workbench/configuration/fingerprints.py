"""Digests of what the last load wrote, which detect staff's edits without storing any value."""

import json
from typing import Any

from plumbing.key_rotation import lasting_digest
from workbench.configuration.keys import Values
from workbench.configuration.sections.base import Section
from workbench.models import LoadedEntry


class Fingerprint:
    def __init__(self, section: Section[Any], slug: str, *, prefix: str = "") -> None:
        self._section = section
        identity = {"section": prefix + section.name, "slug": slug}
        self._record = LoadedEntry.objects.filter(**identity).first() or LoadedEntry(**identity)

    @property
    def was_loaded(self) -> bool:
        return self._record.pk is not None

    def matches(self, name: str, value: Any) -> bool:
        """Whether the last load left this value in this key."""
        return self.was_loaded and self._record.fingerprint.get(name) == self._digest(name, value)

    def template(self, name: str, url: str) -> str | None:
        """How the file spelled this URL, unless it has been edited since."""
        return self._record.templates.get(name) if self.matches(name, url) else None

    def remember(self, values: Values, *, templates: dict[str, str] | None = None) -> None:
        """Keys that are not in `values` stay as they were remembered."""
        record = self._record
        digests = record.fingerprint | {name: self._digest(name, value) for name, value in values.items()}
        digests = {name: digest for name, digest in digests.items() if digest}
        kept = {name: template for name, template in record.templates.items() if name not in values}
        templates = kept | (templates or {})
        if not self.was_loaded or (digests, templates) != (record.fingerprint, record.templates):
            record.fingerprint, record.templates = digests, templates
            record.save()

    def _digest(self, name: str, value: Any) -> str | None:
        # A default has no digest, so a key that a later release adds does not look like an edit.
        if value == self._section.keys[name].default:
            return None
        message = json.dumps([str(self._record), name, self._section.comparable(name, value)], sort_keys=True)
        return lasting_digest("roteiro.configuration", message)
