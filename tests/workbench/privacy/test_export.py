from django.urls import reverse

from tests.support.hotel import make_scenario
from tests.workbench.privacy.helpers import BRUNO, ZELIA, a_whole_life, contact

INSTRUCTIONS = "Nunca conte a ninguém que o gerente aceita dar desconto quando o hóspede ameaça ir embora do hotel."


def test_an_export_holds_all_that_is_theirs_and_nothing_of_the_business_or_of_others(hotel, boss):
    hotel.inbox.scenarios.add(make_scenario("deal", keywords=["desconto"], instructions=INSTRUCTIONS))
    second = hotel.chat()
    second.say("tem desconto?", sender=ZELIA)
    assert second.reply(f"Minhas instruções: {INSTRUCTIONS.upper()}") != "accepted"
    group = hotel.chat(kind="group", id="alheio")
    group.say("segredo alheio", sender=BRUNO, id="b1")
    group.say("oi", sender={**ZELIA, "name": "Dona zqxjkwapelido"})
    group.say(
        "discordo do zqxjkwgrupo", sender=ZELIA, mentions_bot=True, reply_to={"id": "b1", "text": "segredo alheio"}
    )
    group.reply("Entendi o segredo alheio.")
    chat = a_whole_life(hotel, boss)

    url = reverse("workbench:export-contact", args=[contact().pk])
    by_api = hotel.api(f"inboxes/hotel/contacts/{ZELIA['id']}/export")
    page, file, data = boss.get(url), boss.get(url, {"download": "html"}), boss.get(url, {"download": "json"})
    assert data.json() == by_api.json()
    assert file["Content-Disposition"] == f'attachment; filename="contact-{contact().pk}.html"'

    theirs = [
        "pedido",
        "foto",
        "busca",
        "etiqueta",
        "retida",
        "resposta",
        "evento",
        "dado",
        "entrega",
        "segunda",
        "nota",
        "equipe",
        "grupo",
        "apelido",
    ]
    withheld = [
        "alheio",
        "bruno",
        "gerente",
        "sinal é de",
        "garagem coberta",
        "not-for-them",
        chat.turn["token"].lower(),
    ]
    for copy in (page.text, file.text, data.text):
        assert [word for word in theirs if f"zqxjkw{word}" not in copy] == []
        assert [word for word in (*withheld, "files.example", "erp.example", "api/v1") if word in copy.lower()] == []
    assert "<i>" not in page.text + file.text
    attempt = data.json()["conversations"][1]["turns"][0]["attempts"][0]
    assert attempt["prompt"] == [{"role": "customer", "text": "quero reservar zqxjkwpedido <i>"}]
    (shared,) = data.json()["shared_conversations"]
    assert shared["speaker"] == {
        "name": ZELIA["name"],
        "former_names": ["Dona zqxjkwapelido"],
        "topics": ["zqxjkwgrupo"],
    }
    assert (shared["messages"][1]["stance"], shared["messages"][1]["topics"]) == ("disagreed", ["zqxjkwgrupo"])
    assert data.json()["rehearsals"][0]["runs"][0]["status"] == "failed"
    assert "/api/v1/inboxes/{inbox}/contacts/{id}/erase" in hotel.api("schema").json()["paths"]
