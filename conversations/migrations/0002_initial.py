import django.db.models.deletion
import taggit.managers
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
        ("guardrails", "0001_initial"),
        ("scenarios", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="agent",
            name="fallback_provider",
            field=models.ForeignKey(
                blank=True,
                help_text="Asked when the first provider fails.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="fallback_agents",
                to="scenarios.provider",
                verbose_name="fallback provider",
            ),
        ),
        migrations.AddField(
            model_name="agent",
            name="provider",
            field=models.ForeignKey(
                blank=True,
                help_text="Leave it empty to use the default provider.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="agents",
                to="scenarios.provider",
                verbose_name="model provider",
            ),
        ),
        migrations.AddConstraint(
            model_name="alarm",
            constraint=models.UniqueConstraint(
                condition=models.Q(("cleared_at", None)), fields=("kind", "subject"), name="alarm_raised_once"
            ),
        ),
        migrations.AddField(
            model_name="attempt",
            name="provider",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="scenarios.provider",
                verbose_name="model provider",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="assignee",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="who has it",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="contact",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="conversations",
                to="conversations.contact",
                verbose_name="contact",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="scenario",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="scenarios.scenario",
                verbose_name="scenario",
            ),
        ),
        migrations.AddField(
            model_name="conversationlabel",
            name="content_object",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="labellings", to="conversations.conversation"
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="conversation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="conversations.conversation",
                verbose_name="conversation",
            ),
        ),
        migrations.AddField(
            model_name="finding",
            name="attempt",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="findings",
                to="conversations.attempt",
                verbose_name="attempt",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="agent",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="inboxes",
                to="conversations.agent",
                verbose_name="agent",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="default_scenario",
            field=models.ForeignKey(
                help_text="Answers when no keyword matches.",
                on_delete=django.db.models.deletion.PROTECT,
                related_name="default_in",
                to="scenarios.scenario",
                verbose_name="default scenario",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="knowledge",
            field=models.ManyToManyField(
                blank=True, related_name="inboxes", to="scenarios.knowledgebase", verbose_name="knowledge"
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="policy",
            field=models.ForeignKey(
                blank=True,
                help_text="How replies are checked. Leave it empty to have every check on.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="inboxes",
                to="guardrails.policy",
                verbose_name="reply policy",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="scenarios",
            field=models.ManyToManyField(
                blank=True, related_name="inboxes", to="scenarios.scenario", verbose_name="other scenarios"
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="inbox",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="conversations",
                to="conversations.inbox",
                verbose_name="inbox",
            ),
        ),
        migrations.AddField(
            model_name="contact",
            name="inbox",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="contacts",
                to="conversations.inbox",
                verbose_name="inbox",
            ),
        ),
        migrations.AddField(
            model_name="conversationlabel",
            name="tag",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="labellings",
                to="conversations.label",
                verbose_name="label",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="labels",
            field=taggit.managers.TaggableManager(
                blank=True,
                help_text="A comma-separated list of tags.",
                through="conversations.ConversationLabel",
                to="conversations.Label",
                verbose_name="labels",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="conversation",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="messages",
                to="conversations.conversation",
                verbose_name="conversation",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="reply_to",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="conversations.message",
                verbose_name="in reply to",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="sender",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="messages",
                to="conversations.contact",
                verbose_name="sender",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
                verbose_name="written by",
            ),
        ),
        migrations.AddField(
            model_name="delivery",
            name="message",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="deliveries",
                to="conversations.message",
                verbose_name="message",
            ),
        ),
        migrations.AddField(
            model_name="statechange",
            name="by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="statechange",
            name="conversation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="state_changes",
                to="conversations.conversation",
            ),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="attempt",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tool_calls",
                to="conversations.attempt",
                verbose_name="attempt",
            ),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="conversation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tool_calls",
                to="conversations.conversation",
                verbose_name="conversation",
            ),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="repeat_of",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="conversations.toolcall",
                verbose_name="repeat of",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="agent",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="conversations.agent",
                verbose_name="agent",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="conversation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="turns",
                to="conversations.conversation",
                verbose_name="conversation",
            ),
        ),
        migrations.AddField(
            model_name="turn",
            name="version",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="turns",
                to="scenarios.scenarioversion",
                verbose_name="scenario version",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="turn",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="messages",
                to="conversations.turn",
                verbose_name="turn",
            ),
        ),
        migrations.AddField(
            model_name="attempt",
            name="turn",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="attempts",
                to="conversations.turn",
                verbose_name="turn",
            ),
        ),
        migrations.AddConstraint(
            model_name="contact",
            constraint=models.UniqueConstraint(fields=("inbox", "external_id"), name="contact_unique_in_inbox"),
        ),
        migrations.AddConstraint(
            model_name="conversationlabel",
            constraint=models.UniqueConstraint(fields=("content_object", "tag"), name="label_once_per_conversation"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["state", "waiting_since"], name="conversation_queue"),
        ),
        migrations.AddIndex(
            model_name="conversation",
            index=models.Index(fields=["-last_message_at"], name="conversation_recent"),
        ),
        migrations.AddConstraint(
            model_name="conversation",
            constraint=models.UniqueConstraint(fields=("inbox", "external_id"), name="conversation_unique_in_inbox"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("status", "queued")), fields=["conversation", "id"], name="delivery_queued"
            ),
        ),
        migrations.AddConstraint(
            model_name="turn",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "open")), fields=("conversation",), name="one_open_turn"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["conversation", "id"], name="message_in_order"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("status", "waiting")), fields=["conversation"], name="message_waiting"
            ),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=("conversation", "external_id"),
                name="message_stored_once",
            ),
        ),
        migrations.AddConstraint(
            model_name="attempt",
            constraint=models.UniqueConstraint(fields=("turn", "number"), name="attempt_number_unique"),
        ),
    ]
