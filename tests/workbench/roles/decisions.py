"""Who may reach each page of the admin. A page that is missing here fails `test_reach`.

A is an attendant, E an editor, P a publisher, and L an administrator who is limited to one inbox. An administrator
with no limit, U, reaches whatever anyone does.
"""

from conversations.models import Agent, Contact, Conversation, Inbox, ToolCall
from scenarios.models import KnowledgeChange, Provider, Scenario
from workbench.models.rehearsal import RehearsalRun

EVERYONE, EDITORS, PUBLISHERS, ADMINISTRATORS, UNLIMITED, NOBODY = "AEPLU", "EPLU", "PLU", "LU", "U", ""
ATTENDANTS = "ALU"

# Who may: see, add, change, delete.
MODELS = {
    "auth_group": (UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED),
    "auth_user": (ADMINISTRATORS, ADMINISTRATORS, ADMINISTRATORS, ADMINISTRATORS),
    "conversations_agent": (ADMINISTRATORS, UNLIMITED, ADMINISTRATORS, ADMINISTRATORS),
    "conversations_alarm": (ADMINISTRATORS, NOBODY, NOBODY, NOBODY),
    "conversations_attempt": (EDITORS, NOBODY, NOBODY, NOBODY),
    "conversations_contact": (EVERYONE, NOBODY, ATTENDANTS, ADMINISTRATORS),
    "conversations_conversation": (EVERYONE, NOBODY, NOBODY, ADMINISTRATORS),
    "conversations_delivery": (ADMINISTRATORS, NOBODY, NOBODY, NOBODY),
    "conversations_experiment": (EDITORS, PUBLISHERS, NOBODY, PUBLISHERS),
    "conversations_inbox": (EDITORS, UNLIMITED, PUBLISHERS, UNLIMITED),
    "conversations_label": (EVERYONE, ATTENDANTS, ATTENDANTS, ADMINISTRATORS),
    "conversations_message": (EDITORS, NOBODY, NOBODY, NOBODY),
    "conversations_toolcall": (EDITORS, NOBODY, NOBODY, NOBODY),
    "conversations_turn": (EDITORS, NOBODY, NOBODY, NOBODY),
    "guardrails_policy": (EDITORS, PUBLISHERS, PUBLISHERS, PUBLISHERS),
    "plumbing_apikey": (UNLIMITED, UNLIMITED, NOBODY, NOBODY),
    "scenarios_article": (EDITORS, PUBLISHERS, PUBLISHERS, PUBLISHERS),
    "scenarios_customtool": (UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED),
    "scenarios_knowledgebase": (EDITORS, PUBLISHERS, PUBLISHERS, PUBLISHERS),
    "scenarios_mcpserver": (UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED),
    "scenarios_provider": (UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED),
    "scenarios_scenario": (EDITORS, EDITORS, EDITORS, PUBLISHERS),
    "scenarios_scenarioversion": (EDITORS, NOBODY, NOBODY, NOBODY),
    "scenarios_table": (EDITORS, PUBLISHERS, PUBLISHERS, PUBLISHERS),
    "workbench_alertrecipient": (ADMINISTRATORS, ADMINISTRATORS, ADMINISTRATORS, ADMINISTRATORS),
    "workbench_rehearsal": (EDITORS, EDITORS, EDITORS, EDITORS),
}

