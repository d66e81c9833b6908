"""The publish page and its API."""

import re
from functools import partial

import pytest
from django.test import Client

from conversations.models import Inbox, InboxLimit
from scenarios.models import Article, Scenario
from tests.support.hotel import make_scenario
from tests.support.peers import Answer
from tests.workbench.admin.pages import press, submit, words
from tests.workbench.rehearsals.helpers import a_worker_is_up, edit, publish_by_api, scenario
from workbench.models.rehearsal import RehearsalRun

pytestmark = pytest.mark.one_database

EDITOR = ("view_scenario", "change_scenario")
PUBLISHER = (*EDITOR, "publish_scenario")


@pytest.fixture
def wifi(hotel, rehearse):
    hotel.configure_agent(kind="faq")
    a_worker_is_up()
    return rehearse("wifi", "Qual é a senha do Wi-Fi?", scenario=scenario("internet"), says=["serra#7315"])


@pytest.mark.both_databases
def test_a_draft_that_passes_is_published_with_its_note(hotel, boss, wifi):
    url = edit("booking", instructions="O sinal é de R$ 70. <i>")
    page = boss.get(url)
    assert re.search(r"Removed: 90\. ?Added: 70\. <i>", words(page))
    assert "Inboxes affected Hotel Mirante Rehearsals Rehearsing: 0 of 1 done." in words(page)
    assert "the rehearsals had not finished" in words(submit(boss, url, note="Mais barato"))

    hotel.wait(5)
    assert "1 rehearsal passed." in words(boss.get(url))
    assert "Published as version 2." in words(submit(boss, url, note="Mais barato", reason="needless"))
    assert scenario("booking").live_version.note == "Mais barato"
    assert RehearsalRun.objects.count() == 1
    assert "nothing to publish" in words(boss.get(url))
    assert hotel.channel.accepted() == []


@pytest.mark.both_databases
@pytest.mark.parametrize("why", ["unpublished", "switched off", "in no inbox"])
def test_a_rehearsal_of_a_scenario_that_nobody_can_reach_holds_up_no_other(hotel, boss, wifi, rehearse, why):
    spa = (Scenario.objects.create if why == "unpublished" else make_scenario)(slug="spa", keywords=["sauna"])
    Scenario.objects.filter(pk=spa.pk).update(enabled=why != "switched off")
    spa.inboxes.set([] if why == "in no inbox" else [hotel.inbox])
    rehearse("sauna", "tem sauna?", scenario=spa)
    url = edit("booking", instructions="O sinal é de R$ 70.")
    boss.get(url)
    hotel.wait(5)
    assert "1 rehearsal passed." in words(boss.get(url))
    assert "Published as version 2." in words(submit(boss, url))
    assert "sauna" in words(boss.get(edit("spa", instructions="Fale do spa."))).partition("Rehearsing")[2]


def test_a_rehearsal_that_fails_already_holds_up_only_its_own_scenario(hotel, boss, wifi):
    wifi.says = ["fibra"]
    wifi.save()
    for slug, outcome in [("internet", "not every rehearsal passed"), ("booking", "Published as version 2.")]:
        url = edit(slug, instructions="Seja breve.")
        boss.get(url)
        hotel.wait(5)
        assert ("This draft breaks no rehearsal" in words(boss.get(url))) == (slug == "booking")
        assert outcome in words(submit(boss, url))


def test_a_clone_takes_the_originals_messages_only_when_told_to(hotel, boss):
    press(boss, scenario("booking"), "clone")
    copy = Scenario.objects.latest("pk")
    copy.inboxes.add(hotel.inbox)
    url = edit(copy.slug, priority=1)
    page = words(submit(boss, url))
    for said in ("Nothing was published", "also a keyword of “booking”", "“reservar” will no longer lead to “booking”"):
        assert said in page
    assert "Published as version 1." in words(submit(boss, url, takes_messages="on"))
    assert "Published as version 2." in words(submit(boss, edit(copy.slug, instructions="Seja breve.")))


@pytest.mark.both_databases
def test_a_keyword_that_steals_messages_takes_a_reason(hotel, boss, wifi):
    url = edit("booking", keywords=["senha"], priority=5, tools=[])
    boss.get(url)
    hotel.wait(5)
    page = words(submit(boss, url, note="Nova palavra", reason="  "))
    assert "not every rehearsal passed" in page
    assert "Should go to “internet”, but went to “booking”." in page
    assert re.search("Live now A rede é Mirante.*With the draft.*Passed to a person", page)

    too_long = submit(boss, url, note="n" * 400, reason="r" * 400)
    assert "too long together" in words(too_long)
    assert "r" * 400 in too_long.text
    assert scenario("booking").live_version.number == 1

    submit(boss, url, note="Nova palavra", reason="É de propósito")
    version = scenario("booking").live_version
    assert version.note == "Nova palavra · Published without passing the rehearsals: É de propósito"
    assert version.rehearsal_run.reason == "É de propósito"


