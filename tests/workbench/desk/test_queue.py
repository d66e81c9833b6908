"""The list of conversations: filters, bulk actions, the export and the refresh. Labels and tool calls too."""

import csv
import io

import pytest
from django.utils import timezone

from conversations.engine.ownership import assign
from conversations.models import Conversation, Inbox, Label, ToolCall
from plumbing.admin.display import list_url, page_url
from scenarios.models import Scenario
from tests.workbench.admin.pages import submit, words
from workbench.desk import queue_export
from workbench.desk.bulk_actions import tick_value

LIST, BULK, COUNT, EXPORT = (list_url(Conversation, view) for view in ("changelist", "bulk", "count", "export"))
FOR_A_PERSON = "quero falar com um atendente"


@pytest.fixture
def annex(hotel):
    inbox = Inbox.objects.get()
    inbox.pk, inbox.slug, inbox.name = None, "annex", "Anexo"
    inbox.save()
    return inbox


def waiting(hotel, id, **options):
    chat = hotel.chat(id=id, **options)
    chat.say(FOR_A_PERSON)
    return chat


def listed(client, **query):
    return [row.external_id for row in client.get(LIST, query).context["cl"].result_list]


def tick_of(client, chat):
    return next(card["tick"] for card in client.get(LIST).context["cards"] if card["conversation"] == chat.row)


def bulk(client, do, *chats, **fields):
    ticks = [chat if isinstance(chat, str) else tick_value(chat.row, chat.row.messages.last().pk) for chat in chats]
    return words(client.post(BULK, {"do": do, "ticked": ticks, **fields}, follow=True))


def test_each_filter_narrows_the_list_and_is_named_above_it(hotel, annex, boss):
    booking = hotel.chat(id="booking")
    booking.say("quero reservar")
    booking.act("resolve")
    assign(waiting(hotel, "mine").row.pk, boss.user, now=timezone.now())
    waiting(hotel, "annex", inbox=annex).act("labels", labels=["VIP"])
    hotel.configure(mode="draft")
    draft = hotel.chat(id="draft")
    draft.say("oi")
    draft.reply("Olá!")

    assert listed(boss, waiting="yes") == ["mine", "annex", "draft"]
    assert listed(boss, waiting="approval") == ["draft"]
    assert listed(boss, state="resolved") == ["booking"]
    assert listed(boss, reason="customer_asked", assignee="nobody") == ["annex"]
    assert listed(boss, assignee="me") == ["mine"]
    assert listed(boss, inbox=annex.pk) == listed(boss, label=Label.objects.get(name="VIP").pk) == ["annex"]
    assert listed(boss, scenario=Scenario.objects.get(slug="booking").pk) == ["booking"]
    assert listed(boss, label=999_999) == []
    assert boss.get(LIST, {"state": "\x00"}).status_code == 302

    page = words(boss.get(LIST, {"waiting": "yes", "inbox": hotel.inbox.pk}))
    assert "Waiting 3 Approve 1 Mine 1 All" in page
    assert "Inbox: Hotel Mirante" in page
    assert "oi To approve" in page


def test_bulk_actions_reach_only_what_they_should_and_say_what_they_left(hotel, annex, sign_in, boss):
    rita = sign_in(name="rita", roles=["Attendant"], inboxes=[hotel.inbox])
    rui = sign_in(name="rui", roles=["Attendant"], inboxes=[annex])
    editor = sign_in(name="edu", roles=["Editor"])
    first, second, far = waiting(hotel, "first"), waiting(hotel, "second"), waiting(hotel, "far", inbox=annex)

    assert [person.name for person in rita.get(LIST).context["colleagues"]] == ["boss", "rita"]
    assert editor.post(BULK, {"do": "resolve", "ticked": tick_of(boss, first)}).status_code == 403
    assert "Tick at least one" in bulk(rita, "resolve", "x", "9" * 30)
    assert "A label needs" in bulk(rita, "label", first, label=" ")
    assert "Choose someone" in bulk(boss, "assign", first, to=editor.user.pk)

    page = bulk(rita, "label", first, second, far, label="Ação")
    assert "Label “Ação” added: 2 conversations. 1 was left as it was." in page
    assert "removed: 1 conversation." in bulk(rita, "unlabel", second, label="ACAO")
    assert listed(boss, label=Label.objects.get(name="Ação").pk) == ["first"]

    seen_free = tick_of(boss, far)
    assert "rui does not work in Hotel Mirante" in bulk(boss, "assign", first, far, to=rui.user.pk)
    assert "rui got there first" in bulk(boss, "resolve", seen_free)
    assert (first.row.assignee, far.row.assignee) == (None, rui.user)

    bulk(boss, "resolve", far)
    assert "Given back to the bot: 2 conversations" in bulk(boss, "release", first, second, far)
    assert [chat.row.state for chat in (first, second, far)] == ["bot", "bot", "resolved"]


