from datetime import timedelta

import pytest
from django.db.models import Q
from django.utils import timezone

from conversations.engine import voice_notes
from conversations.models import Alarm, Attempt, Message
from plumbing.jobs.queue import claim, execute, extend, run_due_jobs
from plumbing.jobs.workers import announce_worker
from plumbing.models import Job
from scenarios.models import Provider
from tests.conversations.attachments.helpers import OGG, heard, inline, voice
from tests.support.peers import Answer, completion
from tests.workbench.privacy.helpers import ZELIA, contact, erase, tables_holding
from workbench.privacy.export import export_contact


def begin_transcription(*, held_for=30):
    """As a worker that has claimed the job and got no further."""
    run_due_jobs(only=Q(kind="keep_files"))
    lease = claim(Job.objects.get(kind="transcribe", lease_token=None), now=timezone.now())
    extend([lease], until=timezone.now() + timedelta(seconds=held_for))
    return lease


def test_a_voice_note_is_transcribed_during_the_debounce_and_joins_the_batch_in_order(hotel, ears):
    hotel.configure(debounce_seconds=5)
    hotel.channel.script = [Answer(302, headers={"Location": "/blob"}), Answer(200, OGG)]
    ears.script = [heard(" Quero  reservar\num quarto. ")]
    chat = hotel.chat()
    chat.say("Boa tarde")
    chat.say(None, attachments=[{"type": "audio", "url": f"{hotel.channel.url}/PTT.oga", "name": "PTT.oga"}])
    (upload,) = ears.requests
    assert upload.path == "/audio/transcriptions"
    assert all(part in upload.raw for part in (b'filename="voice.ogg"', b"whisper", OGG))
    chat.say("para sábado")
    hotel.wait(6)
    assert chat.turn["text"] == "Boa tarde\nQuero reservar um quarto.\npara sábado"
    assert chat.turn["scenario"]["slug"] == "booking"
    assert chat.turn["messages"][1]["attachments"][0]["transcript"] == "Quero reservar um quarto."


@pytest.mark.parametrize(("status", "text"), [(404, "Tem garagem?"), (503, "Tem garagem?"), (403, "")])
def test_a_file_that_the_channel_has_not_stored_yet_is_asked_for_again(hotel, ears, status, text):
    hotel.channel.script = [Answer(302, headers={"Location": "/blob"}), Answer(status)]
    if text:
        hotel.channel.script += [Answer(302, headers={"Location": "/blob"}), Answer(200, OGG)]
        ears.script = [heard(text)]
    chat = hotel.chat()
    chat.say(None, attachments=[voice(url=f"{hotel.channel.url}/PTT.oga")])
    hotel.wait(1)
    assert chat.turn["text"] == text


def test_asking_aloud_for_a_person_calls_one_and_staff_get_transcripts_too(hotel, ears, boss):
    ears.script = [heard("Quero falar com um atendente."), heard("Esqueci o <b>carregador</b>")]
    chat = hotel.chat()
    chat.say(None, attachments=[voice()])
    assert chat.status == ("triage", "customer_asked")
    page = f"/admin/conversations/conversation/{chat.row.pk}"
    chat.post("ouve aí", attachments=[voice()])
    before = boss.get(f"{page}/updates/")
    assert "Transcribing…" in before.text
    hotel.wait()
    after = boss.get(f"{page}/updates/", {"seen": before.context["fingerprint"]}).text
    assert after.count("Transcribed automatically") == 2
    assert after.count("Esqueci o &lt;b&gt;carregador") == after.count("ouve aí") == 2  # In the summary too.
    assert len(boss.get("/admin/conversations/message/", {"q": "carregador"}).context["cl"].result_list) == 1


def test_a_ready_transcript_is_used_and_staffs_own_voice_is_left_alone(hotel, ears):
    chat = hotel.chat()
    chat.say(None, attachments=[voice(transcript="Qual é a senha do wi-fi?")])
    assert (chat.turn["text"], chat.turn["scenario"]["slug"]) == ("Qual é a senha do wi-fi?", "internet")
    chat.say(None, role="staff", sender={"id": "rui"}, attachments=[voice()])
    assert Message.objects.get(role="staff").text == ""
    assert chat.post(None, attachments=[voice(transcript="a" * 20_001)]).status_code == 400


def test_the_turn_starts_as_soon_as_the_transcript_is_there(hotel, ears):
    ears.script = [heard("Tem garagem?")]
    chat = hotel.chat()
    chat.post(None, attachments=[voice()])
    begin_transcription()  # Its process is killed.
    hotel.wait(29)
    assert not chat.dispatches
    hotel.wait(2)
    assert chat.turn["text"] == "Tem garagem?"


def test_the_wait_is_bounded_however_many_follow_and_a_late_transcript_is_kept(hotel, ears):
    chat = hotel.chat()
    chat.post(None, attachments=[voice()])
    slow = begin_transcription(held_for=500)
    hotel.wait(50)
    chat.post(None, attachments=[voice()])
    begin_transcription(held_for=500)
    hotel.wait(9)
    assert not chat.dispatches
    hotel.wait(2)
    assert [line["text"] for line in chat.turn["messages"]] == ["", ""]
    ears.script = [heard("Tem garagem?")]
    execute(slow)
    voice_notes.run_transcription(slow)  # A repeat does nothing.
    chat.reply("Não consegui ouvir. Pode escrever?")
    chat.say("e aí?")
    assert chat.turn["history"][0]["text"] == "Tem garagem?"


