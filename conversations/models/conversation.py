from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from taggit.managers import TaggableManager

from conversations.contact_details.kinds import NAME
from conversations.models.inbox import Inbox
from conversations.models.label import ConversationLabel
from conversations.models.real import RealManager, protect_real
from plumbing.fields import sparse_index
from plumbing.search.fields import Searchable, SearchableQuerySet, SearchIndex, SearchKeysField
from scenarios.models import Scenario, ScenarioVersion

EXTERNAL_ID_LENGTH = 255


class TriageReason(models.TextChoices):
    CUSTOMER_ASKED = "customer_asked", _("The customer asked for a person")
    AGENT_HANDOFF = "agent_handoff", _("The bot asked for help")
    PROMISED_TO_CHECK = "promised_to_check", _("The bot promised that someone would get back")
    UNGROUNDED = "ungrounded", _("The bot stated something that has no source")
    LOOP = "loop", _("The bot was repeating itself")
    REPLY_HELD = "reply_held", _("The bot's reply was held")
    CHECK_FAILED = "check_failed", _("The bot's reply could not be checked: read it, and send it if it is right")
    TIMEOUT = "timeout", _("The bot took too long to answer")
    AGENT_ERROR = "agent_error", _("The bot failed to answer")
    TOOL_LIMIT = "tool_limit", _("The bot kept using tools without answering")
    TOOL_INTERRUPTED = "tool_interrupted", _("An action was interrupted: check whether it was done")
    TOO_OLD = "too_old", _("It was too late for the bot to answer")
    DELIVERY_FAILED = "delivery_failed", _("A message could not be delivered")
    DELIVERY_UNSURE = "delivery_unsure", _("A message may not have arrived: check before sending it again")
    AUTOMATED_SENDER = "automated_sender", _("The other side may be a bot")
    AUTOMATIC_MESSAGE = "automatic_message", _("An automatic message arrived, and the bot does not answer those")
    MESSAGE_CHANGED = "message_changed", _("A message was edited or deleted after the bot acted: check what was done")
    NO_BOT = "no_bot", _("The bot is switched off for this contact")
    NEEDS_APPROVAL = "needs_approval", _("The bot's reply is waiting for approval")
    PAUSED = "paused", _("The bot is paused")
    OVER_BUDGET = "over_budget", _("The bot has reached its daily limit")
    NO_SCENARIO = "no_scenario", _("No scenario is switched on for this message")
    ASSIGNEE_LEFT = "assignee_left", _("The person who had this conversation can no longer answer it")
    REMINDER_NOT_SENT = "reminder_not_sent", _("A scheduled message was not sent")
    INTERNAL_ERROR = "internal_error", _("Roteiro had an internal error")


RealContactManager = RealManager.from_queryset(SearchableQuerySet)


