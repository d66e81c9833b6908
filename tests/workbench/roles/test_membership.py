"""The roles themselves, and giving them to people."""

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.core.management.sql import emit_post_migrate_signal
from django.test import Client
from django.urls import reverse

from conversations.models import Conversation, Inbox
from plumbing.access import allowed_inbox_ids
from plumbing.admin.display import list_url, page_url
from plumbing.models import ApiKey
from scenarios.models import Scenario
from tests.workbench.accounts.steps import choose_password
from tests.workbench.admin.pages import press, read, submit, words
from workbench.roles.definitions import ROLES
from workbench.roles.membership import role_names

pytestmark = pytest.mark.one_database

PASSWORD = "quiet-harbour-77"
NEW = {"username": "rita"}


def access_of(username):
    user = User.objects.get(username=username)
    return role_names(user), allowed_inbox_ids(user)


def password_url(user):
    return reverse("workbench:help-to-sign-in", args=[user.pk])


@pytest.mark.both_databases
def test_every_migrate_puts_the_roles_right(db):
    def permissions(role):
        rows = Permission.objects.filter(group__name=role).values_list("content_type__app_label", "codename")
        return {".".join(row) for row in rows}

    Group.objects.get(name="Editor").delete()
    Permission.objects.get(codename="publish_scenario").delete()  # As it is before the release that brings it.
    Group.objects.get(name="Attendant").permissions.add(Permission.objects.get(codename="administer"))
    emit_post_migrate_signal(verbosity=0, interactive=False, db="default")

    for name in ("Attendant", "Editor", "Publisher"):
        assert permissions(name) == ROLES[name].permissions & permissions("Administrator")
    assert "scenarios.publish_scenario" in permissions("Publisher")
    assert len(permissions("Administrator")) == Permission.objects.count()


def test_a_new_person_gets_roles_and_inboxes_on_one_form(hotel, boss, north):
    form = words(boss.get(list_url(User, "add"), headers={"Accept-Language": "pt-BR"}))
    assert "AtendenteResponde" in form
    assert "Tick at least one role" in words(submit(boss, list_url(User, "add"), **NEW))
    chosen = {"roles": ["Attendant", "Editor"], "reach": "some"}
    assert "Tick at least one inbox" in words(submit(boss, list_url(User, "add"), **NEW, **chosen))
    page = submit(boss, list_url(User, "add"), **NEW, **chosen, inboxes=[hotel.inbox.pk])
    assert "Attendant, Editor Hotel Mirante Invited" in words(boss.get(list_url(User)))

    rita = Client()
    choose_password(rita, page.context["url"], PASSWORD)
    assert [rita.get(list_url(model)).status_code for model in (Conversation, Scenario, User)] == [200, 200, 403]

    submit(boss, page_url(User.objects.get(username="rita")), first_name="Rita Lima")
    assert access_of("rita") == (["Attendant", "Editor"], {hotel.inbox.pk})
    submit(boss, page_url(User.objects.get(first_name="Rita Lima")), reach="all", roles=["Publisher"])
    assert access_of("rita") == (["Publisher"], None)
    assert User.objects.get(username="rita").check_password(PASSWORD)


def test_losing_ones_last_inbox_opens_no_other(hotel, boss, sign_in, north):
    rita = sign_in(name="rita", roles=["Attendant"], inboxes=[hotel.inbox])
    press(boss, hotel.inbox, "delete", post="yes")
    assert "You have no inbox" in words(rita.get("/admin/"))
    assert "northside" not in rita.get(list_url(Conversation)).text
    assert "Tick at least one inbox" in words(submit(boss, page_url(rita.user)))


@pytest.mark.both_databases
def test_nobody_changes_their_own_access_so_an_administrator_always_remains(hotel, boss, sign_in):
    submit(boss, page_url(boss.user), first_name="Bia", roles=["Attendant"], reach="some", is_active="")
    assert boss.post(page_url(boss.user, "delete"), {"post": "yes"}).status_code == 403
    bia = User.objects.get(first_name="Bia", is_active=True, is_superuser=True)

    other = sign_in(name="other", roles=["Administrator"])
    submit(other, page_url(bia), reach="some", inboxes=[hotel.inbox.pk])
    assert access_of("boss") == (["Administrator"], {hotel.inbox.pk})

    # Stands for a request that began just before its sender stopped being an administrator.
    late = sign_in("administer", "change_user", "delete_user")
    assert "last administrator" in words(submit(late, page_url(other.user), roles=["Editor"]))
    assert "last administrator" in words(press(late, other.user, "delete", post="yes"))
    assert access_of("other") == (["Administrator"], None)


def test_a_limited_administrator_hands_out_no_more_than_they_have(hotel, boss, sign_in, north):
    own, other = hotel.inbox, north[Inbox]
    manager = sign_in(name="manager", roles=["Administrator"], inboxes=[own])
    wider = [boss.user, sign_in(roles=["Attendant"]).user, sign_in(inboxes=[own, other]).user, north[User]]
    for user in wider:
        assert manager.post(password_url(user), {"link": "copy"}).status_code == 404
    assert list(manager.get(list_url(User)).context["cl"].result_list) == [manager.user]

    asked = {"roles": ["Administrator"], "reach": "all", "is_superuser": "on"}
    submit(manager, page_url(manager.user), **asked, inboxes=[own.pk, other.pk])
    assert "valid choice" in words(submit(manager, list_url(User, "add"), **NEW, **asked, inboxes=[other.pk]))
    submit(manager, list_url(User, "add"), **NEW, **asked, inboxes=[own.pk])
    assert access_of("rita") == access_of("manager") == (["Administrator"], {own.pk})


def test_a_business_adds_its_own_role_but_cannot_change_the_standard_ones(boss, sign_in):
    editor = Group.objects.get(name="Editor")
    assert "Changes nothing that customers see" in read(boss, editor)
    assert [press(boss, editor, view, name="x", post="yes").status_code for view in ("change", "delete")] == [403, 403]

    form = boss.get(list_url(Group, "add")).context["adminform"].form
    offered = {label: value.value for value, label in form.fields["permissions"].choices}
    assert not [label for label in offered if label.startswith(("Users", "API keys", "Agents"))]
    submit(boss, list_url(Group, "add"), name="Auditor", permissions=[offered["Conversations: see"]])
    assert sign_in(roles=["Auditor"]).get(list_url(Conversation)).status_code == 200

    presumptuous = sign_in("change_user", "add_apikey")
    assert [presumptuous.get(url).status_code for url in (list_url(User), list_url(ApiKey, "add"))] == [403, 403]
