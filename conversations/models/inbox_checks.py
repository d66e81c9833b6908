"""Validators for the fields of an inbox."""

import re
import zoneinfo
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils.translation import gettext

from scenarios.models import Scenario
from scenarios.variables import as_placeholder, missing_variables, variable_mistakes

_ORIGIN = re.compile(r"https?://(\*\.)?[A-Za-z0-9.-]+(:[0-9]+)?/?")


def validate_time_zone(name: str) -> None:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise ValidationError(gettext("Enter a time zone such as America/Sao_Paulo."), code="invalid") from None


def validate_origins(origins: list[str]) -> None:
    for origin in origins:
        if not _ORIGIN.fullmatch(origin):
            message = gettext("“%(origin)s” is not a site's address, such as https://www.example.com.")
            raise ValidationError(message, code="invalid", params={"origin": origin})


def variable_problems(
    variables: dict[str, str], house_rules: str, scenario_ids: list[int], experiments: QuerySet[Any] | None
) -> Iterator[str]:
    for mistake in variable_mistakes(house_rules, variables):
        yield gettext("In the house rules: %(mistake)s") % {"mistake": mistake}
    used = Scenario.objects.filter(pk__in=scenario_ids)
    message = gettext(
        "The scenario “%(scenario)s” uses %(variable)s, so this inbox's variables need a line “%(name)s = …”."
    )
    texts = list(used.values_list("name", "instructions", "live_version__instructions"))
    if experiments is not None:  # Their arms are frozen, so they may be neither the draft nor what is live.
        texts += experiments.values_list("scenario_a__name", "version_a__instructions", "version_b__instructions")
    missing = (
        (scenario, name)
        for scenario, one, other in texts
        for name in missing_variables(f"{other or ''}\n{one}", variables)
    )
    for scenario, name in dict.fromkeys(missing):
        yield message % {"scenario": scenario, "variable": as_placeholder(name), "name": name}
