"""Tests of what a provider does with voice notes and images."""

import base64
import re
from datetime import datetime
from pathlib import Path

from django.utils.translation import gettext as _

from conversations.alarms import clear_alarm
from conversations.engine.voice_notes import transcribers
from conversations.models import Alarm, Inbox
from plumbing.advice import about_v1
from plumbing.checks import Check, Level
from plumbing.http import OutboundError
from scenarios.llm.client import complete
from scenarios.llm.transcription import transcribe
from scenarios.llm.transport import Refusal
from scenarios.models import Provider
from workbench.connection_tests.providers import advise_on_provider

_SAMPLES = Path(__file__).parent / "samples"


def check_transcription(provider: Provider, *, now: datetime) -> list[Check]:
    """The sample is Ogg Opus, as WhatsApp's voice notes are: some servers take nothing but WAV."""
    upload = ("voice.ogg", (_SAMPLES / "silence.ogg").read_bytes(), "audio/ogg")
    names = {"model": provider.transcription_model}
    try:
        transcribe(provider, upload, seconds=provider.timeout_seconds)
    except OutboundError as error:
        if error.status not in (400, 404, 405, 415, 422, 501):
            return [advise_on_provider(provider, error)]
        text = _(
            "%(model)s did not take a voice note. Check the base URL and the transcription model's name, and that it "
            "reads Ogg Opus. If this service cannot transcribe, leave that field empty."
        )
        hint = about_v1(provider.base_url) if error.status in (404, 405) else ""
        return [Check(Level.FAILED, f"{text % names} {hint}".strip(), str(error))]
    for inbox in Inbox.objects.select_related("agent"):
        if transcribers(inbox.agent)[:1] == [provider]:
            clear_alarm(Alarm.Kind.TRANSCRIPTION, inbox.slug, now=now)
    return [Check(Level.OK, _("%(model)s takes voice notes in WhatsApp's format.") % names)]


def check_images(provider: Provider) -> list[Check]:
    image = "data:image/png;base64," + base64.b64encode((_SAMPLES / "red.png").read_bytes()).decode()
    parts = [
        {"type": "text", "text": "What colour is this image? Answer with one English word."},
        {"type": "image_url", "image_url": {"url": image}},
    ]
    remedy = _("Choose a model that can see, or untick “the model accepts images”.")
    try:
        answer = complete(provider, [{"role": "user", "content": parts}], seconds=provider.timeout_seconds).text
    except OutboundError as error:
        if isinstance(error, Refusal) and error.may_blame_images:
            return [Check(Level.FAILED, _("The provider refuses images.") + " " + remedy, str(error))]
        return [advise_on_provider(provider, error)]
    if "red" in re.findall("[a-z]+", answer.lower()):
        return [Check(Level.OK, _("The model sees images."))]
    return [Check(Level.WARNING, _("The model did not say that a red image is red.") + " " + remedy, answer[:300])]
