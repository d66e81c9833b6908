from pathlib import Path

import pytest
from django.db import connection
from django.urls import reverse

from conversations.models import Alarm, Attempt, Contact, Conversation, Label
from plumbing.admin.display import list_url, page_url
from plumbing.models import Job
from tests.support.hotel import post
from tests.support.peers import Answer, completion
from tests.workbench.admin.pages import press, read, submit, words
from tests.workbench.privacy.helpers import (
    BRUNO,
    DAY,
    MARK,
    ZELIA,
    a_whole_life,
    contact,
    erase,
    save_rehearsal,
    tables_holding,
)
from workbench.models.rehearsal import Rehearsal, RehearsalRun


def test_nothing_of_an_erased_contact_is_left_in_any_table(hotel, boss):
    other = hotel.chat()
    other.say("bom dia", sender=BRUNO)
    other.tool("add_label", label="vip")
    other.reply("Bom dia!")
    chat = a_whole_life(hotel, boss)
    chat.act("labels", labels=["vip", "caso Zélia Zqxjkwnome"])
    before = other.record
    ours = ["alarm", "attempt", "contact", "conversation", "delivery", "label", "message", "toolcall", "turn"]
    assert tables_holding() >= {
        *(f"conversations_{name}" for name in ours),
        *("django_admin_log", "workbench_rehearsal", "workbench_rehearsalplay"),
    }

    question = words(boss.get(page_url(contact(), "delete")))
    assert "1 whole conversation" in question
    assert "The rehearsal “quero reservar zqxjkwpedido <i>”" in question
    assert "the bot will answer them" in question
    assert "erasure number" in words(press(boss, contact(), "delete", post="yes"))

    hotel.wait(600)
    assert tables_holding() == set()
    assert other.record == before
    assert [label.name for label in Label.objects.filter(labellings__isnull=False)] == ["vip"]
    assert Alarm.objects.get().detail == "HTTP 400. […]"
    assert "A contact · Hotel Mirante 9 messages and notes · boss" in words(boss.get(reverse("workbench:erasures")))


@pytest.mark.parametrize("kind", ["direct", "group"])
def test_labels_that_were_about_them_go(hotel, boss, kind):
    quintilius = {"id": "q-1", "name": "Quintilius Zarboff"}
    chat, other = hotel.chat(kind=kind), hotel.chat()
    chat.say("escrevam para qz@example.com", sender=quintilius)
    other.say("bom dia", sender=BRUNO)
    submit(boss, list_url(Label, "add"), name="orçamento")
    chat.act("labels", labels=["call Quintilius", "zarboff vip", "QZ@example.com", "orçamento", "vip", "dívida dele"])
    other.act("labels", labels=["vip"])
    press(boss, chat.row, "remove_label", label="dívida dele")
    submit(boss, page_url(Label.objects.get(name="zarboff vip")), colour="red")

    erase(hotel, quintilius)
    assert [label.name for label in Label.objects.all()] == ["orçamento", "vip"]
    assert tables_holding("zarboff") == set()


def test_a_label_taken_off_a_conversation_is_not_shown_to_other_inboxes_and_goes_with_retention(hotel, boss, sign_in):
    chat = hotel.chat()
    chat.say("oi", sender=ZELIA)
    chat.act("labels", labels=["ligar zqxjkw", "cobrar zqxjkw"])
    press(boss, chat.row, "remove_label", label="ligar zqxjkw")
    assert MARK not in words(sign_in(roles=["Attendant"], inboxes=[]).get(list_url(Label)))
    hotel.inbox.retention_days = 1
    hotel.inbox.save()
    chat.act("resolve")
    hotel.wait(2 * DAY)
    assert tables_holding() == set()


def test_deleting_a_conversation_or_a_rehearsal_is_no_weaker(hotel, boss):
    chat = a_whole_life(hotel, boss)
    RehearsalRun.objects.all().delete()  # As after a month, when nothing else leads to their trials.
    spare = hotel.chat()
    spare.say("outra zqxjkwfrase", sender=BRUNO)
    press(boss, save_rehearsal(boss, spare), "delete", post="yes")
    press(boss, spare.row, "delete", post="yes")
    press(boss, chat.row, "delete", post="yes")
    assert tables_holding() == {"conversations_contact", "django_admin_log"}  # Both only name the contact.
    erase(hotel)
    assert tables_holding() == set()


