"""Trying a proposal on real conversations and rehearsals, and accepting it."""

import json

import pytest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from conversations.models import Alarm, Conversation, Delivery, Experiment, Turn
from plumbing.jobs.queue import run_due_jobs
from scenarios.models import Article, Embedding, KnowledgeChange
from tests.scenarios.knowledge.test_embeddings import embedder  # noqa: F401
from tests.support.peers import Answer, completion
from tests.workbench.privacy.helpers import DAY, ZELIA, contact, erase, tables_holding
from tests.workbench.rehearsals.helpers import a_worker_is_up, edit, scenario
from workbench.improvements.changes import ArticleChange, Change
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import RehearsalPlay, RehearsalRun
from workbench.models.replay import TurnPlay
from workbench.privacy.export import export_contact

PETS = "Aceitam cachorro?", "Aceitamos cachorro, por R$ 35 a noite."


def ask(hotel, text, **fields):
    chat = hotel.chat()
    chat.say(text, **fields)
    return chat


def propose(hotel, change, *chats):
    now = timezone.now()
    proposal = Proposal(inbox=hotel.inbox, state="ready", created_at=now, updated_at=now)
    proposal.change = change
    proposal.save()
    proposal.turns.set([chat.row.turns.last() for chat in chats])
    return proposal


def new_article(hotel, question, answer, *phrasings):
    return Change(ArticleChange(question, answer, phrasings, hotel.inbox.knowledge.get().pk))


def new_fields(slug, **fields):
    row = scenario(slug)
    return Change(scenario_id=row.pk, fields=fields, fields_before={name: getattr(row, name) for name in fields})


def panel(client, proposal):
    response = client.get(reverse("workbench:proposal-replay", args=[proposal.pk]))
    response.words = " ".join(strip_tags(response.text).split())
    return response


def start(client, proposal):
    a_worker_is_up()
    assert client.post(reverse("workbench:proposal-try", args=[proposal.pk])).status_code == 302


def try_it(hotel, client, proposal):
    start(client, proposal)
    hotel.wait(20)
    return panel(client, proposal)


def accept(client, proposal, way="publish", *, seen=None, **fields):
    digest = (seen or panel(client, proposal)).context["target"].digest
    url = reverse("workbench:proposal-accept", args=[proposal.pk])
    return client.post(url, {"way": way, "digest": digest, **fields})


def verdicts(page):
    return {one.asked: one.harm or one.verdict for one in page.context["report"].comparisons}


def is_published():
    return Article.objects.filter(question=PETS[0]).exists()


@pytest.fixture
def faq(hotel):
    hotel.configure_agent(kind="faq")
    hotel.skip(DAY)


def test_a_reply_that_only_offered_a_person_did_not_end_without_one(hotel, boss):
    chat = ask(hotel, PETS[0])
    chat.reply("Isso é com o Otávio. Quer que eu chame ele?")
    hotel.configure_agent(kind="faq")
    page = try_it(hotel, boss, propose(hotel, new_article(hotel, *PETS), chat))
    assert verdicts(page) == {PETS[0]: "better"}
    assert "Now end without a person: 1 of 1. Before: 0." in page.words


def test_an_article_is_tried_unseen_by_customers_and_published_once(hotel, boss, faq, rehearse):
    rehearse("garage", "Tem garagem?", says=["coberta"])
    ask(hotel, "Quanto custa a diária?")
    proposal = propose(hotel, new_article(hotel, *PETS), ask(hotel, PETS[0]))
    start(boss, proposal)
    start(boss, proposal)
    run_due_jobs()
    assert "Trying it." in panel(boss, proposal).words
    assert ask(hotel, PETS[0]).row.state == "triage"
    sent = Delivery.objects.count()
    hotel.wait(5)
    page = panel(boss, proposal)
    assert verdicts(page) == {PETS[0]: "better", "Quanto custa a diária?": "same"}
    assert "Nothing got worse. Now end without a person: 1 of 1. Before: 0." in page.words
    assert (Delivery.objects.count(), RehearsalRun.objects.count(), RehearsalPlay.objects.count()) == (sent, 1, 1)
    assert not Conversation.with_trials.filter(is_trial=True).exists()
    assert not is_published()

    changes = KnowledgeChange.objects.count()
    accept(boss, proposal, seen=page)
    accept(boss, proposal, seen=page)
    assert KnowledgeChange.objects.count() == changes + 1
    assert ask(hotel, PETS[0]).heard() == [PETS[1]]
    assert "1 of 1" in panel(boss, proposal).words


