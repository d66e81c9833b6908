"""A dump loads as a no-op where it was made, and to an equal dump anywhere else."""

import json
import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workbench.configuration.commands import (
    SECRET,
    bakery,
    dump,
    empty_the_installation,
    load,
    refusal,
    writes_of,
)
from workbench.configuration.groups import regroup
from workbench.configuration.sections import SECTIONS
from workbench.models.alert import AlertRecipient

DOCS = (Path(__file__).parents[3] / "docs" / "configuration.md").read_text(encoding="utf-8")

AWKWARD = [*" \t\n\r#:-'\"\\|>&*!%@`{}[],?~é🥖\x85\xa0\u2028\ufeff\x1b\x7f", "no", "null", "---", "${X}", "1", "a" * 99]
texts = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=8).map("".join).filter(str.strip)
names = texts.filter(lambda text: len(text) <= 200)
lists = st.lists(texts, max_size=3)
articles = st.fixed_dictionaries({"question": names, "answer": texts}, optional={"phrasings": lists})
scenario_keys = st.fixed_dictionaries(
    {"instructions": texts},
    optional={"name": names, "keywords": lists, "examples": lists, "draft": st.booleans(), "enabled": st.booleans()},
)
inbox_keys = st.fixed_dictionaries({"welcome_text": texts, "debounce_seconds": st.none() | st.floats(0, 600)})


def assert_round_trips():
    dumped = dump()
    assert writes_of(lambda: load(dumped)) == []
    empty_the_installation()
    AlertRecipient.objects.all().delete()
    load(dumped)
    assert dump() == dumped


@pytest.mark.django_db
@settings(max_examples=15)
@given(st.lists(articles, max_size=3), scenario_keys, inbox_keys)
@pytest.mark.one_database
def test_awkward_text_round_trips(articles, scenario, inbox):
    empty_the_installation()
    file = bakery()
    file["knowledge"][0]["articles"] = articles
    file["scenarios"][0] |= scenario
    file["inboxes"][0] |= inbox
    load(file)
    dumped = yaml.safe_load(dump())
    assert dumped["inboxes"][0]["welcome_text"] == inbox["welcome_text"]
    assert [article["answer"] for article in dumped["knowledge"][0]["articles"]] == [a["answer"] for a in articles]
    assert_round_trips()


