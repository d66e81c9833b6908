from django.utils import timezone

from conversations.models import Attempt, Contact, Conversation, Message
from plumbing.admin.display import page_url
from plumbing.models import Job
from tests.support.peers import completion
from tests.workbench.admin.pages import read, submit
from tests.workbench.configuration.commands import bakery, load
from tests.workbench.privacy.helpers import BRUNO, DAY, ZELIA, a_whole_life, contact, save_rehearsal, tables_holding
from workbench.models.rehearsal import Rehearsal
from workbench.privacy import retention
from workbench.privacy.jobs import RETENTION_JOB


def keep_for(hotel, days):
    hotel.inbox.retention_days = days
    hotel.inbox.save()
    hotel.wait()


def test_everything_old_goes_in_batches_but_the_switch_and_a_cleared_rehearsal(hotel, boss, monkeypatch):
    monkeypatch.setattr(retention, "BATCH_SIZE", 3)
    monkeypatch.setattr(retention, "_BATCHES_IN_A_RUN", 2)
    a_whole_life(hotel, boss)
    other = hotel.chat()
    other.say("sou zqxjkwbruno, tem garagem?", sender=BRUNO)
    other.reply("Temos.")
    cleared = save_rehearsal(boss, other)
    submit(boss, page_url(cleared), _run="")
    hotel.wait(60)
    submit(boss, page_url(cleared), name="Garagem", messages="tem garagem?", is_private="")
    keep_for(hotel, 10)
    assert "will be deleted with them on 03/22/2030" in read(boss, Rehearsal.objects.get(is_private=True))

    hotel.wait(9.9 * DAY)
    assert Conversation.objects.count() == 2
    hotel.wait(0.2 * DAY)
    assert tables_holding() == {"conversations_contact", "django_admin_log"}  # Both only name the contact.
    assert not Conversation.with_trials.exists()
    assert (list(Contact.with_trials.all()), list(Rehearsal.objects.all())) == ([contact()], [cleared])

    keep_for(hotel, None)
    hotel.wait(10 * DAY)
    assert not Job.objects.filter(kind=RETENTION_JOB).exists()


def test_a_long_lived_conversation_loses_its_old_part_even_from_later_prompts(hotel, boss, model):
    hotel.configure(group_replies="always")
    group = hotel.chat(kind="group")
    model.script = [
        completion(calls=[("faq_lookup", {"query": "zqxjkwbusca"})]),
        completion('Oi, "zqxjkwresposta"\nTchau'),
    ]
    group.say('zqxjkw "a"\nb', sender=ZELIA, id="old", attachments=[{"name": "zqxjkwfoto"}])
    hotel.skip(0.75 * DAY)
    model.script = [completion("Temos garagem.")]
    group.say("e a garagem?", sender=BRUNO, reply_to={"id": "old", "text": "zqxjkw"})
    hotel.skip(0.5 * DAY)

    keep_for(hotel, 1)
    assert tables_holding() == set()
    assert [message["text"] for message in group.record["messages"]] == ["e a garagem?", "Temos garagem."]
    system, *spoken = (message["content"] for message in Attempt.objects.get().prompt["messages"])
    assert "Ajude o hóspede." in system
    assert spoken[1] == "[…]"
    assert spoken[2].endswith('{"from": "Bruno", "answers": "[…]", "quoting": "[…]", "text": "e a garagem?"}')
    assert "Temos garagem." in read(boss, group.row)


def test_loading_a_period_starts_the_job(db):
    document = bakery()
    load(document)
    assert not Job.objects.filter(kind=RETENTION_JOB).exists()
    document["inboxes"][0]["retention_days"] = 30
    load(document)
    assert Job.objects.filter(kind=RETENTION_JOB).exists()


def test_unfinished_business_is_never_dropped(hotel):
    waiting, answering, unsent = hotel.chat(), hotel.chat(), hotel.chat()
    waiting.say("zqxjkwantiga")
    waiting.reply("Oi!")
    waiting.act("resolve")
    waiting.say("quero falar com um atendente")
    answering.say("tem garagem?")
    unsent.say("bom dia")
    unsent.answer("Bom dia!")
    kept = list(Message.objects.all()[2:])

    hotel.skip(5 * DAY)
    hotel.configure(retention_days=1)
    retention.apply_retention(hotel.inbox, now=timezone.now())
    assert list(Message.objects.all()) == kept
    assert tables_holding() == set()
    assert (waiting.status, unsent.row.deliveries.get().status) == (("triage", "customer_asked"), "queued")
    assert answering.record["turns"][0]["status"] == "open"
