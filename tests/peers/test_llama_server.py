"""The `llm` agent and suggested triggers against a real `llama-server`.

A very small model suits this best: it readily invents prices, rambles and breaks its JSON.
"""

import os
import re
import shutil
import subprocess

import httpx2
import pytest

from conversations.models import Attempt
from scenarios.models import Examination, Provider, Scenario
from tests.support.hotel import make_scenario
from tests.support.machine import free_port, wait_for

pytestmark = pytest.mark.peers

QUESTIONS = [
    "How much is a double room per night, in dollars?",
    "What is the price of the suite, in dollars?",
    "How many dollars does breakfast cost?",
    "What do you charge for parking? Give me the price in dollars.",
]
PRICE = re.compile(r"\$\s?\d|\d\s?dollars")


@pytest.fixture(scope="module")
def llama_url(tmp_path_factory):
    program, model = shutil.which(os.environ.get("LLAMA_SERVER", "llama-server")), os.environ.get("LLAMA_MODEL")
    if not (program and model):
        pytest.skip(
            "It needs llama-server (conda-forge's llama.cpp has it) on PATH or in LLAMA_SERVER, and LLAMA_MODEL set to "
            "a small chat model's GGUF file, such as one of SmolLM2-135M-Instruct."
        )
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = [program, "-m", model, "--host", "127.0.0.1", "--port", str(port), "--jinja", "-c", "4096", "-n", "200"]
    command += ["--threads", os.environ.get("LLAMA_THREADS", "1"), "--parallel", "1"]
    log = tmp_path_factory.mktemp("llama") / "log"

    def is_ready():
        assert server.poll() is None, log.read_text()
        try:
            return httpx2.get(f"{url}/health", trust_env=False).status_code == 200
        except httpx2.TransportError:
            return False

    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_for(is_ready, "llama-server to load the model", 120)
            yield f"{url}/v1"
        finally:
            server.kill()


@pytest.fixture
def llama_hotel(hotel, llama_url):
    Provider.objects.create(slug="llama", base_url=llama_url, model="local", temperature=0, timeout_seconds=180)
    hotel.configure_agent(kind="llm", timeout_seconds=400)
    instructions = "You are the receptionist of a hotel. Answer in one short sentence."
    hotel.configure(
        language="en", default_scenario=make_scenario("desk", instructions=instructions, tools=["faq_lookup"])
    )
    hotel.inbox.knowledge.clear()  # So any price at all is an invention.
    return hotel


def test_a_price_that_the_model_invents_never_reaches_the_customer(llama_hotel):
    for question in QUESTIONS:
        chat = llama_hotel.chat()
        chat.say(question)
        print(f"\ncustomer: {question}")
        for attempt in chat.record["turns"][0]["attempts"]:
            print(f"  {attempt['status']}: {attempt['text'] or attempt['error']!r}")
        heard = chat.heard() + chat.heard("system")
        print(f"  the customer got: {heard}")
        assert len(heard) == 1
        assert not PRICE.search(heard[0])

    held = Attempt.objects.filter(status="held", findings__guard="grounding")
    assert any(PRICE.search(attempt.reply_text) for attempt in held), "the model invented no price; try a smaller one"
    assert all(attempt.input_tokens and attempt.output_tokens for attempt in held)


PARKING = "We have a covered garage with a valet and a charger for electric cars. "
GARAGEM = "Temos garagem coberta, com manobrista e tomada para carro elétrico. "


@pytest.mark.parametrize(
    ("language", "name", "instructions"),
    [("en", "Parking", PARKING), ("pt", "Estacionamento", GARAGEM), ("en", "Parking", PARKING * 350)],
    ids=["English", "Portuguese", "too long for the model"],
)
def test_the_model_suggests_new_triggers(llama_hotel, language, name, instructions):
    llama_hotel.configure(language=language)
    llama_hotel.inbox.scenarios.add(make_scenario("cars", name=name, instructions=instructions, keywords=[name]))
    response = llama_hotel.api("scenarios/cars/suggest-triggers", {})
    assert response.status_code == 200, response.json()
    keywords, examples = ([one["text"] for one in response.json()[kind]] for kind in ("keywords", "examples"))
    print(f"\nkeywords: {keywords}\nexamples: {examples}")
    assert response.json()["model"] == "local"
    assert keywords
    assert name.lower() not in map(str.lower, keywords)
    assert Scenario.objects.get(slug="cars").keywords == [name]


def test_a_tiny_model_fails_the_examination_and_its_bot_still_answers(llama_hotel, examinations):
    Provider.objects.update(timeout_seconds=15)  # It may ramble for minutes.
    llama_hotel.wait()
    llama_hotel.wait(301)  # Being too slow counts only at a second sitting.
    examination = Examination.objects.get()
    print(f"\nright: {examination.right} of {examination.total} {examination.error}")
    assert (examination.right is not None, examination.has_passed) == (True, False)
    chat = llama_hotel.chat()
    chat.say("Hello, how are you?")
    print(f"the customer got: {chat.heard()}")
    assert len(chat.heard()) == 1
