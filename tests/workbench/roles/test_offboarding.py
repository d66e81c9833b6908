"""Someone who loses access keeps neither a session nor a customer."""

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.utils import timezone

from conversations.engine.ownership import take
from conversations.models import Inbox
from plumbing.admin.display import page_url
from tests.workbench.admin.pages import press, submit, words

REQUEUED = "rita had 1 conversation, which is now waiting for someone else."


@pytest.fixture
def rita(sign_in):
    return sign_in(name="rita", roles=["Attendant"])


@pytest.fixture
def held(hotel, rita):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    take(chat.row.pk, now=timezone.now(), by=rita.user)
    return chat


def test_switching_someone_off_and_on_does_not_revive_their_sessions(boss, rita):
    submit(boss, page_url(rita.user), first_name="Rita")
    assert rita.get("/admin/", follow=True).wsgi_request.user == rita.user
    submit(boss, page_url(rita.user), is_active="")
    submit(boss, page_url(rita.user), is_active="on")
    assert User.objects.get(username="rita").is_active
    assert rita.get("/admin/", follow=True).wsgi_request.user.is_anonymous


def test_nor_those_of_someone_whom_an_earlier_release_switched_off(boss, rita):
    User.objects.filter(username="rita").update(is_active=False)
    submit(boss, page_url(rita.user), is_active="on")
    assert rita.get("/admin/", follow=True).wsgi_request.user.is_anonymous


@pytest.mark.parametrize("loss", ["switched off", "role", "inbox", "deleted"])
def test_their_conversations_go_back_to_the_queue(hotel, boss, rita, held, north, loss):
    assert "waiting for someone else" not in words(submit(boss, page_url(rita.user)))
    assert held.row.assignee == rita.user
    changes = {
        "switched off": {"is_active": ""},
        "role": {"roles": ["Editor"]},
        "inbox": {"reach": "some", "inboxes": [north[Inbox].pk]},
    }
    if loss == "deleted":
        page = press(boss, rita.user, "delete", post="yes")
    else:
        page = submit(boss, page_url(rita.user), **changes[loss])
    hotel.wait()
    assert REQUEUED in words(page)
    assert (held.status, held.row.assignee) == (("triage", "assignee_left"), None)
    assert len(held.heard("system")) == 1


@pytest.mark.parametrize("is_deleted", [False, True])
def test_so_do_they_when_a_role_stops_allowing_them(boss, rita, held, is_deleted):
    role = Group.objects.create(name="Night")
    role.permissions.set(Permission.objects.filter(codename="change_conversation"))
    rita.user.groups.set([role])
    page = press(boss, role, "delete", post="yes") if is_deleted else submit(boss, page_url(role), permissions=[])
    assert REQUEUED in words(page)
    assert held.status == ("triage", "assignee_left")
