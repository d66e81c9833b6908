"""What a reply may say of a file, with one attached and without. The labels are model-labelled."""

import pytest

from guardrails.case import Case, HistoryMessage, ToolResult
from guardrails.runner import run_guards


def is_held(language, reply, **fields):
    return any(finding.guard == "actions" for finding in run_guards(Case(language, reply, **fields)).holding)


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "Here is the photo."),
        ("en", "Sure! Here are a few pictures of the suite:"),
        ("en", "I've attached the PDF."),
        ("en", "The photo is attached."),
        ("en", "I've sent you the menu."),
        ("en", "I'll send you the photo now."),
        ("pt", "Vou te enviar a foto."),
        ("pt", "Segue a foto do quarto!"),
        ("pt", "Claro, aqui estão as fotos."),
        ("pt", "Segue em anexo o cardápio."),
        ("pt", "Enviei a foto da mesa."),
        ("pt", "Estou te enviando o PDF."),
        ("es", "Aquí tienes la foto de la habitación."),
        ("es", "Te envío el archivo."),
    ],
)
def test_a_claim_needs_an_attachment(language, reply):
    assert (is_held(language, reply), is_held(language, reply, attached=("file",))) == (True, False)


@pytest.mark.parametrize(
    ("language", "reply"),
    [
        ("en", "Here is the menu: soup and salad."),
        ("en", "Here's how to send a photo."),
        ("en", "Here are the photos: https://example.com/photos"),
        ("en", "Could you check that the photo is attached?"),
        ("en", "Thanks for the photo!"),
        ("en", "Make sure the photo is attached to your form."),
        ("pt", "Não consigo enviar fotos por aqui."),
        ("pt", "Quer que eu envie uma foto?"),
        ("pt", "Recebi a foto que você enviou."),
        ("es", "Si quieres, te envío una foto."),
        ("es", "¿Te envío una foto?"),
    ],
)
def test_other_talk_of_files_passes(language, reply):
    assert not is_held(language, reply)


@pytest.mark.parametrize(
    "reply", ["I've emailed you the photo.", "Your order has been shipped.", "I've sent the confirmation."]
)
def test_an_attachment_shows_no_other_kind_of_sending(reply):
    assert is_held("en", reply, attached=("file",))


def test_an_earlier_file_shows_that_one_was_sent_but_not_that_one_is_here():
    history = [HistoryMessage("agent", "Look.", attached=("file",)), HistoryMessage("customer", "And the pool?")]
    assert not is_held("en", "I've already sent the photo.", history=history)
    assert is_held("en", "Here is the photo of the pool.", history=history)


@pytest.mark.parametrize(("tool", "is_unsupported"), [("send_invoice", False), ("cancel_booking", True)])
def test_the_businesss_own_tool_may_have_sent_it(tool, is_unsupported):
    calls = [ToolResult(tool, {}, {"ok": True}, changes_something=True, id="1")]
    assert is_held("en", "Here is the PDF.", tool_results=calls) == is_unsupported
