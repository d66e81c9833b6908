import pytest
from django.utils import timezone

from conversations.models import Message
from scenarios.models import Article, KnowledgeChange
from tests.workbench.admin.pages import submit, words
from workbench.models.suggested_answer import SuggestedAnswer
from workbench.privacy.export import export_contact


@pytest.fixture
def suggested(asked, sign_in):
    chat = asked("Tem sauna?", sender={"id": "j", "name": "Joana Prado"})
    chat.staff_says("Joana, a sauna fica no terraço.")
    attendant = sign_in(roles=["Attendant"])
    url = f"/admin/teach/{chat.row.pk}/suggest/?message={Message.objects.get(role='staff').pk}"
    assert url in attendant.get(f"/admin/conversations/conversation/{chat.row.pk}/change/").text
    assert "This looks personal" in words(submit(attendant, url))
    assert not SuggestedAnswer.objects.exists()
    for _ in range(2):
        assert "once someone approves it" in words(submit(attendant, url, answer="A sauna fica no terraço."))
    row = SuggestedAnswer.objects.get()
    return f"/admin/improve/{row.inbox_id}/review/?suggestion={row.pk}"


def test_a_publisher_edits_and_approves_a_suggestion(suggested, publisher, sign_in, asked):
    assert not Article.objects.filter(question="Tem sauna?").exists()
    assert suggested in publisher.get("/admin/improve/").text
    assert not sign_in(roles=["Editor"]).get("/admin/improve/").context["suggestions"]
    assert sign_in(roles=["Publisher"], inboxes=[]).get(suggested).status_code == 404
    changes = KnowledgeChange.objects.count()
    assert "Undo" in words(submit(publisher, suggested, answer="Fica no terraço."))
    assert (KnowledgeChange.objects.count(), SuggestedAnswer.objects.count()) == (changes + 1, 0)
    assert asked("tem sauna?").heard() == ["Fica no terraço."]
    assert "no longer waiting" in words(publisher.get(suggested, follow=True))


def test_declining_teaches_nothing(suggested, publisher):
    publisher.post(suggested, {"decline": "yes"})
    assert not SuggestedAnswer.objects.exists()
    assert not Article.objects.filter(question="Tem sauna?").exists()


def test_a_suggestion_is_exported_and_goes_with_the_customers_message(suggested):
    question = Message.objects.get(role="customer")
    [conversation] = export_contact(question.sender, now=timezone.now())["conversations"]
    assert conversation["suggested_answers"][0]["question"] == "Tem sauna?"
    question.delete()
    assert not SuggestedAnswer.objects.exists()
