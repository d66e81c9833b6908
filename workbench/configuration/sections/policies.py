from typing import Any

from guardrails.guards import GUARDS
from guardrails.models import Policy
from guardrails.rules import Mode
from workbench.configuration.keys import Key, choice_parser, parse_mapping
from workbench.configuration.problems import Place
from workbench.configuration.sections.base import Section


def _parse_modes(raw: Any, place: Place) -> dict[str, str]:
    mode = Key(choice_parser(list(Mode)), Mode.ENFORCE)
    modes = parse_mapping(raw, dict.fromkeys(GUARDS, mode), place)
    return {guard: mode for guard, mode in modes.items() if mode != Mode.ENFORCE}


class Policies(Section[Policy]):
    name = "policies"
    model = Policy
    own_field_keys = {"modes": Key(_parse_modes, {})}
