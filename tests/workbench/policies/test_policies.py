"""Editing a policy, and trying a reply."""

import pytest

from conversations.models import Inbox
from guardrails.models import Policy
from plumbing.admin.display import list_url, page_url
from tests.workbench.admin.pages import read, submit, words

pytestmark = pytest.mark.one_database

TRY = "/admin/try-a-reply/"


def trial(hotel, reply, **fields):
    return {"trial-inbox": hotel.inbox.pk, "trial-message": "quanto custa a diária?", "trial-reply": reply, **fields}


def test_a_new_policy_takes_effect_in_its_inbox_at_once_and_unticking_undoes_it(hotel, boss):
    typed = {"name": "Suave", "mode_grounding": "watch", "forbidden_phrases": "amor\r\n\r\namor"}
    submit(boss, list_url(Policy, "add"), inboxes=[hotel.inbox.pk], **typed)
    policy = Inbox.objects.get().policy
    assert (policy.modes, policy.forbidden_phrases) == ({"grounding": "watch"}, ["amor"])
    chat = hotel.chat()
    chat.say("quanto é?")
    assert chat.reply("São R$ 199.") == "accepted"
    assert "Recorded: The amount R$ 199" in read(boss, chat.row)

    submit(boss, page_url(policy), inboxes=[])
    assert (Inbox.objects.get().policy, Policy.objects.get().modes) == (None, {"grounding": "watch"})


@pytest.mark.parametrize("pattern", ["(plano", r"(a)\1", "x*"])
def test_an_unusable_pattern_is_a_form_error_that_names_it(hotel, boss, pattern):
    page = submit(boss, list_url(Policy, "add"), name="P", factual_patterns=pattern)
    assert (f"“{pattern}” cannot be used" in words(page), Policy.objects.exists()) == (True, False)


def test_a_policy_in_use_says_why_it_cannot_be_deleted(hotel, boss):
    hotel.configure(policy=Policy.objects.create(slug="p", name="P"))
    assert "It is used in Hotel Mirante" in words(boss.get(page_url(hotel.inbox.policy, "delete")))


def test_a_trial_uses_the_inbox_s_knowledge_and_shows_the_source_or_the_objection(hotel, boss):
    passed, held = (boss.post(TRY, trial(hotel, f"A diária é R$ {price}. <i>x</i>")).text for price in (240, 420))
    assert ("It would be sent:" in passed, "A diária custa R$ 240,00." in passed) == (True, True)
    assert ("Held:" in held, "R$ 420" in held, "<i>" in passed + held) == (True, True, False)
    assert (
        "It would be sent:" in boss.post(TRY, trial(hotel, "O berço é R$ 15.", **{"trial-facts": "Berço: R$ 15"})).text
    )
    assert "The bot replies: This field is required" in boss.post(TRY, trial(hotel, "")).text


def test_only_those_who_may_see_policies_can_try_a_reply(hotel, sign_in, client):
    assert [visitor.get(TRY).status_code for visitor in (sign_in("view_policy"), sign_in(), client)] == [200, 403, 302]