def test_only_what_was_shown_and_rehearsed_is_published(hotel, boss, wifi):
    url = edit("booking", instructions="Primeira.")
    digest = boss.get(url).context["digest"]
    hotel.wait(5)
    edit("booking", instructions="Segunda.")
    refused = boss.post(url, {"digest": digest, "note": "Minha nota", "reason": "pressa"})
    assert "the draft was edited after you opened this page" in words(refused)
    assert "Segunda." in words(refused)
    assert "Minha nota" in refused.text

    hotel.wait(5)
    Article.objects.filter(question__contains="Wi-Fi").delete()
    assert "had not finished" in words(boss.post(url, {"digest": refused.context["digest"]}))
    hotel.wait(5)
    assert "It does not pass with what is live now either." in words(boss.get(url))
    assert scenario("booking").live_version.number == 1


def test_a_breakdown_is_not_a_failure(hotel, boss, sign_in, rehearse):
    for number in range(5):
        rehearse(f"r{number}", "oi")
    url = edit("booking", enabled=False, instructions="Outra.")
    assert "The rehearsals cannot run, because no worker is running." in words(boss.get(url))
    assert "switched off" in words(boss.get(url))

    hotel.agent.otherwise = Answer(401)
    hotel.wait(5)
    assert len(hotel.agent.requests) == 4  # The rest are not tried.
    page = words(boss.get(url))
    assert "5 rehearsals could not run." in page
    assert "Did not pass" not in page
    assert "401" in page
    assert "401" not in words(sign_in(*EDITOR).get(url))

    hotel.agent.otherwise = Answer(200, {"type": "reply", "text": "Olá!"})
    submit(boss, url, _rehearse="")
    hotel.wait(5)
    assert "All 5 rehearsals passed." in words(boss.get(url))


def test_who_may_look_and_who_may_publish(hotel, sign_in, rehearse, wifi):
    south = Inbox.objects.create(
        slug="south", name="Sul", channel="webchat", agent=hotel.inbox.agent, default_scenario=scenario("booking")
    )
    rehearse("secret-of-the-south", "oi", inbox=south)
    url = edit("booking", instructions="Outra.")
    everywhere, northern, editor = (
        sign_in(*PUBLISHER, name="paula"),
        sign_in(*PUBLISHER, name="norte"),
        sign_in(*EDITOR),
    )
    InboxLimit.objects.create(user_id=northern.session["_auth_user_id"]).inboxes.add(hotel.inbox)

    assert sign_in("view_scenario").get(url).status_code == 403
    for client in (editor, northern):
        assert "Ask one of these people to publish it: paula." in words(client.get(url))
        hotel.wait(5)
        assert submit(client, url, reason="quero").status_code == 403
        assert "Rehearsing" in words(submit(client, url, _rehearse=""))
    progress = f"/admin/rehearsal-runs/{RehearsalRun.objects.last().pk}/progress/"
    assert "secret-of-the-south" not in northern.get(url).text + northern.get(progress).text
    assert "secret-of-the-south" in editor.get(progress).text
    assert (sign_in().get(progress).status_code, Client().get(progress).status_code) == (403, 302)
    assert "Published as version 2." in words(submit(everywhere, url, reason="Não posso esperar"))


def test_the_api_names_the_failures_until_it_is_given_a_reason(hotel, rehearse):
    publish = partial(publish_by_api, hotel)
    edit("booking", instructions="Outra.")
    assert publish("booking", note="n" * 500).data["version"] == 2

    hotel.configure_agent(kind="faq")
    rehearse("garage", "Tem garagem?", scenario=scenario("general"))
    edit("booking", keywords=["garagem"])
    assert publish("booking").data["error"]["code"] == "rehearsals_not_run"
    hotel.wait(5)
    refused = publish("booking")
    assert (refused.status_code, refused.data["error"]["code"]) == (409, "rehearsals_failed")
    assert "garage: Should go to “general”, but went to “booking”." in refused.data["error"]["message"]
    assert refused.data["error"]["rehearsals"][0]["live"]["status"] == "passed"
    assert [publish("booking", reason="On purpose").data["version"], publish("booking").data["version"]] == [3, 3]
    assert publish("nowhere").status_code == 404
