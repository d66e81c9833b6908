import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from conversations.models import Contact, Conversation, Message
from plumbing.admin.display import list_url
from plumbing.search import queries, sqlite_index
from plumbing.search.fields import BLOCK_SIZE
from plumbing.search.keys import keys_of_search, keys_of_text
from tests.workbench.admin.pages import words
from tests.workbench.privacy.helpers import BRUNO, DAY, ZELIA, erase
from workbench.desk import search
from workbench.privacy.retention import apply_retention

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="Only SQLite has FTS5.")


def found(text):
    ids, _was_cut = search.find_conversations(Conversation.objects.all(), text)
    return sorted(Conversation.objects.filter(pk__in=ids).values_list("external_id", flat=True))


@given(st.text(st.one_of(st.sampled_from("0123456789 -.()+"), st.characters()), max_size=40))
def test_any_text_is_found_by_itself(text):
    assert set(keys_of_search(text)) <= keys_of_text(text)


@pytest.mark.parametrize("few", [500, 0], ids=["read whole", "through the index"])
def test_names_numbers_and_words_are_found_whatever_their_case_and_accents(hotel, monkeypatch, few):
    monkeypatch.setattr(search, "_FEW", few)
    hotel.chat(id="a").post("A CONFIRMAÇÃO da garagem", sender={"id": "5511998765432@c.us", "name": "João Araújo"})
    hotel.chat(id="b").post("ligue (21) 3456-7890, devagar. 駐車場はありますか", sender={"id": "u2", "name": "Анна"})
    expected = {
        "a": ["confirmacao", "garag CONFIRMA", "joao ARAUJO", "5432", "+55 (11) 99876-5432", "998765432"],
        "b": ["2134567890", "3456-7890", "駐車場", "АННА", "b"],
    }
    for id, searches in expected.items():
        assert {text: found(text) for text in searches} == {text: [id] for text in searches}
    for text in ("vaga", "gar", "garagem devagar", "998765433", "%", "'\\ \x00"):
        assert found(text) == [], text


def test_a_customer_with_no_name_is_found_by_the_one_that_staff_see(hotel, boss):
    for id in ("first", "second"):
        hotel.chat(id=id).post("Oi", sender={"id": id})
    wanted, other = Contact.objects.order_by("pk")
    for model in (Conversation, Contact):
        page = boss.get(list_url(model), {"q": f"cliente {wanted.pk}"}, headers={"Accept-Language": "pt-BR"})
        assert f">Cliente {wanted.pk}<" in page.text
        assert f">Cliente {other.pk}<" not in page.text


def test_text_that_is_changed_or_deleted_is_no_longer_found(hotel, monkeypatch):
    monkeypatch.setattr(search, "_FEW", 0)
    chat = hotel.chat(id="c")
    chat.post("saxofone", sender={"id": "u", "name": "Zuleica"})
    chat.post("oi", sender={"id": "u", "name": "Zilda"})
    Message._base_manager.filter(text="saxofone").update(text="trompete")
    assert [found(text) for text in ("zuleica", "saxofone", "zilda", "trompete")] == [[], [], ["c"], ["c"]]

    Contact.objects.update(name="")
    Message.objects.all().delete()
    assert found("zilda") == found("trompete") == []


def test_the_newest_matches_of_what_is_filtered_come_first_and_the_page_says_that_there_are_more(
    hotel, boss, monkeypatch
):
    for module in (queries, search):
        monkeypatch.setattr(module, "MOST_MATCHES", 2)
    monkeypatch.setattr(search, "_FEW", 0)
    for block, id in enumerate("abcd", 100):
        chat = hotel.chat(id=id)
        chat.post("oi")
        chat.row.messages.create(pk=block * BLOCK_SIZE, role="customer", text="reserva", created_at=timezone.now())
    Conversation.objects.filter(external_id="a").update(state="resolved")

    assert found("reserva") == ["c", "d"]
    assert "most recent matches" in words(boss.get(list_url(Conversation), {"q": "reserva"}))
    page = boss.get(list_url(Conversation), {"q": "reserva", "state": "resolved"})
    assert [row.external_id for row in page.context["cl"].result_list] == ["a"]
    assert "most recent matches" not in words(page)
    page = boss.get(list_url(Message), {"q": "RESERVA"})
    assert [message.conversation.external_id for message in page.context["cl"].result_list] == ["d", "c"]