def test_what_got_worse_comes_first_and_takes_a_deliberate_step(hotel, boss, faq, rehearse):
    rehearse("price", "Quanto custa a diária?", says=["R$ 240"])
    rehearse("broken", "Tem garagem?", says=["manobrista"])
    ask(hotel, "Quanto custa a diária?")
    price = Article.objects.get(question="Quanto custa a diária?")
    after = ArticleChange(price.question, "A diária custa R$ 300,00.", (), price.knowledge_base_id, price.pk)
    proposal = propose(hotel, Change(after, article_before=ArticleChange.from_article(price)))
    page = try_it(hotel, boss, proposal)
    assert page.words.startswith("2 conversations got worse with this change. What got worse Quanto custa")
    assert verdicts(page) == {price.question: "It no longer says “R$ 240,00”."}
    accept(boss, proposal)
    assert "240" in Article.objects.get(pk=price.pk).answer
    accept(boss, proposal, anyway="on")
    assert "300" in Article.objects.get(pk=price.pk).answer


def test_discarding_a_proposal_stops_its_trial(hotel, boss, faq):
    proposal = propose(hotel, new_article(hotel, *PETS), ask(hotel, PETS[0]))
    start(boss, proposal)
    run_due_jobs()
    Proposal.objects.update(state="discarded")
    hotel.wait(5)
    assert TurnPlay.objects.get().obstacle == "stopped"
    assert not Conversation.with_trials.filter(is_trial=True).exists()


def test_a_keyword_routes_only_the_trial(hotel, boss, faq):
    ask(hotel, "Tem garagem?")
    page = try_it(hotel, boss, propose(hotel, new_fields("internet", keywords=["wi-fi", "garagem"])))
    assert verdicts(page) == {"Tem garagem?": "It now goes to another scenario."}
    assert page.context["offer"].ways == ["publish", "draft"]
    assert ask(hotel, "Tem garagem?").row.scenario.slug == "general"


def test_an_edit_makes_the_result_stale_and_an_earlier_fix_is_not_credited(hotel, boss, faq):
    proposal = propose(hotel, new_article(hotel, *PETS), ask(hotel, PETS[0]))
    seen = try_it(hotel, boss, proposal)
    proposal.change = new_article(hotel, PETS[0], "Sim, aceitamos cachorro.")
    proposal.save()
    assert "edited since it was tried" in panel(boss, proposal).words
    accept(boss, proposal, seen=seen, anyway="on")
    accept(boss, proposal)
    assert not is_published()
    hotel.inbox.knowledge.get().articles.create(question="Vocês aceitam cachorro?", answer="Aceitamos.")
    assert "1 of 1. Before: 1." in try_it(hotel, boss, proposal).words


def test_a_model_sees_the_article_and_the_history_but_not_what_staff_said_later(hotel, boss, model):
    hotel.skip(DAY)
    model.script = [completion("Bem-vinda, Rita."), completion(PETS[1]), completion(PETS[1]), completion(PETS[1])]
    chat = ask(hotel, "Sou a Rita e chego sexta")
    chat.say(PETS[0])
    assert chat.row.triage_reason == "ungrounded"
    chat.staff_says("Aceitamos, com coleira.")
    proposal = propose(hotel, new_article(hotel, *PETS), chat)
    assert panel(boss, proposal).context["plan"].turns
    assert verdicts(try_it(hotel, boss, proposal)) == {PETS[0]: "better"}
    prompt = json.dumps(model.requests[-1].json, ensure_ascii=False)
    assert PETS[1] in prompt
    assert "chego sexta" in prompt
    assert "Bem-vinda" in prompt
    assert "coleira" not in prompt
    assert len(model.requests) == 4


def test_other_words_for_the_same_facts_are_no_worse(hotel, boss, model):
    hotel.inbox.knowledge.get().articles.create(question=PETS[0], answer=PETS[1])
    hotel.skip(DAY)
    model.script = [completion(PETS[1]), completion("Pode trazer, são 35 reais a noite.")]
    ask(hotel, PETS[0])
    page = try_it(hotel, boss, propose(hotel, new_fields("general", instructions="Seja breve.")))
    assert verdicts(page) == {PETS[0]: "changed"}


def test_a_failing_provider_tells_nothing_and_raises_no_alarm(hotel, boss, model):
    hotel.skip(DAY)
    model.script, model.otherwise = [completion("Temos garagem coberta.")], Answer(401, {})
    ask(hotel, "Tem garagem?")
    proposal = propose(hotel, new_article(hotel, *PETS))
    assert "Roteiro cannot tell for 1 conversation" in try_it(hotel, boss, proposal).words
    accept(boss, proposal)
    assert not Alarm.objects.exists()
    assert not is_published()


