import zoneinfo
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from conversations.channels import CHANNELS
from conversations.channels.base import Channel
from conversations.hours.fields import ClosedDatesField, WeekField
from conversations.hours.schedule import Schedule
from conversations.house_rules import STANDARD_HOUSE_RULES
from conversations.models.agent import Agent
from conversations.models.house_rules_field import HouseRulesField
from conversations.models.inbox_checks import validate_origins, validate_time_zone, variable_problems
from conversations.models.inbox_contact_fields import ContactFieldSettings
from conversations.models.inbox_scheduling import SchedulingSettings
from conversations.models.label import Label
from guardrails.models import Policy
from guardrails.rules import Rules
from plumbing.base_models import Named
from plumbing.fields import EncryptedField, EncryptedUrlField, NamedTextsField, TextListField, validate_http_url
from plumbing.prepared import prepared
from plumbing.text import locale_of
from scenarios.models import CustomTool, KnowledgeBase, McpServer, Scenario, ScenarioVersion
from scenarios.variables import validate_variables

_A_YEAR_IN_MINUTES = 366 * 24 * 60


def channel_choices() -> list[tuple[str, StrOrPromise]]:
    return [(name, channel.title) for name, channel in CHANNELS.items()]


def _minutes(
    verbose_name: StrOrPromise, default: int, help_text: StrOrPromise
) -> "models.PositiveIntegerField[int, int]":
    limits = [MinValueValidator(1), MaxValueValidator(_A_YEAR_IN_MINUTES)]
    return models.PositiveIntegerField(verbose_name, default=default, validators=limits, help_text=help_text)


