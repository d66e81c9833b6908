"""A code that is copied and pasted must reach the customer whole."""

import html
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from conversations.channels.formatting import render, render_html
from conversations.channels.pacing import split_into_bubbles
from conversations.channels.splitting import split_text
from tests.guardrails.helpers import codes_for

KEY = "123e4567-e12b-12d1-a456-426655440000"
PIX = (
    f"00020126580014br.gov.bcb.pix0136{KEY}520400005303986540552.00"
    "5802BR5918FORNO  BOM LTDA. ME6006RECIFE62070503***63041D3D"
)
PIX_WITH_LINK = (
    "00020101021226700014br.gov.bcb.pix2548pix.banco.example/qr/v2/9d36b84fc70b478f"
    "5204000053039865802BR5903Ana6005Natal62070503***6304A1B2"
)
SLIP = "23793.38128 60000.000003 00000.000400 1 84340000010000"
LAYOUTS = ["{}", "Pague com {}.", "**{}**", "`{}`", "```\n{}\n```", "***Pix***: {}", "- {}", "| Pix |\n|---|\n| {} |"]


def held(reply, code):
    return bool(codes_for(reply, language="pt", result={"codigo": code}))


@pytest.mark.parametrize("code", [PIX, PIX_WITH_LINK, SLIP, KEY])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_whole_code_passes_and_survives_formatting(code, layout):
    reply = layout.format(code)
    assert not held(reply, code)
    shown = [
        render(reply, "whatsapp"),
        render(reply, "plain"),
        html.unescape(re.sub("<[^>]+>", "", render_html(reply))),
    ]
    assert all(code in text for text in shown)


@given(st.sampled_from([PIX, PIX_WITH_LINK, SLIP, KEY]), st.integers(0, 200), st.sampled_from("079"))
def test_a_changed_character_is_held(code, place, digit):
    place %= len(code)
    assume(code is not SLIP or code[place].isdigit())
    changed = code[:place] + digit + code[place + 1 :]
    assert held(f"Aqui está: {changed}", code) == (changed != code)


@given(st.sampled_from([PIX, PIX_WITH_LINK, SLIP, KEY]), st.integers(1, 12))
def test_a_cut_end_is_held(code, cut):
    assert held(f"Aqui está: {code[:-cut]}", code)


@pytest.mark.parametrize(
    "altered",
    [
        PIX.replace("***", "**"),
        PIX.replace("***", "*"),
        PIX.replace("***", ""),
        PIX.replace("***", r"\*\*\*"),
        PIX.replace("  ", " "),
        PIX.replace(" ME", "\nME"),
        PIX.replace("RECIFE", "Recife"),
        PIX[:40] + "...",
        PIX[6:],
        PIX + "0",
    ],
)
def test_an_altered_pix_code_is_held(altered):
    assert "unsupported_payment_code" in codes_for(altered, language="pt", result={"codigo": PIX})


def test_a_slip_may_lose_its_separators_and_a_pix_code_may_give_its_key():
    assert not held(re.sub(r"\D", "", SLIP), SLIP)
    assert not held(f"A chave é {KEY}", f"Chave Pix: {KEY}.")


def test_a_customers_payment_code_is_not_the_businesss():
    assert codes_for(f"Pague com {PIX}", language="pt", asked=f"é esse? {PIX}") == ["unsupported_payment_code"]


def test_a_pix_code_is_never_cut_between_messages():
    code = PIX.replace("***", "123")
    text = f"Seu pedido ficou pronto para pagar e o código vem logo a seguir {code} e depois é só mandar o comprovante"
    assert any(code in part for part in split_text(text, len(code) + 50))
    assert any(code in part for part in split_into_bubbles(text))
