"""A branch of a business: one row of every kind, each with the branch's name in it, which shows where one leaks."""

from django.contrib.auth.models import Group, User
from django.utils import timezone

from conversations import models
from conversations.alarms import raise_alarm
from guardrails.models import Policy
from plumbing.models import ApiKey
from plumbing.signatures import new_secret
from scenarios.knowledge.editing import delete_knowledge
from scenarios.models import (
    Article,
    CustomTool,
    KnowledgeBase,
    KnowledgeChange,
    KnowledgeFile,
    KnowledgeImport,
    KnowledgeSource,
    McpServer,
    Place,
    Provider,
    Scenario,
    ScenarioVersion,
    Table,
)
from tests.support.hotel import make_knowledge, make_scenario
from tests.support.sendables import add_file, add_place
from tests.workbench.experiments.rows import ended_experiment
from workbench.models.alert import AlertRecipient
from workbench.models.proposal import Proposal
from workbench.models.rehearsal import Rehearsal, RehearsalRun
from workbench.models.saved_reply import SavedReply

HUSH = "hush-hush"  # In every address, raw error and prompt.


def open_branch(hotel, name):
    """Returns the branch's row for each model."""
    named = {"slug": name, "name": name}
    policy = Policy.objects.create(**named)
    scenario = make_scenario(**named, keywords=[name], tools=["faq_lookup", "add_label"])
    knowledge = make_knowledge(name, {f"Onde fica {name}?": "No centro."})
    mistake = knowledge.articles.create(question=f"{name}?", answer=name)
    change = delete_knowledge(mistake, author=None, now=timezone.now())
    agent = models.Agent.objects.create(**named, kind="webhook", url=f"{hotel.agent.url}?{HUSH}", secret=new_secret())
    inbox = models.Inbox.objects.create(
        **named,
        channel="webhook",
        language="pt",
        secret=new_secret(),
        delivery_url=f"{hotel.channel.url}?{HUSH}",
        debounce_seconds=0,
        agent=agent,
        default_scenario=scenario,
        policy=policy,
    )
    inbox.knowledge.add(knowledge)

    chat = hotel.chat(id=name, inbox=inbox)
    chat.say(f"oi {name}", sender={"id": name, "name": name})
    chat.tool("add_label", label=name)
    chat.reply(f"Aqui é {name}.")
    chat.say("quero falar com um atendente", sender={"id": name, "name": name})
    conversation = chat.row
    attempts = models.Attempt.objects.filter(turn__conversation=conversation)
    attempts.update(error=HUSH, prompt={"reply_url": HUSH})
    conversation.tool_calls.update(error=HUSH)
    conversation.deliveries.update(status="failed", error=HUSH)
    raise_alarm(models.Alarm.Kind.CHANNEL, name, HUSH, now=timezone.now())

    rehearsal = Rehearsal.objects.create(**named, inbox=inbox, messages=[name])
    run = RehearsalRun.objects.create(started_at=timezone.now(), finished_at=timezone.now())
    run.plays.create(rehearsal=rehearsal, status="not_run", obstacle="agent_error", error=HUSH)

    hook = {"kind": "webhook", "url": f"{hotel.channel.url}?{HUSH}", "secret": new_secret()}
    recipient = AlertRecipient.objects.create(**named, **hook, has_every_inbox=False)
    recipient.inboxes.add(inbox)

    user = User.objects.create(username=name, is_staff=True)
    models.InboxLimit.objects.create(user=user).inboxes.add(inbox)
    return {
        User: user,
        Group: Group.objects.create(name=f"Role {inbox.pk}"),
        ApiKey: ApiKey.objects.create(name=name, digest=name),
        Provider: Provider.objects.create(
            slug=name, name=f"Model {inbox.pk}", model="m", base_url=f"{hotel.agent.url}?{HUSH}"
        ),
        McpServer: McpServer.objects.create(slug=name, name=f"Server {inbox.pk}", url=f"{hotel.channel.url}?{HUSH}"),
        CustomTool: CustomTool.objects.create(
            slug=f"tool{inbox.pk}", name=f"Tool {inbox.pk}", url=f"{hotel.agent.url}?{HUSH}"
        ),
        Policy: policy,
        Scenario: scenario,
        ScenarioVersion: scenario.versions.get(),
        KnowledgeBase: knowledge,
        Article: knowledge.articles.get(),
        Table: knowledge.tables.create(name=name, columns=[name]),
        KnowledgeFile: add_file(knowledge, name),
        Place: add_place(knowledge, name),
        KnowledgeChange: change,
        KnowledgeSource: (
            source := knowledge.sources.create(name=name, url=f"{hotel.agent.url}?{HUSH}", is_in_use=True)
        ),
        KnowledgeImport: source.imports.create(knowledge_base=knowledge, started_at=timezone.now()),
        AlertRecipient: recipient,
        Rehearsal: rehearsal,
        SavedReply: SavedReply.objects.create(**named, text=name, inbox=inbox),
        RehearsalRun: run,
        Proposal: Proposal.objects.create(
            inbox=inbox, state="empty", created_at=run.started_at, updated_at=run.started_at
        ),
        models.Experiment: ended_experiment(inbox, scenario, **named),
        models.Agent: agent,
        models.Inbox: inbox,
        models.Alarm: models.Alarm.objects.get(subject=name),
        models.Conversation: conversation,
        models.Contact: conversation.contact,
        models.Label: models.Label.objects.get(name=name),
        models.Message: conversation.messages.filter(role="agent").get(),
        models.Delivery: conversation.deliveries.first(),
        models.Turn: conversation.turns.first(),
        models.Attempt: attempts.get(),
        models.ToolCall: conversation.tool_calls.get(),
    }