class Inbox(Named, SchedulingSettings, ContactFieldSettings):
    """One place where customers write."""

    class Language(models.TextChoices):
        PORTUGUESE = "pt", _("Portuguese")
        ENGLISH = "en", _("English")
        SPANISH = "es", _("Spanish")

    class Mode(models.TextChoices):
        LIVE = "live", _("Live: the bot answers by itself")
        DRAFT_ONLY = "draft_only", _("Drafts only: staff approve each reply")
        PAUSED = "paused", _("Paused: everything goes to a person")

    class GroupReplies(models.TextChoices):
        ADDRESSED = "addressed", _("When it is mentioned, named or replied to")
        KEYWORD = "keyword", _("Also when a message has a scenario's keyword")
        ALWAYS = "always", _("Always")

    class Format(models.TextChoices):
        WHATSAPP = "whatsapp", _("WhatsApp")
        MARKDOWN = "markdown", _("Markdown")
        PLAIN = "plain", _("Plain text")

    channel = models.CharField(_("channel"), max_length=32, choices=channel_choices)
    mode = models.CharField(_("mode"), max_length=16, choices=Mode, default=Mode.LIVE)
    mode_changed_at = models.DateTimeField(null=True, editable=False)
    mode_changed_by = models.CharField(max_length=320, blank=True, editable=False)  # A person, a key or a command.
    language = models.CharField(_("language"), max_length=10, choices=Language, default=Language.ENGLISH)
    time_zone = models.CharField(
        _("time zone"),
        max_length=64,
        blank=True,
        validators=[validate_time_zone],
        help_text=_("Leave it empty to use the server's."),
    )
    business_hours = WeekField(
        _("business hours"),
        help_text=_(
            "When someone is there to answer, such as 09:00-12:00, 13:00-18:00, or 22:00-02:00 for a night. "
            "An empty day is closed. Leave them all empty if there is always someone."
        ),
    )
    closed_dates = ClosedDatesField(_("closed dates"), help_text=_("Holidays and other days when nobody answers."))

    agent = models.ForeignKey(Agent, models.PROTECT, verbose_name=_("agent"), related_name="inboxes")
    default_scenario = models.ForeignKey(
        Scenario,
        models.PROTECT,
        verbose_name=_("default scenario"),
        related_name="default_in",
        help_text=_("Answers when no other scenario's keywords or examples fit."),
    )
    scenarios = models.ManyToManyField(Scenario, verbose_name=_("other scenarios"), blank=True, related_name="inboxes")
    knowledge = models.ManyToManyField(KnowledgeBase, verbose_name=_("knowledge"), blank=True, related_name="inboxes")
    tools = models.ManyToManyField(
        CustomTool,
        verbose_name=_("tools"),
        blank=True,
        related_name="inboxes",
        limit_choices_to={"kind": CustomTool.Kind.HTTP},  # An imported one goes where its server does.
        help_text=_("Scenarios may call only these here, besides the built-in ones."),
    )
    mcp_servers = models.ManyToManyField(
        McpServer,
        verbose_name=_("MCP servers"),
        blank=True,
        related_name="inboxes",
        help_text=_("Scenarios may call the tools imported from these."),
    )
    policy = models.ForeignKey(
        Policy,
        models.PROTECT,
        verbose_name=_("reply policy"),
        null=True,
        blank=True,
        related_name="inboxes",
        help_text=_("How replies are checked. Leave it empty to have every check on."),
    )

    house_rules = HouseRulesField(
        _("house rules"),
        blank=True,
        validators=[MaxLengthValidator(20_000)],
        help_text=_(
            "The bot reads these before every scenario, as soon as you save. What you write replaces the standard "
            "rules; leave it empty to use those."
        ),
    )
    variables = NamedTextsField(
        _("variables"),
        validators=[validate_variables],
        help_text=_(
            "One to a line, such as: address = 12 Harbour Street. A scenario that says {{ address }} then gets this "
            "inbox's value, so branches can share it."
        ),
    )

    # Both are JSON objects, for the settings that have no column. See `conversations.channels.settings`.
    channel_settings = models.JSONField(default=dict, blank=True, editable=False)
    channel_secrets = EncryptedField(blank=True, editable=False)
    secret = EncryptedField(_("signing secret"), blank=True)
    chatwoot_url = EncryptedUrlField(
        _("Chatwoot's address"),
        max_length=2000,
        blank=True,
        validators=[validate_http_url],
        help_text=_("Open Chatwoot and paste the address from the browser. The account number is read from it."),
    )
    chatwoot_account_id = models.PositiveIntegerField(
        _("account number in Chatwoot"), null=True, blank=True, help_text=_("It follows /accounts/ in that address.")
    )
    chatwoot_access_token = EncryptedField(_("the bot's access token"), blank=True)
    chatwoot_secret_in_url = models.BooleanField(
        _("Chatwoot is older than 4.13"),
        default=False,
        help_text=_(
            "Those versions sign nothing, so the secret goes in the webhook's address, where logs may keep it."
        ),
    )
    delivery_url = EncryptedUrlField(
        _("delivery URL"),
        max_length=2000,
        blank=True,
        validators=[validate_http_url],
        help_text=_("Roteiro posts replies to this address."),
    )
    format = models.CharField(_("text format"), max_length=16, choices=Format, default=Format.MARKDOWN)
    split_at_characters = models.PositiveIntegerField(
        _("longest message"),
        default=4096,
        validators=[MinValueValidator(50)],
        help_text=_("In characters. A longer reply is sent in parts."),
    )
    own_sender_ids = TextListField(
        _("the business's own numbers"), help_text=_("One to a line. The bot never answers them.")
    )
    welcome_text = models.TextField(
        _("welcome text"), blank=True, max_length=2000, help_text=_("Shown at the top of the web chat.")
    )
    allowed_origins = TextListField(
        _("sites that may show the chat"),
        validators=[validate_origins],
        help_text=_("One to a line, such as https://www.example.com. Leave it empty to allow any site."),
    )

    group_replies = models.CharField(
        _("when the bot speaks in a group"),
        max_length=16,
        choices=GroupReplies,
        default=GroupReplies.ADDRESSED,
        help_text=_("It remembers the other messages, and does not answer them."),
    )
    bot_names = TextListField(
        _("what people call the bot"), help_text=_("One name to a line. Leave it empty to have it answer to “bot”.")
    )

    debounce_seconds = models.FloatField(
        _("seconds of quiet before answering"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(600)],
        help_text=_("Lets a customer finish typing. Leave it empty for 15, or 1 in a web chat; 0 answers at once."),
    )
    max_wait_seconds = models.FloatField(
        _("longest wait, in seconds"),
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(600)],
        help_text=_("Answers even if the customer keeps typing. Leave it empty for 60, or 5 in a web chat."),
    )
    human_pacing = models.BooleanField(
        _("answer at a person's pace"),
        default=False,
        help_text=_("Shows “typing”, waits longer before a longer reply, and sends a long one as a few messages."),
    )
    emoji_reactions = models.BooleanField(
        _("react with an emoji"),
        default=False,
        help_text=_("To a greeting, a thank-you or a question, where the channel can show it."),
    )
    sticky_minutes = _minutes(
        _("minutes that a scenario lasts"),
        120,
        _("Messages that fit no other scenario stay in the last scenario for this long."),
    )
    max_age_minutes = _minutes(
        _("minutes before a reply is too late"), 60, _("Anything that the bot could not send by then goes to a person.")
    )
    overdue_minutes = _minutes(
        _("minutes before a wait is overdue"),
        30,
        _("For a customer who is waiting for a person. Only business hours count."),
    )
    resolve_after_minutes = _minutes(
        _("minutes of silence before closing"), 720, _("After this, the bot answers the customer's next message.")
    )
    evidence_minutes = _minutes(
        _("minutes that a lookup stays valid"), 24 * 60, _("After this, the bot must look a fact up again.")
    )
    max_turns_per_hour = models.PositiveIntegerField(
        _("bot replies per hour in one conversation"),
        default=40,
        validators=[MinValueValidator(1)],
        help_text=_("Stops the bot from chatting for ever with another bot."),
    )
    daily_token_budget = models.PositiveIntegerField(
        _("daily limit, in tokens"),
        null=True,
        blank=True,
        validators=[MaxValueValidator(2_000_000_000)],
        help_text=_(
            "Model providers charge by the token, and a reply takes several thousand. At the limit, customers go to a "
            "person until midnight. Leave it empty for 20 million in a web chat and no limit elsewhere; 0 is no limit."
        ),
    )
    triage_label = models.CharField(
        _("triage label"),
        max_length=100,
        blank=True,
        help_text=_("Leave it empty for “triagem_humana” in Portuguese and “human_triage” otherwise."),
    )
    captain_inbox_id = models.PositiveIntegerField(
        _("inbox number in Captain"),
        null=True,
        blank=True,
        unique=True,
        help_text=_("Only for an agent with Captain's plugin, which names the inbox by this number."),
    )
    retention_days = models.PositiveIntegerField(
        _("days to keep messages"),
        null=True,
        blank=True,
        validators=[MinValueValidator(1), MaxValueValidator(36_500)],
        help_text=_("Older ones are deleted for good. Leave it empty to keep everything."),
    )

    # A form or a file saves `scenarios` after the row, so it says here which ones `clean` is to check.
    chosen_scenarios: Iterable[Scenario] | None = None

    class Meta(Named.Meta):
        verbose_name = _("inbox")
        verbose_name_plural = _("inboxes")

    def clean(self) -> None:
        super().clean()
        if self.channel in CHANNELS and (mistakes := self.channel_type.find_problems(self)):
            raise ValidationError(mistakes)
        self.house_rules = self.house_rules.replace("\r\n", "\n")
        others = self.scenarios.all() if self.pk and self.chosen_scenarios is None else self.chosen_scenarios or []
        scenario_ids = [self.default_scenario_id, *(scenario.pk for scenario in others)]
        experiments = self.experiments.filter(ended_at=None) if self.pk else None
        if isinstance(self.variables, dict) and (
            problems := list(variable_problems(self.variables, self.house_rules, scenario_ids, experiments))
        ):
            raise ValidationError(problems)

    @property
    def channel_type(self) -> Channel:
        return CHANNELS[self.channel]

    @property
    def house_rules_in_force(self) -> str:
        return self.house_rules.strip() or STANDARD_HOUSE_RULES[self.language]

    @property
    def debounce(self) -> timedelta:
        usual = self.channel_type.debounce_seconds
        return timedelta(seconds=usual if self.debounce_seconds is None else self.debounce_seconds)

    @property
    def max_wait(self) -> timedelta:
        if self.max_wait_seconds is None:
            return max(timedelta(seconds=self.channel_type.max_wait_seconds), self.debounce)
        return timedelta(seconds=self.max_wait_seconds)

    @property
    def max_age(self) -> timedelta:
        return timedelta(minutes=self.max_age_minutes)

    @property
    def token_budget(self) -> int | None:
        """None if there is no limit."""
        own = self.daily_token_budget
        return self.channel_type.daily_token_budget if own is None else own or None

    @property
    def zone(self) -> zoneinfo.ZoneInfo:
        return zoneinfo.ZoneInfo(self.time_zone or settings.TIME_ZONE)

    @property
    def hours(self) -> Schedule:
        return Schedule.read(self.zone, self.business_hours, self.closed_dates)

    def overdue_before(self, now: datetime) -> datetime:
        """A wait that began at or before this moment is overdue. Only business hours count."""
        return self.hours.count_back(now, timedelta(minutes=self.overdue_minutes))

    @property
    def locale(self) -> str:
        """The translation that this inbox's customers read."""
        return locale_of(self.language)

    @property
    def triage_label_name(self) -> str:
        if Label.slugify(self.triage_label):  # Invisible characters alone make no label.
            return self.triage_label
        return "triagem_humana" if self.language == self.Language.PORTUGUESE else "human_triage"

    @property
    def review_label_name(self) -> str:
        """For a conversation in which a held reply was sent anyway."""
        return "revisar_resposta" if self.language == self.Language.PORTUGUESE else "review_reply"

    def policy_for(self, version: ScenarioVersion | None) -> Policy:
        return (version and version.policy) or self.policy or Policy()

    def rules_for(self, version: ScenarioVersion | None) -> Rules:
        """A scenario's policy replaces the inbox's settings, but what the inbox forbids stays forbidden."""
        rules, own = self.policy_for(version).rules, self.policy_for(None).rules
        return replace(
            rules,
            forbidden_phrases=tuple(dict.fromkeys(own.forbidden_phrases + rules.forbidden_phrases)),
            factual_patterns=tuple(dict.fromkeys(own.factual_patterns + rules.factual_patterns)),
        )

    def tools_in_scenarios(self) -> list[str]:
        """Those named by its scenarios' drafts and live versions, and by the arms of its open experiments."""
        pairs = [
            *self.all_scenarios().values_list("tools", "live_version__tools"),
            *self.experiments.filter(ended_at=None).values_list("version_a__tools", "version_b__tools"),
        ]
        return sorted({name for pair in pairs for names in pair for name in names or ()})

    def knowledge_ids(self) -> list[int]:
        return [pk for (pk,) in _knowledge_ids(self.pk)]

    def all_scenarios(self) -> QuerySet[Scenario]:
        return scenarios_of(self.pk, self.default_scenario_id)


@prepared
def _knowledge_ids(inbox_id: int) -> QuerySet[KnowledgeBase, tuple[int]]:
    return KnowledgeBase.objects.filter(inboxes=inbox_id).order_by("pk").values_list("pk")


def scenarios_of(inbox_id: int, default_id: int) -> QuerySet[Scenario]:
    listed = Inbox.scenarios.through.objects.filter(inbox=inbox_id).values("scenario")
    return Scenario.objects.filter(Q(pk__in=listed) | Q(pk=default_id))
