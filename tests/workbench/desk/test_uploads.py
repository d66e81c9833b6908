from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image
from playwright.sync_api import expect

from conversations.channels.parts import ChoicesPart, FilePart, LocationPart, TemplatePart
from conversations.engine.ownership import assign, reply_as_staff
from conversations.models import Delivery, Message
from plumbing.admin.display import page_url
from plumbing.files import read_file, save_file
from plumbing.models import StoredFile
from scenarios.models import KnowledgeBase
from tests.plumbing.test_photos import HEIC, sideways_photo
from tests.workbench.admin.test_accessibility import SCRIPT, violations

PDF = b"%PDF-1.7 menu"
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}


@pytest.fixture
def chat(hotel):
    chat = hotel.chat()
    chat.say("Tem foto do quarto?")
    return chat


def upload(client, chat, content=PDF, name="menu.pdf"):
    return client.post(page_url(chat.row, "upload"), {"file": SimpleUploadedFile(name, content)})


def reply(client, chat, *references, text="", **fields):
    body = {"text": text, "file": references, **fields}
    return client.post(page_url(chat.row, "reply"), body, headers={"X-Requested-With": "chat"})


def replies():
    return list(Message.objects.filter(role=Message.Role.STAFF).order_by("pk"))


def keep_in_knowledge(base, title, content=PDF, name="menu.pdf"):
    return base.files.create(title=title, file=save_file(content, name=name, now=timezone.now()))


def test_a_photo_goes_upright_with_its_caption_and_a_second_try_sends_nothing(hotel, boss, chat):
    photo, seen = upload(boss, chat, HEIC, "IMG_1.HEIC").json(), Message.objects.latest("pk").pk
    assert boss.get(photo["preview"])["Content-Type"] == "image/jpeg"
    for _ in range(2):
        assert reply(boss, chat, photo["ref"], text="A suíte", last_seen=seen).status_code == 200
    hotel.wait()
    [sent] = replies()
    [part] = sent.parts
    assert (sent.status, sent.text, part.name, part.caption) == ("sent", "", "IMG_1.jpg", "A suíte")
    image = Image.open(BytesIO(read_file(part.uid)))
    assert (image.size, dict(image.getexif())) == ((64, 128), {})

    reply(boss, chat, upload(boss, chat).json()["ref"], text="A suíte", last_seen=seen)
    assert len(replies()) == 2


def test_a_text_too_long_for_a_caption_goes_before_the_file(boss, chat):
    reply(boss, chat, upload(boss, chat).json()["ref"], text="a" * 1025)
    [sent] = replies()
    assert (len(sent.text), sent.parts[0].caption) == (1025, "")


@pytest.mark.parametrize(
    ("content", "words"), [(b"", "empty"), (b"<svg/>", "type of file is not accepted"), (HEIC[:60], "damaged")]
)
def test_a_bad_file_is_refused_in_plain_words(boss, chat, content, words):
    response = upload(boss, chat, content)
    assert (response.status_code, StoredFile.objects.count()) == (400, 0)
    assert words in response.json()["error"]["message"]


def test_a_reference_serves_only_its_own_conversation(hotel, boss, chat):
    file, other = upload(boss, chat, PDF.ljust(6 * 1024 * 1024)).json(), hotel.chat()
    other.say("Oi")
    for reference in (file["ref"], file["uid"]):
        assert reply(boss, other, reference).status_code == 409
        assert boss.get(page_url(other.row, "preview"), {"ref": reference}).status_code == 404
    assert replies() == []


def test_an_unsent_file_waits_over_a_weekend_and_is_then_deleted(hotel, boss, chat):
    sent, forgotten = upload(boss, chat).json(), upload(boss, chat).json()
    hotel.skip(70 * 60 * 60)
    hotel.wait()
    assert reply(boss, chat, sent["ref"]).status_code == 200
    hotel.skip(3 * 60 * 60)
    hotel.wait()
    assert str(StoredFile.objects.get().uid) == sent["uid"]
    assert "no longer kept" in reply(boss, chat, forgotten["ref"]).text


def test_only_the_inbox_s_own_knowledge_files_are_offered(hotel, boss, chat):
    for title in ("Cardápio", "Mapa"):
        keep_in_knowledge(hotel.inbox.knowledge.get(), title)
    keep_in_knowledge(KnowledgeBase.objects.create(slug="other", name="Other"), "Contrato")

    def titles(**query):
        return [title for title, _file in boss.get(page_url(chat.row, "knowledge_files"), query).context["files"]]

    assert (titles(), titles(q="CARDAPIO")) == (["Cardápio", "Mapa"], ["Cardápio"])