class Contact(Searchable):
    """Someone who writes to an inbox, told apart by the channel's id and never by name."""

    inbox = models.ForeignKey(Inbox, models.CASCADE, verbose_name=_("inbox"), related_name="contacts", db_index=False)
    external_id = models.CharField(_("number or id"), max_length=EXTERNAL_ID_LENGTH)
    name = models.CharField(_("name"), max_length=200, blank=True)
    no_bot = models.BooleanField(
        _("never answer with the bot"),
        default=False,
        help_text=_("For suppliers, employees and anyone else who should always reach a person."),
    )
    opted_out = models.BooleanField(
        _("wants no reminders"),
        default=False,
        help_text=_("Ticked when they write “stop”. They still get replies. Untick it only if they ask you to."),
    )
    created_at = models.DateTimeField(_("first seen"))
    is_trial = models.BooleanField(default=False, editable=False)
    # Its aliases, the latest first, and then their other spellings. One to a line, for searching and redacting.
    known_ids = models.TextField(default="", db_default="", editable=False)
    search_keys = SearchKeysField(sources=["name", "external_id", "known_ids"], options={"shortest_number": 4})

    objects = RealContactManager()
    with_trials = SearchableQuerySet["Contact"].as_manager()

    class Meta:
        base_manager_name = "with_trials"  # So that no update leaves the old name's keys behind.
        verbose_name = _("contact")
        verbose_name_plural = _("contacts")
        constraints = [models.UniqueConstraint(fields=["inbox", "external_id"], name="contact_unique_in_inbox")]
        indexes = [SearchIndex(fields=["search_keys"], name="contact_search")]

    def __str__(self) -> str:
        return self.name or (self.pk and self.find_name(self.inbox)) or self.numbered_name

    @property
    def numbered_name(self) -> str:
        return gettext("Customer %(number)s") % {"number": self.pk}

    def find_name(self, inbox: Inbox) -> str:
        """The channel's, or else the value of their inbox's first name field. It is not copied, so it goes with it."""
        key = next((field["key"] for field in inbox.contact_fields if field["kind"] == NAME), None)
        if self.name or key is None:
            return self.name
        return next((detail.value for detail in self.details.all() if detail.key == key), "")

    @property
    def all_ids(self) -> list[str]:
        return list(dict.fromkeys([*self.known_ids.splitlines(), self.external_id]))

    @property
    def shown_id(self) -> str:
        """Their latest phone number, if one is known."""
        return next(filter(str.isdigit, self.all_ids), self.external_id)


class Conversation(models.Model):
    """Changed only through `conversations.engine`, which holds the row's lock while it does so."""

    class Kind(models.TextChoices):
        DIRECT = "direct", _("Direct")
        GROUP = "group", _("Group")

    class State(models.TextChoices):
        BOT = "bot", _("With the bot")
        TRIAGE = "triage", _("Waiting for a person")
        HUMAN = "human", _("With a person")
        RESOLVED = "resolved", _("Resolved")

    inbox = models.ForeignKey(
        Inbox, protect_real, verbose_name=_("inbox"), related_name="conversations", db_index=False
    )
    external_id = models.CharField(_("id in the channel"), max_length=EXTERNAL_ID_LENGTH)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.DIRECT)
    contact = models.ForeignKey(  # In a group, whoever wrote first.
        Contact, models.SET_NULL, verbose_name=_("contact"), null=True, related_name="conversations"
    )
    labels = TaggableManager(_("labels"), through=ConversationLabel, blank=True, help_text="")

    state = models.CharField(_("state"), max_length=16, choices=State, default=State.BOT)
    state_since = models.DateTimeField(_("in this state since"))
    triage_reason = models.CharField(_("reason"), max_length=32, choices=TriageReason, blank=True)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.SET_NULL,
        verbose_name=_("who has it"),
        null=True,
        related_name="+",
        db_index=False,
    )
    waiting_since = models.DateTimeField(_("waiting for a person since"), null=True)
    # In a group in triage, the members who wait for a person while the bot answers the rest. Null if it answers none.
    triage_contact_ids = models.JSONField(null=True, editable=False)

    # Each return to the bot starts a new episode, and loops and turns are counted within one.
    episode = models.PositiveIntegerField(default=1)
    is_back_from_staff = models.BooleanField(default=False)  # Until the bot has spoken again.
    scenario = models.ForeignKey(
        Scenario, models.SET_NULL, verbose_name=_("scenario"), null=True, related_name="+", db_index=False
    )
    scenario_used_at = models.DateTimeField(null=True)

    created_at = models.DateTimeField(_("started"))
    last_message_at = models.DateTimeField(_("last message"))
    staff_wrote_at = models.DateTimeField(null=True)
    last_speaker_number = models.PositiveIntegerField(default=0)  # An erased speaker's is not given again.
    is_trial = models.BooleanField(default=False, editable=False)  # It then has a `Trial`.

    objects = RealManager["Conversation"]()
    with_trials = models.Manager["Conversation"]()

    class Meta:
        verbose_name = _("conversation")
        verbose_name_plural = _("conversations")
        constraints = [models.UniqueConstraint(fields=["inbox", "external_id"], name="conversation_unique_in_inbox")]
        indexes = [
            models.Index(fields=["state", "waiting_since"], name="conversation_queue"),
            models.Index(fields=["-last_message_at"], name="conversation_recent"),
            sparse_index("assignee", name="conversation_by_assignee"),
        ]

    def __str__(self) -> str:
        if self.is_group:
            return gettext("Group %(number)s") % {"number": self.pk}
        return self.customer_name or (self.contact.numbered_name if self.contact else self.external_id)

    @cached_property
    def customer_name(self) -> str:
        """For staff to read. Empty for a group, and for someone whose name is not known."""
        if self.is_group or self.contact is None:
            return ""
        return self.contact.name or self.contact.find_name(self.inbox)

    @property
    def is_group(self) -> bool:
        return self.kind == self.Kind.GROUP

    @property
    def is_with_staff(self) -> bool:
        return self.state in (self.State.TRIAGE, self.State.HUMAN)

    @property
    def is_bot_active(self) -> bool:
        """Whether the bot answers anybody here."""
        return self.state == self.State.BOT or bool(self.triage_contact_ids)

    def bot_answers(self, contact_id: int | None) -> bool:
        return self.is_bot_active and contact_id not in (self.triage_contact_ids or ())

    @property
    def waiting_members(self) -> list[str]:
        return list(self.speakers.filter(contact__in=self.triage_contact_ids or ()).values_list("label", flat=True))

    @property
    def awaits_approval(self) -> bool:
        return self.state == self.State.TRIAGE and self.triage_reason == TriageReason.NEEDS_APPROVAL

    @property
    def mode(self) -> str:
        """A trial reaches nobody, so it can be played before an inbox goes live."""
        return Inbox.Mode.LIVE if self.is_trial else self.inbox.mode

    @property
    def raises_alarms(self) -> bool:
        return not self.is_trial or Trial.objects.filter(pk=self.pk, raises_alarms=True).exists()

    @property
    def is_suggestion(self) -> bool:
        return self.is_trial and self.trial.is_suggestion

    @property
    def spends_budget(self) -> bool:
        """Other trials are left out, so that a flood cannot stop staff's tests, nor rehearsals customers."""
        return not self.is_trial or self.is_suggestion

    def is_overdue(self, now: datetime) -> bool:
        return self.waiting_since is not None and self.waiting_since <= self.inbox.overdue_before(now)


