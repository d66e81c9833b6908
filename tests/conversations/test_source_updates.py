import pytest
from django.urls import reverse
from django.utils import timezone

from benchmarks.stage.stand_in import Answer
from conversations.alarms import alarms_affecting
from conversations.models import Alarm
from scenarios.knowledge.changes import undo_change
from scenarios.knowledge.editing import delete_knowledge, set_keep_in_step
from scenarios.models import Article, KnowledgeChange, KnowledgeSource
from tests.scenarios.knowledge.helpers import confirm
from tests.support.sites import csv_file, html

pytestmark = pytest.mark.usefixtures("parse_in_process")

DAY = 24 * 3600 + 60
FAQ = "Question,Answer\nSauna?,It costs $30.\nDogs?,They are welcome.\nPool?,It opens at 9.\n"


def keep(hotel, url):
    hotel.configure(language="en")
    hotel.api("knowledge/hotel/imports", {"url": url, "keep_in_step": True})
    hotel.wait()
    return KnowledgeSource.objects.in_use().get()


@pytest.fixture
def source(hotel, site):
    site.pages = {"/faq.csv": csv_file(FAQ)}
    return keep(hotel, f"{site.url}/faq.csv")


def answer(question):
    return Article.objects.get(question=question).answer


def alarms():
    return list(Alarm.objects.filter(cleared_at=None).values_list("detail", flat=True))


def test_a_source_is_read_once_a_day_and_only_a_change_makes_history(hotel, site, source):
    hotel.wait(2 * DAY)
    assert (len(site.requests), KnowledgeChange.objects.count()) == (3, 1)
    site.pages["/faq.csv"] = csv_file(FAQ.replace("$30", "$35"))
    hotel.skip(9 * DAY)
    hotel.wait()
    assert (len(site.requests), KnowledgeChange.objects.count(), answer("Sauna?")) == (4, 2, "It costs $35.")


def test_staffs_edits_are_kept(hotel, site, source):
    Article.objects.filter(question="Sauna?").update(answer="It is closed.")
    site.pages["/faq.csv"] = csv_file(FAQ.replace("$30", "$35"))
    hotel.wait(DAY)
    assert KnowledgeChange.objects.count() == 1
    site.pages["/faq.csv"] = csv_file(FAQ.replace("$30", "$35").replace("9", "8"))
    hotel.wait(DAY)
    assert (answer("Sauna?"), answer("Pool?")) == ("It is closed.", "It opens at 8.")


def test_an_undo_stands_until_the_source_changes(hotel, site, source):
    site.pages["/faq.csv"] = csv_file(FAQ.replace("$30", "$3"))
    hotel.wait(DAY)
    undo_change(KnowledgeChange.objects.first().pk, author=None, now=timezone.now())
    hotel.wait(2 * DAY)
    assert answer("Sauna?") == "It costs $30."
    site.pages["/faq.csv"] = csv_file(FAQ.replace("$30", "$33"))
    hotel.wait(DAY)
    assert answer("Sauna?") == "It costs $33."


@pytest.mark.parametrize(
    ("fetched", "cause"),
    [
        (Answer(503), "an error (503)"),
        (csv_file(""), "faq.csv: "),
        (csv_file("Question,Answer\nSauna?,It costs $35.\n"), "More than half"),
        (html("Sign in", "Type your password."), "not the file"),
    ],
)
def test_a_bad_fetch_changes_nothing_and_raises_an_alarm_that_clears_itself(hotel, site, source, fetched, cause):
    site.pages["/faq.csv"] = fetched
    hotel.wait(DAY)
    assert KnowledgeChange.objects.count() == 1
    assert cause in alarms_affecting([hotel.inbox.pk]).get().detail
    assert not alarms_affecting([]).exists()
    site.pages["/faq.csv"] = csv_file(FAQ)
    hotel.wait(DAY)
    assert alarms() == []


def test_a_page_that_fails_holds_the_update_but_a_link_that_never_worked_does_not(hotel, site):
    site.pages = {"/": html("Spa", "We open at 9.", "/sauna", "/broken"), "/sauna": html("Sauna", "$30 each.")}
    keep(hotel, site.url)
    site.pages["/"] = html("Spa", "We open at 8.", "/sauna", "/broken")
    hotel.wait(DAY)
    assert (answer("Spa"), alarms()) == ("We open at 8.", [])
    site.pages = {"/": html("Spa", "We open at 7.", "/sauna")}
    hotel.wait(DAY)
    assert (answer("Spa"), answer("Sauna")) == ("We open at 8.", "$30 each.")
    assert "/sauna was not read" in alarms()[0]


@pytest.mark.parametrize(
    "stop",
    [
        lambda source, **who: set_keep_in_step(source, False, **who),
        delete_knowledge,
        lambda source, **who: delete_knowledge(source.knowledge_base, **who),
    ],
)
def test_stopping_ends_the_fetches_and_the_alarm_and_undoing_that_resumes_them(hotel, site, source, stop):
    site.pages = {}
    hotel.wait(DAY)
    change = stop(source, author=None, now=timezone.now())
    hotel.wait(3 * DAY)
    assert (len(site.requests), alarms()) == (2, [])
    site.pages["/faq.csv"] = csv_file(FAQ.replace("$30", "$35"))
    undo_change(change.pk, author=None, now=timezone.now())
    hotel.wait()
    assert (answer("Sauna?"), alarms()) == ("It costs $35.", [])


def test_the_banner_leads_whoever_may_import_to_the_preview_and_accepting_clears_it(hotel, site, source, sign_in):
    site.pages["/faq.csv"] = csv_file("Question,Answer\nSauna?,It costs $35.\n")
    hotel.wait(DAY)
    button = reverse("admin:scenarios_knowledgebase_change_source", args=[source.pk])
    assert button not in sign_in(inboxes=[hotel.inbox]).get("/admin/", follow=True).text
    staff = sign_in("add_article", "change_article", "delete_article", "view_article", inboxes=[hotel.inbox])
    banner = staff.get("/admin/", follow=True).text
    assert "More than half" in banner
    assert f'formaction="{button}"' in banner
    preview = staff.post(button, {"action": "refresh"}).url
    hotel.wait()
    confirm(staff, staff.get(preview))
    hotel.wait(DAY)
    assert (answer("Sauna?"), source.article_set.count(), alarms()) == ("It costs $35.", 1, [])
