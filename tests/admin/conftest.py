import pytest
from django.contrib.auth.models import Group, Permission, User
from django.test import Client

from conversations.models import InboxLimit


@pytest.fixture
def sign_in(desk):
    """A signed-in member of staff who has only the named permissions and roles, and perhaps only some inboxes."""

    def sign_in(*codenames, name=None, roles=(), inboxes=None, **fields):
        user = User.objects.create_user(name or f"staff{User.objects.count()}", is_staff=True, **fields)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        user.groups.set([Group.objects.get(name=role) for role in roles])
        if inboxes is not None:
            InboxLimit.objects.create(user=user).inboxes.set(inboxes)
        client = Client()
        client.force_login(user)
        client.user = user
        return client

    return sign_in


@pytest.fixture
def boss(sign_in):
    return sign_in(name="boss", is_superuser=True)
