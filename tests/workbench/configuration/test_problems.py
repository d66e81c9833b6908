"""Files with mistakes in them, and files as editors really save them."""

import json

import pytest
import yaml
from django.core.management import CommandError

from conversations.models import Inbox
from scenarios.models import Article, Scenario
from tests.workbench.configuration.commands import bakery, dump, load, refusal

pytestmark = [pytest.mark.django_db, pytest.mark.one_database]

AS_YAML = yaml.safe_dump(bakery(), allow_unicode=True)
AS_JSON = json.dumps(bakery(), ensure_ascii=False, indent=2)
SCENARIO = "format: 1\nscenarios:\n  - slug: a\n    instructions: Help.\n"


def test_every_problem_is_listed_once_with_its_place():
    file = bakery() | {"inbox": []}
    file["knowledge"][0]["articles"][1] = {"question": "?" * 501, "anwser": "Sim."}
    file["scenarios"][0] |= {"enabled": "perhaps", "keywords": "one, two", "examples": ["fine", ["nested"]]}
    file["scenarios"] += [{"slug": "orders", "instructions": "De novo."}, "orders", {"instructions": "Sem nome."}]
    file["inboxes"][0] |= {"agent": "outsde", "language": "pt-BR", "debounce_seconds": 601, "sticky_minutes": 1.5}
    assert refusal(file) == [
        'inbox: Unknown key. Did you mean "inboxes"?',
        'knowledge[0] "shop": articles[1]: anwser: Unknown key. Did you mean "answer"?',
        'knowledge[0] "shop": articles[1]: answer: This key is required.',
        'knowledge[0] "shop": articles[1]: question: Ensure this value has at most 500 characters (it has 501).',
        'scenarios[0] "counter": keywords: Expected a list, such as [one, two].',
        'scenarios[0] "counter": examples[1]: Expected text, but found a list.',
        'scenarios[0] "counter": enabled: Expected true or false.',
        'scenarios[2] "orders": slug: scenarios[1] has the same slug.',
        "scenarios[3]: Expected keys and values.",
        "scenarios[4]: slug: This key is required.",
        'inboxes[0] "shop": language: Expected one of: pt, en, es.',
        'inboxes[0] "shop": sticky_minutes: Expected a whole number in digits alone, such as 30.',
        'inboxes[0] "shop": agent: There is no agent "outsde". Did you mean "outside"?',
        'inboxes[0] "shop": debounce_seconds: Ensure this value is less than or equal to 600.',
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not a configuration file"),
        ("- a\n- list\n", "not a configuration file"),
        ("agents: []", "format: This key is required"),
        ("format: 2\npolicies: []", "Upgrade Roteiro"),
        ("format: 1\nagents: {slug: a}", "agents: Expected a list"),
        ('{"format": 1, "agents": [], "agents": []}', "agents: This key appears more than once"),
        ('{"format": 1,\n "agents": [}', "line 2, column 13: This is not valid JSON"),
        ('{"format": 1,}', "Remove the comma after the last item"),
        ('// Exported today\n{\n  "format": 1\n}', "line 1: Remove the comment"),
        (f"```yaml\n{SCENARIO}```", "line 1: Remove the ``` lines"),
        (SCENARIO.replace("format: ", "format:\xa0"), "line 1: Replace the no-break space"),
        ("format: one", "format: Expected 1."),
        (SCENARIO + "    instructions: Again.", '"a": instructions: This key appears more than once'),
        (SCENARIO + "    tools: [faq]", "There is no tool called faq"),
        (SCENARIO + "    priority: 99999999999999999999", "priority: Ensure this value"),
        (SCENARIO + "    priority: 1.000", "without a dot"),
        (SCENARIO + "\tname: A", "Use spaces, not tabs"),
        (SCENARIO + "    name: Room #4", "line 5, column 15: YAML drops everything"),
        (SCENARIO + "    name: Note: this", "line 5, column 15: This is not valid YAML"),
        (SCENARIO + "    examples:\n      - Note: this", "Put quotes around text"),
        (SCENARIO + "    name: !urgent A", "Tags are not supported"),
        (SCENARIO + "    name: {{ guest }}", "A key must be a word"),
        (SCENARIO + '    name: "\\0"', "NUL"),
        (SCENARIO + '    name: "\\ud83d"', "surrogate"),
        (SCENARIO + '    name: "\\UFFFFFFFF"', "escape"),
        (SCENARIO + "    name: \x07", "line 5: Remove the control character U+0007"),
        (SCENARIO + "    examples: &x [*x]", "an alias contains itself"),
        (SCENARIO + "---\nformat: 1", "A second document"),
        (SCENARIO.replace("slug: a", "slug: a b"), "slug: Enter a valid"),
        (SCENARIO.replace("slug: a", 'slug: ""'), "slug: This key is required"),
        (SCENARIO.replace("Help", "Olá").encode("cp1252"), "line 4: This is not UTF-8"),
        pytest.param("[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_mistake_gets_one_clear_message(content, message):
    [problem] = refusal(content)
    assert message in problem


@pytest.mark.parametrize(
    "line",
    [
        "{slug: a, kind: webhook, url: 'https://example.com', secret: unseen}",
        "{slug: a, kind: faq, secret: [unseen]}",
        "{slug: a, kind: faq, secret:unseen}",
        "{slug: a, kind: faq, secret: *unseen}",
        "{slug: a, kind: faq, secret: !unseen }",
        "{slug: a, kind: faq, secret: !unseen!x }",
        '{slug: a, kind: faq, secret: "unseen}',
        '{slug: a, kind: faq, url: "https://me:unseen@example.com"}',
    ],
)
def test_no_message_quotes_a_secret(line):
    with pytest.raises(CommandError) as refused:
        load(f"format: 1\nagents:\n  - {line}")
    assert "unseen" not in str(refused.value)


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(AS_YAML.encode("utf-8-sig"), id="YAML with a BOM"),
        pytest.param(AS_YAML.replace("\n", "\r\n").encode("utf-16"), id="YAML from PowerShell"),
        pytest.param(AS_YAML.encode("utf-16-le"), id="UTF-16 with no BOM"),
        pytest.param(f"---\n{AS_YAML}---\n", id="document marks"),
        pytest.param(f"# A comment\n{json.dumps(bakery())}", id="escaped emoji read as YAML"),
        pytest.param(AS_JSON.replace("\n", "\r\n").encode("utf-8-sig"), id="JSON from Notepad"),
        pytest.param(json.dumps(bakery(), indent="\t"), id="JSON with tabs and escaped emoji"),
    ],
)
def test_however_it_was_saved_it_means_the_same(content):
    load(content)
    assert Article.objects.first().answer == "R$ 1,20. 🥖"
    assert "0 created, 0 changed" in load(bakery())


def test_yaml_changes_no_word_into_something_else():
    words = ["no", "on", "0123", "12:30", "1.50", "1e3", "null", "2026-01-02", "0x1F", "1_000"]
    load(f"{SCENARIO}    examples: [{', '.join(words)}]\n    name: Off # A comment\n    priority: 010\n    enabled: no")
    assert Scenario.objects.values_list("examples", "name", "priority", "enabled").get() == (words, "Off", 10, False)
    assert yaml.safe_load(dump())["scenarios"][0]["examples"] == words


def test_entries_can_share_keys_through_an_alias():
    load(
        f"{SCENARIO}agents: [{{slug: f, kind: faq}}]\ninboxes:\n"
        "  - &chat {slug: one, channel: webchat, agent: f, default_scenario: a, language: pt}\n"
        "  - {<<: *chat, slug: two}"
    )
    assert list(Inbox.objects.values_list("slug", "language")) == [("one", "pt"), ("two", "pt")]
