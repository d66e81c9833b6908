import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.models import Attempt, Contact, Conversation, Finding, Label, Message
from plumbing.admin.base import CappedPaginator
from plumbing.admin.display import list_url, page_url
from tests.support.peers import Answer
from tests.workbench.admin.pages import press, read, submit, words
from workbench.desk import transcript
from workbench.desk.admin import ConversationAdmin

pytestmark = pytest.mark.one_database

LIST = list_url(Conversation)


@pytest.fixture
def waiting(hotel):
    chat = hotel.chat()
    chat.say("quero falar com um atendente")
    return chat


def listed(client, **query):
    return [row.external_id for row in client.get(LIST, query).context["cl"].result_list]


@pytest.mark.both_databases
def test_the_queue_has_the_longest_wait_first_and_marks_the_overdue(hotel, boss):
    hotel.chat(id="first").say("quero falar com um atendente")
    hotel.skip(31 * 60)
    hotel.chat(id="second").say("quero falar com um atendente")
    hotel.chat(id="content").say("tem garagem?")

    assert listed(boss) == ["content", "second", "first"]
    assert listed(boss, waiting="yes") == ["first", "second"]
    assert listed(boss, waiting="overdue") == ["first"]
    assert listed(boss, q="garagem") == ["content"]
    assert listed(boss, label=Label.objects.get().pk) == ["second", "first"]
    assert "The customer asked for a person Overdue: 31 minutes Precisa de atendente" in words(boss.get(LIST))


def test_a_customer_waits_until_someone_replies(hotel, boss, waiting):
    press(boss, waiting.row, "take")
    assert listed(boss, waiting="yes") == [waiting.id]
    press(boss, waiting.row, "reply", text="Oi, Ana!\r\nPode falar.")
    hotel.wait()
    assert waiting.heard("staff") == ["Oi, Ana!\nPode falar."]
    assert "Nobody is waiting" in words(boss.get(LIST, {"waiting": "yes"}))


def test_paging_counts_nothing_and_ends_at_its_cap(hotel, boss, monkeypatch):
    monkeypatch.setattr(ConversationAdmin, "list_per_page", 2)
    monkeypatch.setattr(ConversationAdmin, "list_max_show_all", 2)
    monkeypatch.setattr(CappedPaginator, "most_pages", 2)
    for name in "abcde":
        hotel.chat(id=name).post("oi")
    with CaptureQueriesContext(connection) as queries:
        assert 'rel="next"' in boss.get(LIST).text
    counts = [query["sql"] for query in queries if "COUNT(" in query["sql"]]
    menu_badges = ("waiting_since", "_experiment", "_suggestedanswer")
    assert [sql for sql in counts if not any(name in sql for name in menu_badges)] == []
    assert listed(boss, p=2) == ["c", "b"]
    assert "Search or filter to see the rest" in words(boss.get(LIST, {"p": 2}))
    assert boss.get(LIST, {"p": 3}).status_code == 302


def test_the_chat_shows_what_was_held_and_keeps_the_workings_behind_why(hotel, boss):
    chat = hotel.chat()
    chat.say("quero reservar")
    chat.reply("🙂 <i>Custa</i> R$ 999,00.")
    chat.tool("faq_lookup", query="quanto custa a diária?")
    chat.reply("A diária custa **R$ 240,00**.")

    page = boss.get(page_url(chat.row))
    parts = [
        "quero reservar",
        "A reply was held, and the bot tried again 🙂 <i>Custa</i> R$ 999,00. The amount R$ 999,00",
        "Bot A diária custa R$ 240,00. Why?",
    ]
    assert sorted(parts, key=words(page).index) == parts
    assert re.findall("<mark [^>]*>(.*?)</mark>", page.text) == ["R$ 999,00"]
    assert "Search the knowledge base" not in words(page)
    assert "Edit and send" not in words(page)


@pytest.mark.both_databases
def test_a_poll_is_cheap_and_answers_only_when_something_changed(hotel, boss, sign_in, waiting):
    url, seen = page_url(waiting.row, "updates"), boss.get(page_url(waiting.row)).context["fingerprint"]
    with CaptureQueriesContext(connection) as queries:
        assert boss.get(url, {"seen": seen}).status_code == 204
    assert len(queries) <= 7
    rita = sign_in("change_conversation", name="rita")
    changes = {
        "alô?": lambda: waiting.post("alô?"),
        "rita has it": lambda: rita.post(page_url(waiting.row, "take")),
        "Sending": lambda: rita.post(page_url(waiting.row, "reply"), {"text": "Oi"}),
        "Sent": hotel.wait,
        "urgente": lambda: rita.post(page_url(waiting.row, "add_label"), {"label": "urgente"}),
    }
    for shown, change in changes.items():
        change()
        update = boss.get(url, {"seen": seen})
        assert shown in update.text
        seen = update.context["fingerprint"]


