import pytest
from django.utils import timezone

from conversations.models import Contact
from plumbing.admin.display import list_url
from scenarios.text.opt_out import find_opt_out
from tests.conversations.scheduled.helpers import HOUR, TEXT, outcome, schedule
from workbench.privacy.retention import apply_retention

STOPS = """STOP|Stop.|stop please|Please stop messaging me|unsubscribe|Don't text me again
Can you stop sending reminders?
I don't want any more messages|take me off your list|PARAR|Sair|pare, por favor|Pare de me mandar mensagens!
não quero mais receber lembretes|Nao me mande mais mensagem|por favor parem com essas mensagens|me tira da lista
não quero receber mais nada|BAJA|No me envíen más mensajes|deja de escribirme|no quiero recibir más recordatorios"""
OTHERS = """can I stop by?|I'll stop by at 5|stop by tomorrow|Is there a bus stop?|stop?|don't stop the reminders|cancel
the pain won't stop|please don't stop sending me reminders|cancelar|posso parar o carro aí?|vou sair às 5|para
quero sair
para amanhã|não quero mais a consulta|não recebi a mensagem|não quero parar de receber mensagens|posso parar o remédio?
não me mande áudio|¿dónde puedo parar?|planta baja|quiero darme de baja del gimnasio
Stop, I meant Tuesday|ok|obrigada"""


def test_what_counts_as_stop():
    assert [text for text in STOPS.replace("\n", "|").split("|") if not find_opt_out(text)] == []
    assert [text for text in OTHERS.replace("\n", "|").split("|") if find_opt_out(text)] == []


def test_stop_is_confirmed_obeyed_and_shown_to_staff(hotel, chat, boss):
    schedule(chat)
    chat.say("PARAR")
    chat.say("PARAR")
    (notice,) = chat.heard("system")
    assert ("VOLTAR" in notice, len(chat.dispatches)) == (True, 1)
    assert schedule(chat, id="r2").json()["error"]["code"] == "opted_out"
    hotel.wait(3 * HOUR)
    assert (chat.heard("staff"), outcome(hotel)) == ([], ("not_sent", "opted_out"))
    assert "No reminders" in boss.get(list_url(Contact)).text


def test_the_customer_can_undo_it(hotel, chat):
    schedule(chat)
    chat.say("Não quero mais receber lembretes")
    chat.say("voltar")
    hotel.wait(3 * HOUR)
    assert (chat.heard("staff"), len(chat.heard("system"))) == ([TEXT], 2)
    chat.say("voltar")
    assert chat.turn["text"] == "voltar"


def test_the_rest_of_the_message_is_answered(chat):
    chat.say("Parem de me mandar lembretes. Tem garagem?")
    assert (len(chat.dispatches), Contact.objects.get().opted_out) == (2, True)


@pytest.mark.parametrize("kind", ["direct", "group"])
def test_no_notice_goes_over_a_person_and_a_group_opts_nobody_out(hotel, kind):
    chat = hotel.chat(kind=kind)
    chat.staff_says("Oi, é o Rui")
    chat.say("stop")
    assert (chat.deliveries(), Contact.objects.get(external_id=chat.id).opted_out) == ([], kind == "direct")


def test_retention_does_not_forget_it(hotel, chat):
    chat.say("stop")
    hotel.configure(retention_days=1)
    hotel.wait(72 * HOUR)
    apply_retention(hotel.inbox, now=timezone.now())
    assert Contact.objects.get().opted_out
