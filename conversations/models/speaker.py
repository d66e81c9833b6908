"""A group's memory. It points at messages and copies none, so whatever deletes a message makes it forgotten."""

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from conversations.models.conversation import Contact, Conversation
from conversations.models.message import Message
from scenarios.text.stance import Stance

LONGEST_TERM = 40


class Speaker(models.Model):
    """A contact as one group knows them. The name is the one that they gave there, so no other chat's leaks in."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="speakers", db_index=False)
    contact = models.ForeignKey(Contact, models.CASCADE, related_name="speakers")
    number = models.PositiveIntegerField()  # In order of first speaking.
    name = models.CharField(_("name"), max_length=60, blank=True)
    label = models.CharField(max_length=80)  # What the agent calls them, and nobody else in the group.
    first_word = models.CharField(max_length=80)  # Of the name, folded, to find who a text names.
    former_labels = models.JSONField(default=list)
    spoke_at = models.DateTimeField(_("last message"))

    class Meta:
        verbose_name = _("speaker")
        verbose_name_plural = _("speakers")
        constraints = [
            models.UniqueConstraint(fields=["conversation", "contact"], name="speaker_once_in_group"),
            models.UniqueConstraint(fields=["conversation", "number"], name="speaker_number_unique"),
        ]
        indexes = [models.Index(fields=["conversation", "first_word"], name="speaker_by_name")]

    def __str__(self) -> str:
        return self.label


class NameWord(models.Model):
    """An index of speakers by each word of their names, present and former."""

    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="name_words")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    word = models.CharField(max_length=LONGEST_TERM)

    class Meta:
        indexes = [models.Index(fields=["conversation", "word", "-speaker"], name="name_word_in_group")]

    def __str__(self) -> str:
        return self.word


class Statement(models.Model):
    """What one message in a group was about, and how it stood to an earlier one."""

    message = models.OneToOneField(Message, models.CASCADE, primary_key=True, related_name="statement")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="statements")
    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="statements", db_index=False)
    stance = models.CharField(max_length=16, choices=Stance)
    answers = models.ForeignKey("self", models.SET_NULL, null=True, related_name="answered_by")
    topics = models.JSONField(default=dict)  # Each term, with the word that was written for it.

    class Meta:
        indexes = [
            models.Index(fields=["speaker", "-message"], name="statement_by_speaker"),
            models.Index(
                fields=["conversation", "-message"], condition=Q(stance="disagreed"), name="statement_dispute"
            ),
        ]

    def __str__(self) -> str:
        return str(self.message)


class Topic(models.Model):
    """An index of statements by term, so that recalling reads no more in a large group than in a small one."""

    statement = models.ForeignKey(Statement, models.CASCADE, related_name="+")
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="+", db_index=False)
    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="+", db_index=False)
    term = models.CharField(max_length=LONGEST_TERM)

    class Meta:
        indexes = [
            models.Index(fields=["conversation", "term", "-statement"], name="topic_in_group"),
            models.Index(fields=["speaker", "term", "-statement"], name="topic_by_speaker"),
        ]

    def __str__(self) -> str:
        return self.term
