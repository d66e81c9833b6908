"""Plants words that appear nowhere else, and looks for them everywhere."""

from django.db import connection
from django.urls import reverse

from conversations.models import Contact
from plumbing.admin.display import page_url
from tests.support.peers import Answer
from tests.workbench.admin.pages import submit
from tests.workbench.rehearsals.helpers import a_worker_is_up, latest_chat
from workbench.models.rehearsal import Rehearsal

MARK = "zqxjkw"  # In every planted word, and too long to turn up by chance in a secret.
ZELIA = {"id": "zqxjkw/5511", "name": "Zélia Zqxjkwnome"}
BRUNO = {"id": "bruno-1", "name": "Bruno"}
DAY = 24 * 60 * 60


def tables_holding(word=MARK):
    """Every column of every table that the database has, whether or not a model describes it."""
    found = set()
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names(cursor):
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            if word in repr(cursor.fetchall()).lower():
                found.add(table)
    return found


def contact(sender=ZELIA):
    return Contact.objects.get(external_id=sender["id"])


def erase(hotel, sender=ZELIA):
    response = hotel.api(f"inboxes/hotel/contacts/{sender['id']}/erase", {})
    assert response.status_code == 200
    return response.json()


def save_rehearsal(boss, chat):
    boss.post(reverse("workbench:save-rehearsal", args=[chat.row.pk]))
    return Rehearsal.objects.latest("pk")


def a_whole_life(hotel, boss):
    """A direct conversation in which everything that can happen does."""
    chat = hotel.chat(id="zqxjkwchat")
    file = {"name": "zqxjkwfoto.png", "url": "https://files.example/zqxjkw?signed"}
    chat.say("quero reservar zqxjkwpedido <i>", sender=ZELIA, id="zqxjkwm1", attachments=[file])
    chat.tool("faq_lookup", query="zqxjkwbusca garagem")
    chat.tool("add_label", label="zqxjkwetiqueta")
    assert chat.reply("zqxjkwretida custa R$ 999,00") == "retry"
    chat.reply("Certo, zqxjkwresposta.")

    rehearsal = save_rehearsal(boss, chat)
    a_worker_is_up()
    submit(boss, page_url(rehearsal), never_says="zqxjkwnunca", _run="")
    hotel.wait(2)
    latest_chat(hotel).reply("Ensaio de zqxjkwpedido.")
    hotel.wait(2)

    data = {"nota": "zqxjkwdado", "link": "https://erp.example/1", "token": "not-for-them"}
    chat.act("events", text="Pago zqxjkwevento", data=data)
    hotel.channel.script = [Answer(400, {"refused": "Recebido zqxjkwentrega"})]
    chat.reply("Recebido zqxjkwentrega")
    chat.say("e isso? zqxjkwsegunda", sender=ZELIA, reply_to={"id": "zqxjkwm1", "text": "zqxjkwcitada"})
    boss.post(page_url(chat.row, "note"), {"text": "zqxjkwnota"})
    boss.post(page_url(chat.row, "reply"), {"text": "zqxjkwequipe"})
    hotel.wait()
    submit(boss, page_url(contact()), no_bot="on")
    return chat
