from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.contact_details.fields import LONGEST_KEY, LONGEST_TITLE
from conversations.contact_details.kinds import KINDS, LONGEST_VALUE
from conversations.models.conversation import Contact
from conversations.models.message import Message
from plumbing.search.fields import Searchable, SearchableQuerySet, SearchIndex, SearchKeysField


class ContactDetail(Searchable):
    """One field's value for one contact. Whoever saved it, it is never evidence."""

    class Source(models.TextChoices):
        CUSTOMER = "customer", _("Given by the customer")
        STAFF = "staff", _("Entered by staff")
        API = "api", _("Entered by another system")

    contact = models.ForeignKey(Contact, models.CASCADE, related_name="details", db_index=False)
    key = models.CharField(max_length=LONGEST_KEY)
    # The field's, as they were, so that the value can still be shown once the field is removed.
    title = models.CharField(max_length=LONGEST_TITLE)
    kind = models.CharField(max_length=16)
    # Empty once cleared. The row stays, so that the bot does not save the same words again.
    value = models.CharField(max_length=LONGEST_VALUE, blank=True)
    source = models.CharField(max_length=16, choices=Source)
    message = models.ForeignKey(Message, models.CASCADE, null=True, related_name="+")  # In which the customer gave it.
    saved_at = models.DateTimeField()
    search_keys = SearchKeysField(sources=["value"], options={"shortest_number": 4})

    objects = SearchableQuerySet["ContactDetail"].as_manager()

    class Meta:
        ordering = ["pk"]
        base_manager_name = "objects"
        default_permissions = ()  # Those of the contact apply.
        constraints = [models.UniqueConstraint(fields=["contact", "key"], name="contact_detail_unique")]
        indexes = [SearchIndex(fields=["search_keys"], name="contact_detail_search")]

    def __str__(self) -> str:
        return self.title

    @property
    def shown_value(self) -> str:
        return self.value and KINDS[self.kind].show(self.value)

    @property
    def is_from_customer(self) -> bool:
        return self.source == self.Source.CUSTOMER
