import pytest
from django.urls import reverse
from django.utils import translation

from conversations.models import Conversation, InboxLimit
from scenarios.models import Scenario
from scenarios.tools.definitions import TOOLS, Tool, ToolOutput
from tests.support.sendables import add_file
from workbench.rehearsals.exchanges import answered_turns, read_exchanges

pytestmark = pytest.mark.one_database


class Playground:
    def __init__(self, hotel, client, slug="booking"):
        self.hotel, self.client = hotel, client
        self.url = reverse("workbench:playground", args=[Scenario.objects.get(slug=slug).pk])

    def post(self, text, **options):
        fields = {"text": text, "inbox": self.hotel.inbox.pk, **options}
        return self.client.post(self.url, {f"play-{name}": value for name, value in fields.items()})

    def say(self, text, **options):
        assert self.post(text, **options).status_code == 200
        self.hotel.wait()
        return self.hotel.chat(id=Conversation.with_trials.latest("pk").external_id)

    @property
    def page(self):
        return self.client.get(self.url).text


@pytest.fixture
def editor(sign_in):
    with translation.override("en"):
        yield sign_in("view_scenario", "change_scenario", name="editor")


def test_it_shows_the_route_the_tool_calls_the_held_reply_and_the_sources(hotel, editor):
    Scenario.objects.filter(slug="booking").update(keywords=["diária"], instructions="Seja breve.")
    playground = Playground(hotel, editor)
    chat = playground.say("quanto é a diária? <b>")
    assert "data-answering" in playground.page
    assert "Seja breve." in chat.turn["instructions"]
    assert chat.reply("Custa R$ 99.") == "retry"
    chat.tool("faq_lookup", query="Quanto custa a diária?")
    assert chat.reply("Custa R$ 240.") == "accepted"

    page = playground.page
    for shown in ("booking, draft", "A keyword matched", "Search the knowledge base", "Held reply", "R$ 99</mark>"):
        assert shown in page
    assert "Where the facts came from" in page
    assert "&lt;b&gt;" in page
    assert "data-answering" not in page
    assert hotel.channel.requests == []


def test_the_draft_answers_anything_but_says_where_a_customer_would_go(hotel, editor):
    playground = Playground(hotel, editor)
    assert playground.say("tem wi-fi?").turn["scenario"]["slug"] == "booking"
    assert "would go to “internet”" in playground.page
    assert playground.say("tem wi-fi?", uses_routing="on").turn["scenario"]["slug"] == "internet"


def test_a_chat_goes_on_with_the_latest_draft_until_a_person_would_be_called(hotel, editor):
    playground = Playground(hotel, editor)
    first = playground.say("oi")
    first.reply("Olá!")
    Scenario.objects.filter(slug="booking").update(instructions="Texto novo.")
    assert playground.say("tudo bem?").id == first.id
    assert "Texto novo." in first.turn["instructions"]
    first.reply(type="handoff", reason="?")
    assert "A person would be called now" in playground.page
    assert playground.say("oi").id != first.id

    editor.post(playground.url, {"start_over": "yes"})
    assert "Chat with the saved draft" in playground.page


def test_only_a_publisher_may_let_a_tool_act(hotel, editor, sign_in, monkeypatch):
    monkeypatch.setitem(TOOLS, "book", Tool("book", "Book", "", "", {}, lambda context: ToolOutput("done"), True))
    Scenario.objects.filter(slug="booking").update(tools=["book"])
    playground = Playground(hotel, editor)
    assert not playground.say("oi", may_change_things="on").tool("book").json()["ok"]
    assert "Not run: this is a trial" in playground.page
    publisher = Playground(hotel, sign_in("change_scenario", "publish_scenario"))
    assert publisher.say("oi", may_change_things="on").tool("book").json()["ok"]


def test_an_inbox_beyond_the_persons_limit_is_refused(hotel, editor, django_user_model):
    Scenario.objects.create(slug="new", name="New", instructions="Oi.")
    InboxLimit.objects.create(user=django_user_model.objects.get(username="editor"))
    assert Playground(hotel, editor, "new").post("oi").status_code == 400
    assert not Conversation.with_trials.exists()


def test_a_trial_shows_its_parts_and_a_rehearsal_reads_them(hotel, editor):
    add_file(hotel.inbox.knowledge.get(), "Cardápio")
    Scenario.objects.filter(slug="booking").update(tools=["send_file"])
    playground = Playground(hotel, editor)
    chat = playground.say("tem cardápio?")
    parts = [{"type": "file", "name": "Cardápio"}, {"type": "choices", "options": ["Almoço", "Jantar"]}]
    assert chat.reply("Veja.", parts=parts) == "accepted"
    assert "Cardápio.pdf</bdi>" in playground.page
    assert "Jantar</li>" in playground.page
    [exchange] = read_exchanges(answered_turns(Conversation.with_trials.latest("pk")))
    assert exchange.replies == ["Veja.\n\n📎 Cardápio.pdf\n\n1. Almoço\n2. Jantar"]
    assert hotel.channel.requests == []