def test_every_key_round_trips(db):
    file = bakery()
    file["providers"][0] |= {"name": "Main", "temperature": 0.3, "timeout_seconds": 9}
    file["providers"][0] |= {"transcription_model": "gpt-transcribe", "accepts_images": True}
    file["providers"][0] |= {"currency": "BRL", "input_price": 0.75, "cached_input_price": 0.075, "output_price": 3.5}
    file["providers"][0] |= {"embedding_model": "small", "extra_parameters": {"top_p": "0.9"}}
    file["agents"][0] |= {"name": "Outside", "provider": "main", "fallback_provider": "main", "checker": "main"}
    file["agents"][0] |= {"transport": "webhook"}
    file["agents"][0] |= dict.fromkeys(["timeout_seconds", "max_tool_calls"], 7)
    file["agents"][0] |= dict.fromkeys(["history_messages", "history_characters", "knowledge_tokens"], 0)
    file["knowledge"][0] |= {"name": "Loja"}
    file["mcp_servers"] = [{"slug": "shop", "name": "Caixa", "url": "https://till.example.com", "key_header": "X-Key"}]
    dates = {"valid_from": "2030-01-01", "valid_until": "2030-01-31"}
    file["knowledge"][0]["articles"][0] |= dates
    rows = [["Pão", "4,50"], {"cells": ["Pão", ""], **dates}]
    file["knowledge"][0]["tables"] = [{"name": "Pães", "description": "D", "columns": ["Item", "Preço"], "rows": rows}]
    piece = {"key": "table-1", "title": "Pães", "place": "2", "digests": "a b c"}
    source = {"name": "Site", "url": "https://shop.example.com", "keep_in_step": True, "choices": {"a.mode": "update"}}
    file["knowledge"][0]["sources"] = [source | {"pieces": [piece]}]
    file["scenarios"][0] |= {"description": "D", "keywords": ["pão"], "examples": ["Oi"], "priority": -2}
    file["scenarios"][0] |= {"exclusions": ["cancelar"], "only_when_asked": {"faq_lookup": True}}
    rehearsal = {"slug": "bread", "name": "Pão", "inbox": "shop", "messages": ["Oi", "Oi"], "customer_name": "Ana"}
    rehearsal |= {"scenario": "counter", "tools": ["faq_lookup"], "says": ["R$ 1,20"], "never_says": ["grátis"]}
    file["rehearsals"] = [rehearsal | {"hands_off": "never", "enabled": False}]
    file["inboxes"][0] |= {
        "mode": "paused",
        "retention_days": 90,
        "business_hours": {"monday": "09:00-12:00, 13:00-18:00", "friday": "22:00-02:00"},
        "closed_dates": ["12-25", "2030-04-19", "2030-07-01..2030-07-15"],
        "house_rules": "Seja breve.",
        "variables": {"filial": "Norte"},
    }
    file["scenarios"][0] |= {"enabled": False, "draft": True}
    file["inboxes"][0] |= {"name": "Loja", "language": "es", "time_zone": "Europe/Lisbon", "format": "plain"}
    file["inboxes"][0] |= {"group_replies": "keyword", "bot_names": ["Bia"]}
    file["inboxes"][0] |= {"own_sender_ids": ["0123"], "allowed_origins": ["https://example.com"]}
    file["inboxes"][0] |= {"welcome_text": "Olá", "triage_label": "ajuda", "split_at_characters": 99}
    file["inboxes"][0] |= {"debounce_seconds": 0, "max_wait_seconds": 2.5, "max_turns_per_hour": 3}
    file["inboxes"][0] |= {"human_pacing": True, "emoji_reactions": True, "captain_inbox_id": 4}
    file["scenarios"][0] |= {"follow_up_minutes": 30, "follow_up_text": "Vamos?"}
    file["inboxes"][0] |= {"sending_hours": "09:00-18:00", "reminder_template": "lembrete"}
    file["inboxes"][0] |= {"daily_token_budget": 50_000}
    file["inboxes"][0] |= {"contact_fields": [{"key": "cpf", "title": "CPF", "kind": "cpf"}]}
    file["inboxes"][0] |= {
        f"{name}_minutes": 5 for name in ("sticky", "max_age", "overdue", "resolve_after", "evidence")
    }
    file["inboxes"][0]["chatwoot"] = {"url": "https://chat.example.com", "account_id": 2, "secret_in_url": True}
    cloud = {"phone_number_id": "7", "business_account_id": "9", "api_url": "http://127.0.0.1:9", "split_replies": True}
    file["inboxes"][0]["whatsapp_cloud"] = cloud
    file["inboxes"][0]["evolution"] = {"url": "http://127.0.0.1:9", "instance": "loja", "groups": ["1203@g.us"]}
    policy = {"slug": "house", "name": "House", "modes": {"loop": "off", "leak": "watch"}, "strict": True, "retries": 0}
    policy |= {"after_last_retry": "send", "handoff_notice": "Já volto", "failure_notice": "Falhou"}
    policy |= {"forbidden_phrases": ["no"], "factual_patterns": [r"plano \w+"], "first_repeat": "send_and_call"}
    file["policies"] = [policy | {"loop_count": 3, "loop_similarity_percent": 70}]
    file["scenarios"][0]["policy"] = file["inboxes"][0]["policy"] = "house"
    recipient = {"slug": "desk", "name": "Balcão", "kind": "webhook", "email": "desk@example.com", "language": "pt"}
    recipient |= {"url": "https://chat.example.com", "topics": ["fault", "triage"], "inboxes": ["shop"]}
    recipient |= {"weekly_summary": False}
    file["alert_recipients"] = [recipient | {"quiet_minutes": 5, "only_in_business_hours": True, "enabled": False}]
    file["saved_replies"] = [{"slug": "pix", "name": "Pix", "text": "Oi, [nome]!", "inbox": "shop"}]
    arms = [{"scenario": "orders", "weight": 3}, {"scenario": "counter", "weight": 1, "content": {"policy": None}}]
    experiment = {"slug": "tone", "name": "Tom", "inbox": "shop", "arms": arms, "running": True, "goal": "label"}
    experiment |= {"goal_label": "pediu", "counts_agent_labels": True, "outcome_hours": 2, "smallest_difference": 9}
    file["experiments"] = [experiment | {"has_safety_stop": False}]
    tool = {"slug": "order", "name": "Pedir", "description": "D", "kind": "mcp", "changes_something": True}
    tool |= {"timeout_seconds": 3, "max_result_kilobytes": 2, "response_fields": ["id"], "success_label": "pediu"}
    tool |= {"method": "PUT", "url": "https://shop.example.com", "headers": {"X-Shop": "1"}}
    tool |= {"parameters": [{"name": "item", "description": "D", "required": False, "choices": ["pão"]}]}
    file["tools"] = [tool | {"server": "shop", "remote_name": "order", "input_schema": '{"type": "object"}'}]
    file["tools"].append({"slug": "stock", "description": "D", "url": "https://shop.example.com"})
    file["inboxes"][0] |= {"tools": ["stock"], "mcp_servers": ["shop"]}
    load(file)
    dumped = yaml.safe_load(dump())
    for section in SECTIONS:
        names = [name for name, key in section.keys.items() if not key.is_secret and name != "ended"]
        names = list(regroup(dict.fromkeys(names), section.groups))
        expected = {name: file[section.name][0][name] for name in names}
        assert dumped[section.name][0] == expected
    assert_round_trips()