def test_every_part_is_drawn_and_a_failure_says_which_arrived(hotel, boss, chat):
    menu = FilePart.from_file(save_file(PDF, name="menu.pdf", now=timezone.now()), SCRIPT)
    parts = [
        menu,
        LocationPart(-23.5, -46.6, "Pousada", "Rua da Praia, 1"),
        ChoicesPart("Quando?", ("Hoje", SCRIPT)),
        TemplatePart("lembrete", "pt_BR", {}, "Até amanhã!"),
    ]
    message = reply_as_staff(chat.row.pk, "", now=timezone.now(), by=boss.user, parts=parts)
    hotel.wait()
    page = boss.get(page_url(chat.row)).text
    for words in ("Rua da Praia, 1", parts[1].url, "Quando?", "Hoje", "“lembrete”", "Até amanhã!"):
        assert words in page
    assert (page.count(">menu.pdf<"), SCRIPT in page) == (1, False)
    assert boss.get(f"/files/{menu.uid}").content == PDF

    message.deliveries.filter(part_index=1).update(status=Delivery.Status.FAILED)
    Message.objects.filter(pk=message.pk).update(status=Message.Status.FAILED)
    page = boss.get(page_url(chat.row)).text
    shown = [page.count(f'r-revision">{status.label}<') for status in (Delivery.Status.SENT, Delivery.Status.FAILED)]
    assert shown == [3, 1]


@pytest.mark.browser
def test_nothing_attached_is_lost_or_sent_twice(hotel, sign_in, boss, chat, live_server, open_page):
    keep_in_knowledge(hotel.inbox.knowledge.get(), "Cardápio")
    boss.user.set_password("a long password")
    boss.user.save()
    boss.force_login(boss.user)
    page = open_page("about:blank", **PHONE)
    page.context.add_cookies([{"name": "sessionid", "value": boss.cookies["sessionid"].value, "url": live_server.url}])
    page.goto(live_server.url + page_url(chat.row))
    attached, box = (
        page.get_by_role("list", name="Attached files").get_by_role("listitem"),
        page.locator("#reply textarea"),
    )
    send = page.get_by_role("button", name="Send", exact=True)

    def press(label):
        page.get_by_role("button", name="Attach a photo or a file").tap()
        page.get_by_role("button", name=label, exact=True).tap()

    def attach(label, name, content):
        with page.expect_file_chooser() as chooser:
            press(label)
        chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": content})

    box.fill("A suíte")
    page.context.clear_cookies(name="sessionid")
    attach("Take a photo", "IMG_1.jpeg", sideways_photo())
    page.get_by_role("dialog").get_by_label("Password").fill("a long password")
    page.keyboard.press("Enter")
    expect(attached.locator("img")).to_have_js_property("naturalHeight", 128)

    attach("Photo or file", "a.exe", b"MZ\0")
    send.tap()
    expect(attached.last).to_contain_text("not accepted")
    expect(page.get_by_text("Nothing was sent")).to_be_visible()
    found = violations(page)
    page.get_by_role("button", name="Remove a.exe").tap()
    press("From the knowledge base")
    expect(page.get_by_role("button", name="Cardápio")).to_be_visible()
    found += violations(page)
    page.get_by_role("button", name="Cardápio").tap()

    assign(chat.row.pk, sign_in(name="bia", is_superuser=True).user, now=timezone.now())
    send.tap()
    expect(page.locator("#notices")).to_contain_text("bia already has this conversation")
    page.reload()
    expect(attached.locator("b")).to_have_text(["IMG_1.jpg", "Cardápio"])
    expect(box).to_have_value("A suíte")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    assign(chat.row.pk, boss.user, now=timezone.now())
    page.route("**/reply/", lose_the_answer)
    send.dblclick()
    expect(page.locator("#notices")).to_contain_text("did not go through")
    page.reload()
    expect(attached).to_have_count(0)
    expect(box).to_be_empty()
    expect(page.get_by_role("log").get_by_role("img", name="IMG_1.jpg")).to_have_js_property("naturalHeight", 128)
    [sent] = replies()
    assert [(part.name, part.caption) for part in sent.parts] == [("IMG_1.jpg", "A suíte"), ("Cardápio.pdf", "")]
    assert found + violations(page) == []
