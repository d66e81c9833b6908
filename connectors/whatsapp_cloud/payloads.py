"""The shapes of Meta's webhooks. An item of a list that does not fit is dropped, and the rest are kept."""

import logging
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError, WrapValidator
from pydantic_core import PydanticOmit, PydanticUseDefault

from conversations.models.conversation import EXTERNAL_ID_LENGTH

logger = logging.getLogger(__name__)

_Item = TypeVar("_Item")


def _omit_if_invalid(value: Any, validate: Any) -> Any:
    try:
        return validate(value)
    except ValidationError as error:  # Its text would quote the customer.
        fields = [".".join(map(str, problem["loc"])) for problem in error.errors()]
        logger.warning("Dropped a malformed item from WhatsApp", extra={"fields": {"at": fields}})
        raise PydanticOmit from None


def _default_if_invalid(value: Any, validate: Any) -> Any:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


Lenient = Annotated[_Item, WrapValidator(_default_if_invalid)]  # For a field that a message can do without.
Items = Lenient[list[Annotated[_Item, WrapValidator(_omit_if_invalid)]]]
Id = Annotated[str, Field(min_length=1, max_length=EXTERNAL_ID_LENGTH)]
Text = Lenient[str]


class Payload(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True, defer_build=True)


class Error(Payload):
    class Data(Payload):
        details: Text = ""

    code: int
    message: Text = Field("", validation_alias=AliasChoices("message", "title"))
    error_data: Lenient[Data | None] = None

    @property
    def details(self) -> str:
        return (self.error_data and self.error_data.details) or self.message


class Update(Payload):
    id: Id
    timestamp: Lenient[Annotated[int, Field(gt=0, lt=10**10)] | None] = None

    @property
    def sent_at(self) -> datetime | None:
        return datetime.fromtimestamp(self.timestamp, UTC) if self.timestamp else None


class Status(Update):
    status: str
    biz_opaque_callback_data: Text = ""
    errors: Items[Error] = Field(default_factory=list)


class Message(Update):
    """A customer's message or, with `to`, one typed on the business's phone. Its content is among the extra fields."""

    model_config = ConfigDict(extra="allow")

    class Context(Payload):
        id: Id

    class Referral(Payload):
        headline: Text = ""
        body: Text = ""

    type: Text = ""
    sender: Lenient[Id] = Field("", alias="from")
    from_user_id: Lenient[Id] = ""
    to: Lenient[Id] = ""
    to_user_id: Lenient[Id] = ""
    group_id: Text = ""
    context: Lenient[Context | None] = None  # A forward's has no id.
    referral: Lenient[Referral | None] = None  # The advertisement that was clicked.

    @property
    def content(self) -> Any:
        return (self.model_extra or {}).get(self.type)


class Contact(Payload):
    class Profile(Payload):
        name: Text = ""
        username: Text = ""

    wa_id: Lenient[Id] = ""
    user_id: Lenient[Id] = ""
    profile: Lenient[Profile | None] = None

    @property
    def name(self) -> str:
        return (self.profile.name or self.profile.username).strip() if self.profile else ""


class Value(Payload):
    class Metadata(Payload):
        phone_number_id: Id

    metadata: Lenient[Metadata | None] = None  # Events about the account have none.
    contacts: Items[Contact] = Field(default_factory=list)
    messages: Items[Message] = Field(default_factory=list)
    message_echoes: Items[Message] = Field(default_factory=list)
    statuses: Items[Status] = Field(default_factory=list)


class Change(Payload):
    field: str
    value: Value


class Entry(Payload):
    changes: Items[Change] = Field(default_factory=list)


class Batch(Payload):
    entry: Items[Entry] = Field(default_factory=list)


class Edit(Payload):
    original_message_id: Id
    message: dict[str, Any]


class Revoke(Payload):
    original_message_id: Id


class Reaction(Payload):
    message_id: Id
    emoji: Text = ""  # Empty when it is taken back.


class IdChange(Payload):
    """The content of a `system` message."""

    wa_id: Lenient[Id] = Field("", validation_alias=AliasChoices("wa_id", "new_wa_id"))
    user_id: Lenient[Id] = ""
    previous_user_id: Lenient[Id] = ""