class StateChange(models.Model):
    """The history of who had a conversation, and why."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="state_changes", db_index=False)
    state = models.CharField(_("state"), max_length=16, choices=Conversation.State)
    reason = models.CharField(_("reason"), max_length=32, choices=TriageReason, blank=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+", db_index=False)
    at = models.DateTimeField(db_index=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = _("change of state")
        verbose_name_plural = _("changes of state")
        indexes = [
            models.Index(fields=["conversation", "at"], name="state_change_in_order"),
            sparse_index("by", name="state_change_by_user"),
        ]

    def __str__(self) -> str:
        return self.get_state_display()


class Trial(models.Model):
    """The settings of a conversation that staff play. It runs on the real engine, but is not delivered or counted."""

    conversation = models.OneToOneField(Conversation, models.CASCADE, primary_key=True, related_name="trial")
    # Stands in for its scenario's live version. With none, the trial meets what customers meet.
    draft = models.ForeignKey(ScenarioVersion, models.SET_NULL, null=True, related_name="+")
    skips_routing = models.BooleanField(default=False)  # The draft answers whatever is said.
    may_change_things = models.BooleanField(default=False)
    article = models.JSONField(null=True)  # An `Entry` as JSON, which is in this trial's knowledge, and in no other.
    is_suggestion = models.BooleanField(default=False, db_default=False)  # It drafts a reply for staff to send.
    raises_alarms = models.BooleanField(default=True, db_default=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Trial {self.pk}"