def test_postgresql_can_answer_a_search_from_its_index(hotel):
    if connection.vendor != "postgresql":
        pytest.skip("Only PostgreSQL has this index.")
    with CaptureQueriesContext(connection) as captured:
        queries.newest_matches(Message, keys_of_search("reserva"), among=Message.objects.all())
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
        cursor.execute("EXPLAIN " + next(query["sql"] for query in captured if "LATERAL" in query["sql"]))
        assert "message_search" in str(cursor.fetchall())


def written(text):
    return len(queries.newest_matches(Message, keys_of_search(text), among=Message.objects.all()))


def index_holds(word):
    """In its pages as they are stored, where a key leaves out what it has in common with the one before."""
    [key] = keys_of_search(word)
    with connection.cursor() as cursor:
        pages = cursor.execute("SELECT block FROM message_search_data UNION ALL SELECT block FROM contact_search_data")
        return any(key[2:].lower().encode() in page for (page,) in pages)


def check_index():
    with connection.cursor() as cursor:
        for index in ("message_search", "contact_search"):
            cursor.execute(f"INSERT INTO {index} ({index}, rank) VALUES ('integrity-check', 1)")


@on_sqlite
def test_a_search_on_sqlite_does_no_more_work_in_ten_times_the_history(hotel):
    (chat := hotel.chat()).post("saxofone")

    def steps_after(count):
        message = {"conversation": chat.row, "role": "customer", "text": "reserva", "created_at": timezone.now()}
        Message.objects.bulk_create(Message(**message) for _ in range(count))
        sqlite_index.purge_deleted_keys()  # Merges the index, whose number of parts depends on earlier tests.
        steps = []
        connection.connection.set_progress_handler(lambda: steps.append(1), 1)
        assert (written("saxofone"), written("trompete"), written("reserva saxofone")) == (1, 0, 0)
        connection.connection.set_progress_handler(None, 1)
        return len(steps)

    assert steps_after(100) * 2 > steps_after(900)


@on_sqlite
def test_an_erasure_leaves_no_key_in_the_index(hotel, monkeypatch):
    monkeypatch.setattr(sqlite_index, "_PAGES_A_STEP", 1)
    hotel.chat().post("saxofone", sender=ZELIA)
    for number in range(3):
        hotel.chat().post("trompete " + " ".join(f"w{number}x{n}" for n in range(500)), sender=BRUNO)
    assert (index_holds("saxofone"), index_holds("zelia")) == (True, True)
    erase(hotel)
    assert (index_holds("saxofone"), index_holds("zelia"), written("trompete")) == (False, False, 3)
    check_index()
    hotel.chat().post("saxofone", sender=ZELIA)
    for sender in (BRUNO, ZELIA):
        erase(hotel, sender)
    assert (index_holds("saxofone"), index_holds("trompete")) == (False, False)


@on_sqlite
@pytest.mark.django_db(transaction=True)
def test_messages_that_arrive_during_an_erasure_do_not_end_it_early(hotel, monkeypatch):
    for number in range(3):
        hotel.chat().post(" ".join(f"w{number}x{n}" for n in range(1200)), sender=BRUNO)
    hotel.chat().post(" ".join(words := [f"saxofone{n}" for n in range(20)]), sender=ZELIA)
    sqlite_index.purge_deleted_keys()
    Message.objects.filter(text__startswith="saxofone").delete()
    chat, arrivals = hotel.chat(), ["um", "dois", "tres"]

    def arrive(seconds):
        while arrivals:
            chat.post(arrivals.pop())

    monkeypatch.setattr(sqlite_index, "_PAGES_A_STEP", 1)
    monkeypatch.setattr(sqlite_index, "sleep", arrive)
    sqlite_index.purge_deleted_keys()
    assert not any(map(index_holds, words))


@on_sqlite
def test_the_keys_of_what_retention_removes_are_gone_within_a_day(hotel, django_capture_on_commit_callbacks):
    (chat := hotel.chat()).say("saxofone")
    chat.reply("Olá!")
    hotel.skip(2 * DAY)
    hotel.configure(retention_days=1)
    with django_capture_on_commit_callbacks(execute=True):
        apply_retention(hotel.inbox, now=timezone.now())
    assert written("saxofone") == 0
    hotel.wait(DAY)
    assert not index_holds("saxofone")


@on_sqlite
@pytest.mark.django_db(transaction=True)
def test_the_index_is_right_after_a_migration_has_rebuilt_its_table(hotel):
    (chat := hotel.chat()).post("saxofone")
    with connection.schema_editor() as editor:
        editor._remake_table(Message)
    Message.objects.update(text="trompete")
    call_command("migrate", verbosity=0)
    chat.post("clarinete")
    assert [written(text) for text in ("saxofone", "trompete", "clarinete")] == [0, 1, 1]
    check_index()
