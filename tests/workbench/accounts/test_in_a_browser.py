import pytest
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from plumbing.admin.display import page_url
from tests.workbench.accounts.steps import PASSWORD, code_of, enrol

pytestmark = [pytest.mark.browser, pytest.mark.one_database]


def test_a_link_then_a_code_and_later_both_again_over_a_form(live_server, open_page, settings, owner, sign_in):
    settings.PUBLIC_URL = live_server.url
    seed, recovery = enrol(owner)
    colleague = sign_in(roles=["Administrator"])
    link = colleague.post(reverse("workbench:help-to-sign-in", args=[owner.user.pk]), {"link": "copy"}).context["url"]
    page, sent = open_page("about:blank", base_url=live_server.url), []
    page.on("request", lambda request: sent.append(request.url.partition("#")[0] + request.headers.get("referer", "")))
    page.goto(link, wait_until="commit")
    page.locator("[name=new_password1]").fill(PASSWORD)
    page.locator("[name=new_password2]").fill(PASSWORD)
    assert link.partition("#")[2] not in page.url + "".join(sent)
    page.get_by_role("button", name="Save and sign in").click()
    page.get_by_label("Do not ask on this device").uncheck()
    page.locator("[name=code]").fill(code_of(seed))
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(lambda url: "/login/" not in url, wait_until="commit")

    page.goto(page_url(owner.user))
    page.locator("[name=first_name]").fill("Bia")
    Session.objects.all().delete()
    page.locator("[name=_save]").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator("[name=code]")).to_be_hidden()
    for name, text in [("password", PASSWORD), ("code", code_of(seed))]:
        dialog.locator(f"[name={name}]").fill(text)
        dialog.get_by_role("button", name="Sign in and continue").click()
    expect(dialog.get_by_role("alert")).to_contain_text("has been used already")
    dialog.locator("[name=code]").fill(recovery[0])
    dialog.get_by_role("button", name="Sign in and continue").click()
    page.wait_for_url("/admin/auth/user/")
    assert User.objects.get(username="owner").first_name == "Bia"
