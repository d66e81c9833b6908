from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.agents import AGENT_KINDS
from plumbing.base_models import Named
from plumbing.fields import EncryptedField, EncryptedUrlField, validate_http_url
from scenarios.knowledge.selection import CHARACTERS_PER_TOKEN
from scenarios.models import Provider


def agent_kind_choices() -> list[tuple[str, StrOrPromise]]:
    return [(name, kind.title) for name, kind in sorted(AGENT_KINDS.items(), key=lambda item: item[1].position)]


class Agent(Named):
    class Transport(models.TextChoices):
        RUNS = "runs", _("Runs API, with no plugin")
        WEBHOOK = "webhook", _("Webhook, with Roteiro's plugin")

    kind = models.CharField(_("kind"), max_length=32, choices=agent_kind_choices)
    provider = models.ForeignKey(
        Provider,
        models.PROTECT,
        verbose_name=_("model provider"),
        null=True,
        blank=True,
        related_name="agents",
        help_text=_("Leave it empty to use the default provider."),
    )
    fallback_provider = models.ForeignKey(
        Provider,
        models.PROTECT,
        verbose_name=_("fallback provider"),
        null=True,
        blank=True,
        related_name="fallback_agents",
        help_text=_("Asked when the first provider fails."),
    )
    checker = models.ForeignKey(
        Provider,
        models.PROTECT,
        verbose_name=_("provider that checks the replies"),
        null=True,
        blank=True,
        related_name="checked_agents",
        help_text=_(
            "Its model reads each reply beside its sources, so it is sent the conversations and the knowledge. With "
            "none, only values such as prices and times are checked."
        ),
    )
    transport = models.CharField(_("connection"), max_length=16, choices=Transport, default=Transport.RUNS)
    url = EncryptedUrlField(
        _("URL"),
        max_length=2000,
        blank=True,
        validators=[validate_http_url],
        help_text=_("Roteiro posts each turn to this address."),
    )
    secret = EncryptedField(_("signing secret"), blank=True)
    callback_secret = EncryptedField(_("callback secret"), blank=True)
    mcp_key = EncryptedField(
        _("MCP key"),
        blank=True,
        validators=[RegexValidator(r"\A[!-~]{24,}\Z", _("A key has 24 or more characters, and no spaces or accents."))],
        help_text=_("For an agent that connects to Roteiro's MCP server with one fixed key."),
    )
    timeout_seconds = models.PositiveIntegerField(
        _("seconds to wait for a reply"),
        default=90,
        validators=[MinValueValidator(1), MaxValueValidator(3600)],
        help_text=_("After this, the conversation goes to a person."),
    )
    max_tool_calls = models.PositiveSmallIntegerField(
        _("tool calls per turn"), default=12, validators=[MinValueValidator(1), MaxValueValidator(200)]
    )
    history_messages = models.PositiveSmallIntegerField(
        _("earlier messages to remember"), default=40, validators=[MaxValueValidator(500)]
    )
    history_characters = models.PositiveIntegerField(
        _("characters of earlier messages to remember"),
        default=24_000,
        help_text=_("Lower this for a model with a small context window."),
    )
    knowledge_tokens = models.PositiveIntegerField(
        _("tokens of knowledge to show"),
        default=8000,
        validators=[MaxValueValidator(200_000)],
        help_text=_(
            "Knowledge of up to this size is shown to the model whole; of more, the parts that best fit the message. "
            "A page of text is about 600 tokens. With 0, the model has to look everything up."
        ),
    )

    class Meta(Named.Meta):
        verbose_name = _("agent")
        verbose_name_plural = _("agents")

    @property
    def knowledge_size(self) -> int:
        """In characters."""
        return int(self.knowledge_tokens * CHARACTERS_PER_TOKEN)

    @property
    def chat_fallback(self) -> Provider | None:
        """A fallback may be there only to transcribe or embed."""
        return self.fallback_provider if self.fallback_provider and self.fallback_provider.model else None

    def clean(self) -> None:
        super().clean()
        if not (kind := AGENT_KINDS.get(self.kind)):
            return
        errors: dict[str, str | ValidationError] = {
            name: gettext("This kind of agent needs it.") for name in kind.required_fields if not getattr(self, name)
        }
        for name in ("provider", "checker"):
            if name in kind.fields and (provider := getattr(self, name)) and not provider.model:
                errors[name] = gettext("“%(name)s” has no model that writes replies.") % {"name": provider}
        for name in ("secret", "callback_secret"):
            try:
                if name in kind.fields and getattr(self, name):
                    kind.validate_secret(getattr(self, name))
            except ValidationError as error:
                errors[name] = error
        if errors:
            raise ValidationError(errors)


def find_agents_needing_model(provider: Provider, is_default: bool) -> list[Agent]:
    writes_for = Q(provider=provider) | Q(provider=None) if is_default else Q(provider=provider)
    return list(Agent.objects.filter(Q(writes_for, kind="llm") | Q(checker=provider)))
