from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget, UnfoldAdminTextareaWidget

from plumbing.admin.filters import as_id
from plumbing.admin.widgets import TickBoxes
from scenarios.admin.knowledge.access import changeable_bases
from scenarios.knowledge.questions import LONGEST_QUESTION
from scenarios.knowledge.search.gist import gist_of
from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, KnowledgeBase, Scenario
from workbench.personal_details import PersonalDetails
from workbench.teaching.answers import articles_of, similar_articles
from workbench.teaching.lessons import Lesson

NEW, REPLACE, REWORD = "new", "replace", "reword"

_LONGEST_ANSWER = Article._meta.get_field("answer").max_length


class LineField(forms.CharField):
    """One line, in a box that shows all of it on a phone."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=LONGEST_QUESTION, widget=UnfoldAdminTextareaWidget({"rows": 2}), **options)

    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


class PersonalDetailsForm(forms.Form):
    """A form that saves what looks personal only once the person confirms that it is not."""

    is_not_personal = forms.BooleanField(label=_("I have checked: this is not personal"), required=False)

    def __init__(self, typed: Any, *, personal: PersonalDetails, initial: dict[str, Any]) -> None:
        super().__init__(typed, initial=initial, label_suffix="")
        self._personal = personal
        self.flagged = personal.found_in(*initial.values())

    def check_personal(self, *texts: str) -> None:
        self.flagged = self._personal.found_in(*texts)
        if self.flagged and not self.cleaned_data["is_not_personal"]:
            self.add_error("is_not_personal", _("Take it out of the text, or tick this box."))


def wordings_field(lesson: Lesson) -> forms.MultipleChoiceField:
    """Tick boxes. A wording with no subject ("and how much is it?") starts unticked: it would match other questions."""
    return forms.MultipleChoiceField(
        label=_("Also find this answer when a customer writes"),
        help_text=_("These words are kept in the article only if the bot needs them to find it."),
        choices=[(wording, wording) for wording in lesson.wordings],
        initial=[wording for wording in lesson.wordings if gist_of(wording, lesson.inbox.language).topics],
        widget=TickBoxes,
        required=False,
    )


class QuestionAndAnswerForm(PersonalDetailsForm):
    question = LineField(label=_("Question"), help_text=_("As any customer might ask it."))
    answer = forms.CharField(
        label=_("Answer"),
        help_text=_("Make it complete, so that it makes sense without the rest of the conversation."),
        max_length=_LONGEST_ANSWER,
        widget=UnfoldAdminTextareaWidget({"rows": 5}),
    )

    def __init__(self, typed: Any, *, lesson: Lesson) -> None:
        super().__init__(
            typed, personal=lesson.personal, initial={"question": lesson.question, "answer": lesson.answer}
        )

    def clean(self) -> None:
        self.check_personal(self.cleaned_data.get("question", ""), self.cleaned_data.get("answer", ""))


class AnswerForm(QuestionAndAnswerForm):
    how = forms.CharField(required=False)  # `new`, or `replace` or `reword` and an article's id.
    offered = forms.CharField(required=False)  # The ids of the similar articles that the page showed.

    def __init__(self, typed: Any, *, lesson: Lesson, user: Any, now: datetime) -> None:
        super().__init__(typed, lesson=lesson)
        self.fields["answer"].required = False  # An article may keep its own.
        self.inbox, self._now = lesson.inbox, now
        changeable = changeable_bases(user).filter(inboxes=self.inbox)
        self.bases = list(changeable.prefetch_related("inboxes"))
        self._editable = articles_of(self.inbox).filter(
            knowledge_base__in=self.bases if user.has_perm("scenarios.change_article") else []
        )
        self.fields["wordings"] = wordings_field(lesson)
        if len(self.bases) > 1:
            self.fields["base"] = forms.ModelChoiceField(
                changeable, label=_("Knowledge base"), empty_label=None, widget=UnfoldAdminSelectWidget
            )
            self.fields["base"].initial = min(self.bases, key=lambda base: len(base.inboxes.all()))
        self.similar = self._similar(lesson.question, lesson.answer)

    @property
    def chosen_base(self) -> KnowledgeBase | None:
        return self.cleaned_data.get("base") or next(iter(self.bases), None)

    @property
    def shared_bases(self) -> list[KnowledgeBase]:
        return [base for base in self.bases if len(base.inboxes.all()) > 1]

    def clean(self) -> None:
        data = self.cleaned_data
        how, _colon, pk = data.get("how", "").partition(":")
        question, answer = data.get("question", ""), data.get("answer", "").replace("\r\n", "\n")
        self.similar = self._similar(question, answer)
        data |= {"answer": "" if how == REWORD else answer, "article": None}
        if not answer and how != REWORD and "answer" not in self.errors:
            self.add_error("answer", self.fields["answer"].error_messages["required"])
        self.check_personal(question, data.get("answer", ""))
        if how not in (REPLACE, REWORD):
            self._check_is_new(question, data.get("offered", "").split())
        elif article := self._editable.filter(pk=as_id(pk) or 0).first():
            data["article"] = article
        else:
            raise ValidationError(gettext("That article has been deleted, or is not yours to change. Choose again."))

    def _check_is_new(self, question: str, offered: list[str]) -> None:
        undated = articles_of(self.inbox).filter(valid_from=None, valid_until=None)
        if normalize_name(question) in map(normalize_name, undated.values_list("question", flat=True)):
            raise ValidationError(gettext("An article already has this question. Update it, or reword the question."))
        if any(str(article.pk) not in offered for article, _is_editable in self.similar):
            raise ValidationError(gettext("There is a similar article. Choose what to do with it, and save again."))

    def _similar(self, question: str, answer: str) -> list[tuple[Article, bool]]:
        """The similar articles, each with whether this person may change it."""
        articles = similar_articles(self.inbox, question, answer, now=self._now) if question else []
        editable = set(self._editable.filter(pk__in=[article.pk for article in articles]))
        return [(article, article in editable) for article in articles]


class WordingsForm(forms.Form):
    def __init__(self, typed: Any, *, lesson: Lesson, articles: Any) -> None:
        super().__init__(typed, label_suffix="")
        self.fields["wordings"] = wordings_field(lesson)
        self.fields["wordings"].required = True
        self.fields["wordings"].error_messages["required"] = _("Tick at least one.")
        self.fields["article"] = forms.ModelChoiceField(articles)


class ExampleForm(PersonalDetailsForm):
    scenario = forms.ModelChoiceField(Scenario.objects.none(), error_messages={"required": _("Choose a scenario.")})
    example = LineField(
        label=_("Example message"), help_text=_("Keep the customer's own words, and take out whatever is personal.")
    )

    def __init__(self, typed: Any, *, text: str, scenarios: Any, personal: PersonalDetails) -> None:
        super().__init__(typed, personal=personal, initial={"example": text})
        self.fields["scenario"].queryset = scenarios  # type: ignore[attr-defined]

    def clean(self) -> None:
        self.check_personal(self.cleaned_data.get("example", ""))