@pytest.mark.both_databases
def test_a_held_reply_is_marked_as_wrongly_held_and_is_edited_and_sent_once(hotel, sign_in, waiting):
    rita, chat = sign_in(roles=["Attendant"], name="rita"), hotel.chat()
    chat.say("quanto é?")
    chat.reply("Custa R$ 99.")
    chat.reply("Custa R$ 98, ou R$ 97.")
    held = Attempt.objects.last()
    marks = Finding.objects.filter(marked_wrong_by=rita.user, marked_wrong_at__isnull=False)

    assert "no longer here" in words(press(rita, waiting.row, "mark_wrong", attempt=held.pk))
    assert "rita marked this block as wrong" in words(press(rita, chat.row, "mark_wrong", attempt=held.pk))
    assert [finding.attempt for finding in marks.all()] == [held, held]
    press(rita, chat.row, "unmark_wrong", attempt=held.pk)
    assert not marks.exists()

    assert "no longer here" in words(press(rita, chat.row, "approve", attempt=held.pk))
    assert "Custa R$ 98, ou R$ 97.</textarea>" in rita.get(page_url(chat.row), {"edit": held.pk}).text
    hotel.skip(1)
    press(rita, chat.row, "send_edited", attempt=held.pk, text="Custa R$ 240.")
    late = press(rita, chat.row, "send_edited", attempt=held.pk, text="Custa R$ 250.")
    assert "already dealt with" in words(late)
    assert 'customer">Custa R$ 250.</textarea>' in late.text
    hotel.wait()
    assert chat.heard("staff") == ["Custa R$ 240."]


def test_a_draft_is_tried_again_then_approved_and_the_next_customer_is_offered(hotel, boss, waiting):
    hotel.configure(mode="draft_only")
    chat = hotel.chat()
    chat.say("oi")
    chat.reply("Fala!")
    assert "has not got it yet Fala! Approve and send Edit Why? Have the bot try again" in read(boss, chat.row)
    press(boss, chat.row, "release")
    hotel.wait()
    assert "given it back" not in chat.turn["instructions"]
    chat.reply("Olá!")

    page = press(boss, chat.row, "approve", attempt=Attempt.objects.last().pk)
    hotel.wait()
    assert (chat.heard(), chat.row.state) == (["Olá!"], "bot")
    assert "a draft that was not sent Fala! Why?" in words(page)
    assert "Bot · approved by boss Olá!" in words(page)
    assert page.context["next_waiting"] == waiting.row


def test_a_send_that_is_tried_again_arrives_once_and_an_unread_message_is_not_resolved(hotel, boss, waiting):
    last_seen = waiting.row.messages.last().pk
    for _try in range(2):
        boss.post(page_url(waiting.row, "reply"), {"text": "Oi!", "last_seen": last_seen})
    waiting.say("mais uma coisa")
    assert waiting.heard("staff") == ["Oi!"]
    assert "just written again" in words(press(boss, waiting.row, "resolve", last_seen=last_seen))
    assert waiting.row.state == "human"


def test_a_page_of_earlier_messages_resolves_nothing_newer(boss, waiting):
    waiting.say("mais uma coisa")
    page = boss.get(page_url(waiting.row), {"before": waiting.row.messages.last().pk})
    (last_seen,) = re.findall('name="last_seen" value="(.*?)"', page.text)
    assert "just written again" in words(press(boss, waiting.row, "resolve", last_seen=last_seen))


def test_only_web_addresses_of_attachments_become_links(hotel, boss):
    chat = hotel.chat()
    urls = ["https://files.invalid/a.png", "javascript:void(0)", " data:text/html,x", {"odd": 1}]
    chat.say("", attachments=[{"url": url, "name": "receipt"} for url in urls], reply_to={"text": "dia 12"})
    page = boss.get(page_url(chat.row))
    assert page.text.count('rel="noopener noreferrer"') == 1
    assert 'href="https://files.invalid/a.png"' in page.text
    assert words(page).count("receipt") == 4
    assert "dia 12" in words(page)


