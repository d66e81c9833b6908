"""The three pages that follow work on the server with htmx."""

import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from plumbing.jobs.workers import announce_worker
from scenarios.models import Scenario
from workbench.models.rehearsal import Rehearsal

pytestmark = pytest.mark.browser


@pytest.fixture
def visit(hotel, boss, live_server, open_page):
    announce_worker(now=timezone.now())
    page = open_page("about:blank")
    page.clock.install()
    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])

    def visit(name, row):
        page.goto(live_server.url + reverse(name, args=[row.pk]))
        return page

    return visit


@pytest.fixture
def publish_page(hotel, visit):
    Scenario.objects.filter(slug="booking").update(instructions="Texto novo.")
    Rehearsal.objects.create(slug="r", name="Wanting a person", inbox=hotel.inbox, messages=["falar com um atendente"])
    return visit("workbench:publish", Scenario.objects.get(slug="booking"))


def test_a_run_is_followed_through_an_outage_to_its_end(hotel, publish_page):
    page, warning = publish_page, publish_page.get_by_text("The results cannot be updated")
    expect(page.get_by_role("button", name="Publish anyway", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Rehearse again")).to_be_hidden()
    page.locator(".r-result summary").click()  # A lone result starts open.
    page.route("**/progress/", lambda route: route.abort())
    expect(warning).to_be_visible()
    page.unroute("**/progress/")
    expect(warning).to_be_hidden()
    expect(page.locator(".r-result")).not_to_have_attribute("open", "")

    hotel.wait(60)
    expect(page.get_by_role("button", name="Publish", exact=True)).to_be_visible()
    expect(page.get_by_role("button", name="Rehearse again")).to_be_visible()
    expect(page.locator(".r-result")).to_contain_text("Passed")

    page.evaluate("document.addEventListener('htmx:beforeRequest', () => (window.hasPolled = true))")
    page.clock.run_for(3000)
    assert not page.evaluate("window.hasPolled")


def test_a_run_s_page_says_when_the_session_has_ended(publish_page):
    title = publish_page.title()
    Session.objects.all().delete()

    expect(publish_page.get_by_text("The results cannot be updated")).to_be_visible()
    assert publish_page.title() == title


@pytest.mark.parametrize("is_signed_out", [False, True])
def test_suggestions_start_themselves_and_outlive_an_outage(hotel, visit, is_signed_out):
    page = visit("workbench:suggest", Scenario.objects.get(slug="booking"))
    expect(page.get_by_text("Getting started")).to_be_visible()
    page.route("**/progress/", lambda route: route.fulfill(status=502))
    expect(page.get_by_text("The connection was lost")).to_be_visible()
    expect(page.get_by_text("Getting started")).to_be_hidden()
    page.unroute("**/progress/")
    expect(page.get_by_text("Getting started")).to_be_visible()

    Session.objects.all().delete() if is_signed_out else hotel.wait()
    expect(page.get_by_role("button", name="Log in" if is_signed_out else "Suggest again")).to_be_visible()


def test_a_connection_test_follows_its_trial_and_can_be_run_again(hotel, visit):
    agent = hotel.inbox.agent
    type(agent).objects.filter(pk=agent.pk).update(kind="faq")
    page = visit("workbench:test-agent", agent)
    again, verdict = page.get_by_role("button", name="Test again"), page.locator("#verdict .r-banner")
    counts = []
    for _run in range(2):
        expect(page.get_by_text("Waiting for the agent")).to_be_visible()
        expect(again).to_be_disabled()
        hotel.wait()
        expect(verdict).to_be_visible()
        expect(page.get_by_role("progressbar")).to_be_hidden()
        counts.append(page.locator("[data-level]").count())
        again.click()
    assert counts[0] == counts[1] > 0

    expect(page.get_by_text("Waiting for the agent")).to_be_visible()
    Session.objects.all().delete()
    expect(page.get_by_text("The test was cut short")).to_be_visible()
    expect(again).to_be_enabled()
