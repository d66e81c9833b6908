"""Tests of a model provider. Each asks it in the way that a turn would."""

import base64
import difflib
import re
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.formats import date_format, number_format
from django.utils.translation import gettext as _

from conversations.alarms import clear_alarm
from conversations.checking.checkers import find_examination
from conversations.checking.examinations import examine_provider, schedule_examinations
from conversations.embeddings import schedule_embedding
from conversations.engine.voice_notes import transcribers
from conversations.models import Alarm, Inbox
from plumbing.diagnostics.advice import advise, base_url_advice
from plumbing.diagnostics.checks import Check, Level
from plumbing.http import OutboundError, OutboundTimeout
from plumbing.web_threads import extra_web_thread
from scenarios.llm.client import complete
from scenarios.llm.embeddings import embed
from scenarios.llm.known_providers import fetch_models, find_known_provider
from scenarios.llm.transcription import transcribe
from scenarios.llm.transport import ProviderRefusal
from scenarios.models import Provider

# Gemini answers a wrong key with 400, and Anthropic an empty account with 400 and OpenAI with 429.
_WRONG_KEY = re.compile(r"API[ _]key[ _](?:not valid|invalid|expired)|(?:valid|incorrect) API key", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient[ _](?:quota|balance|credits|funds)|credit balance is too low", re.IGNORECASE)
_MOST_NAMES_SHOWN = 20
_TOOL_NAME = "opening_hours"
_TOOL = {
    "type": "function",
    "function": {
        "name": _TOOL_NAME,
        "description": "Look up when the shop is open on one day of the week.",
        "parameters": {"type": "object", "properties": {"day": {"type": "string"}}, "required": ["day"]},
    },
}
_SAMPLES = Path(__file__).parent / "samples"


def check_answers(provider: Provider) -> list[Check]:
    started = time.monotonic()
    try:
        complete(provider, [{"role": "user", "content": "Say OK."}], seconds=provider.timeout_seconds)
    except OutboundError as error:
        return [_why_no_answer(provider, error)]
    names = {"model": provider.model, "seconds": number_format(round(time.monotonic() - started, 1))}
    checks = [Check(Level.OK, _("The model %(model)s answered in %(seconds)s s.") % names)]
    listed = _models(provider)
    if others := _listed_instead(listed, provider.model):
        text = _("The provider does not list that name, so another model may have answered. It lists these:")
        checks.append(Check(Level.WARNING, text, others))
    return [*checks, *_shutdown_warnings(listed, provider)]


def check_shutdowns(provider: Provider) -> list[Check]:
    """Warn of announced shutdowns, for a provider with no chat model. `check_answers` covers the others."""
    return list(_shutdown_warnings(_models(provider), provider))


def check_embeddings(provider: Provider, *, now: datetime) -> list[Check]:
    names = {"model": provider.embedding_model}
    try:
        embed(provider, ["When are you open?"], seconds=provider.timeout_seconds)
    except OutboundError as error:
        if error.status not in (400, 404, 405, 422, 501):
            return [advise_on_provider(provider, error)]
        text = _("%(model)s gave no embedding. Check its name. If this service has none, leave that field empty.")
        return [Check(Level.FAILED, text % names, str(error))]
    schedule_embedding(now=now)
    return [Check(Level.OK, _("%(model)s can search by meaning.") % names)]


def check_tools(provider: Provider) -> list[Check]:
    messages = [
        {"role": "system", "content": "You answer for a shop. Use your tools, and never guess."},
        {"role": "user", "content": "When are you open on Monday?"},
    ]
    remedy = _("Without tools, the bot cannot look anything up. Choose a model that has them, or turn them on.")
    try:
        completion = complete(provider, messages, tools=[_TOOL], seconds=provider.timeout_seconds)
    except OutboundError as error:
        if error.status in (400, 404, 422, 500, 501):  # It has just answered a request with no tools.
            return [Check(Level.FAILED, _("The provider refuses a request with tools.") + " " + remedy, str(error))]
        return [advise_on_provider(provider, error)]
    if any(call.name == _TOOL_NAME and isinstance(call.arguments, dict) for call in completion.calls):
        return [Check(Level.OK, _("The model calls tools."))]
    text = _("The model did not call the tool that it was offered.")
    return [Check(Level.WARNING, f"{text} {remedy}", completion.text[:300])]


def _why_no_answer(provider: Provider, error: OutboundError) -> Check:
    """A 404 may mean the model or the path. The list of models tells which."""
    if error.status in (400, 404, 422) and (others := _listed_instead(_models(provider), provider.model)):
        text = _("The provider has no model called “%(model)s”. Use one of the names that it lists:")
        return Check(Level.FAILED, text % {"model": provider.model}, others)
    return advise_on_provider(provider, error)


def advise_on_provider(provider: Provider, error: OutboundError) -> Check:
    if isinstance(error, OutboundTimeout) and error.may_have_arrived:
        text = _("The model took too long. Try again if it was loading, or give it more seconds under Advanced.")
        return Check(Level.FAILED, text, str(error))
    known, said = find_known_provider(provider.base_url), getattr(error, "body", error.answer)
    if error.status == 402 or _NO_CREDIT.search(said):
        text = _("The account has no credit. Add some on the service's own site, then try again.")
        return Check(Level.FAILED, text, str(error))
    if known and known.keys_url and (error.status == 401 or _WRONG_KEY.search(said)):
        text = _("%(service)s did not accept the key. Copy it again, whole, or make a new one on its site.")
        return Check(Level.FAILED, text % {"service": known.title}, str(error))
    return advise(
        error,
        url=provider.base_url,
        if_refused=_("Enter the API key again, and check that it may use this model.")
        if provider.api_key
        else _("This provider needs an API key."),
        if_missing=base_url_advice(provider.base_url) or _("Check the base URL and the model's name."),
    )


def _listed_instead(listed: Collection[str], model: str) -> str:
    """The nearest names, if the provider has a list and `model` is not in it."""
    if _bare(model) in map(_bare, listed):
        return ""
    nearest = difflib.get_close_matches(model, listed, n=_MOST_NAMES_SHOWN, cutoff=0)
    return "\n".join(nearest + ["…"] * (len(listed) > len(nearest)))


def _shutdown_warnings(listed: dict[str, dict[str, Any]], provider: Provider) -> Iterator[Check]:
    text = _("The provider shuts %(model)s down on %(date)s. Choose another model before then.")
    for model in filter(None, (provider.model, provider.transcription_model, provider.embedding_model)):
        with suppress(ValueError):
            day = date.fromisoformat(str(listed.get(model, {}).get("shutdown_date"))[:10])
            yield Check(Level.WARNING, text % {"model": model, "date": date_format(day)})


def _models(provider: Provider) -> dict[str, dict[str, Any]]:
    """Empty if they cannot be had: some providers have no list, and some keys may not read it."""
    with suppress(OutboundError):
        return fetch_models(provider)
    return {}


def _bare(name: str) -> str:
    """Gemini lists its models with a prefix and Ollama with a tag, and both answer without."""
    return name.removeprefix("models/").removesuffix(":latest")


def check_transcription(provider: Provider, *, now: datetime) -> list[Check]:
    """Transcribe a sample in Ogg Opus, as WhatsApp's voice notes are: some servers take nothing but WAV."""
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
        hint = base_url_advice(provider.base_url) if error.status in (404, 405) else ""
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
        if isinstance(error, ProviderRefusal) and error.may_blame_images:
            return [Check(Level.FAILED, _("The provider refuses images.") + " " + remedy, str(error))]
        return [advise_on_provider(provider, error)]
    if "red" in re.findall("[a-z]+", answer.lower()):
        return [Check(Level.OK, _("The model sees images."))]
    return [Check(Level.WARNING, _("The model did not say that a red image is red.") + " " + remedy, answer[:300])]


def check_examination(provider: Provider, language: str) -> list[Check]:
    """Whether the model may check replies, examining it unless it has passed. The bot answers even if it fails."""
    examination = find_examination(provider, language)
    if examination is None or not examination.has_passed:
        with extra_web_thread(f"examination:{provider.pk}"):
            examination = examine_provider(provider, language)
    facts = {"model": provider.model, "language": Inbox.Language(language).label, "total": examination.total}
    if examination.right is None:
        schedule_examinations(now=timezone.now())
        text = _("%(model)s could not finish the examination for checking replies (%(language)s).")
        return [Check(Level.WARNING, text % facts, examination.error)]
    if examination.has_passed:
        text = _("%(model)s passed the examination for checking replies (%(language)s): %(right)d of %(total)d.")
        return [Check(Level.OK, text % (facts | {"right": examination.right}))]
    text = _(
        "%(model)s failed the examination for checking replies (%(language)s): %(right)d of %(total)d. The bot still "
        "answers, but only values are checked. Choose a more capable model to check, on the agent's page."
    )
    return [Check(Level.WARNING, text % (facts | {"right": examination.right}))]
