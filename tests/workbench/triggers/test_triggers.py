import json
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection
from django.template.loader import render_to_string
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from conversations.models import Inbox, InboxLimit
from scenarios.models import Scenario
from tests.support.hotel import make_scenario
from tests.workbench.admin.pages import words
from workbench.triggers.warnings import trigger_warnings

pytestmark = pytest.mark.one_database

WHERE = reverse("workbench:where")
LEAK = "O chuveiro do quarto está vazando"


@pytest.fixture
def repairs(hotel):
    scenario = make_scenario("repairs", name="Repairs", examples=[LEAK, "A luz não acende"], exclusions=["piscina"])
    hotel.inbox.scenarios.add(scenario)
    return scenario


def branch(hotel, slug, default, *others):
    inbox = Inbox.objects.create(slug=slug, name=slug, language="pt", agent=hotel.inbox.agent, default_scenario=default)
    inbox.scenarios.set(others)
    return inbox


def limit(name, inbox):
    InboxLimit.objects.create(user=User.objects.get(username=name)).inboxes.add(inbox)
    return User.objects.get(username=name)


def test_live_messages_are_routed_by_published_examples(hotel, repairs):
    Scenario.objects.filter(pk=repairs.pk).update(examples=["Aceitam cachorro?"])
    answer = hotel.api("inboxes/hotel/route", {"text": "meu chuveiro ta vazando"}).json()
    assert answer == {"scenario": "repairs", "reason": "example", "matched": [LEAK]}
    assert hotel.api("inboxes/hotel/route", {"text": "Aceitam cachorro?"}).json()["reason"] == "default"

    chat = hotel.chat()
    for text in ["quero reservar", "sim, o quarto 12", "o chuveiro está vazando", "é o da piscina"]:
        chat.say(text)
        chat.reply("Certo.")
    assert [(turn["scenario"]["slug"], turn["route_reason"], turn["matched"]) for turn in chat.record["turns"]] == [
        ("booking", "keyword", ["reservar"]),
        ("booking", "sticky", []),
        ("repairs", "example", [LEAK]),
        ("general", "default", []),
    ]


def test_the_page_explains_the_choice_live_and_with_a_draft(hotel, repairs, boss):
    def ask(message, query=""):
        return words(boss.post(WHERE + query, {"inbox": hotel.inbox.pk, "message": message}))

    assert f"It goes to Repairs No keyword decided it, but it is like: “{LEAK}”" in ask("chuveiro vazando")
    assert "Ruled out Repairs, because the message has “piscina”" in ask("chuveiro da piscina vazando")
    assert "It has the keyword “reservar”. Keywords that lost internet: “wi-fi”" in ask("reservar com wifi")
    assert "A person, in triage" in ask("quero falar com um atendente para reservar")
    assert "This field is required" in ask(" ")

    Scenario.objects.filter(pk=repairs.pk).update(keywords=["<b>goteira</b>"])
    page = ask("<b>goteira</b>", f"?scenario={repairs.pk}")
    assert "Now, it goes to general" in page
    assert "With the draft of “Repairs”, it would go to Repairs It has the keyword “<b>goteira</b>”" in page


def test_the_page_keeps_to_the_persons_permission_and_inboxes(hotel, repairs, sign_in):
    assert sign_in().get(WHERE).status_code == 403
    client = sign_in("view_scenario", name="rui")
    limit("rui", branch(hotel, "north", make_scenario("north")))
    assert "Hotel Mirante" not in words(client.get(WHERE))
    assert "Repairs" not in words(client.post(WHERE, {"inbox": hotel.inbox.pk, "message": LEAK}))
    assert [client.get(WHERE, {"scenario": pk}).status_code for pk in [repairs.pk, "x", "9" * 30]] == [404] * 3


def test_warnings_name_each_clash_and_the_winner(hotel, repairs, boss):
    draft = Scenario.objects.create(
        slug="changes",
        name="Changes",
        keywords=["Wi-Fi", "reservar de novo", "quarto", "trocar voo"],
        exclusions=["voo"],
        examples=["Posso reservar outra data?", "Meu voo atrasou", "a luz nao acende!"],
    )
    hotel.inbox.scenarios.add(draft)
    user = User.objects.get(username="boss")
    assert trigger_warnings(draft, user) == [
        "The keyword “trocar voo” never works, because “voo” rules this scenario out.",
        "The example “Meu voo atrasou” cannot come here, because “voo” rules this scenario out.",
        "“Wi-Fi” is also a keyword of “internet”. A message with “Wi-Fi” comes here.",
        "The keyword “reservar de novo” overlaps “reservar”, of “booking”. "
        "A message with “reservar de novo” comes here.",
        "“booking” takes one of these examples with its keyword “reservar”: “Posso reservar outra data?”",
        f"The keyword “quarto” brings here an example of “Repairs”: “{LEAK}”",
        "“a luz nao acende!” is also an example of “Repairs”. Keep it in only one of them.",
    ]
    request = RequestFactory().get("/")
    request.user = user
    assert "Show 4 more warnings" in render_to_string("admin/triggers/warnings.html", {"scenario": draft}, request)
    assert trigger_warnings(repairs, user) == []


def test_warnings_stay_within_the_inbox_limit_and_take_fixed_queries(hotel, repairs, boss, sign_in):
    sign_in(name="rui")
    rui, everyone = limit("rui", hotel.inbox), User.objects.get(username="boss")
    branch(hotel, "north", repairs, make_scenario("secret", keywords=["chuveiro"]))
    assert trigger_warnings(repairs, rui) == []
    with CaptureQueriesContext(connection) as few:
        (warning,) = trigger_warnings(repairs, everyone)
    assert "“secret” takes" in warning
    for slug in ["south", "east"]:
        branch(hotel, slug, make_scenario(slug), repairs)
    with CaptureQueriesContext(connection) as many:
        trigger_warnings(repairs, everyone)
    assert len(many) == len(few)


def test_evaluate_routes_a_file_of_cases(tmp_path):
    def evaluate(content, *options):
        (tmp_path / "cases.json").write_text(json.dumps(content))
        call_command("evaluate", "routing", str(tmp_path / "cases.json"), *options, stdout=(out := StringIO()))
        return out.getvalue().splitlines()

    scenarios = [{"name": "repairs", "examples": [LEAK]}, {"name": "booking", "keywords": ["vaga; reserva"]}]
    cases = [{"text": "chuveiro vazando", "expect": "repairs"}, {"text": "vagas?", "expect": None}, {"text": "oi"}]
    file = {"language": "pt", "scenarios": scenarios, "cases": cases}
    assert [json.loads(line)["scenario"] for line in evaluate(file, "--json")] == ["repairs", "booking", None]
    lines = evaluate(file)
    assert lines[0] == "Case 2: 'vagas?' goes to booking by keyword (vaga), expected (default)."
    assert lines[-1].split() == ["all", "2", "1", "50.0%"]
    for bad, cause in [
        ([], "one JSON object"),
        (file | {"cases": [{}]}, "text"),
        (file | {"cases": [{"text": "oi", "expect": "bokking"}]}, "Case 1 expects bokking"),
        (file | {"scenarios": scenarios * 2}, "More than one is called repairs"),
    ]:
        with pytest.raises(CommandError, match=cause):
            evaluate(bad)
