import pytest
from django.urls import reverse
from django.utils import timezone

from conversations.alarms import raise_alarm
from conversations.models import Agent, Alarm, Conversation
from plumbing.diagnostics.public_address import check_callback_address
from plumbing.models import Worker
from scenarios.models import Scenario
from tests.support.hotel import make_scenario, post
from tests.support.peers import Answer, completion

pytestmark = pytest.mark.one_database

WIFI = "A rede é Mirante e a senha é serra#7315."


@pytest.fixture
def agent(hotel):
    return hotel.inbox.agent


def call_back(hotel, url, body):
    turn = hotel.agent.requests[-1].json
    path = "/api/" + turn[url[0]].partition("/api/")[2] + url[1]
    assert post(path, body, token=turn["token"]).status_code == 200


def reply(text="", type="reply"):
    return Answer(200, {"type": type, "text": text})


def test_each_step_of_a_good_turn_is_reported_and_nothing_real_changes(hotel, run_test, agent):
    raise_alarm(Alarm.Kind.AGENT, agent.slug, "HTTP 500.", now=timezone.now())
    scenarios = list(Scenario.objects.values())
    acts = iter(
        [
            lambda: None,
            lambda: call_back(hotel, ("tools_url", "/faq_lookup"), {"arguments": {"query": "senha do Wi-Fi"}}),
            lambda: call_back(hotel, ("reply_url", ""), {"type": "reply", "text": WIFI}),
        ]
    )
    found = run_test(agent, meanwhile=lambda: next(acts)())

    assert set(found.levels) == {"ok"}
    assert [words for _level, words in found[1:]] == [
        "Asked in “Hotel Mirante”, as a trial that no customer sees: Qual é a senha do Wi-Fi?",
        "The agent received the turn.",
        "The agent called the tool faq_lookup.",
        f"The agent replied, and the reply passed the checks: {WIFI}",
    ]
    [turn] = hotel.agent.accepted()
    assert turn["trial"]
    assert [tool["name"] for tool in turn["tools"]] == ["faq_lookup"]
    assert not hotel.channel.requests
    assert not Conversation.objects.exists()
    assert list(Scenario.objects.values()) == scenarios
    assert not Alarm.objects.filter(cleared_at=None).exists()


def test_an_agent_that_calls_no_tool_and_invents_a_price(hotel, run_test, agent, front):
    hotel.agent.script = [reply("Custa R$ 999."), reply("Custa R$ 998.")]
    warnings = run_test(agent).words("warning")
    for words in ("failed a check", "Custa R$ 998.", "passed to a person", "No tool call arrived", front.url):
        assert words in warnings


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (Answer(401), "Give the agent the same secret"),
        (Answer(404), "Check the path of the agent's URL"),
        (Answer(202), "No reply came within 40 s"),
        (reply("KeyError", "error"), "an error of its own: KeyError"),
        (reply(""), "A reply needs text"),
    ],
)
def test_an_agent_that_fails(hotel, run_test, agent, answer, advice):
    hotel.agent.script = [answer]
    found = run_test(agent, seconds=15)
    assert found.levels[-1] == "failed"
    assert advice in found.words("failed")
    assert ("received the turn" in found.words("ok")) == ("KeyError" in advice)


def test_with_no_worker_nothing_is_left_to_wait_for(hotel, run_test, agent, front):
    found = run_test(agent, meanwhile=Worker.objects.all().delete)
    assert "No worker is running" in found.words("failed")

    front.otherwise = Answer(503, {"error": {"code": "not_ready"}})
    assert run_test(agent).levels == ["ok", "failed"]
    assert Conversation.with_trials.count() == 1


@pytest.mark.parametrize(
    ("own", "far", "why"),
    [
        ("http://127.0.0.1:8000", "http://agent:9000", "agent cannot call from another machine or container"),
        ("http://192.168.0.7", "https://agent.example/?hush", "agent.example cannot call from outside this network"),
    ],
)
def test_an_address_that_the_far_end_cannot_call(settings, own, far, why):
    settings.PUBLIC_URL = own
    [check] = check_callback_address(far)
    assert why in check.text
    assert "Set ROTEIRO_PUBLIC_URL" in check.text


@pytest.mark.parametrize(("answer", "why"), [(Answer(200, b"Welcome"), "other than Roteiro"), (Answer(502), "proxy")])
def test_an_address_that_leads_elsewhere(front, answer, why):
    front.script = [answer]
    [check] = check_callback_address(front.url)
    assert (check.level, why in check.text) == ("warning", True)


def test_the_faq_agent_and_what_it_lacks(hotel, run_test, agent):
    hotel.configure_agent(kind="faq")
    assert WIFI in run_test(agent).words("ok")
    hotel.inbox.knowledge.clear()
    assert "no articles or tables" in run_test(agent).words("warning")
    hotel.inbox.scenarios.clear()
    hotel.configure(default_scenario=make_scenario("bare"))
    assert "No published scenario" in run_test(agent).words("warning")
    idle = Agent.objects.create(slug="idle", name="Idle", kind="faq")
    assert "No inbox uses this agent" in run_test(idle).words("warning")


def test_a_dead_fallback_is_a_warning_and_providers_stay_closed_to_a_limited_administrator(
    hotel, run_test, agent, model, fallback, sign_in
):
    turn = [completion(calls=[("faq_lookup", {"query": "senha do Wi-Fi"})]), completion(WIFI)]
    model.script, fallback.script = [completion("OK"), Answer(404), *turn, *turn], [Answer(401)]
    found = run_test(agent)
    assert found.levels == ["ok", "warning", "ok", "ok", "ok"]
    assert "Spare: Access was refused. This provider needs an API key." in found.words("warning")
    assert run_test(agent, client=sign_in(roles=["Administrator"], inboxes=[hotel.inbox])).levels == ["ok"] * 3


def test_only_ones_own_trial_and_a_real_step_can_be_asked_for(hotel, boss, agent):
    chat = hotel.chat()
    chat.say("oi")
    url = reverse("workbench:test-agent", args=[agent.pk])
    assert boss.post(url, {"trial": chat.row.pk}).status_code == 404
    for fields in ({"step": 9}, {"step": -1}, {"trial": "9" * 30}, {"trial": "x"}):
        assert boss.post(url, fields).status_code == 400
