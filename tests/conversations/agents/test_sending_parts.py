"""How the `llm` agent learns of files, and how many model calls it takes to send one."""

import pytest

from scenarios.knowledge.sendables import LISTING_CHARACTERS
from scenarios.models import KnowledgeFile
from tests.conversations.agents.test_knowledge_in_view import ask, standing
from tests.support.peers import completion
from tests.support.sendables import let_the_bot_send

SUITE = ("send_file", {"name": "Suíte"})
CHOICES = ("offer_choices", {"options": ["Reservar", "Ver o cardápio"]})


@pytest.fixture(autouse=True)
def base(hotel):
    return let_the_bot_send(hotel)


def kinds(chat):
    return [event["parts"][0]["type"] if "parts" in event else "text" for event in chat.deliveries()]


def test_text_beside_the_calls_takes_one_model_call_and_the_next_turn_knows_what_was_sent(hotel, model):
    chat = ask(hotel, model, "Tem foto?", completion("Aqui está a foto!", calls=[SUITE, CHOICES]))
    assert (kinds(chat), len(model.requests)) == (["text", "file", "choices"], 1)
    first = standing(model)
    ask(hotel, model, "2", "Certo.", chat=chat)
    *_earlier, said, answer = (message["content"] for message in model.requests[-1].json["messages"])
    assert said == 'Aqui está a foto!\n[Sent the file "Suíte.pdf"]\n1. Reservar\n2. Ver o cardápio'
    assert answer.endswith('[Picks the choice "Ver o cardápio"] 2')
    assert standing(model) == first


@pytest.mark.parametrize(("last_words", "sent"), [("Veja.", ["text", "file"]), ("", ["file"])])
def test_with_no_text_beside_the_call_the_model_is_asked_for_it(hotel, model, last_words, sent):
    assert kinds(ask(hotel, model, "Tem foto?", completion(calls=[SUITE]), last_words)) == sent


def test_text_beside_a_call_that_failed_is_not_sent(hotel, model):
    wrong = completion("Olha que linda!", calls=[("send_file", {"name": "Piscina"})])
    assert ask(hotel, model, "Tem foto?", wrong, "Não tenho essa foto.").heard() == ["Não tenho essa foto."]


def test_a_model_that_imitates_the_note_of_a_sent_file_is_corrected(hotel, model):
    imitation = 'Veja!\n[Sent the file "Suíte.pdf"]'
    chat = ask(hotel, model, "Tem foto?", imitation, completion("Veja!", calls=[SUITE]))
    assert (chat.heard()[0], kinds(chat)) == ("Veja!", ["text", "file"])


def test_a_file_leaves_with_a_hand_off(hotel, model):
    chat = ask(hotel, model, "Tem foto?", completion("Veja.", calls=[SUITE, ("handoff", {})]))
    assert (kinds(chat), chat.status[0]) == (["text", "file", "text"], "triage")


def test_the_list_is_bounded_and_a_file_beyond_it_can_still_be_sent(hotel, model, base):
    ask(hotel, model, "Oi", "Olá!")
    short, file = standing(model), base.files.first().file
    KnowledgeFile.objects.bulk_create(
        KnowledgeFile(knowledge_base=base, file=file, title=f"Quarto {n}", description="Vista. " * 60)
        for n in range(600)
    )
    chat = ask(hotel, model, "Tem foto?", completion("Veja.", calls=[("send_file", {"name": "quarto 599"})]))
    assert len(standing(model)) < len(short) + LISTING_CHARACTERS + 100
    assert ("There are more" in standing(model), kinds(chat)) == (True, ["text", "file"])


def test_a_tool_with_nothing_to_send_is_not_offered(hotel, model, base):
    base.places.all().delete()
    ask(hotel, model, "Oi", "Olá!")
    offered = [tool["function"]["name"] for tool in model.requests[-1].json["tools"]]
    assert ("send_file" in offered, "send_location" in offered) == (True, False)


@pytest.mark.parametrize(("names", "captions"), [(["Suíte"], [""]), (["Suíte", "Cardápio"], ["Suíte", "Cardápio"])])
def test_a_caption_that_the_text_repeats_is_kept_only_to_tell_files_apart(hotel, model, names, captions):
    calls = [("send_file", {"name": name, "caption": name}) for name in names]
    chat = ask(hotel, model, "Tem foto?", completion(f"Veja: {' e '.join(names)}.", calls=calls))
    assert [event["parts"][0].get("caption", "") for event in chat.deliveries()[1:]] == captions
