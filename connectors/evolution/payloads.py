"""Evolution's JSON as models. Whatever is not declared is dropped, such as the `apikey` in every webhook."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import (
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel

from conversations.models.conversation import EXTERNAL_ID_LENGTH


def _read_long(value: Any) -> Any:
    """A 64-bit integer may come as its two halves."""
    if isinstance(value, dict) and isinstance(low := value.get("low"), int) and isinstance(value.get("high"), int):
        return (value["high"] << 32) + (low & 0xFFFFFFFF)
    return value


_LAST_SECOND = 2**33
Id = Annotated[str, Field(max_length=EXTERNAL_ID_LENGTH)]
Seconds = Annotated[int, Field(ge=0, le=_LAST_SECOND), BeforeValidator(_read_long)]
Milliseconds = Annotated[int, Field(ge=0, le=_LAST_SECOND * 1000), BeforeValidator(_read_long)]


class BadPayload(ValueError):
    """Names the field at fault, and never quotes a value."""


class Payload(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True, hide_input_in_errors=True)

    @model_validator(mode="before")
    @classmethod
    def drop_nulls(cls, given: Any) -> Any:
        return {key: value for key, value in given.items() if value is not None} if isinstance(given, dict) else given

    @classmethod
    def read(cls, given: Any) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            problem = error.errors()[0]
            raise BadPayload(f"{'.'.join(map(str, problem['loc'])) or 'body'}: {problem['msg']}.") from None


# What a message holds.


class Key(Payload):
    id: Annotated[Id, Field(min_length=1)]
    remote_jid: Id = ""
    from_me: bool = False
    participant: str = ""  # The speaker in a group.
    # The same people's other ids. Older versions use the last two.
    remote_jid_alt: str = ""
    participant_alt: str = ""
    sender_pn: str = ""
    participant_pn: str = ""


class Advert(Payload):
    title: str = ""
    body: str = ""


class Context(Payload):
    stanza_id: Id = ""  # Of the quoted message.
    quoted_message: "Content | None" = None
    mentioned_jid: list[str] = []
    external_ad_reply: Advert | None = None


class WithContext(Payload):
    context_info: Context | None = None

    @field_validator("context_info", mode="wrap")
    @classmethod
    def drop_unreadable_context(cls, given: Any, read: ValidatorFunctionWrapHandler) -> Any:
        try:
            return read(given)
        except ValidationError:
            return None


class Text(WithContext):
    text: str = ""


class Media(WithContext):
    mimetype: str = ""
    caption: str = ""
    file_name: str = ""


class Location(WithContext):
    degrees_latitude: float = 0
    degrees_longitude: float = 0
    name: str = ""
    address: str = ""


class Card(WithContext):
    display_name: str = ""
    vcard: str = ""


class Cards(WithContext):
    contacts: list[Card] = []


class Reaction(Payload):
    key: Key
    text: str = ""  # Empty when it is taken back.


class Choice(WithContext):
    """A tap on a button or on a list's row."""

    selected_display_text: str = ""
    title: str = ""
    selected_button_id: str = ""
    selected_id: str = ""
    row_id: str = Field("", validation_alias=AliasPath("singleSelectReply", "selectedRowId"))


class Vote(Payload):
    selected_options: list[str] = []


class PollUpdate(Payload):
    vote: Vote | None = None


class Wrapper(Payload):
    message: "Content | None" = None


class Content(Payload):
    """A WhatsApp message, which has one of these."""

    model_config = ConfigDict(extra="allow")  # The other kinds are known by name alone.

    conversation: str = ""
    extended_text_message: Text | None = None
    image_message: Media | None = None
    sticker_message: Media | None = None
    audio_message: Media | None = None
    video_message: Media | None = None
    ptv_message: Media | None = None
    document_message: Media | None = None
    location_message: Location | None = None
    live_location_message: Location | None = None
    contact_message: Card | None = None
    contacts_array_message: Cards | None = None
    reaction_message: Reaction | None = None
    list_response_message: Choice | None = None
    buttons_response_message: Choice | None = None
    template_button_reply_message: Choice | None = None
    poll_update_message: PollUpdate | None = None
    ephemeral_message: Wrapper | None = None
    document_with_caption_message: Wrapper | None = None


# Webhooks.


class Event(Payload):
    event: str
    instance: str = ""
    sender: str = ""  # The business's own number.
    data: Any = None


class MessageData(WithContext):
    key: Key
    push_name: str = ""
    message: Content | None = None
    message_timestamp: Seconds = 0

    @field_validator("message", mode="wrap")
    @classmethod
    def mark_unreadable_message(cls, given: Any, read: ValidatorFunctionWrapHandler) -> Any:
        """WhatsApp changes its formats, and staff must still see that the customer wrote."""
        try:
            return read(given)
        except ValidationError:
            return read({"unreadableMessage": {}})

    @property
    def sent_at(self) -> datetime | None:
        return datetime.fromtimestamp(self.message_timestamp, UTC) if self.message_timestamp else None


class Edit(Payload):
    """Any protocol message. Its key is as the editor's phone has it, so only a group's address can be believed."""

    key: Key | None = None
    edited_message: Content | None = None
    timestamp_ms: Milliseconds = 0

    @property
    def edited_at(self) -> datetime | None:
        return datetime.fromtimestamp(self.timestamp_ms / 1000, UTC) if self.timestamp_ms else None


class Deletion(Key):
    key: Key | None = None  # When it was deleted through the API. `id` is then a row of Evolution's database.


class StatusUpdate(Payload):
    key_id: Id
    remote_jid: str = ""
    from_me: bool = False
    status: str = ""


class Connection(Payload):
    state: str = "close"


# The API's answers.


class InstanceState(Payload):
    instance: Connection


class Pairing(Payload):
    base64: Annotated[str, Field(pattern="^(data:image/png;base64,[A-Za-z0-9+/=]+)?$")] = ""
    pairing_code: str = ""
    error: bool = False


class Webhook(Payload):
    url: str = ""
    enabled: bool = False
    headers: dict[str, Any] = Field(default={}, repr=False)
    events: list[str] = []
    webhook_by_events: bool = False
    webhook_base64: bool = False


class Receipt(Payload):
    key: Key


class MediaFile(Payload):
    base64: str


class MessageRecords(Payload):
    records: list[MessageData] = []


class FoundMessages(Payload):
    messages: MessageRecords


class Member(Payload):
    id: str
    phone_number: str = ""  # If `id` is a LID.
    lid: str = ""  # If `id` is a number.


class Members(Payload):
    participants: list[Member]


class Group(Payload):
    id: str
    subject: str = ""


class Groups(Payload):
    groups: list[Group]
