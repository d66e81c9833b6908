from scenarios.models import Provider
from workbench.configuration.sections.base import Section


class Providers(Section[Provider]):
    """The first one is the default."""

    name = "providers"
    model = Provider

    def rows_to_dump(self) -> list[Provider]:
        default = Provider.objects.first()
        return sorted(super().rows_to_dump(), key=lambda provider: provider != default)

    def finish(self, slugs: list[str]) -> dict[str, str]:
        default = Provider.objects.first()
        if not slugs or default is None or default.slug == slugs[0]:
            return {}
        Provider.objects.filter(is_default=True).update(is_default=False)
        Provider.objects.filter(slug=slugs[0]).update(is_default=True)
        return {slugs[0]: f'the default, in place of "{default.slug}"'}
