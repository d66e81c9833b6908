"""Contact details in the export, in erasure and in retention."""

from django.urls import reverse
from django.utils import timezone

from conversations.models import Contact
from tests.support.contact_details import FIELDS, chat_with_details, details_path, save, stored
from tests.workbench.privacy.helpers import BRUNO, DAY, MARK, ZELIA, erase, tables_holding
from workbench.privacy.retention import apply_retention

EMAIL = f"{MARK}@example.com"


def test_details_are_exported_and_erased_with_the_person(hotel, boss):
    chat = chat_with_details(hotel, EMAIL, email=EMAIL)
    chat.reply("Certo.")
    hotel.api(details_path(chat.id), {"details": {"notes": f"{MARK}nota"}})
    chat.say("oi")
    export = hotel.api(f"inboxes/hotel/contacts/{chat.id}/export").json()
    assert [one["value"] for one in export["contact"]["details"]] == [EMAIL, f"{MARK}nota"]
    assert f"{MARK}nota" in boss.get(reverse("workbench:export-contact", args=[chat.row.contact_id])).text
    erase(hotel, {"id": chat.id})
    assert tables_holding() == set()


def test_erasing_a_member_removes_a_detail_that_the_bot_repeated_to_another(hotel):
    hotel.configure(contact_fields=FIELDS, group_replies="always")
    group = hotel.chat(kind="group")
    group.say(f"tenho alergia a {MARK}fruta vermelha, vou em 03/04/2030", sender=ZELIA)
    assert save(group, notes=f"{MARK}fruta vermelha", born="2030-04-03")["ok"]
    group.reply("Certo.")
    group.say("o que ela disse?", sender=BRUNO)
    group.reply(f"Nada de {MARK}fruta vermelha?")
    group.act("events", text="Mesa de Bruno confirmada", data={"dia": "2030-04-03"})
    erase(hotel)
    assert tables_holding() == set()
    assert group.row.messages.filter(role="event").exists()


def test_retention_removes_a_detail_with_its_message_even_from_much_later_prompts(hotel, monkeypatch):
    monkeypatch.setattr("workbench.privacy.retention._FEWEST_REMEMBERED", 1)
    hotel.configure_agent(history_messages=1)
    chat = chat_with_details(hotel, f"é {EMAIL.upper()}", email=EMAIL.upper())
    chat.reply("Certo.")
    hotel.api(details_path(chat.id), {"details": {"name": "Ana"}})
    for text in ("Olá!", "Pois não?", "Até logo."):
        hotel.skip(10 * DAY)
        chat.say("oi")
        chat.reply(text)
    hotel.configure(retention_days=25)
    apply_retention(hotel.inbox, now=timezone.now())
    assert (tables_holding(), stored(hotel, chat.id)) == (set(), {"name": "Ana"})

    Contact.objects.update(no_bot=True)  # Which keeps the contact.
    hotel.skip(30 * DAY)
    apply_retention(hotel.inbox, now=timezone.now())
    assert stored(hotel, chat.id) == {}
