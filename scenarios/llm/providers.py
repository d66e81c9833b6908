"""The default provider, which serves every `llm` agent that has none of its own."""

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from plumbing.database import write_transaction
from plumbing.prepared import first, prepared
from scenarios.models import Provider


def default_provider() -> Provider | None:
    """Of those with a chat model: the marked one, or else the oldest."""
    return first(_default())


def make_default(provider: Provider) -> None:
    """Raises `ValidationError`."""
    if not provider.model:
        raise ValidationError(_("“%(name)s” has no model that writes replies.") % {"name": provider})
    with write_transaction():
        # Locked first, so that two people choosing at once take turns instead of breaking the constraint.
        list(Provider.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))
        Provider.objects.filter(is_default=True).update(is_default=False)
        Provider.objects.filter(pk=provider.pk).update(is_default=True)


@prepared
def _default() -> QuerySet[Provider]:
    return Provider.objects.with_chat_model()[:1]
