import json

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from plumbing.admin.display import list_url
from scenarios.models import CustomTool, Scenario
from tests.conversations.agents.conftest import API_KEY
from tests.support.peers import Answer, completion

pytestmark = pytest.mark.one_database

SENTENCE = "Ajude quem quer alugar bicicleta, que custa R$ 30."
USUAL_TOOLS = ["faq_lookup", "table_lookup", "handoff", "send_file", "send_location"]


def draft(**changes):
    fields = {
        "name": "Bicicletas",
        "instructions": "Pergunte o dia.\nInforme que a bicicleta custa R$ 30.",
        "keywords": ["bicicleta", "Bicicletas", "bom dia"],
        "examples": ["Tem bike?", "Custa 45?"],
        "tools": [],
    }
    return completion(json.dumps(fields | changes))


def ask(client, sentence=SENTENCE):
    return client.post(reverse("workbench:draft-write"), {"sentence": sentence})


def follow(client, started):
    return client.get(reverse("workbench:draft-progress"), {"request": started.context["asked"].pk})


@pytest.fixture
def write(hotel, boss):
    def write(sentence=SENTENCE, client=boss):
        started = ask(client, sentence)
        hotel.wait()
        return follow(client, started)

    return write


@pytest.mark.both_databases
def test_one_call_writes_a_draft_and_no_scenario_is_stored(hotel, boss, model):
    model.script = [draft()]
    ask(boss)
    started = ask(boss)
    assert "asked" in follow(boss, started).context
    hotel.wait()
    assert follow(boss, started).context["draft"] == {
        "name": "Bicicletas",
        "exclusions": [],
        "priority": 0,
        "instructions": "Pergunte o dia.\nInforme que a bicicleta custa R$ 30.",
        "keywords": ["bicicleta"],
        "examples": ["Tem bike?"],
        "tools": USUAL_TOOLS,
    }
    assert (len(model.requests), Scenario.objects.count()) == (1, 3)


def test_an_invented_fact_is_left_out_and_shown_as_text(write, model):
    model.script = [draft(instructions=["Pergunte o dia.", "Custa R$ 30 e inclui <b>capacete</b>."])]
    page = write()
    assert page.context["draft"]["instructions"] == f"{SENTENCE}\n\nPergunte o dia."
    assert "inclui &lt;b&gt;capacete" in page.text


@pytest.mark.parametrize(
    ("sentence", "added"),
    [
        ("Ajude com o passeio.", []),
        ("Lembre o cliente do passeio.", ["schedule_reminder"]),
        ("Não mande lembretes.", []),
    ],
)
def test_a_tool_that_changes_things_needs_the_sentence_to_call_for_it(write, model, sentence, added):
    model.script = [draft(instructions="Pergunte o dia.", tools=["schedule_reminder", "add_label", "made_up"])]
    assert write(sentence).context["draft"]["tools"] == USUAL_TOOLS + added


def test_another_business_s_tool_and_another_person_s_draft_stay_hidden(hotel, write, model, sign_in, boss):
    CustomTool.objects.create(slug="rent_bicicleta", name="Alugar bicicleta", url="http://localhost/rent")
    editor = sign_in("add_scenario", inboxes=[hotel.inbox])
    model.script = [draft(tools=["rent_bicicleta"])]
    assert write(client=editor).context["draft"]["tools"] == USUAL_TOOLS
    assert b"rent_bicicleta" not in model.requests[0].raw
    assert "draft" not in follow(boss, ask(editor)).context


@pytest.mark.parametrize(
    ("answer", "said"),
    [(Answer(401, {"error": API_KEY}), "refused our key"), (completion("Claro!"), "could not be used")],
)
def test_a_model_that_fails_is_named_and_a_starter_takes_its_place(write, model, answer, said):
    model.script = [answer]
    page = write("Ajude com trocas e devoluções.")
    assert (said in page.text, API_KEY in page.text) == (True, False)
    assert page.context["draft"]["name"] == "Trocas e devoluções"


@pytest.mark.parametrize(
    ("sentence", "name", "said"),
    [
        ("Responder sobre cancelamento de reservas da pousada", "Mudar ou cancelar a reserva", "ready-made scenario"),
        ("Receber currículos.", "Receber currículos", "Add keywords"),
    ],
)
def test_with_no_model_the_nearest_starter_follows_the_sentence(boss, sentence, name, said):
    page = ask(boss, sentence)
    assert (page.context["draft"]["name"], page.context["draft"]["instructions"].splitlines()[0]) == (name, sentence)
    assert "No AI model is set up" in page.text
    assert said in page.text


@pytest.mark.parametrize(("sentence", "said"), [(" \n", "First say"), ("a" * 1001, "over 1000 characters")])
def test_a_useless_sentence_costs_no_call(boss, model, sentence, said):
    assert said in ask(boss, sentence).text


@pytest.mark.django_db(transaction=True)
def test_what_was_typed_survives_a_draft_and_its_undo(hotel, boss, model, live_server, open_page):
    page = open_page("about:blank")
    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page.goto(live_server.url + list_url(Scenario, "add"))
    instructions, keywords = page.locator("[name=instructions]"), page.locator("[name=keywords]")
    instructions.fill("Seja breve.")
    page.locator("#id_keywords").fill("pedal")
    page.get_by_label("ready-made scenario").select_option("complaint")
    expect(page.locator("#id_name")).to_have_value("Reclamações")

    model.script = [draft()]
    page.get_by_label("What should the bot do?").fill(SENTENCE)
    page.get_by_role("button", name="Write the draft").click()
    expect(page.locator("#drafted progress")).to_be_visible()
    hotel.wait()
    expect(page.locator("#id_name")).to_have_value("Bicicletas")
    expect(instructions).to_have_value("Seja breve.\n\nPergunte o dia.\nInforme que a bicicleta custa R$ 30.")
    expect(keywords).to_have_value("pedal\nbicicleta")

    instructions.fill(instructions.input_value().replace("o dia", "o nome"))
    page.get_by_role("button", name="Undo").click()
    expect(instructions).to_have_value("Seja breve.\n\nPergunte o nome.")
    expect(keywords).to_have_value("pedal")
    expect(page.locator("#id_name")).to_have_value("")


def test_drafts_count_towards_the_daily_budget_and_stop_at_it(hotel, model, write):
    hotel.configure(daily_token_budget=1)
    model.script = [draft()]
    assert ["used up today" in write().text for _ in range(2)] == [False, True]
    assert len(model.requests) == 1
