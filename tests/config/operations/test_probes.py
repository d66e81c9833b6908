from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from conversations.alarms import raise_alarm
from conversations.api_keys import create_api_key
from conversations.models import Alarm, Attempt, Conversation
from plumbing.jobs.workers import announce_worker
from tests.support.peers import Answer


def scrape(client, scopes=("metrics",)):
    return client.get("/metrics", headers={"Authorization": f"Bearer {create_api_key(name='p', scopes=scopes)}"})


def figures(client):
    families = text_string_to_metric_families(scrape(client).content.decode())
    return {
        " ".join([sample.name.removeprefix("roteiro_"), *(v for v in sample.labels.values() if v != "hotel")]): round(
            sample.value
        )
        for family in families
        for sample in family.samples
    }


def test_the_web_server_stays_in_service_without_workers_but_not_without_a_database(client, db):
    def refuse(*query):
        raise OperationalError

    assert [client.get(path).status_code for path in ("/healthz", "/healthz/work")] == [200, 503]
    with connection.execute_wrapper(refuse):
        assert [client.get(path).status_code for path in ("/healthz", "/healthz/work")] == [503, 503]


def test_metrics_need_their_scope(client, db):
    assert client.get("/metrics").status_code == 401
    assert scrape(client, ["conversations:read"]).status_code == 403
    assert scrape(client)["Content-Type"].startswith("text/plain")


def test_metrics_show_what_waits_and_what_became_of_recent_turns(hotel, client):
    hotel.chat().say("Quero falar com um atendente")
    (trial := hotel.chat()).say("Quero falar com um atendente")
    Conversation.objects.filter(pk=trial.row.pk).update(is_trial=True)
    (chat := hotel.chat()).say("Quanto custa?")
    hotel.skip(4)
    chat.reply("Custa R$ 999,00.")
    hotel.channel.script = [Answer(503)]
    chat.reply("Bom dia!")
    Attempt.objects.update(input_tokens=100, output_tokens=7)
    hotel.chat().post("Olá")
    hotel.skip(20)
    announce_worker(now=timezone.now(), lanes=["agents"])
    raise_alarm(Alarm.Kind.PROVIDER, "main", "", now=timezone.now())

    expected = {
        "workers turns": 1,
        "workers deliveries": 0,
        "jobs_oldest_due_seconds timers": 20,
        "jobs_due deliveries": 1,
        "jobs_due agents": 0,
        "waiting_for_staff": 1,
        "waiting_for_staff_oldest_seconds": 24,
        "waiting_for_turn": 1,
        "waiting_for_turn_oldest_seconds": 20,
        "deliveries_queued": 1,
        "deliveries_failing": 1,
        "recent_turns answered": 1,
        "recent_turns escalated": 1,
        "recent_turns silent": 0,
        "recent_turn_seconds 50": 0,
        "recent_turn_seconds 95": 4,
        "recent_handoffs customer_asked": 1,
        "recent_attempts held": 1,
        "recent_tokens input": 200,
        "recent_tokens output": 14,
        "alarms provider": 1,
        "alarms bug": 0,
    }
    found = figures(client)
    assert {name: found.get(name) for name in expected} == expected

    hotel.skip(15 * 60)
    later = figures(client)
    assert (later["recent_turns answered"], later["recent_tokens input"], later["waiting_for_staff"]) == (0, 0, 1)
