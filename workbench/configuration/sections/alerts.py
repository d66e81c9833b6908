from collections.abc import Collection, Iterable
from datetime import datetime

from conversations.models import Inbox
from workbench.alerts.recipients import start_alerting
from workbench.configuration.keys import Key, Values, parse_boolean, parse_slugs
from workbench.configuration.problems import Place
from workbench.configuration.sections.base import Section
from workbench.models.alert import AlertRecipient, every_topic


class AlertRecipients(Section[AlertRecipient]):
    """Leaving `inboxes` out means every inbox, and `[]` means none."""

    name = "alert_recipients"
    model = AlertRecipient
    own_field_keys = {
        "topics": Key(parse_slugs, every_topic()),
        "inboxes": Key(parse_slugs, None, refers_to=Inbox),
        # Kept, so that a file written for 0.1.0 does not switch it on.
        "weekly_summary": Key(parse_boolean, True, is_kept=True),
    }

    def read(self, row: AlertRecipient) -> Values:
        return super().read(row) | ({"inboxes": None} if row.has_every_inbox else {})

    def needed_fields(self, values: Values) -> Iterable[str]:
        return AlertRecipient.REQUIRED_FIELDS.get(values.get("kind", ""), ())

    def validate(self, row: AlertRecipient, values: Values, place: Place) -> Values:
        row.has_every_inbox = values.get("inboxes") is None
        return super().validate(row, values, place)

    def save(self, row: AlertRecipient, values: Values, changed: Collection[str], *, now: datetime) -> None:
        super().save(row, values | {"inboxes": values["inboxes"] or []}, changed, now=now)
        start_alerting(row, now=now)
