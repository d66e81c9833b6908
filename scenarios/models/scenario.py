import re
from collections.abc import Collection, Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator, MaxValueValidator
from django.db import models
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from guardrails.models import Policy
from plumbing.base_models import Slugged
from plumbing.fields import TextListField
from scenarios.models.custom_tool import CustomTool
from scenarios.routing.keywords import clean_keywords
from scenarios.tools.definitions import TOOLS, waits_by_default
from scenarios.variables import fill_variables, unfilled_variable_problems, variables_in

CONTENT_FIELDS = (
    "name",
    "description",
    "instructions",
    "keywords",
    "exclusions",
    "examples",
    "tools",
    "only_when_asked",
    "follow_up_minutes",
    "follow_up_text",
    "priority",
    "policy",
)
# What an experiment's arm decides. The rest, such as the keywords, always comes from the published version.
TESTED_FIELDS = ("instructions", "tools", "only_when_asked", "follow_up_minutes", "follow_up_text", "policy")
TRIAL_NUMBER = 0  # Of a draft that was frozen only to be tried.
LOADED_NOTE = gettext_noop("Loaded from a configuration file")


def validate_instructions(instructions: str) -> None:
    if len(instructions) > settings.MAX_INSTRUCTION_CHARACTERS:
        raise ValidationError(
            gettext("The instructions have %(length)d characters; the limit is %(limit)d."),
            code="max_length",
            params={"length": len(instructions), "limit": settings.MAX_INSTRUCTION_CHARACTERS},
        )


def validate_no_variables(text: str) -> None:
    if variables_in(text):
        raise ValidationError(gettext("This text is sent exactly as written, so it cannot hold a variable."))


def validate_tools(names: list[str]) -> None:
    if unknown := [name for name in names if name not in TOOLS]:
        known = [*TOOLS, *CustomTool.objects.values_list("slug", flat=True)]
        if unknown := [name for name in unknown if name not in known]:
            raise ValidationError(
                gettext("There is no tool called %(unknown)s. The tools are: %(known)s."),
                code="unknown_tool",
                params={"unknown": ", ".join(unknown), "known": ", ".join(known)},
            )


def validate_switches(switches: Any) -> None:
    if not isinstance(switches, dict) or not all(isinstance(is_on, bool) for is_on in switches.values()):
        raise ValidationError(gettext("This must be names of tools, each with true or false."), code="bad_switches")
    validate_tools(list(switches))


def tidy_switches(switches: Mapping[str, bool], tools: Collection[str]) -> dict[str, bool]:
    """Only those that make a difference, so that two scenarios that behave alike compare equal."""
    return {name: on for name, on in sorted(switches.items()) if name in tools and on != waits_by_default(name)}


class ScenarioContent(models.Model):
    """What publishing freezes."""

    name = models.CharField(_("name"), max_length=200)
    description = models.TextField(
        _("description"), blank=True, help_text=_("For your colleagues: which customers this scenario is for.")
    )
    instructions = models.TextField(
        _("instructions"),
        validators=[validate_instructions],
        help_text=_("Tell the bot what to do, as you would tell a new colleague. It may quote any fact written here."),
    )
    keywords = TextListField(
        _("keywords"),
        help_text=_(
            "A message with one of these words or phrases comes here. Capitals, accents and plurals do not matter."
        ),
    )
    exclusions = TextListField(
        _("words that rule it out"), help_text=_("A message with one of these words or phrases never comes here.")
    )
    examples = TextListField(
        _("example messages"),
        help_text=_(
            "Things that customers write, one to a line. A message with no keyword comes here if it is much like these."
        ),
    )
    tools = TextListField(_("tools"), validators=[validate_tools], help_text=_("What the bot may do here."))
    only_when_asked = models.JSONField(  # By tool. One that is not here has its default.
        _("only when the customer asks"), default=dict, blank=True, validators=[validate_switches]
    )
    follow_up_minutes = models.PositiveSmallIntegerField(
        _("minutes of quiet before a follow-up"),
        default=0,
        validators=[MaxValueValidator(23 * 60)],  # So that it can fall within a 24-hour window.
        help_text=_("If the customer stops answering in the middle, the bot writes once more. 0 is never."),
    )
    follow_up_text = models.TextField(
        _("follow-up message"),
        blank=True,
        validators=[MaxLengthValidator(700), validate_no_variables],
        help_text=_("Sent exactly as written. Leave it empty to ask whether they are still there, in their language."),
    )
    priority = models.SmallIntegerField(
        _("priority"), default=0, help_text=_("When keywords of two scenarios match, the higher number wins.")
    )
    policy = models.ForeignKey(
        Policy,
        models.PROTECT,
        verbose_name=_("reply policy"),
        null=True,
        blank=True,
        related_name="%(class)ss",
        help_text=_(
            "Leave it empty to use the inbox's policy. Another replaces it here, but its phrases stay forbidden."
        ),
    )

    class Meta:
        abstract = True

    def content(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in CONTENT_FIELDS}

    def tested_content(self) -> dict[str, Any]:
        return {field: getattr(self, field) for field in TESTED_FIELDS}

    def waits_to_be_asked(self, tool: str) -> bool:
        return bool(self.only_when_asked.get(tool, waits_by_default(tool)))


