import pytest
from django.utils import timezone

from conversations.alarms import raise_alarm
from conversations.models import Alarm
from scenarios.models import Provider
from tests.conversations.agents.conftest import API_KEY
from tests.support.peers import Answer, completion

pytestmark = pytest.mark.one_database

CALL = completion(calls=[("opening_hours", {"day": "Monday"})])


def listing(*names):
    return Answer(200, {"data": [{"id": name} for name in names]})


@pytest.fixture
def provider(model):
    raise_alarm(Alarm.Kind.PROVIDER, "main", "HTTP 401.", now=timezone.now())
    return Provider.objects.get()


def is_alarmed():
    return Alarm.objects.filter(cleared_at=None).exists()


@pytest.mark.parametrize("names", [listing("big:latest"), Answer(403), Answer(200, {"data": [7, {"id": None}]})])
def test_a_provider_that_works_loses_its_alarm_with_or_without_a_list(run_test, model, provider, names):
    model.script = [completion("OK"), names, CALL]
    assert run_test(provider).levels == ["ok", "ok"]
    assert (model.requests[1].path, model.requests[1].headers["authorization"]) == ("/v1/models", f"Bearer {API_KEY}")
    assert not is_alarmed()


def test_a_wrong_model_gets_the_nearest_names_first_as_text(run_test, model, provider):
    model.script = [Answer(404), listing(*(f"other-{n}" for n in range(50)), "<b>x</b>", "big-2")]
    words = run_test(provider).words("failed")
    assert "no model called “big”. Use one of the names that it lists: big-2 <b>x</b> " in words
    assert words.endswith("…")
    assert is_alarmed()


def test_a_missing_v1_is_told_from_a_wrong_model(run_test, model, provider):
    Provider.objects.update(base_url=model.url)
    model.script = [Answer(404), Answer(404)]
    assert "usually ends in /v1" in run_test(provider).words("failed")


def test_a_refused_key_is_not_shown_and_the_advice_is_in_the_readers_language(run_test, model, provider, boss):
    model.script = [Answer(401, {"error": f"Incorrect key {API_KEY}"})]
    boss.cookies["django_language"] = "pt-br"
    words = run_test(provider).words("failed")
    assert "Digite a chave de API de novo" in words
    assert "Incorrect key …" in words


def test_a_server_that_answers_to_any_name_and_ignores_tools(run_test, model, provider):
    model.script = [completion("OK"), listing("tiny.gguf"), completion("From nine to five.")]
    found = run_test(provider)
    assert found.levels == ["ok", "warning", "warning"]
    assert "tiny.gguf" in found[1][1]
    assert "did not call the tool" in found[2][1]


def test_a_model_that_refuses_tools(run_test, model, provider):
    model.script = [completion("OK"), listing("big")]
    model.otherwise = Answer(400, {"error": "big does not support tools"})
    assert "refuses a request with tools" in run_test(provider).words("failed")
    assert is_alarmed()


def test_a_missing_v1_is_named_when_the_voice_note_is_the_first_to_meet_it(run_test, model, provider):
    Provider.objects.update(transcription_model="ears", base_url=model.url)
    model.script = [Answer(404)]
    assert "usually ends in /v1" in run_test(provider).words("failed")


def test_voice_notes_and_images(run_test, model, provider):
    Provider.objects.update(transcription_model="ears", accepts_images=True)
    raise_alarm(Alarm.Kind.TRANSCRIPTION, "hotel", "HTTP 404.", now=timezone.now())
    model.script = [Answer(404)]
    assert "ears did not take a voice note" in run_test(provider).words("failed")
    assert b"OpusHead" in model.requests[0].raw

    until_the_image = [Answer(200, {"text": ""}), completion("OK"), listing("big"), CALL]
    for answer, level in [
        (Answer(400), "failed"),
        (completion("Nothing was shared."), "warning"),
        (completion("Red."), "ok"),
    ]:
        model.script = [*until_the_image, answer]
        assert run_test(provider).levels == ["ok", "ok", "ok", level]
        assert is_alarmed() == (level == "failed")
    assert b"data:image/png;base64,iVBOR" in model.requests[-1].raw


def test_a_provider_that_only_transcribes_is_asked_nothing_else(run_test, model, provider):
    Provider.objects.update(model="", transcription_model="ears")
    model.script = [Answer(200, {"text": ""}), listing("ears")]
    assert run_test(provider).levels == ["ok"]


def test_each_model_that_is_to_be_shut_down_is_named_with_its_date(run_test, model, provider):
    Provider.objects.update(transcription_model="ears", embedding_model="sense")
    ends = {"big": "2030-04-14", "ears": "2030-05-26", "sense": None}
    names = Answer(200, {"data": [{"id": name, "shutdown_date": day} for name, day in ends.items()]})
    vector = Answer(200, {"data": [{"embedding": [0.6, 0.8]}]})
    model.script = [Answer(200, {"text": ""}), vector, completion("OK"), names, CALL]
    found = run_test(provider)
    assert found.levels == ["ok", "ok", "ok", "warning", "warning", "ok"]
    assert "shuts big down on April 14, 2030" in found.words("warning")
    assert "shuts ears down on May 26, 2030" in found.words("warning")


def test_a_wrong_embedding_model_is_named(run_test, model, provider):
    Provider.objects.update(embedding_model="sense")
    model.script = [Answer(404)]
    assert "sense gave no embedding" in run_test(provider).words("failed")