@pytest.mark.both_databases
def test_a_long_chat_comes_in_pages_at_a_fixed_cost(hotel, boss, monkeypatch):
    chat = hotel.chat()

    def queries_after(*subjects):
        for subject in subjects:
            chat.say(f"tem {subject}?")
            chat.tool("faq_lookup", query=subject)
            chat.reply(f"Sobre {subject}: sim.")
        url = page_url(chat.row)
        with CaptureQueriesContext(connection) as queries:
            boss.get(url)
        return len(queries)

    assert queries_after("garagem") == queries_after("piscina", "sauna", "elevador")
    monkeypatch.setattr(transcript, "PAGE_SIZE", 4)
    latest = boss.get(page_url(chat.row))
    earlier = words(boss.get(page_url(chat.row), {"before": latest.context["transcript"].earlier_than}))
    assert "piscina" not in words(latest)
    assert "piscina" in earlier
    assert "sauna" not in earlier
    assert earlier.count("Why?") == 2


def test_a_colleagues_conversation_is_only_taken_on_purpose(hotel, sign_in, waiting):
    rita, rui = sign_in("change_conversation", name="rita"), sign_in(roles=["Attendant"], inboxes=[hotel.inbox])
    press(rita, waiting.row, "take")
    for action in ("take", "release", "resolve", "reply"):
        refused = press(rui, waiting.row, action, text="Oi </textarea>")
        assert "rita already has this conversation" in words(refused)
    assert "Oi &lt;/textarea&gt;</textarea>" in refused.text
    assert (waiting.row.assignee, waiting.row.messages.filter(role="staff").count()) == (rita.user, 0)

    for outsider in (sign_in("view_conversation"), sign_in(roles=["Attendant"], inboxes=[])):
        assert "Choose someone who" in words(press(rita, waiting.row, "pass_to", to=outsider.user.pk))
    press(rui, waiting.row, "pass_to", to=rui.user.pk)
    assert waiting.row.assignee == rui.user


def test_a_note_stays_private(hotel, boss, waiting):
    assert "Private note · boss cliente antiga" in words(press(boss, waiting.row, "note", text="cliente antiga"))
    hotel.wait()
    assert not any("antiga" in event["text"] for event in waiting.deliveries())
    assert waiting.row.state == "triage"


@pytest.mark.parametrize(("text", "complaint"), [(" \r\n", "Write something"), ("x" * 20_001, "too long")], ids=[0, 1])
def test_an_empty_or_endless_reply_is_refused(boss, waiting, text, complaint):
    assert complaint in words(press(boss, waiting.row, "reply", text=text))
    assert not Message.objects.filter(role="staff").exists()


@pytest.mark.parametrize(("action", "state"), [("release", "bot"), ("resolve", "resolved")])
def test_giving_back_and_resolving(boss, waiting, action, state):
    press(boss, waiting.row, action)
    assert (waiting.row.state, waiting.row.labels.count()) == (state, 0)


@pytest.mark.both_databases
def test_labels_are_added_and_removed(boss, waiting):
    press(boss, waiting.row, "add_label", label="Ação")
    press(boss, waiting.row, "remove_label", label="triagem_humana")
    assert "A label needs" in words(press(boss, waiting.row, "add_label", label=" "))
    assert list(waiting.row.labels.names()) == ["Ação"]
    assert "same label as “Ação”" in words(submit(boss, list_url(Label, "add"), name="ACAO"))


def test_a_failed_message_is_retried_from_its_own_conversation_only(hotel, boss, waiting):
    chat = hotel.chat()
    chat.say("tem garagem?")
    hotel.channel.script = [Answer(403)]
    chat.reply("Temos garagem coberta.")
    assert "Not delivered" in read(boss, chat.row)
    failed = chat.row.deliveries.get(status="failed")

    press(boss, waiting.row, "retry", delivery=failed.pk)
    hotel.wait()
    assert chat.heard() == []
    press(boss, chat.row, "retry", delivery=failed.pk)
    hotel.wait()
    assert chat.heard() == ["Temos garagem coberta."]
    assert "Retry" not in read(boss, chat.row)


def test_a_conversation_is_no_form_and_an_onlooker_gets_no_buttons(boss, sign_in, waiting):
    assert boss.post(page_url(waiting.row), {"state": "bot"}).status_code == 405
    assert "Take it" in read(boss, waiting.row)
    assert "Take it" not in read(sign_in("view_conversation"), waiting.row)


def test_the_contacts_switch_keeps_the_bot_out(hotel, boss, waiting):
    submit(boss, page_url(Contact.objects.get()), no_bot="on")
    press(boss, waiting.row, "resolve")
    waiting.say("tem garagem?")
    assert waiting.status == ("triage", "no_bot")
