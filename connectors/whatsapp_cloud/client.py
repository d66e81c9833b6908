"""Calls the Graph API with an inbox's token, and moves media. Every function raises `OutboundError`."""

import time
from collections.abc import Mapping
from typing import Any, TypeVar
from urllib.parse import quote, urlsplit

from django.utils.translation import gettext as _
from pydantic import Field, ValidationError

from connectors.whatsapp_cloud.errors import (
    INVALID_PARAMETER,
    classify_error,
    explain_failure,
    mark_if_outage,
    read_code,
)
from connectors.whatsapp_cloud.payloads import Error, Id, Payload
from connectors.whatsapp_cloud.settings import ACCESS_TOKEN, API_URL, PHONE_NUMBER_ID
from conversations.models import Inbox
from plumbing.http import AddressRefused, AnswerTooLarge, OutboundError, json_body, multipart_body, request
from plumbing.ip_addresses import is_on_host

_Answer = TypeVar("_Answer", bound=Payload)

_MEDIA_HOST = "https://lookaside.fbsbx.com"
_UPLOAD_SECONDS = 60


class _Refusal(Payload):
    error: Error


class _Upload(Payload):
    id: Id


class _Media(Payload):
    url: str = Field(pattern="^https?://")
    file_size: int = 0


def call_api(inbox: Inbox, path: str, shape: type[_Answer], body: Any = None, *, timeout: float) -> _Answer:
    """A POST if there is a body, and otherwise a GET."""
    return _call(inbox, path, shape, None if body is None else json_body(body), {}, timeout)


def upload_media(inbox: Inbox, content: bytes, *, name: str, media_type: str) -> str:
    """Gives the id under which it can be sent."""
    fields = {"messaging_product": "whatsapp", "type": media_type}
    body, headers = multipart_body(fields, {"file": (name, content, media_type)})
    try:
        return _call(inbox, f"{PHONE_NUMBER_ID.read(inbox)}/media", _Upload, body, headers, _UPLOAD_SECONDS).id
    except OutboundError as error:
        error.may_have_arrived = False  # No customer sees an upload, so it can be repeated.
        error.is_about_one_message |= read_code(str(error)) == INVALID_PARAMETER
        raise


def download_media(inbox: Inbox, attachment: Mapping[str, Any], max_bytes: int, seconds: float) -> bytes:
    """The address that Meta gives lasts five minutes, and needs the token too."""
    deadline = time.monotonic() + seconds
    path = f"{quote(str(attachment['media_id']), safe='')}?phone_number_id={PHONE_NUMBER_ID.read(inbox)}"
    try:
        media = call_api(inbox, path, _Media, timeout=seconds)
    except OutboundError as error:
        if explain_failure(str(error)) and not error.is_about_one_message:
            error.is_permanent = False  # The file will still be there once the token or the account is put right.
        raise
    if media.file_size > max_bytes:
        raise AnswerTooLarge(max_bytes)
    if not any(_has_same_origin(media.url, trusted) for trusted in (API_URL.read(inbox), _MEDIA_HOST)):
        raise AddressRefused("The file is on a host that is not given the access token.")
    token, seconds_left = ACCESS_TOKEN.read(inbox), deadline - time.monotonic()
    return request(
        "GET", media.url, headers=_bearer(token), timeout=seconds_left, secret=token, max_bytes=max_bytes
    ).body


def _call(
    inbox: Inbox, path: str, shape: type[_Answer], body: bytes | None, headers: dict[str, str], timeout: float
) -> _Answer:
    token, url = ACCESS_TOKEN.read(inbox), f"{API_URL.read(inbox).rstrip('/')}/{path}"
    method = "GET" if body is None else "POST"
    try:
        answer = request(method, url, body=body, headers=headers | _bearer(token), timeout=timeout, secret=token)
    except OutboundError as error:
        try:
            refusal = _Refusal.model_validate_json(error.answer.replace(token, "…"))
        except ValidationError:
            raise mark_if_outage(error) from None
        raise classify_error(refusal.error, error) from None
    try:
        return shape.model_validate_json(answer.body)
    except ValidationError:
        message = _("The answer was not in the form that Meta's have. Check the IDs and the Graph API address.")
        raise OutboundError(message, is_permanent=True, status=answer.status, may_have_arrived=True) from None


def _bearer(token: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"}


def _has_same_origin(url: str, trusted: str) -> bool:
    return is_on_host(url, trusted) and urlsplit(url).scheme == urlsplit(trusted).scheme
