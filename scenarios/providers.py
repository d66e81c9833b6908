from plumbing.database import write_transaction
from scenarios.models import Provider


def make_default(provider: Provider) -> None:
    with write_transaction():
        # Locked first, so that two people choosing at once take turns instead of breaking the constraint.
        list(Provider.objects.select_for_update(no_key=True).order_by("pk").values_list("pk"))
        Provider.objects.filter(is_default=True).update(is_default=False)
        Provider.objects.filter(pk=provider.pk).update(is_default=True)