class Scenario(ScenarioContent, Slugged):
    """The row holds the draft. Customers meet `live_version`, or an arm where an experiment is open."""

    enabled = models.BooleanField(_("enabled"), default=True)
    live_version = models.ForeignKey(
        "ScenarioVersion", models.SET_NULL, verbose_name=_("live version"), null=True, editable=False, related_name="+"
    )
    updated_at = models.DateTimeField(_("last edited"), auto_now=True)

    class Meta:
        ordering = ["name"]
        verbose_name = _("scenario")
        verbose_name_plural = _("scenarios")
        permissions = [("publish_scenario", "Can publish scenarios")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        super().clean()
        for field in ("keywords", "exclusions"):
            words = getattr(self, field)
            if isinstance(words, list) and all(isinstance(word, str) for word in words):
                setattr(self, field, clean_keywords(words))
        self.instructions = (self.instructions or "").replace("\r\n", "\n")
        self.description = (self.description or "").replace("\r\n", "\n")
        self.follow_up_text = (self.follow_up_text or "").replace("\r\n", "\n")
        if isinstance(self.tools, list) and isinstance(self.only_when_asked, dict):
            self.only_when_asked = tidy_switches(self.only_when_asked, self.tools)
        if isinstance(self.tools, list) and (problems := self._mentions_of_disabled_tools()):
            raise ValidationError({"instructions": problems})

    def _mentions_of_disabled_tools(self) -> list[str]:
        words = set(re.findall(r"\w+(?:-\w+)*", fill_variables(self.instructions, {}).lower()))
        message = gettext(
            "The instructions mention the tool %(name)s, which is not enabled. Enable “%(title)s”, or take the "
            "mention out."
        )
        # A custom tool may be called "menu" or "booking", which instructions use as plain words.
        custom = CustomTool.objects.filter(slug__in=[word for word in words if "_" in word and word not in TOOLS])
        titles = [*((tool.name, tool.title) for tool in TOOLS.values()), *sorted(custom.values_list("slug", "name"))]
        return [
            message % {"name": name, "title": title}
            for name, title in titles
            if name.lower() in words and name not in self.tools
        ]

    def inboxes_using(self) -> list[Any]:
        """Inboxes belong to a package above this one, so they are reached through the relations."""
        row: Any = self
        return list(dict.fromkeys([*row.default_in.all(), *row.inboxes.all()])) if self.pk else []

    def variable_problems(
        self, instructions: str, inboxes: Collection[Any] | None = None, *, allowed_ids: Collection[int] | None = None
    ) -> list[str]:
        """With `allowed_ids`, those are the only inboxes that the problems may name."""
        inbox_model: Any = self._meta.get_field("inboxes").related_model
        inboxes = self.inboxes_using() if inboxes is None else inboxes
        every_inbox = inbox_model.objects.only("variables")
        return unfilled_variable_problems(instructions, inboxes, every_inbox=every_inbox, allowed_ids=allowed_ids)

    def check_variables(self, *, allowed_ids: Collection[int] | None = None) -> None:
        """Apart from `clean`, since a form or a file may be changing the inboxes too."""
        if problems := self.variable_problems(self.instructions, allowed_ids=allowed_ids):
            raise ValidationError({"instructions": problems})

    @property
    def has_unpublished_changes(self) -> bool:
        return self.live_version is None or self.live_version.content() != self.content()


class PublishedManager(models.Manager["ScenarioVersion"]):
    def get_queryset(self) -> models.QuerySet["ScenarioVersion"]:
        return super().get_queryset().exclude(number=TRIAL_NUMBER)


class ScenarioVersion(ScenarioContent):
    scenario = models.ForeignKey(Scenario, models.CASCADE, verbose_name=_("scenario"), related_name="versions")
    number = models.PositiveIntegerField(_("version"))
    digest = models.CharField(max_length=64, editable=False)  # Of the content: a cache key that is never out of date.
    note = models.CharField(_("note"), max_length=500, blank=True)
    published_at = models.DateTimeField(_("published"))
    published_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, verbose_name=_("published by"), null=True, related_name="+"
    )

    objects = PublishedManager()
    with_trials = models.Manager["ScenarioVersion"]()

    class Meta:
        ordering = ["-number"]
        verbose_name = _("scenario version")
        verbose_name_plural = _("scenario versions")
        constraints = [
            models.UniqueConstraint(
                fields=["scenario", "number"], condition=~models.Q(number=TRIAL_NUMBER), name="version_number_unique"
            )
        ]

    def __str__(self) -> str:
        if self.number == TRIAL_NUMBER:
            return gettext("%(name)s, draft") % {"name": self.name}
        return gettext("%(name)s, version %(number)d") % {"name": self.name, "number": self.number}

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ValueError("A published version is frozen. Edit the scenario and publish again.")
        super().save(*args, **kwargs)

    @property
    def shown_note(self) -> str:
        """A command does not know which language its note will be read in."""
        return gettext(LOADED_NOTE) if self.note == LOADED_NOTE else self.note
