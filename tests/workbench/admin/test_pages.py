"""What holds for every page."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from conversations.alarms import raise_alarm
from conversations.api_keys import create_api_key
from conversations.models import Agent, Alarm, Conversation, Inbox
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from plumbing.jobs.workers import announce_worker
from scenarios.models import CustomTool, McpServer, Provider
from tests.support.hotel import make_knowledge, make_scenario
from tests.support.sendables import add_file, add_place
from tests.workbench.admin.pages import press, words
from tests.workbench.experiments.rows import ended_experiment
from workbench.models.alert import AlertRecipient
from workbench.models.rehearsal import Rehearsal
from workbench.models.saved_reply import SavedReply

MARKUP = "<i>x</i>"
MODELS = list(admin.site._registry)
LOOKING = [f"view_{model._meta.model_name}" for model in MODELS]


def add_one_of_everything(hotel, number):
    name = f"{MARKUP}{number}"
    chat = hotel.chat(id=f"x<i>{number}")
    chat.say(name, sender={"id": name, "name": name}, attachments=[{"name": name, "caption": name, name: [name]}])
    chat.tool("add_label", label=name)
    chat.tool("<i>", **{name: name})
    chat.reply(f"Custa R$ 999. {name}")
    chat.reply(f"Não sei. {name}")
    chat.act("events", text=name, data={name: name})
    common = {"slug": f"s{number}", "name": name}
    policy = Policy.objects.create(**common, forbidden_phrases=[name], handoff_notice=name)
    scenario = make_scenario(**common, policy=policy, instructions=name, keywords=[name], examples=[name])
    agent = Agent.objects.create(**common, kind="faq")
    inbox = Inbox.objects.create(**common, channel="webchat", agent=agent, default_scenario=scenario, policy=policy)
    inbox.knowledge.add(make_knowledge(f"k{number}", {name: name}))
    ended_experiment(inbox, scenario, **common, goal="label", goal_label=name)
    Rehearsal.objects.create(**common, inbox=inbox, scenario=scenario, messages=[name], says=[name])
    inbox.knowledge.get().tables.create(name=name, description=name, columns=[name])
    add_file(inbox.knowledge.get(), name, name)
    add_place(inbox.knowledge.get(), name)
    CustomTool.objects.create(**common, description=name, url=hotel.agent.url, parameters=[{"name": name}])
    Provider.objects.create(**common, base_url="http://127.0.0.1/v1", model=name)
    McpServer.objects.create(**common, url=hotel.agent.url)
    failing = {"problem": "refused", "problem_detail": name, "has_every_inbox": False}
    AlertRecipient.objects.create(**common, kind="webhook", **failing).inboxes.add(inbox)
    SavedReply.objects.create(**common, text=name, inbox=inbox)
    create_api_key(name=name)
    raise_alarm(Alarm.Kind.BUG, name, name, now=timezone.now())
    Group.objects.create(name=name)
    User.objects.create(username=f"user{number}", first_name=name)


def every_url():
    yield "/admin/"
    yield "/admin/try-a-reply/"
    for model in MODELS:
        assert model.objects.exists(), model
        yield list_url(model)
        yield from map(page_url, model.objects.all())


@pytest.mark.parametrize("reader", ["boss", pytest.param("onlooker", marks=pytest.mark.one_database)])
def test_every_page_opens_shows_markup_as_text_and_loads_nothing_from_elsewhere(hotel, boss, sign_in, reader):
    add_one_of_everything(hotel, 1)
    client = boss if reader == "boss" else sign_in("administer", *LOOKING)
    for url in every_url():
        page = client.get(url, headers={"Accept-Language": "pt-BR" if reader == "boss" else "en"})
        assert page.status_code == 200, url
        assert "<i>" not in page.text, url
        assert not re.search(r"""<(script|link|img)[^>]+(src|href)=["'](https?:)?//""", page.text), url


@pytest.mark.one_database
def test_no_list_makes_more_queries_for_more_rows(hotel, boss):
    def count_queries():
        counts = {}
        for url in ["/admin/", *map(list_url, MODELS)]:
            with CaptureQueriesContext(connection) as queries:
                boss.get(url)
            counts[url] = len(queries)
        return counts

    add_one_of_everything(hotel, 1)
    few = count_queries()
    for number in (2, 3, 4):
        add_one_of_everything(hotel, number)
    assert count_queries() == few
    assert few.pop("/admin/") <= 27  # Eight for the figures, and four to see what is still to be set up.
    assert few.pop("/admin/conversations/conversation/") <= 17  # One is for the names saved as contact details.
    assert max(few.values()) <= 16


