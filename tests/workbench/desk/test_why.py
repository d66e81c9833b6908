"""The page that explains a turn."""

import re
from html import unescape

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import strip_tags
from hypothesis import given
from hypothesis import strategies as st

from conversations.channels.formatting import render
from conversations.models import Attempt, Finding, Message, ToolCall, Turn
from guardrails.models import Policy
from guardrails.verdict_html import Mark, marked
from plumbing.admin.display import page_url
from scenarios.models import Article, Provider
from tests.support.peers import completion, running_peer
from tests.workbench.admin.pages import words
from workbench.desk.why.plain_text import to_plain_text

pytestmark = pytest.mark.one_database


def why(client, turn=None):
    turn = turn or Turn.objects.last()
    return client.get(reverse("admin:conversations_conversation_why", args=[turn.conversation_id, turn.pk]))


def links_to_sources(page):
    links = {value: anchor for anchor, value in re.findall('class="r-sourced" href="#(.*?)"[^>]*>(.*?)</a>', page.text)}
    assert all(f'id="{anchor}"' in page.text for anchor in links.values())
    return links


@pytest.mark.both_databases
def test_each_value_leads_to_its_source_even_after_retention(hotel, boss, sign_in):
    chat = hotel.chat()
    chat.say("qual a senha?")
    chat.tool("faq_lookup", query="senha do wi-fi")
    chat.staff_says("A taxa de limpeza é R$ 35.")
    chat.act("release")
    chat.say("quero reservar <i>já</i>")
    chat.reply("Custa R$ 999.")
    chat.tool("faq_lookup", query="quanto custa a diária? <i>")
    chat.tool("<i>made_up")
    chat.reply("A diária custa R$ 240,00 e o sinal é de R$ 90. A taxa de limpeza é R$ 35. A senha é serra#7315.")

    page = why(boss)
    earlier, lookup = ToolCall.objects.filter(status="ok")
    assert links_to_sources(page) == {
        "R$ 240,00": f"call-{lookup.pk}",
        "R$ 90": "instructions",
        "R$ 35": f"message-{Message.objects.get(role='staff').pk}",
        "serra#7315": f"call-{earlier.pk}",
    }
    for said in (
        "The bot answered by itself. It followed the scenario “booking”, because the message has “reservar”.",
        "1 use of a tool did not work. Reply 1 was held. The amount R$ 999",
        "Facts without a source Held the reply",
        "This scenario does not have this tool.",
        "R$ 90 · in the instructions O sinal é de R$ 90.",
    ):
        assert said in words(page)
    assert "<i>" not in page.text
    article = page_url(Article.objects.get(question__contains="diária"))
    assert article in page.text
    assert article not in why(sign_in(roles=["Attendant"])).text

    Turn.objects.first().delete()
    Message.objects.all().delete()
    Attempt.objects.update(prompt=None)
    ToolCall.objects.update(arguments=None, result=None)
    page = why(boss)
    assert links_to_sources(page)["serra#7315"].startswith("fact-")
    assert words(page).count("The source itself is no longer kept") == 2
    Attempt.objects.all().delete()
    assert "details of the bot's work are no longer kept" in words(why(boss))


def test_verdicts_are_those_of_the_time_and_cost_no_more_queries(hotel, boss):
    hotel.configure(policy=Policy.objects.create(slug="p", name="p", modes={"grounding": "watch", "leak": "off"}))
    chat, counts = hotel.chat(), []
    for lookups in (["garagem"], ["garagem", "diária", "wi-fi"]):
        chat.say("quanto é?")
        for query in lookups:
            chat.tool("faq_lookup", query=query)
        chat.reply("São R$ 199." if counts else "Sai por R$ 15, com desconto.")
        with CaptureQueriesContext(connection) as queries:
            why(boss)
        counts.append(len(queries))
    assert counts[1] <= counts[0] + 1  # A longer prompt may be stored in groups of pieces, which take one query.
    assert Finding.objects.last().effect == "note"

    hotel.configure(policy=None)
    page = words(why(boss))
    assert "Facts without a source Only watching: not held The amount R$ 199" in page
    assert "Revealed instructions Was switched off" in page
    assert "Technical text Passed" in page


def test_an_attendant_reads_a_dispatch_without_its_addresses_or_errors(hotel, boss, sign_in):
    chat, other = hotel.chat(), hotel.chat()
    other.say("oi")
    chat.say("quero reservar")
    chat.reply("ECONNRESET", type="error")
    attempt = Attempt.objects.last()
    attempt.prompt["instructions"] += f" Call {chat.turn['tools_url']} with {chat.turn['token']}"
    attempt.save()

    attendants, administrators = words(why(sign_in(roles=["Attendant"]))), words(why(boss))
    assert "A person was called. The bot failed to answer." in attendants
    assert "(the prompt) Instructions" in attendants
    assert "O sinal é de R$ 90." in attendants
    for private in ("ECONNRESET", chat.turn["reply_url"], chat.turn["tools_url"]):
        assert (private in attendants, private in administrators) == (False, True)
    assert chat.turn["token"] not in attendants + administrators

    assert why(sign_in(roles=["Attendant"], inboxes=[])).url == "/admin/"
    assert why(sign_in("view_article")).status_code == 403
    assert why(boss, Turn(pk=attempt.turn_id, conversation=other.row)).url == page_url(other.row)