def test_long_instructions_stay_readable(db):
    file = bakery()
    file["scenarios"][0]["instructions"] = "Olá! 🥖 \n\tCom tabulação.\n\nFim."
    load(file)
    assert "    instructions: |-\n      Olá! 🥖 \n      \tCom tabulação.\n\n      Fim.\n" in dump()


def test_the_docs_example_loads(db, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unseen")
    assert "0 changed, 0 unchanged" in load(re.search(r"```yaml\n(.*?)```", DOCS, re.DOTALL)[1])


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.name)
def test_the_docs_list_every_key(section):
    """A field's name becomes a public key by itself, so renaming or adding one has to be noticed."""
    table = DOCS.split(f"### `{section.name}`")[1].split("\n#")[0]
    documented = set(re.findall(r"^\| `(\w+)` \|", table, re.MULTILINE))
    assert documented | {"slug", "name"} == set(regroup(dict.fromkeys(section.keys), section.groups))


@pytest.mark.one_database
def test_the_real_commands_on_an_empty_data_folder(installation):
    file = installation.folder / "bakery.json"
    file.write_text(json.dumps(bakery()))
    installation.remove_data_folder()
    assert "6 created" in installation.run("load", file).stdout

    installation.env["PYTHONIOENCODING"] = "ascii"
    dumped = installation.run("dump").stdout
    assert "Balcão" in dumped
    assert SECRET not in dumped

    missing = installation.run("load", "nowhere.yaml", check=False)
    assert missing.returncode == 1
    assert missing.stderr == "CommandError: Cannot read nowhere.yaml: No such file or directory.\n"


@pytest.mark.django_db
@pytest.mark.one_database
def test_contact_fields_round_trip_and_bad_ones_are_named():
    file, field = bakery(), {"key": "born", "title": "Data: nascimento", "kind": "date"}
    for bad, problem in (({"kind": "age"}, "Expected one of"), ({"key": "Born!"}, "cannot be a key")):
        file["inboxes"][0]["contact_fields"] = [field | bad]
        assert problem in str(refusal(file))
    file["inboxes"][0]["contact_fields"] = [field]
    load(file)
    assert_round_trips()
    assert yaml.safe_load(dump())["inboxes"][0]["contact_fields"] == [field]
