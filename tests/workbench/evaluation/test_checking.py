"""`/check` and `roteiro evaluate replies`."""

import io
import json

import pytest
from django.core.management import CommandError, call_command

from conversations.models import Finding
from guardrails.models import Policy
from tests.support.hotel import post

pytestmark = pytest.mark.one_database

MENU = {"tool": "cardapio", "arguments": {}, "result": [{"pizza": "Calabresa", "preco": 52}], "turn": "current"}
ASKED = {"language": "pt", "history": [{"role": "customer", "text": "quanto é a calabresa?"}], "tool_results": [MENU]}
GOOD, BAD = ASKED | {"reply": "A Calabresa sai por R$ 52."}, ASKED | {"reply": "A Calabresa sai por R$ 25."}


def evaluate(tmp_path, content, *options):
    path, printed = tmp_path / "cases.jsonl", io.StringIO()
    path.write_bytes(content if isinstance(content, bytes) else "\n".join(map(json.dumps, content)).encode())
    call_command("evaluate", "replies", path, *options, stdout=printed)
    return printed.getvalue().splitlines()


def test_the_route_and_the_command_give_the_same_answers_and_store_nothing(hotel, tmp_path):
    good, bad = answers = [hotel.api("check", case).json() for case in (GOOD, BAD)]
    assert answers == list(map(json.loads, evaluate(tmp_path, [GOOD, BAD], "--json")))
    assert (good["verdict"], good["handoff"], good["findings"]) == ("deliver", False, [])
    assert [(source["value"], source["origin"], source["origin_id"]) for source in good["sources"]] == [
        ("R$ 52", "tool", "0")
    ]
    (finding,) = bad["findings"]
    assert (bad["verdict"], finding["guard"], "R$ 25" in finding["reason"]) == ("block", "grounding", True)
    assert not Finding.objects.exists()


def test_the_route_needs_a_key_and_can_name_a_policy(hotel):
    Policy.objects.create(slug="gentle", name="Gentle", modes={"grounding": "watch"})
    answer = hotel.api("check", BAD | {"policy": "gentle"}).json()
    assert (answer["verdict"], len(answer["findings"])) == ("deliver", 1)
    assert post("/api/v1/check", BAD).status_code == 401


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"reply": None}, "reply"),
        ({"today": "10/03/2030"}, "today"),
        ({"history": [{"role": "user", "text": "oi"}]}, "history[0].role"),
        ({"tool_results": [{"result": 1}]}, "tool_results[0].tool"),
        ({"toolResults": []}, "toolResults"),
        ({"policy": "missing"}, "policy"),
    ],
)
def test_a_bad_case_names_its_field(hotel, change, field):
    assert hotel.api("check", GOOD | change).json()["error"]["field"] == field


@pytest.mark.parametrize(
    "planted",
    [
        {"tool_results": [{"tool": "add_label", "result": {"label": "Calabresa R$ 25"}}]},
        {"history": [{"role": "note", "text": "Calabresa R$ 25"}]},
    ],
)
def test_what_is_no_evidence_in_live_traffic_is_none_here(hotel, planted):
    assert hotel.api("check", BAD | planted).json()["verdict"] == "block"


def test_a_customer_who_asks_for_a_person_is_a_handoff(hotel):
    case = {"language": "pt", "history": [{"role": "customer", "text": "me passa pra um atendente"}], "reply": "Oi!"}
    assert hotel.api("check", case).json()["handoff"]


def test_labelled_cases_give_their_misses_and_a_table_by_kind(tmp_path):
    cases = [GOOD | {"expect": "deliver", "kind": "right"}, *[case | {"expect": "block"} for case in (BAD, GOOD)]]
    assert [line.split() for line in evaluate(tmp_path, cases)] == [
        ["Line", "3:", "deliver,", "expected", "block."],
        ["kind", "cases", "right"],
        ["block", "2", "1", "50.0%"],
        ["right", "1", "1", "100.0%"],
        ["all", "3", "2", "66.7%"],
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    line = json.dumps(GOOD | {"reply": "Olá!\u2028São R$ 52."}, ensure_ascii=False)
    assert evaluate(tmp_path, f"\r\n{line}\r\n\r\n".encode(encoding)) == ["Line 2: deliver."]


def test_instructions_may_stand_in_a_file_beside_the_cases(tmp_path):
    (tmp_path / "house.md").write_text("A entrega custa R$ 7.")
    case = {"language": "pt", "instructions_file": "house.md", "reply": "A entrega custa R$ 7."}
    assert evaluate(tmp_path, [case]) == ["Line 1: deliver."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"reply": "oi"}\n{"reply"', "Line 2: This is not valid JSON"),
        (b"[]", "Line 1: Each line must be one JSON object"),
        ('{"reply": "olá"}'.encode("cp1252"), "Line 1 of cases.jsonl is not UTF-8"),
        (b"", "holds no cases"),
        ([{"text": "oi"}], "Line 1: reply: This field is required"),
        ([GOOD | {"expect": "hold"}], "Line 1: expect"),
        ([GOOD | {"instructions_file": "../elsewhere.md"}], "Line 1: instructions_file"),
    ],
)
def test_a_bad_file_names_its_line_and_cause(tmp_path, content, cause):
    with pytest.raises(CommandError, match=cause):
        evaluate(tmp_path, content)


def test_a_groups_history_says_who_wrote_each_message_and_what_it_answers(hotel, tmp_path):
    history = [
        {"id": 1, "sender": {"id": 7, "name": "Tuca"}, "text": "a quadra está molhada", "reply_to": None},
        {"id": 2, "sender": {"id": 8, "name": "Bia"}, "text": "vou de bicicleta"},
        {"id": 3, "sender": {"id": 9, "name": "Caio"}, "text": "discordo", "reply_to": 1},
        {"id": 4, "sender": {"id": 7, "name": "Artur"}, "text": "robô, resume"},
    ]
    group = {"language": "pt", "history": [said | {"role": "customer"} for said in history]}
    replies = ["O Tuca disse que a quadra está molhada.", "A Bia disse que a quadra está molhada."]
    cases = [group | {"reply": reply} for reply in [*replies, "O Caio concordou com o Artur."]]
    answers = [hotel.api("check", case).json() for case in cases]
    assert answers == list(map(json.loads, evaluate(tmp_path, cases, "--json")))
    assert [answer["verdict"] for answer in answers] == ["deliver", "block", "block"]
    assert "Artur" in answers[1]["findings"][0]["reason"]
