import re
import smtplib

import pytest
from django.contrib.auth.models import User
from django.core.mail.backends.locmem import EmailBackend
from django.test import Client
from django.urls import reverse

from plumbing.admin.display import list_url, page_url
from plumbing.jobs.queue import run_due_jobs
from tests.workbench.accounts.steps import (
    choose_password,
    code_of,
    enrol,
    give_code,
    give_password,
    is_signed_in,
    open_link,
)
from tests.workbench.admin.pages import submit, words
from workbench.models.account import LinkRequest

pytestmark = pytest.mark.one_database

NEW_PASSWORD, FORGOT = "green-lantern-41", "/admin/forgot-password/"
RUI = {"username": "rui", "roles": ["Attendant"], "reach": "all", "email": "rui@hotel.example"}


def help_url(user):
    return reverse("workbench:help-to-sign-in", args=[user.pk])


def link_for(user, by):
    return by.post(help_url(user), {"link": "copy"}, headers={"Host": "localhost"}).context["url"]


def link_in(message):
    return re.search(r"http\S+", message.body)[0]


def works(link):
    return "new_password1" in open_link(Client(), link).text


def refuse_mail(monkeypatch):
    def refuse(self, messages):
        raise smtplib.SMTPServerDisconnected

    monkeypatch.setattr(EmailBackend, "send_messages", refuse)


def test_an_invitation_is_shown_once_outlives_previews_and_works_once(owner, caplog):
    link = submit(owner, list_url(User, "add"), **RUI).context["url"]
    rui, browser = User.objects.get(username="rui"), Client()
    assert not rui.has_usable_password()
    assert (Client().get(link).status_code, works(link)) == (200, True)
    assert "too common" in words(choose_password(browser, link, "password"))
    choose_password(browser, link, NEW_PASSWORD)
    assert is_signed_in(browser)
    assert "has been used" in words(choose_password(Client(), link, "another-one-99"))
    assert is_signed_in(give_password(name="rui", password=NEW_PASSWORD))
    history = words(owner.get(page_url(rui, "history")))
    assert ("link to copy" in history, "through a link" in history) == (True, True)
    assert link.partition("#")[2] not in history + caplog.text
    assert "already exists" in words(submit(owner, list_url(User, "add"), **{**RUI, "username": "RUI"}))


def test_an_invitation_is_emailed_and_shown_only_if_that_fails(owner, mail, monkeypatch):
    page = submit(owner, list_url(User, "add"), **RUI)
    assert (mail[0].to, works(link_in(mail[0])), link_in(mail[0]) in page.text) == ([RUI["email"]], True, False)
    refuse_mail(monkeypatch)
    page = submit(owner, list_url(User, "add"), **{**RUI, "username": "ana"})
    assert "mail server did not answer" in words(page)
    assert works(page.context["url"])


@pytest.mark.parametrize("cause", ["a newer link", "time", "a password", "an address", "deactivation"])
def test_what_kills_a_link(owner, rita, clock, cause):
    link = link_for(rita.user, owner)
    assert (link.startswith("http://testserver/admin/"), works(link)) == (True, True)
    if cause == "a newer link":
        assert works(link_for(rita.user, owner))
    elif cause == "time":
        clock.shift(3 * 86400 + 1)
    elif cause == "a password":
        rita.user.set_password(NEW_PASSWORD)
        rita.user.save(update_fields=["password"])
    else:
        there = {"email": "new@hotel.example"} if cause == "an address" else {"is_active": ""}
        submit(owner, page_url(rita.user), **there)
        submit(owner, page_url(rita.user), email=rita.user.email, is_active="on")
    assert not works(link)


@pytest.mark.parametrize("token", ["", "1", "1-x", "1-a-b-c", "9" * 30 + "-a-b", "1-\x00", "١-a-b"])
def test_a_broken_link_is_refused(owner, rita, token):
    link_for(rita.user, owner)
    assert "Ask for another" in words(Client().post("/admin/choose-password/", {"token": token}))


def test_a_link_ends_sessions_and_never_skips_the_second_factor(owner, rita):
    seed, recovery = enrol(rita)
    phone = give_password()
    give_code(phone, recovery[0], trust="on")
    assert choose_password(phone, link_for(rita.user, owner), NEW_PASSWORD).url == "/admin/login/code/"
    assert (is_signed_in(rita), is_signed_in(phone)) == (False, False)
    give_code(phone, code_of(seed))
    assert is_signed_in(phone)


def test_nobody_gets_into_an_account_with_more_rights(rita, sign_in):
    lesser = sign_in("administer", "change_user", "add_user")
    assert "cannot give a role" in words(submit(lesser, list_url(User, "add"), **RUI))
    enrol(rita)
    assert [lesser.post(help_url(rita.user), {name: "copy"}).status_code for name in ("link", "reset")] == [403, 403]
    submit(lesser, page_url(rita.user), first_name="Rita", email="mine@elsewhere.example")
    assert User.objects.get(first_name="Rita").email == "rita@hotel.example"


def test_forgot_my_password_answers_alike_for_everyone_and_sends_by_a_job(owner, rita, mail, clock):
    def ask(name):
        page = Client().post(FORGOT, {"name": name}, follow=True)
        return page.status_code, page.status_code == 200 and words(page)

    assert len({ask(name) for name in ("nobody", "owner", "RITA@hotel.example")}) == 1
    assert not mail
    run_due_jobs()
    [message] = mail
    assert (message.to, works(link_in(message)), LinkRequest.objects.count()) == ([rita.user.email], True, 0)
    clock.shift(3601)
    assert not works(link_in(message))
    for name in ("rita", "nobody"):
        assert [ask(name)[0] for _ in range(4)] == [200, 200, 200, 429]
    assert [ask(f"name {number}")[0] for number in range(5)] == [200] * 4 + [429]


def test_a_requested_link_waits_for_the_mail_server(rita, mail, clock, monkeypatch):
    Client().post(FORGOT, {"name": "rita"})
    with monkeypatch.context() as outage:
        refuse_mail(outage)
        run_due_jobs()
    clock.shift(121)
    run_due_jobs()
    assert works(link_in(mail[0]))


def test_with_no_mail_server_the_page_says_what_to_do(rita):
    assert "Ask an administrator for a link" in words(Client().post(FORGOT, {"name": "rita"}))
    assert not LinkRequest.objects.exists()