# Every other page, by the name of its URL. One that takes an id also names the model, unless its own name does.
PAGES = {
    "admin:index": EVERYONE,
    "admin:search": EVERYONE,
    "admin:password_change": EVERYONE,
    "admin:auth_user_password_change": ADMINISTRATORS,
    "admin:conversations_alarm_dismiss": ADMINISTRATORS,
    "admin:conversations_conversation_add_label": ATTENDANTS,
    "admin:conversations_conversation_bulk": ATTENDANTS,
    "admin:conversations_conversation_count": EVERYONE,
    "admin:conversations_conversation_export": EVERYONE,
    "admin:conversations_conversation_approve": ATTENDANTS,
    "admin:conversations_conversation_mark_wrong": ATTENDANTS,
    "admin:conversations_conversation_note": ATTENDANTS,
    "admin:conversations_conversation_pass_to": ATTENDANTS,
    "admin:conversations_conversation_release": ATTENDANTS,
    "admin:conversations_conversation_remove_label": ATTENDANTS,
    "admin:conversations_conversation_reply": ATTENDANTS,
    "admin:conversations_conversation_resolve": ATTENDANTS,
    "admin:conversations_conversation_retry": ATTENDANTS,
    "admin:conversations_conversation_send_edited": ATTENDANTS,
    "admin:conversations_conversation_take": ATTENDANTS,
    "admin:conversations_experiment_back_to_a": PUBLISHERS,
    "admin:conversations_experiment_end": PUBLISHERS,
    "admin:conversations_experiment_pause": PUBLISHERS,
    "admin:conversations_experiment_promote": PUBLISHERS,
    "admin:conversations_experiment_shares": PUBLISHERS,
    "admin:conversations_experiment_start": PUBLISHERS,
    "admin:conversations_experiment_switch_to_b": PUBLISHERS,
    "admin:conversations_inbox_draft_only": "APLU",
    "admin:conversations_inbox_go_live": PUBLISHERS,
    "admin:conversations_inbox_pause": "APLU",
    "admin:conversations_conversation_unmark_wrong": ATTENDANTS,
    "admin:conversations_conversation_file": EVERYONE,
    "admin:conversations_conversation_speakers": EVERYONE,
    "admin:conversations_conversation_updates": EVERYONE,
    "admin:conversations_conversation_why": EVERYONE,
    "admin:plumbing_apikey_revoke": UNLIMITED,
    "admin:scenarios_article_export": EDITORS,
    "admin:scenarios_article_import": PUBLISHERS,
    "admin:scenarios_customtool_pick": UNLIMITED,
    "admin:scenarios_customtool_test": UNLIMITED,
    "admin:scenarios_knowledgebase_changes": EDITORS,
    "admin:scenarios_knowledgebase_undo": (PUBLISHERS, KnowledgeChange),
    "admin:scenarios_mcpserver_tools": UNLIMITED,
    "admin:scenarios_provider_make_default": UNLIMITED,
    "admin:scenarios_scenario_bring_back": EDITORS,
    "admin:scenarios_scenario_clone": EDITORS,
    "admin:scenarios_scenario_disable": PUBLISHERS,
    "admin:scenarios_scenario_enable": PUBLISHERS,
    "admin:scenarios_scenario_restore": PUBLISHERS,
    "admin:scenarios_table_export": EDITORS,
    "admin:scenarios_table_import": PUBLISHERS,
    "admin:workbench_alertrecipient_test": ADMINISTRATORS,
    "admin:workbench_rehearsal_run": EDITORS,
    "evolution-groups": (ADMINISTRATORS, Inbox),
    "evolution-steps": (ADMINISTRATORS, Inbox),
    "try-a-reply": EDITORS,
    "workbench:gap-answer": (PUBLISHERS, ToolCall),
    "workbench:gap-article": (PUBLISHERS, ToolCall),
    "workbench:gap-ignore": (PUBLISHERS, ToolCall),
    "workbench:gaps": EDITORS,
    "workbench:guide": EVERYONE,
    "workbench:erasures": ADMINISTRATORS,
    "workbench:export-contact": (ADMINISTRATORS, Contact),
    "workbench:modes": EVERYONE,
    "workbench:playground": (EDITORS, Scenario),
    "workbench:publish": (EDITORS, Scenario),
    "workbench:rehearsal-progress": (EDITORS, RehearsalRun),
    "workbench:rehearsal-run": (EDITORS, RehearsalRun),
    "workbench:save-rehearsal": (EDITORS, Conversation),
    "workbench:start-experiment": (PUBLISHERS, Scenario),
    "workbench:suggest": (EDITORS, Scenario),
    "workbench:suggest-add": (EDITORS, Scenario),
    "workbench:suggest-progress": (EDITORS, Scenario),
    "workbench:teach-answer": (PUBLISHERS, Conversation),
    "workbench:teach-example": (EDITORS, Conversation),
    "workbench:test-agent": (ADMINISTRATORS, Agent),
    "workbench:test-inbox": (ADMINISTRATORS, Inbox),
    "workbench:test-provider": (UNLIMITED, Provider),
    "workbench:where": EDITORS,
}

# Where fewer may post than may look.
POSTS = {"workbench:publish": PUBLISHERS}

# Django's own, which hold nothing of ours or only pass on what a model's admin allows.
NEED_NO_DECISION = {
    "admin:app_list",
    "admin:autocomplete",
    "admin:jsi18n",
    "admin:login",
    "admin:logout",
    "admin:password_change_done",
    "admin:view_on_site",
}
