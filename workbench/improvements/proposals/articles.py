"""Builds an article from the staff's sentences that a model chose."""

from dataclasses import replace

from django.db.models import Count

from scenarios.knowledge.table_rows import normalize_name
from scenarios.models import Article, KnowledgeBase
from workbench.drafting.sentences import edit_sentences, split_sentences
from workbench.drafting.verification import numbers_in
from workbench.drafting.wording import subject_roots
from workbench.improvements.changes import ArticleChange, Change
from workbench.improvements.proposals.material import Material
from workbench.improvements.proposals.notes import Note, NoteKind
from workbench.improvements.proposals.prompt import MOST_PHRASINGS, Suggestion
from workbench.improvements.proposals.staff_answers import find_doubts
from workbench.improvements.proposals.wordings import choose_question, common_customer_wordings, verify_wordings
from workbench.teaching.answers import articles_of
from workbench.triggers.vocabulary import new_examples


def verify_article(suggestion: Suggestion, material: Material, notes: list[Note]) -> Change:
    numbered = dict(enumerate(material.staff_sentences, start=1))
    chosen = [numbered[number] for number in dict.fromkeys(suggestion.answer) if number in numbered]
    existing = dict(enumerate(material.articles, start=1)).get(suggestion.article)
    notes += [note for answer in material.answers for note in answer.notes]
    if not (chosen or existing):
        notes += [] if numbered else [Note(NoteKind.NO_ANSWER)]
        return Change()
    notes += find_doubts(chosen, material.answers, material.language)
    offered = [text for text in (suggestion.question, *suggestion.phrasings) if text]
    if existing is None:
        question = choose_question(offered, material, " ".join(chosen))
        existing = _article_asking(question, material)
    before = ArticleChange.from_article(existing) if existing else None
    if before:
        after = replace(before, answer=_update_answer(before.answer, chosen, suggestion, material, notes))
    else:
        after = ArticleChange(question, " ".join(chosen), base_id=_least_shared_base_id(material))
    wordings = verify_wordings(offered, material, after.answer, notes)[: MOST_PHRASINGS + 1]
    wordings += common_customer_wordings(material, "\n".join([after.question, after.answer, *wordings]))
    added = new_examples(wordings, [after.question, *after.phrasings], material.language)
    return Change(article=replace(after, phrasings=(*after.phrasings, *added)), article_before=before)


def suggest_staff_answer(material: Material) -> Suggestion:
    """With no model: the most typical answer, as it was given."""
    stated = ([one for one in answer.sentences if not one.endswith("?")] for answer in material.answers)
    return Suggestion(answer=[material.staff_sentences.index(one) + 1 for one in next(filter(None, stated), [])])


def _update_answer(
    answer: str, chosen: list[str], suggestion: Suggestion, material: Material, notes: list[Note]
) -> str:
    """A sentence goes only if staff said something on its subject."""
    present, said = split_sentences(answer), subject_roots(" ".join(chosen), material.language)
    removed = {}
    for position, sentence in enumerate(present):
        is_related = bool(said & subject_roots(sentence, material.language))
        if sentence in chosen:
            continue
        if position + 1 in suggestion.outdated and is_related:
            removed[position] = ""
        elif position + 1 in suggestion.outdated:
            notes.append(Note(NoteKind.UNRELATED, sentence))
        elif (
            is_related
            and numbers_in(sentence)
            and (rivals := [one for one in chosen if numbers_in(one) - numbers_in(answer)])
        ):
            notes += [Note(NoteKind.DISAGREEMENT, text) for text in (sentence, rivals[0])]
    return edit_sentences(answer, removed, " ".join(one for one in chosen if one not in present))


def _article_asking(question: str, material: Material) -> Article | None:
    undated = articles_of(material.inbox).filter(valid_from=None, valid_until=None)
    same = (
        pk for pk, text in undated.values_list("pk", "question") if normalize_name(text) == normalize_name(question)
    )
    return undated.filter(pk=next(same, 0)).first()


def _least_shared_base_id(material: Material) -> int | None:
    bases = KnowledgeBase.objects.filter(pk__in=material.inbox.knowledge.all()).alias(users=Count("inboxes"))
    return bases.order_by("users", "pk").values_list("pk", flat=True).first()
