"""Voice notes against whisper.cpp's real `whisper-server`, on speech from espeak-ng packed as WhatsApp packs it."""

import os
import shutil
import subprocess
from pathlib import Path

import httpx2
import pytest

from conversations.models import Alarm, Message
from scenarios.models import Provider
from tests.support.machine import free_port, wait_for
from tests.support.peers import Answer

pytestmark = pytest.mark.peers


@pytest.fixture(scope="module")
def whisper_url(tmp_path_factory):
    program, model = shutil.which(os.environ.get("WHISPER_SERVER", "whisper-server")), os.environ.get("WHISPER_MODEL")
    if not (program and model and shutil.which("ffmpeg") and shutil.which("espeak-ng")):
        pytest.skip(
            "It needs whisper-server (from whisper.cpp) on PATH or in WHISPER_SERVER, ffmpeg and espeak-ng on PATH, "
            "and WHISPER_MODEL set to a ggml file, which whisper.cpp's `models/download-ggml-model.sh tiny` fetches."
        )
    port, folder = free_port(), tmp_path_factory.mktemp("whisper")
    url, log = f"http://127.0.0.1:{port}", folder / "log"
    command = [program, "-m", Path(model).resolve(), "--host", "127.0.0.1", "--port", str(port), "--threads", "1"]
    command += ["--inference-path", "/v1/audio/transcriptions", "--convert"]
    command += ["--audio-ctx", "256"]  # Five seconds of sound, which a slow processor hears much sooner.

    def is_ready():
        assert server.poll() is None, log.read_text()
        try:
            return httpx2.get(f"{url}/health", trust_env=False).status_code == 200
        except httpx2.TransportError:
            return False

    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, cwd=folder) as server:
        try:
            wait_for(is_ready, "whisper-server to load the model", 60)
            yield f"{url}/v1"
        finally:
            server.kill()


def say_aloud(hotel, whisper_url, words):
    Provider.objects.create(
        slug="whisper", base_url=whisper_url, model="none", transcription_model="whisper", timeout_seconds=120
    )
    hotel.configure(language="en")
    wave = subprocess.check_output(["espeak-ng", "-v", "en-us", "-s", "135", "--stdout", words])
    pack = ["ffmpeg", "-loglevel", "error", "-i", "-", "-c:a", "libopus", "-b:a", "24k", "-f", "ogg", "-"]
    hotel.channel.script = [Answer(200, subprocess.check_output(pack, input=wave))]
    chat = hotel.chat()
    chat.say(None, attachments=[{"type": "audio", "url": f"{hotel.channel.url}/note.oga"}])
    print(f"\n{words!r} was heard as {Message.objects.get(role='customer').text!r}")
    assert not list(Alarm.objects.values_list("detail"))
    return chat


def test_the_agent_gets_the_words(hotel, whisper_url):
    chat = say_aloud(hotel, whisper_url, "Hello. What is the password for the internet?")
    assert "password" in chat.turn["text"].lower()


def test_asking_aloud_for_a_person_calls_one(hotel, whisper_url):
    chat = say_aloud(hotel, whisper_url, "I want to talk to a person, please.")
    assert chat.status == ("triage", "customer_asked")
