from collections.abc import Iterable

from conversations.channels import CHANNELS
from conversations.models import Inbox
from workbench.configuration.keys import Values
from workbench.configuration.sections.base import Section


class Inboxes(Section[Inbox]):
    name = "inboxes"
    model = Inbox

    def needed_fields(self, values: Values) -> Iterable[str]:
        return CHANNELS[values["channel"]].required_fields if "channel" in values else ()