def test_time_spent_down_does_not_count_against_the_transcript(hotel, ears):
    ears.script = [heard("Tem garagem?")]
    chat = hotel.chat()
    chat.post(None, attachments=[voice()])
    hotel.skip(120)
    announce_worker(now=timezone.now())
    run_due_jobs(only=~Q(kind="transcribe"))
    assert not chat.dispatches
    hotel.wait()
    assert chat.turn["text"] == "Tem garagem?"


def test_a_voice_note_makes_a_reply_stale_even_before_it_is_transcribed(hotel, ears):
    ears.script = [heard("Aliás, tem garagem?")]
    chat = hotel.chat()
    chat.say("oi")
    chat.post(None, attachments=[voice()])
    assert chat.reply("Olá!") == "stale"
    assert chat.turn["text"] == "oi\nAliás, tem garagem?"


@pytest.mark.parametrize(
    ("url", "answer", "problem"),
    [
        (None, None, "not_fetched"),
        ("data:audio/ogg;base64,é", None, "not_fetched"),
        (inline(b"<html>Sign in</html>"), None, "unknown_format"),
        (inline(OGG), heard(" [BLANK_AUDIO] ..."), "no_speech"),
        (inline(OGG), Answer(400, {"error": {"code": "audio_too_short"}}), "no_speech"),
        (inline(OGG), Answer(413), "too_large"),
    ],
)
def test_a_bad_recording_is_named_to_the_agent_and_raises_no_alarm(hotel, ears, url, answer, problem):
    ears.script = [answer] if answer else []
    chat = hotel.chat()
    chat.say(None, attachments=[voice(url=url)])
    assert chat.turn["messages"][0]["attachments"][0]["transcript_error"] == problem
    assert not Alarm.objects.exists()


def test_neither_a_large_file_nor_a_private_host_other_than_the_channels_is_fetched(hotel, ears, monkeypatch):
    monkeypatch.setattr(voice_notes, "_MOST_BYTES", 10)
    hotel.channel.script = [Answer(200, OGG)]
    chat = hotel.chat()
    chat.say(
        None, attachments=[voice(url=hotel.channel.url), voice(), voice(url=ears.url.replace("127.0.0.1", "localhost"))]
    )
    problems = [one["transcript_error"] for one in chat.turn["messages"][0]["attachments"]]
    assert problems == ["too_large", "too_large", "not_fetched"]


def test_a_failing_provider_raises_an_alarm_that_only_a_transcript_clears(hotel, model):
    Provider.objects.update(transcription_model="whisper")
    model.script = [Answer(404, {"error": "no such model"}), completion("Pode escrever, por favor?")]
    chat = hotel.chat()
    chat.say(None, attachments=[voice()])
    assert "voice note that could not be transcribed" in model.requests[1].json["messages"][-1]["content"]
    assert "no such model" in Alarm.objects.get(kind="transcription", cleared_at=None).detail

    model.script = [Answer(503, headers={"Retry-After": "0"}), heard("Tem garagem?"), completion("Vou ver.")]
    chat.say(None, attachments=[voice()])
    assert model.requests[-1].json["messages"][-1]["content"].endswith("numbers] Tem garagem?")
    assert not Alarm.objects.filter(cleared_at=None).exists()


def test_the_agents_own_providers_are_asked_in_order_and_no_other(hotel, model, fallback, ears):
    Provider.objects.update(transcription_model="whisper")
    model.script = [Answer(200, b"<html>"), completion("Olá!")]
    fallback.script = [heard("Bom dia")]
    hotel.chat().say(None, attachments=[voice()])
    assert Message.objects.get(role="customer").text == "Bom dia"


def test_a_bug_leaves_nobody_waiting(hotel, ears, monkeypatch):
    monkeypatch.setattr(voice_notes, "read_file", None)
    chat = hotel.chat()
    chat.say(None, attachments=[voice()])
    assert chat.turn["messages"][0]["attachments"][0]["transcript_error"] == "failed"
    assert Alarm.objects.get().kind == "bug"


def test_an_outside_agent_gets_an_inline_file_once_and_no_record_holds_it(hotel):
    chat = hotel.chat()
    chat.say(None, attachments=[voice()])
    assert chat.turn["messages"][0]["attachments"][0].items() >= voice(transcript_error="not_set_up").items()
    chat.reply("Pode escrever?")
    chat.say("posso")
    assert chat.turn["history"][0]["attachments"][0]["url"] is None
    assert "base64" not in str(list(Attempt.objects.values_list("prompt")))


def test_a_transcript_is_exported_and_erased_even_while_another_is_being_made(hotel, ears):
    chat = hotel.chat()
    ears.script = [heard("meu nome é zqxjkwvoz"), Answer(400, b"zqxjkwvoz")]
    chat.say(None, sender=ZELIA, attachments=[voice()])
    chat.say(None, sender=ZELIA, attachments=[voice()])
    exported = export_contact(contact(), now=timezone.now())["conversations"][0]["messages"][0]
    assert exported["text"] == "meu nome é zqxjkwvoz"
    assert "base64" not in str(exported)
    chat.post(None, sender=ZELIA, attachments=[voice()])
    erase(hotel)
    hotel.wait()
    assert not tables_holding()


def test_the_faq_agent_answers_what_it_can_read_and_passes_on_the_rest(hotel, ears):
    hotel.configure_agent(kind="faq")
    ears.script = [heard("Tem garagem?")]
    chat = hotel.chat()
    chat.say(None, attachments=[voice()])
    assert (chat.heard(), chat.status[0]) == (["Temos garagem coberta."], "bot")
    chat.say("Quanto custa a diária?", attachments=[voice(url=None)])
    assert "R$ 240,00" in chat.heard()[1]
    assert chat.status == ("triage", "agent_handoff")
    assert "mensagem de voz" in Message.objects.get(role="note").text
