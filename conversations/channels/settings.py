"""A channel's settings. The inbox's form, its validation and the configuration file are all made from these."""

import json
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django_stubs_ext import StrOrPromise

from plumbing.fields import EncryptedField, EncryptedUrlField


@dataclass(frozen=True)
class Setting:
    """With no `field`, a column of `Inbox`. With one, a value in its `channel_settings` or `channel_secrets`.

    The field is a model field that belongs to no model, and gives the type, label, default and validators. An
    `EncryptedField` is a secret, and an `EncryptedUrlField` an address that may hold one.
    """

    name: str  # The form's name for it. In the file, `<channel>_<key>` is written `<channel>: {<key>: …}`.
    field: "models.Field[Any, Any] | None" = None
    _: KW_ONLY
    is_required: bool = False
    generate: Callable[[], str] | None = None  # Makes a secret that is left empty in the form, to be shown once.
    help_text: StrOrPromise = ""  # For a column: what it means on this channel.
    initial: Any = None  # What the form starts with, where that is not the field's default, which a file gets.
    is_advanced: bool = False
    is_content: bool = False  # Staff who are not administrators may edit it too.

    def __post_init__(self) -> None:
        if self.field:
            self.field.set_attributes_from_name(self.name)
            self.field.blank = True  # The inboxes of other channels go without it.

    def read(self, inbox: Any) -> Any:
        if self.field is None:
            return getattr(inbox, self.name)
        return self._stored(inbox).get(self.name, self.field.get_default())

    def read_for_form(self, inbox: Any) -> Any:
        is_unset = self.name not in self._stored(inbox) and not self.name.startswith(f"{inbox.channel}_")
        return self.initial if is_unset and self.initial is not None else self.read(inbox)

    def write(self, inbox: Any, value: Any) -> None:
        """For a setting with a `field`. It does not save the inbox. An empty value stands for the default."""
        assert self.field
        stored = self._stored(inbox) | {self.name: value}
        if value in (None, "", self.field.get_default()):
            del stored[self.name]
        if self._is_encrypted:
            inbox.channel_secrets = json.dumps(stored) if stored else ""
        else:
            inbox.channel_settings = stored

    def find_problem(self, inbox: Any) -> str:
        if (value := self.read(inbox)) in (None, "", []):
            return gettext("This channel needs it.") if self.is_required else ""
        try:
            if self.field:  # Django has validated the columns.
                self.field.clean(value, None)
        except ValidationError as error:
            return " ".join(error.messages)
        return ""

    @property
    def _is_encrypted(self) -> bool:
        return isinstance(self.field, EncryptedField | EncryptedUrlField)

    def _stored(self, inbox: Any) -> dict[str, Any]:
        return json.loads(inbox.channel_secrets or "{}") if self._is_encrypted else inbox.channel_settings


# What a channel that leads to a messaging app usually offers, after its own settings.
MESSAGING_APP_SETTINGS = (
    Setting("group_replies"),
    Setting("bot_names"),
    Setting("own_sender_ids", is_advanced=True),
    Setting("split_at_characters", is_advanced=True),
)
