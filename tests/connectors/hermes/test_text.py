"""What is kept from Hermes, and what of Hermes's is kept from customers."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from connectors.hermes.agent import read_reply
from conversations.agents.base import Reply, ReplyType
from conversations.agents.text_prompt import neutralise

PIECES = ["@", "/", "file:", "folder:", "git:", "url:", "diff", "staged", "help", " ", "\n", "a", "é", '"']


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_neutralised_text_reads_the_same_and_holds_no_command_or_reference(text):
    safe = neutralise(text)
    assert safe.replace("\N{ZERO WIDTH SPACE}", "") == text
    assert not safe.strip().startswith("/")
    assert not re.search(r"\B@(file:|folder:|git:|url:|diff\b|staged\b)", safe)


@pytest.mark.parametrize("reference", ["@file:a", "@folder:.", "@git:1", "@url:a.test", "@diff", "@staged"])
def test_each_reference_is_broken(reference):
    assert reference not in neutralise(f"veja ({reference})")


def test_ordinary_text_is_left_alone():
    assert neutralise(text := "ana@diff.example, @filesystem e 1/2") == text


@pytest.mark.parametrize(
    ("output", "sent"),
    [
        ("Veja: MEDIA:/srv/my map.png\nAté logo.", "Veja: \nAté logo."),
        ("Veja `MEDIA:~/a.pdf`", "Veja"),
        ("Veja ![image](data:image/png;base64,AAAA) aqui", "Veja  aqui"),
        ("SOCIAL MEDIA: @hotel", "SOCIAL MEDIA: @hotel"),
        ("No reply is needed from you.", "No reply is needed from you."),
        ("MEDIA:/srv/map.png", None),
        ("*NO_REPLY*", None),
        ("[SILENT]", None),
        ("Model generated invalid tool call: terminal", None),
        pytest.param("x" * 20_001, None, id="too long"),
    ],
)
def test_only_the_model_s_words_are_a_reply(output, sent):
    reply = read_reply(Reply(ReplyType.REPLY, output))
    assert reply == Reply(ReplyType.REPLY, sent) if sent else reply.type == ReplyType.ERROR