def test_a_models_prompt_is_shown_without_json(hotel, boss):
    with running_peer() as model:
        provider = Provider.objects.create(slug="main", name="Main", base_url=model.url, model="big")
        hotel.configure_agent(kind="llm", provider=provider)
        model.script = [completion(calls=[("faq_lookup", {"query": "garagem"})]), completion("Sim."), completion("Ok.")]
        chat = hotel.chat()
        chat.say("tem garagem?")
        chat.say("obrigada")
    prompt = words(why(boss)).partition("(the prompt)")[2].partition("Time and cost")[0]
    assert "Temos garagem coberta." in prompt
    assert re.search("Customer tem garagem. Bot Sim. What it was told for this message .* Customer obrigada", prompt)
    assert "Language model big · Main Tokens read by the model100" in prompt
    assert "{" not in prompt


@given(st.text('a<&"🙂 ', max_size=12), st.lists(st.tuples(st.integers(0, 14), st.integers(0, 14), st.booleans())))
def test_marks_cover_their_spans_and_leave_the_text_as_it_was(text, spans):
    html = marked(text, [Mark(start, end, '"<', "#a" if is_link else "") for start, end, is_link in spans])
    assert unescape(strip_tags(html)) == text
    faulty = {index for start, end, is_link in spans if not is_link for index in range(start, min(end, len(text)))}
    shown = unescape(strip_tags("".join(re.findall("<mark .*?</mark>", html))))
    assert shown == "".join(text[index] for index in sorted(faulty))


def test_a_reply_is_shown_without_its_markdown_and_marked_in_the_same_places(hotel, boss):
    chat = hotel.chat()
    chat.say("quero reservar")
    chat.reply("**Atenção:** custa **R$ 999**.")
    chat.tool("faq_lookup", query="quanto custa a diária?")
    chat.reply("**Valores:**\n* A diária custa **R$ 240,00**\n* O _sinal_ é de R$ 90.")

    page = why(boss)
    assert "Valores: • A diária custa R$ 240,00 • O sinal é de R$ 90" in words(page)
    assert links_to_sources(page).keys() == {"R$ 240,00", "R$ 90"}
    assert re.search(r"Atenção: custa <mark[^>]*>R\$ 999</mark>\.", page.text)


@pytest.mark.parametrize(
    ("markdown", "typed", "text", "shown"),
    [
        ("É **10%** hoje", "**10%**", "É 10% hoje", "10%"),
        ("**Check-in:** 14h, **não 14h**", "não 14h", "Check-in: 14h, não 14h", "não 14h"),
        ("**Temos:**\n* um **spa**\n* bar", "* um **spa**", "Temos:\n• um spa\n• bar", "um spa"),
        ("Oi. Custa **R$ 5**. **Não** há taxa.", "Custa **R$ 5**.", "Oi. Custa R$ 5. Não há taxa.", "Custa R$ 5."),
        ("Custa **R$ 5**/noite ou _R$ 9_!", "R$ 5", "Custa R$ 5/noite ou R$ 9!", "R$ 5"),
        ("# Preço\n**R$ 5**", "# Preço\n**R$ 5**", "Preço\nR$ 5", "Preço\nR$ 5"),
        (
            "**Veja** https://a.example/b_c",
            "https://a.example/b_c",
            "Veja https://a.example/b_c",
            "https://a.example/b_c",
        ),
        (
            "**um** [dois](https://a.example)",
            "dois](h",
            "**um** [dois](https://a.example)",
            "dois](h",
        ),  # It has no exact place in the plain text.
    ],
)
def test_a_mark_follows_its_words_into_the_plain_text(markdown, typed, text, shown):
    start = markdown.index(typed)
    plain, [mark] = to_plain_text(markdown, [Mark(start, start + len(typed), "")])

    assert (plain, plain[mark.start : mark.end]) == (text, shown)


@given(
    st.lists(
        st.sampled_from(["**", "_", "`", "\n", "\n* ", "# ", " ", "a", "7", "&amp;", "[b](http://c.d)", "\u3003"])
    ),
    st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40)), max_size=4),
)
def test_no_mark_ever_lands_on_other_words(parts, spans):
    markdown, marks = "".join(parts), [Mark(*sorted(span), "") for span in spans]
    text, moved = to_plain_text(markdown, marks)

    assert text in (markdown, render(markdown, "plain"))
    for old, new in zip(marks, moved, strict=True):
        assert re.findall("[a-z0-9]", markdown[old.start : old.end]) == re.findall(
            "[a-z0-9]", text[new.start : new.end]
        )
