from collections.abc import Iterable

from conversations.channels import CHANNELS
from conversations.models import Inbox
from scenarios.models import Scenario
from workbench.configuration.keys import Values
from workbench.configuration.problems import Place
from workbench.configuration.sections.base import Section


class Inboxes(Section[Inbox]):
    name = "inboxes"
    model = Inbox

    def validate(self, row: Inbox, values: Values, place: Place) -> Values:
        row.chosen_scenarios = Scenario.objects.filter(slug__in=values.get("scenarios", []))
        return super().validate(row, values, place)

    def needed_fields(self, values: Values) -> Iterable[str]:
        return CHANNELS[values["channel"]].required_fields if "channel" in values else ()
