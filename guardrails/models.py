"""The policy that staff edit. The guards never see it: they get its `rules`."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from guardrails.guards import GUARDS
from guardrails.guards.staff_phrases import pattern_problem
from guardrails.rules import DEFAULT_RULES, Mode, Rules
from plumbing.base_models import Named
from plumbing.fields import TextListField

MOST_PHRASES = 500
MOST_PATTERNS = 50


def validate_modes(modes: Any) -> None:
    if not isinstance(modes, dict):
        raise ValidationError(gettext("This must give a mode for each check."))
    for guard, mode in modes.items():
        if guard not in GUARDS:
            message = gettext("There is no check called %(name)s. The checks are: %(known)s.")
            raise ValidationError(message, params={"name": guard, "known": ", ".join(GUARDS)})
        if mode not in list(Mode):
            message = gettext("The mode of %(name)s must be one of: %(known)s.")
            raise ValidationError(message, params={"name": guard, "known": ", ".join(Mode)})


def validate_phrases(phrases: list[str]) -> None:
    _validate_length(phrases, MOST_PHRASES)


def validate_patterns(patterns: list[str]) -> None:
    _validate_length(patterns, MOST_PATTERNS)
    for pattern in patterns:
        if problem := pattern_problem(pattern):
            message = gettext("The pattern “%(pattern)s” cannot be used: %(problem)s")
            raise ValidationError(message, code="invalid", params={"pattern": pattern, "problem": problem})


def _validate_length(lines: list[str], most: int) -> None:
    if len(lines) > most:
        raise ValidationError(gettext("This list may have at most %(most)d lines."), params={"most": most})


class Policy(Named):
    """How replies are checked, and what becomes of a held one. An unsaved `Policy()` is the default policy."""

    class AfterLastRetry(models.TextChoices):
        TRIAGE = "triage", _("Keep it from the customer and call a person")
        SEND = "send", _("Send it anyway, and label the conversation for review")

    class FirstRepeat(models.TextChoices):
        SEND = "send", _("Send it, and let the bot try again")
        SEND_AND_CALL = "send_and_call", _("Send it, and call a person")

    # A guard that is left out enforces, so one that a later release adds needs no migration.
    modes = models.JSONField(_("checks"), default=dict, blank=True, validators=[validate_modes])
    strict = models.BooleanField(
        _("always look facts up again"),
        default=False,
        help_text=_(
            "Only what the bot looks up while it answers counts as a source: not its instructions, earlier lookups "
            "or what staff wrote. This holds more good replies, so use it only where facts change by the hour."
        ),
    )
    retries = models.PositiveSmallIntegerField(
        _("chances to correct a held reply"),
        default=1,
        validators=[MaxValueValidator(3)],
        help_text=_("From 0 to 3. The bot is told what was wrong, and the customer sees nothing meanwhile."),
    )
    after_last_retry = models.CharField(
        _("if the reply is still wrong"), max_length=16, choices=AfterLastRetry, default=AfterLastRetry.TRIAGE
    )
    handoff_notice = models.TextField(
        _("notice when a person is called"),
        blank=True,
        max_length=1000,
        help_text=_("What the customer is told. Leave it empty for the standard notice, in their language."),
    )
    failure_notice = models.TextField(
        _("notice when the bot fails"),
        blank=True,
        max_length=1000,
        help_text=_("Sent instead when the bot is too slow or has a fault. Leave it empty to use the notice above."),
    )
    forbidden_phrases = TextListField(
        _("forbidden phrases"),
        validators=[validate_phrases],
        help_text=_("One to a line. A reply that has one is held. Capitals and accents do not matter."),
    )
    factual_patterns = TextListField(
        _("patterns that need a source"),
        validators=[validate_patterns],
        help_text=_(
            "Regular expressions, one to a line, for facts that the checks do not know. With “plano \\w+”, the bot may "
            "name only the plans that it was told of or looked up."
        ),
    )
    first_repeat = models.CharField(
        _("the first time that the bot repeats itself"), max_length=16, choices=FirstRepeat, default=FirstRepeat.SEND
    )
    loop_count = models.PositiveSmallIntegerField(
        _("repeats in a row that are held"),
        default=DEFAULT_RULES.loop_count,
        validators=[MinValueValidator(1), MaxValueValidator(5)],
        help_text=_("With 2, the second repeat in a row is held and a person is called."),
    )
    loop_similarity_percent = models.PositiveSmallIntegerField(
        _("how alike a repeat is, in percent"),
        default=round(DEFAULT_RULES.loop_threshold * 100),
        validators=[MinValueValidator(20), MaxValueValidator(100)],
        help_text=_("Raise it if replies that say something new are taken for repeats."),
    )

    class Meta(Named.Meta):
        verbose_name = _("reply policy")
        verbose_name_plural = _("reply policies")

    def clean(self) -> None:
        super().clean()
        if isinstance(self.modes, dict):
            self.modes = {guard: mode for guard, mode in self.modes.items() if mode != Mode.ENFORCE}

    @property
    def rules(self) -> Rules:
        return Rules(
            modes=self.modes,
            strict=self.strict,
            forbidden_phrases=tuple(self.forbidden_phrases),
            factual_patterns=tuple(self.factual_patterns),
            loop_calls_a_person=self.first_repeat == self.FirstRepeat.SEND_AND_CALL,
            loop_count=self.loop_count,
            loop_threshold=self.loop_similarity_percent / 100,
        )
