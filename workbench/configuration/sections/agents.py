"""The sections for model providers and for the agents that use them."""

from collections.abc import Iterable

from conversations.agents import AGENT_KINDS
from conversations.models import Agent
from scenarios.llm.providers import default_provider, make_default
from scenarios.models import Provider
from workbench.configuration.keys import SECRET_HEADERS, Values
from workbench.configuration.sections.base import Section
from workbench.models import LoadedEntry

_LOADED_DEFAULT = "default provider"


class Providers(Section[Provider]):
    """The first one with a chat model is the default."""

    name = "providers"
    model = Provider
    own_field_keys = {"secret_headers": SECRET_HEADERS}

    def rows_to_dump(self) -> list[Provider]:
        default = default_provider()
        return sorted(super().rows_to_dump(), key=lambda provider: provider != default)

    def order_at_risk(self, slugs: list[str]) -> str:
        if not (wanted := _first_with_a_model(slugs)):
            return ""
        chosen = Provider.objects.with_chat_model().filter(is_default=True).exclude(pk=wanted.pk).first()
        if chosen is None or LoadedEntry.objects.filter(section=_LOADED_DEFAULT, slug=chosen.slug).exists():
            return ""
        return f'Staff made "{chosen.slug}" the default, and the file has "{wanted.slug}" first.'

    def apply_order(self, slugs: list[str]) -> dict[str, str]:
        wanted, default = _first_with_a_model(slugs), default_provider()
        if not (wanted and default):
            return {}
        if not LoadedEntry.objects.filter(section=_LOADED_DEFAULT, slug=wanted.slug).exists():
            LoadedEntry.objects.update_or_create(section=_LOADED_DEFAULT, defaults={"slug": wanted.slug})
        if default == wanted:
            return {}
        make_default(wanted)
        return {wanted.slug: f'the default, in place of "{default.slug}"'}


def _first_with_a_model(slugs: list[str]) -> Provider | None:
    able = Provider.objects.with_chat_model().in_bulk(slugs, field_name="slug")
    return next((able[slug] for slug in slugs if slug in able), None)


class Agents(Section[Agent]):
    name = "agents"
    model = Agent

    def needed_fields(self, values: Values) -> Iterable[str]:
        return AGENT_KINDS[values["kind"]].required_fields if "kind" in values else ()
