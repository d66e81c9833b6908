from collections.abc import Callable, Iterable
from typing import Any

from babel.numbers import is_currency
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from plumbing.base_models import Named
from plumbing.fields import EncryptedField, EncryptedUrlField, NamedTextsField, validate_http_url
from plumbing.json_input import read_json_or_raw
from plumbing.registry import Registry
from scenarios.http_calls.headers import validate_header_lines

# Agents are in a package above. The function takes a provider, and whether it is the default one.
AGENTS_NEEDING_MODEL = Registry[Callable[["Provider", bool], Iterable[Any]]]()

_SET_BY_ROTEIRO = ("model", "messages", "input", "tools", "tool_choice", "response_format", "stream", "n")


def validate_extra_parameters(parameters: dict[str, str]) -> None:
    for name, text in parameters.items():
        if name in _SET_BY_ROTEIRO:
            raise ValidationError(gettext("Roteiro sets “%(name)s” itself."), params={"name": name})
        if text.startswith(("{", "[")) and read_json_or_raw(text) == text:
            raise ValidationError(gettext("The value of “%(name)s” is not valid JSON."), params={"name": name})


def validate_currency(code: str) -> None:
    if not is_currency(code):
        raise ValidationError(gettext("Use the currency's three capital letters, such as USD or BRL."))


def _price_field(label: StrOrPromise, help_text: StrOrPromise = "") -> "models.FloatField[Any, float | None]":
    validators = [MinValueValidator(0), MaxValueValidator(10**9)]
    return models.FloatField(label, null=True, blank=True, validators=validators, help_text=help_text)


class ProviderQuerySet(models.QuerySet["Provider"]):
    def with_chat_model(self) -> "ProviderQuerySet":
        return self.exclude(model="")


class Provider(Named):
    """A model behind an OpenAI-compatible API."""

    base_url = EncryptedUrlField(
        _("base URL"),
        max_length=2000,
        validators=[validate_http_url],
        help_text=_("Any OpenAI-compatible service, such as https://api.openai.com/v1."),
    )
    model = models.CharField(
        _("model"),
        max_length=200,
        blank=True,
        help_text=_("Writes the replies, such as gpt-6-luna. Leave it empty if this service is only for the rest."),
    )
    api_key = EncryptedField(
        _("API key"),
        blank=True,
        validators=[RegexValidator(r"\A[!-~]+\Z", _("An API key has no spaces, accents or line breaks."))],
    )
    transcription_model = models.CharField(
        _("transcription model"),
        max_length=200,
        blank=True,
        help_text=_("Turns voice notes into text, such as gpt-transcribe. Leave it empty if this service has none."),
    )
    embedding_model = models.CharField(
        _("embedding model"),
        max_length=200,
        blank=True,
        help_text=_(
            "Optional, such as text-embedding-3-small. With one, articles and scenarios are also found by meaning. "
            "Your knowledge and customers' messages are then sent to this service."
        ),
    )
    accepts_images = models.BooleanField(
        _("the model accepts images"), default=False, help_text=_("Customers' photos are then sent to this service.")
    )
    temperature = models.FloatField(
        _("temperature"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(2)],
        help_text=_("Leave it empty for the model's own default."),
    )
    timeout_seconds = models.PositiveIntegerField(
        _("seconds to wait for one answer"), default=45, validators=[MinValueValidator(1), MaxValueValidator(600)]
    )
    extra_parameters = NamedTextsField(
        _("extra parameters"),
        validators=[validate_extra_parameters],
        help_text=_("Sent with each request for a reply. One to a line, such as: reasoning_effort = low"),
    )
    secret_headers = EncryptedField(
        _("secret headers"),
        blank=True,
        validators=[validate_header_lines],
        help_text=_("One to a line, such as “anthropic-workspace-id: your-id”. They are never shown again."),
    )
    currency = models.CharField(
        _("currency"), max_length=3, blank=True, validators=[validate_currency], help_text=_("Such as USD or BRL.")
    )
    input_price = _price_field(_("price of a million input tokens"), _("Such as 0.15"))
    cached_input_price = _price_field(
        _("price of a million cached input tokens"), _("If the service gives no discount, repeat the price above.")
    )
    output_price = _price_field(_("price of a million output tokens"))
    is_default = models.BooleanField(_("default provider"), default=False, editable=False)

    objects = ProviderQuerySet.as_manager()

    class Meta:
        ordering = ["-is_default", "pk"]  # `default_provider` relies on it.
        verbose_name = _("model provider")
        verbose_name_plural = _("model providers")
        constraints = [
            models.UniqueConstraint(fields=["is_default"], condition=Q(is_default=True), name="one_default_provider")
        ]

    def clean(self) -> None:
        super().clean()
        if not (self.model or self.transcription_model or self.embedding_model):
            raise ValidationError({"model": ValidationError(_("This field is required."), code="required")})
        if (self.input_price, self.cached_input_price, self.output_price) != (None, None, None):
            missing = [
                name for name in ("currency", "input_price", "output_price") if getattr(self, name) in (None, "")
            ]
            if missing:
                raise ValidationError(dict.fromkeys(missing, gettext("The cost cannot be worked out without this.")))
        if not self.model and (agents := self.agents_needing_its_model()):
            message = gettext("These agents need its model: %(names)s. Choose another provider for them first.")
            raise ValidationError({"model": message % {"names": ", ".join(map(str, agents))}})

    def agents_needing_its_model(self) -> list[Any]:
        """Going by what is stored: those that it writes for, as their own provider or the default, or checks for."""
        writers = Provider.objects.with_chat_model()
        if not (self.pk and writers.contains(self)):
            return []
        return [one for find in AGENTS_NEEDING_MODEL.values() for one in find(self, writers.first() == self)]

    @property
    def request_parameters(self) -> dict[str, Any]:
        return {name: read_json_or_raw(text) for name, text in self.extra_parameters.items()}
