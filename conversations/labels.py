from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.engine.lock import locked_without_saving
from conversations.engine.outbox import queue_signal
from conversations.experiments import record_goal_label
from conversations.models import Conversation, ConversationLabel, Delivery, Label
from conversations.models.label import OWN_LABEL_TITLES
from plumbing.text import storable

LONGEST_LABEL = 100


def clean_name(name: str) -> str:
    name = " ".join(storable(name).split())
    if not Label.slugify(name) or len(name) > LONGEST_LABEL:
        raise ValidationError(_("A label needs from 1 to %(limit)d characters.") % {"limit": LONGEST_LABEL})
    return name


def name_for_title(typed: str) -> str:
    """The name of the label that staff mean by these words, which are its title. A new one is named as typed."""
    slug = Label.slugify(storable(typed))
    own = [name for name, title in OWN_LABEL_TITLES.items() if Label.slugify(title) == slug]
    slugs = [slug, *own, slug.replace(" ", "_")]
    names = dict(Label.objects.filter(slug__in=slugs).values_list("slug", "name"))
    return next((names[one] for one in slugs if one in names), typed)


def abandoned_labels() -> QuerySet[Label]:
    """Those that were only ever typed on a conversation, and are on none now."""
    history = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(Label))
    set_up = Exists(history.filter(object_id=Cast(OuterRef("pk"), TextField())))
    return Label.objects.filter(~set_up, labellings=None, description="", colour=Label.Colour.GREY)


def add_label(conversation: Conversation, name: str, *, source: ConversationLabel.Source) -> Label:
    name = clean_name(name)
    slug = Label.slugify(name)
    if conversation.is_trial:
        return Label(name=name, slug=slug)  # Not stored, or whatever a trial invents would join the real labels.
    with locked_without_saving(conversation.pk):
        label, _created = Label.objects.get_or_create(slug=slug, defaults={"name": name})
        _row, is_new = ConversationLabel.objects.get_or_create(
            content_object=conversation, tag=label, defaults={"source": source}
        )
        if is_new:
            queue_signal(conversation, Delivery.Kind.LABEL, now=timezone.now(), text=label.name)
        record_goal_label(conversation, slug, source=source, is_on=True, now=timezone.now())
    return label


def remove_label(conversation: Conversation, name: str) -> bool:
    """False if the conversation did not have it."""
    with locked_without_saving(conversation.pk):
        labelling = ConversationLabel.objects.filter(content_object=conversation, tag__slug=Label.slugify(name))
        if had_it := labelling.delete()[0] > 0:
            record_goal_label(conversation, Label.slugify(name), source="", is_on=False, now=timezone.now())
            queue_signal(conversation, Delivery.Kind.UNLABEL, now=timezone.now(), text=name)
        return had_it