def test_in_a_group_only_their_part_goes(hotel, boss):
    hotel.configure(group_replies="always")
    group = hotel.chat(kind="group")
    group.say("zqxjkwrascunho", sender={**ZELIA, "name": "Zqxjkwantiga"})
    group.post("meu e-mail é zqxjkw@example.com", sender=ZELIA, id="z1")
    group.post("eu quero garagem", sender=BRUNO)
    assert group.reply("Oi zqxjkwvelha") == "stale"
    group.tool("add_label", label="zqxjkwetiqueta")
    group.reply("Anotado, zqxjkwresposta.")
    group.reply("Temos garagem.")
    group.say("concordo com ela", sender=BRUNO, reply_to={"id": "z1", "text": "meu e-mail é zqxjkw@example.com"})
    group.tool("faq_lookup", query="garagem para zqxjkw@example.com")
    group.reply("Bruno, aviso Zélia Zqxjkwnome em zqxjkw@example.com.")
    for note in ("Zélia Zqxjkwnome deve zqxjkwnota", "Bruno chega cedo"):
        boss.post(page_url(group.row, "note"), {"text": note})
    group.say("e o café?", sender=BRUNO, reply_to={"id": "unknown", "text": "zqxjkwantes do robô"})
    cut_short = group.turn

    assert erase(hotel)["messages"] == 2
    assert (
        post(cut_short["reply_url"], {"type": "reply", "text": "zqxjkw"}, token=cut_short["token"]).status_code == 401
    )
    hotel.wait()
    group.reply("O café é no salão.")
    assert tables_holding() == set()
    assert [message["text"] for message in group.record["messages"]] == [
        "eu quero garagem",
        "Temos garagem.",
        "concordo com ela",
        "Bruno, aviso […] em […].",
        "e o café?",
        "O café é no salão.",
    ]
    assert "Bruno chega cedo" in read(boss, group.row)
    assert not Alarm.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_erasure_while_a_model_thinks_or_a_message_is_on_its_way(hotel, model, caplog):
    def erasing(answer):
        return lambda request: erase(hotel) and answer

    hotel.configure(group_replies="always")
    for kind in ("direct", "group"):
        chat = hotel.chat(kind=kind)
        model.script = [erasing(completion(calls=[("add_label", {"label": "zqxjkwtarde"})]))]
        chat.say("zqxjkwum", sender=ZELIA)
        model.script = [erasing(completion("zqxjkwtarde"))]
        chat.say("zqxjkwdois", sender=ZELIA)
        model.script = [erasing(Answer(403, {"error": {"message": "cannot read zqxjkwerro"}}))]
        chat.say("zqxjkwerro", sender=ZELIA)
        for answer in (Answer(200), Answer(400, {"refused": "zqxjkwa caminho"})):
            model.script, hotel.channel.script = [completion("zqxjkwa caminho")], [erasing(answer)]
            chat.say("zqxjkwtres", sender=ZELIA)
        hotel.wait(120)
        assert tables_holding() == set()
        assert not (Attempt.objects.exists())
        assert not (Alarm.objects.exists())
        assert not (Job.objects.filter(crashes__gt=0).exists())
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
    if connection.vendor == "sqlite":
        name = Path(connection.settings_dict["NAME"])
        assert not [file for file in name.parent.glob(f"{name.name}*") if MARK.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    ("action", "body"),
    [("release", {}), ("resolve", {}), ("labels", {"labels": ["vip"]}), ("events", {"text": "Pago"})],
)
def test_erasure_between_finding_a_conversation_and_acting_on_it(hotel, monkeypatch, action, body):
    chat = hotel.chat()
    chat.post("Oi", sender=ZELIA)
    found = Conversation.objects.get()
    erase(hotel)
    monkeypatch.setattr("conversations.api.conversations.find_conversation", lambda inbox, id: found)
    answer = hotel.api(f"{chat.path}/{action}", body)
    assert (answer.status_code, answer.json()["error"]["code"]) == (404, "not_found")


def test_only_an_administrator_of_their_inbox_exports_or_erases(hotel, sign_in):
    hotel.chat().say("oi", sender=ZELIA)
    export, delete = reverse("workbench:export-contact", args=[contact().pk]), page_url(contact(), "delete")
    clerk = sign_in("view_contact", "delete_contact", roles=["Attendant"])
    assert "Get a copy" not in read(clerk, contact())
    assert (clerk.get(export).status_code, clerk.post(delete, {"post": "yes"}).status_code) == (403, 403)
    stranger = sign_in(roles=["Administrator"], inboxes=[])
    assert (stranger.get(export).status_code, stranger.post(delete, {"post": "yes"}).status_code) == (404, 302)
    assert post(f"/api/v1/inboxes/hotel/contacts/{ZELIA['id']}/erase", {}).status_code == 401
    assert "Get a copy" in read(sign_in(roles=["Administrator"]), contact())

    erase(hotel)
    assert not (Contact.objects.exists())
    assert not (Conversation.objects.exists())
    assert not (Rehearsal.objects.exists())
    assert "has no contact" in hotel.api(f"inboxes/hotel/contacts/{ZELIA['id']}/erase", {}).json()["error"]["message"]
    assert "Nothing has been erased" in words(stranger.get(reverse("workbench:erasures")))
