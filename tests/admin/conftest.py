import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client


@pytest.fixture
def sign_in(desk):
    """A signed-in member of staff who has only the named permissions."""

    def sign_in(*codenames, name=None, **fields):
        user = User.objects.create_user(name or f"staff{User.objects.count()}", is_staff=True, **fields)
        user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def boss(sign_in):
    return sign_in(name="boss", is_superuser=True)