@pytest.mark.both_databases
def test_bulk_resolve_leaves_whoever_wrote_after_the_tick_and_tells_of_a_waiting_event(hotel, boss):
    chats = quiet, wrote, paid = [waiting(hotel, name) for name in ("quiet", "wrote", "paid")]
    ticks = [tick_of(boss, chat) for chat in chats]
    wrote.say("é urgente")
    paid.act("events", text="Pagamento confirmado")
    assert "The bot will deal with this once" in words(boss.get(page_url(paid.row)))

    page = bulk(boss, "resolve", *ticks)
    assert "2 conversations. 1 was left as it was. The customer has just written again." in page
    assert "Ana: Resolved. A business event was waiting" in page
    assert (quiet.row.state, wrote.row.state, paid.row.state) == ("resolved", "triage", "bot")


def test_the_export_has_what_is_filtered_and_no_formula(hotel, annex, sign_in, boss, monkeypatch):
    hotel.chat().say(f"=1+1 {FOR_A_PERSON}", sender={"id": "+5511", "name": "@Ana"})
    hotel.chat().say("oi")
    waiting(hotel, "far", inbox=annex)

    def rows(client, **query):
        return list(csv.DictReader(io.StringIO(client.get(EXPORT, query).content.decode("utf-8-sig"))))

    [row] = rows(sign_in(roles=["Attendant"], inboxes=[hotel.inbox]), waiting="yes", q="atendente")
    assert (row["Customer"], row["Number or id"], row["Labels"]) == ("'@Ana", "'+5511", "Precisa de atendente")
    assert row["What the customer wrote"].startswith("'=1+1")
    assert sign_in().get(EXPORT).status_code == 403
    assert "not valid" in words(boss.get(EXPORT, {"state": "x"}, follow=True))
    monkeypatch.setattr(queue_export, "MOST_ROWS", 2)
    assert rows(boss)[2]["Customer"].startswith("Only the first 2")


def test_the_count_and_the_refresh_keep_to_the_persons_inboxes(hotel, annex, sign_in):
    rita = sign_in(roles=["Attendant"], inboxes=[hotel.inbox])
    waiting(hotel, "far", inbox=annex)
    hotel.chat().say(f"<img src=x> {FOR_A_PERSON}", sender={"id": "1", "name": "<script>"})

    assert rita.get(COUNT).json()["waiting"] == 1
    assert sign_in().get(COUNT).status_code == 403
    part = rita.get(LIST, {"waiting": "yes", "q": "src"}, headers={"Roteiro-Refresh": "list"}).text
    assert 'data-waiting="1"' in part
    assert "&lt;img <mark>src=x&gt;</mark>" in part
    assert not any(text in part for text in ("<body", "<script", "<img", "Anexo"))


def test_a_label_shows_its_colour_its_description_and_who_set_it(hotel, boss):
    submit(boss, list_url(Label, "add"), name="Reclamação", colour="red", description='Diz "<b>"')
    chat = hotel.chat()
    chat.say("oi")
    chat.tool("add_label", label="RECLAMACAO")

    page = boss.get(LIST).text
    assert 'data-colour="red" title="Diz &quot;&lt;b&gt;&quot;"><bdi>Reclamação</bdi>' in page
    assert "Added by the bot" in page
    assert len(boss.get(list_url(Label), {"q": "RECLAMAÇÃO"}).context["cl"].result_list) == 1


def test_tool_calls_are_filtered_and_lead_to_their_conversation(hotel, annex, boss):
    chat = hotel.chat()
    chat.say("oi")
    chat.tool("faq_lookup", query="garagem")
    hotel.skip(24 * 3600)
    other = hotel.chat(inbox=annex)
    other.say("oi")
    other.tool("add_label", label="vip")

    def tools(**query):
        return [call.tool for call in boss.get(list_url(ToolCall), query).context["cl"].result_list]

    assert tools(period="week", status__exact="ok") == ["add_label", "faq_lookup"]
    assert tools(period="today") == tools(changes_something__exact=1) == ["add_label"]
    assert tools(conversation__inbox__id__exact=annex.pk) == ["add_label"]
    assert tools(period="yesterday") == tools(tool="faq_lookup") == ["faq_lookup"]
    assert f'href="{page_url(chat.row)}"' in boss.get(list_url(ToolCall)).text
