from scenarios.models import Provider
from scenarios.providers import make_default
from workbench.configuration.keys import SECRET_HEADERS
from workbench.configuration.sections.base import Section
from workbench.models import LoadedEntry

_LOADED_DEFAULT = "default provider"


class Providers(Section[Provider]):
    """The first one is the default."""

    name = "providers"
    model = Provider
    own_field_keys = {"secret_headers": SECRET_HEADERS}

    def rows_to_dump(self) -> list[Provider]:
        default = Provider.objects.first()
        return sorted(super().rows_to_dump(), key=lambda provider: provider != default)

    def order_at_risk(self, slugs: list[str]) -> str:
        chosen = Provider.objects.filter(is_default=True).exclude(slug=slugs[0]).first()
        if chosen is None or LoadedEntry.objects.filter(section=_LOADED_DEFAULT, slug=chosen.slug).exists():
            return ""
        return f'Staff made "{chosen.slug}" the default, and the file has "{slugs[0]}" first.'

    def apply_order(self, slugs: list[str]) -> dict[str, str]:
        if not LoadedEntry.objects.filter(section=_LOADED_DEFAULT, slug=slugs[0]).exists():
            LoadedEntry.objects.update_or_create(section=_LOADED_DEFAULT, defaults={"slug": slugs[0]})
        default = Provider.objects.all()[0]
        if default.slug == slugs[0]:
            return {}
        make_default(Provider.objects.get(slug=slugs[0]))
        return {slugs[0]: f'the default, in place of "{default.slug}"'}