def test_every_search_takes_odd_text(hotel, boss):
    add_one_of_everything(hotel, 1)
    for model in MODELS:
        for text in ('ação "%_', "\x00"):
            assert boss.get(list_url(model), {"q": text}).status_code == 200, model


@pytest.mark.one_database
def test_staff_without_permissions_reach_nothing(hotel, sign_in):
    add_one_of_everything(hotel, 1)
    client = sign_in()
    for url in list(every_url())[1:]:
        assert client.get(url).status_code == 403, url
    assert "no permissions yet" in words(client.get("/admin/"))


@pytest.mark.one_database
def test_every_action_needs_a_post_with_a_token_and_more_than_the_right_to_look(hotel, boss, sign_in):
    add_one_of_everything(hotel, 1)
    onlooker = sign_in("administer", *LOOKING)
    tokenless = Client(enforce_csrf_checks=True)
    tokenless.force_login(User.objects.get(username="boss"))
    urls = [
        page_url(model.objects.first(), action.name)
        for model, model_admin in admin.site._registry.items()
        for action in model_admin.post_actions
    ]
    assert urls
    for url in urls:
        assert boss.get(url).status_code == 405, url
        assert onlooker.post(url).status_code == 403, url
        assert tokenless.post(url).status_code == 403, url
        assert Client().post(url).url.startswith("/admin/login/"), url


def test_the_menu_offers_only_what_may_be_opened_and_counts_who_is_waiting(hotel, sign_in):
    hotel.chat().say("quero falar com um atendente")
    page = words(sign_in("view_conversation").get("/admin/"))
    assert "Conversations 1" in page
    assert "1 customer is waiting for a person" in page
    assert "Scenarios" not in page
    assert "Set-up" not in page
    assert "Conversations" not in words(sign_in("view_article").get("/admin/"))


def test_the_home_page_links_to_web_chats(hotel, boss):
    hotel.configure(channel="webchat")
    assert 'href="/chat/hotel"' in boss.get("/admin/").text


def test_the_language_switch_changes_the_pages(boss):
    page = boss.post("/i18n/setlang/", {"language": "pt-br", "next": list_url(Conversation)}, follow=True)
    assert "Esperando atendente" in words(page)
    assert "Filtros" in words(page)


def test_a_missing_worker_is_announced_on_every_page(boss):
    assert "No worker is running" in words(boss.get(list_url(Inbox)))
    announce_worker(now=timezone.now())
    assert "No worker is running" not in words(boss.get(list_url(Inbox)))


def test_the_banner_names_the_command_that_is_missing(boss, settings):
    assert "“roteiro serve”" in words(boss.get(list_url(Inbox)))
    settings.REDIS_URL = "redis://127.0.0.1:1"
    assert "“roteiro worker”" in words(boss.get(list_url(Inbox)))
    announce_worker(now=timezone.now(), lanes=["agents"])
    assert "“roteiro worker --queues deliveries”" in words(boss.get(list_url(Inbox)))


def test_an_alarm_stands_until_dismissed_and_its_details_are_not_for_everyone(boss, sign_in):
    raise_alarm(Alarm.Kind.PROVIDER, "main", "HTTP 401", now=timezone.now())
    page = words(sign_in("view_conversation").get("/admin/"))
    assert "A model provider is failing (main)" in page
    assert "HTTP 401" not in page
    assert "Dismiss" not in page

    page = press(boss, Alarm.objects.get(), "dismiss", next=list_url(Inbox))
    assert page.redirect_chain == [(list_url(Inbox), 302)]
    assert "is failing" not in words(page)


def test_an_action_never_returns_to_another_site(boss):
    raise_alarm(Alarm.Kind.BUG, "tend", "KeyError", now=timezone.now())
    alarm = Alarm.objects.get()
    assert boss.post(page_url(alarm, "dismiss"), {"next": "//elsewhere.invalid/"}).url == page_url(alarm)