@pytest.mark.usefixtures("embedder", "faq")
def test_an_unsaved_article_is_found_by_meaning(hotel, boss):
    hotel.wait()
    proposal = propose(hotel, new_article(hotel, "Tem piscina?", "A piscina é aquecida."), ask(hotel, "swimming?"))
    stored = Embedding.objects.count()
    assert verdicts(try_it(hotel, boss, proposal)) == {"swimming?": "better"}
    assert Embedding.objects.count() == stored


def test_an_outside_agent_is_sent_no_real_conversation(hotel, boss):
    page = panel(boss, propose(hotel, new_article(hotel, *PETS), ask(hotel, PETS[0])))
    assert "Roteiro cannot tell whether this change would have helped" in page.words
    assert not page.context["plan"].turns


@pytest.mark.parametrize("way", ["draft", "publish", "experiment"])
def test_instructions_are_accepted_without_rehearsing_again(hotel, boss, rehearse, model, way):
    model.script = [completion("Temos garagem coberta.")]
    rehearse("garage", "Tem garagem?", says=["coberta"])
    proposal = propose(hotel, new_fields("general", instructions="Seja breve."))
    assert "Trying it takes about" in panel(boss, proposal).words
    try_it(hotel, boss, proposal)
    assert "Seja breve." in json.dumps(model.requests[0].json)
    assert not scenario("general").has_unpublished_changes
    accept(boss, proposal, way)
    general = scenario("general")
    assert (general.instructions, general.has_unpublished_changes) == ("Seja breve.", way != "publish")
    assert Experiment.objects.filter(status="running", version_b__instructions="Seja breve.").count() == (
        way == "experiment"
    )
    assert RehearsalRun.objects.count() == 1


def test_a_colleagues_draft_is_neither_lost_nor_published(hotel, boss, faq):
    proposal = propose(hotel, new_fields("internet", keywords=["wi-fi", "rede"]))
    edit("internet", instructions="Rascunho.", keywords=["wi-fi", "sinal"])
    accept(boss, proposal, anyway="on")
    assert "rede" not in scenario("internet").keywords
    accept(boss, proposal, "draft", anyway="on")
    internet = scenario("internet")
    assert (internet.instructions, internet.keywords) == ("Rascunho.", ["wi-fi", "sinal", "rede"])
    assert internet.live_version.keywords == ["wi-fi"]


def test_untried_rehearsals_still_stand_before_publishing(hotel, boss, faq, rehearse):
    rehearse("garage", "Tem garagem?")
    response = accept(boss, propose(hotel, new_fields("internet", keywords=["rede"])), anyway="on")
    assert response.url == reverse("workbench:publish", args=[scenario("internet").pk])
    assert scenario("internet").live_version.keywords == ["wi-fi"]


def test_an_editor_changes_nothing_that_customers_see(hotel, sign_in, faq):
    editor = sign_in(roles=["Editor"])
    assert accept(editor, propose(hotel, new_article(hotel, *PETS)), anyway="on").status_code == 403
    keywords = propose(hotel, new_fields("internet", keywords=["rede"]))
    accept(editor, keywords, anyway="on")
    accept(editor, keywords, "draft", anyway="on")
    assert (scenario("internet").keywords, scenario("internet").live_version.keywords) == (["rede"], ["wi-fi"])


@pytest.mark.parametrize("removal", ["erased while playing", "erased afterwards", "too old"])
def test_a_customers_words_leave_with_them(hotel, boss, faq, removal):
    ask(hotel, "Tem garagem?", sender=ZELIA)
    hotel.configure(retention_days=1)
    proposal = propose(hotel, new_article(hotel, *PETS))
    start(boss, proposal)
    run_due_jobs()
    assert Turn.objects.filter(conversation__is_trial=True).exists()
    if removal != "erased while playing":
        hotel.wait(5)
        assert export_contact(contact(), now=timezone.now())["replays"][0]["replies"] == ["Temos garagem coberta."]
    if removal == "too old":
        hotel.inbox.save()
        hotel.wait(2 * DAY)
    else:
        erase(hotel)
    assert not tables_holding()
    assert not TurnPlay.objects.exists()
    hotel.wait(5)
    assert "Nothing got worse" not in panel(boss, proposal).words
    assert not Alarm.objects.exists()
