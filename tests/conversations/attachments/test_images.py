import random

import pytest

from conversations.attachments.fetching import decode_inline
from conversations.attachments.problems import FileNotKept
from conversations.models import Alarm, Attempt, Message
from scenarios.models import Provider
from tests.conversations.attachments.helpers import PNG, inline, photo
from tests.support.peers import Answer, completion
from workbench.desk.attachments import attachments_of

pytestmark = pytest.mark.one_database


@pytest.fixture
def eyes(model):
    Provider.objects.filter(slug="main").update(accepts_images=True)
    return model


def images_in(request):
    parts = [part for m in request.json["messages"] if isinstance(m["content"], list) for part in m["content"]]
    return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]


def test_an_image_goes_inline_under_its_real_type_and_is_not_recorded(hotel, eyes):
    hotel.channel.script = [Answer(200, PNG, {"Content-Type": "image/jpeg"})]
    eyes.script = [completion(calls=[("faq_lookup", {"query": "garagem"})]), completion("Temos garagem coberta.")]
    hotel.chat().say("cabe?", attachments=[photo(url=f"{hotel.channel.url}/a.jpg", caption="meu carro")])
    assert [images_in(request) for request in eyes.requests] == [[inline(PNG, "image/png")]] * 2
    recorded = str(Attempt.objects.get().prompt)
    assert "Image 1" in recorded
    assert "meu carro" in recorded
    assert "base64" not in recorded


def test_a_new_image_is_waited_for_and_still_shown_when_its_link_has_expired(hotel, eyes):
    hotel.channel.script = [Answer(404), Answer(200, PNG)]
    eyes.script = [completion("Recebi."), completion("Certo.")]
    chat = hotel.chat()
    chat.say("cabe?", attachments=[photo(url=f"{hotel.channel.url}/a.jpg")])
    assert not eyes.requests
    hotel.wait(1)
    hotel.skip(120)
    chat.say("viu?")
    assert [images_in(request) for request in eyes.requests] == [[inline(PNG, "image/png")]] * 2
    assert sum(request.path == "/a.jpg" for request in hotel.channel.requests) == 2


def test_only_the_newest_real_images_are_shown_and_the_rest_are_named(hotel, eyes):
    eyes.script = [completion("Recebi."), completion("Certo.")]
    pictures = [PNG + bytes([number]) for number in range(5)]
    chat = hotel.chat()
    chat.say(None, attachments=[*map(photo, pictures), photo(b"<svg/>"), {"type": "video"}])
    chat.say("viu?")
    first, second = eyes.requests
    assert images_in(first) == images_in(second) == [inline(picture, "image/png") for picture in pictures[2:]]
    assert first.raw.count(b"image that you cannot see") == 3
    assert b"video" in first.raw


def test_a_model_that_refuses_images_is_asked_without_them_and_told_so(hotel, eyes):
    eyes.otherwise = lambda request: Answer(400, b"text only") if images_in(request) else completion("Pode descrever?")
    chat = hotel.chat()
    chat.say(None, attachments=[photo()])
    assert chat.heard() == ["Pode descrever?"]
    assert "image that you cannot see" in eyes.requests[-1].json["messages"][-1]["content"]
    assert Attempt.objects.get().prompt["messages"] == eyes.requests[-1].json["messages"]
    assert not Alarm.objects.exists()


def test_a_fallback_that_cannot_see_gets_text_and_the_tool_results_so_far(hotel, eyes, fallback):
    eyes.script = [completion(calls=[("faq_lookup", {"query": "garagem"})]), Answer(401)]
    fallback.script = [completion("Temos garagem coberta.")]
    hotel.chat().say("cabe?", attachments=[photo()])
    _system, asked = fallback.requests[0].json["messages"]
    assert "image that you cannot see" in asked["content"]
    assert '"tool": "faq_lookup"' in asked["content"]


def test_a_price_read_from_an_image_is_held(hotel, eyes):
    eyes.otherwise = completion("A diária sai por R$ 55,00.")
    chat = hotel.chat()
    chat.say("vale este preço?", attachments=[photo()])
    assert (chat.heard(), chat.status) == ([], ("triage", "ungrounded"))


def test_staff_open_an_inline_file_under_its_real_type_and_only_in_its_conversation(hotel, boss):
    chat, other = hotel.chat(), hotel.chat()
    chat.say(None, attachments=[photo(), {"name": "a.html", "url": inline(b"<script></script>", "text/html")}])
    other.say("oi")
    picture, page = (one.url for one in attachments_of(chat.row.messages.get()))
    assert picture in boss.get(f"/admin/conversations/conversation/{chat.row.pk}/change/").text
    assert (boss.get(picture).content, boss.get(picture)["Content-Type"]) == (PNG, "image/png")
    assert boss.get(page)["Content-Type"] == "application/octet-stream"
    assert boss.get(page)["Content-Disposition"].startswith("attachment")
    assert boss.get(picture.replace(f"/{chat.row.pk}/", f"/{other.row.pk}/")).status_code == 404
    assert boss.get(picture + "7").status_code == 404


def test_any_shape_of_attachment_is_described_and_read_or_refused():
    chance = random.Random(7)
    values = [None, 3, [], {"a": 1}, "", "audio", "IMAGE/png", "a.oga", "failed"]
    for _ in range(500):
        attachment = {key: chance.choice(values) for key in ("type", "name", "transcript", "transcript_error")}
        whole = inline(PNG, "image/png")
        attachment["url"] = whole[: chance.randrange(5, len(whole))] + chance.choice(["", "=", "é", ",", "%3D", "\n"])
        assert attachments_of(Message(pk=1, conversation_id=1, attachments=[attachment]))[0].name
        try:
            content = decode_inline(attachment)
        except FileNotKept:
            continue
        assert content[:-3] == PNG[: len(content[:-3])]
