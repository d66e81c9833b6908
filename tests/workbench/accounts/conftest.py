import pytest
from django.contrib.auth.models import Group, User

from tests.workbench.accounts.steps import PASSWORD, give_password


@pytest.fixture
def rita(db, clock):
    """An attendant's browser, signed in with her password."""
    user = User.objects.create_user("rita", "rita@hotel.example", PASSWORD, is_staff=True)
    user.groups.add(Group.objects.get(name="Attendant"))
    browser = give_password()
    browser.user = user
    return browser


@pytest.fixture
def owner(db, clock):
    user = User.objects.create_superuser("owner", password=PASSWORD)
    browser = give_password(name="owner")
    browser.user = user
    return browser


@pytest.fixture
def mail(settings, mailoutbox):
    settings.EMAIL_HOST = "mail.example"  # Django's test backend keeps the messages, and connects to nothing.
    return mailoutbox
