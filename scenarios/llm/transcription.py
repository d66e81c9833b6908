"""Asks an OpenAI-compatible provider for the words in a recording."""

import re
import time

from django.utils.translation import gettext as _

from plumbing.json_input import read_json_object
from scenarios.llm.completion import UnusableAnswer
from scenarios.llm.transport import ProviderRefusal, call, retry_once
from scenarios.models import Provider

Upload = tuple[str, bytes, str]  # A name, the content and its media type. Endpoints go by the name's ending.

_TOO_SHORT = re.compile("too[ _]short")
_SILENCE = "[BLANK_AUDIO]"  # What whisper.cpp writes for it.


def transcribe(provider: Provider, upload: Upload, *, seconds: float) -> str:
    """Return the words, which may be none, or raise `OutboundError`. A passing fault gets one more try."""
    deadline = time.monotonic() + seconds
    try:
        return retry_once(lambda: _post(provider, upload, deadline), deadline)
    except ProviderRefusal as refusal:
        if refusal.blames_the_request and _TOO_SHORT.search(refusal.body):
            return ""  # A slip of the customer's thumb is no fault of the provider.
        raise


def _post(provider: Provider, upload: Upload, deadline: float) -> str:
    # No language is named: told the wrong one, Whisper translates or invents.
    raw = call(
        provider,
        deadline,
        lambda sdk: (
            sdk.audio.transcriptions.with_raw_response.create(
                model=provider.transcription_model, file=upload, response_format="json"
            ).content
        ),
    )
    body = read_json_object(raw)
    if not isinstance(body.get("text"), str):
        raise UnusableAnswer(_("The answer is not a transcript. Check the base URL and the transcription model."))
    return " ".join(body["text"].replace(_SILENCE, "").split())
