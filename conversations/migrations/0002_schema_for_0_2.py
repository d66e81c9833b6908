import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import conversations.models.prompt

TRIAGE_REASONS = [
    ("customer_asked", "The customer asked for a person"),
    ("agent_handoff", "The bot asked for help"),
    ("promised_to_check", "The bot promised that someone would get back"),
    ("ungrounded", "The bot stated something that has no source"),
    ("loop", "The bot was repeating itself"),
    ("reply_held", "The bot's reply was held"),
    ("check_failed", "The bot's reply could not be checked: read it, and send it if it is right"),
    ("timeout", "The bot took too long to answer"),
    ("agent_error", "The bot failed to answer"),
    ("tool_limit", "The bot kept using tools without answering"),
    ("tool_interrupted", "An action was interrupted: check whether it was done"),
    ("too_old", "It was too late for the bot to answer"),
    ("delivery_failed", "A message could not be delivered"),
    ("delivery_unsure", "A message may not have arrived: check before sending it again"),
    ("automated_sender", "The other side may be a bot"),
    ("automatic_message", "An automatic message arrived, and the bot does not answer those"),
    ("message_changed", "A message was edited or deleted after the bot acted: check what was done"),
    ("no_bot", "The bot is switched off for this contact"),
    ("needs_approval", "The bot's reply is waiting for approval"),
    ("paused", "The bot is paused"),
    ("over_budget", "The bot has reached its daily limit"),
    ("no_scenario", "No scenario is switched on for this message"),
    ("assignee_left", "The person who had this conversation can no longer answer it"),
    ("internal_error", "Roteiro had an internal error"),
]
EXPERIMENT_STATUSES = [
    ("running", "Running"),
    ("paused", "Paused: everyone gets A"),
    ("all_b", "Everyone gets B"),
    ("ended", "Ended"),
    ("promoted", "Ended, and B was published"),
]


class Migration(migrations.Migration):
    dependencies = [("conversations", "0001_initial"), ("scenarios", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="PromptPiece",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("used_on", models.DateField(null=True)),
                ("text", models.TextField()),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prompt_pieces",
                        to="conversations.conversation",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(
                        condition=models.Q(("conversation__isnull", False)),
                        fields=["conversation"],
                        name="prompt_piece_owner",
                    ),
                    models.Index(
                        condition=models.Q(("used_on__isnull", False)), fields=["used_on"], name="prompt_piece_shared"
                    ),
                ],
            },
        ),
        migrations.AddField(
            model_name="agent",
            name="checker",
            field=models.ForeignKey(
                blank=True,
                help_text="Its model reads each reply beside its sources, so it is sent the conversations and the knowledge. With none, only values such as prices and times are checked.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="checked_agents",
                to="scenarios.provider",
                verbose_name="provider that checks the replies",
            ),
        ),
        migrations.AddField(
            model_name="agent",
            name="knowledge_tokens",
            field=models.PositiveIntegerField(
                default=8000,
                help_text="Knowledge of up to this size is shown to the model whole; of more, the parts that best fit the message. A page of text is about 600 tokens. With 0, the model has to look everything up.",
                validators=[django.core.validators.MaxValueValidator(200000)],
                verbose_name="tokens of knowledge to show",
            ),
        ),
        migrations.AddField(
            model_name="attempt",
            name="cached_tokens",
            field=models.PositiveIntegerField(default=0, verbose_name="tokens in, from the provider's cache"),
        ),
        migrations.AddField(
            model_name="attempt",
            name="check_model",
            field=models.CharField(blank=True, max_length=200, verbose_name="model that checked the reply"),
        ),
        migrations.AddField(
            model_name="attempt",
            name="check_tokens",
            field=models.PositiveIntegerField(default=0, verbose_name="tokens in and out that the check took"),
        ),
        migrations.AddField(
            model_name="attempt",
            name="knowledge",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="reasoning_tokens",
            field=models.PositiveIntegerField(default=0, verbose_name="tokens out, spent on reasoning"),
        ),
        migrations.AddField(
            model_name="inbox",
            name="mcp_servers",
            field=models.ManyToManyField(
                blank=True,
                help_text="Scenarios may call the tools imported from these.",
                related_name="inboxes",
                to="scenarios.mcpserver",
                verbose_name="MCP servers",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="tools",
            field=models.ManyToManyField(
                blank=True,
                help_text="Scenarios may call only these here, besides the built-in ones.",
                limit_choices_to={"kind": "http"},
                related_name="inboxes",
                to="scenarios.customtool",
                verbose_name="tools",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="edited_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="message",
            name="is_edit",
            field=models.BooleanField(db_default=False, default=False, editable=False),
        ),
        migrations.AlterField(
            model_name="alarm",
            name="kind",
            field=models.CharField(
                choices=[
                    ("provider", "A model provider is failing"),
                    ("checker", "The model that checks replies is failing"),
                    ("truncation", "A model is reading only a part of what it is sent"),
                    ("embedding", "Search by meaning is not working"),
                    ("transcription", "Voice notes are not being transcribed"),
                    ("agent", "An agent is failing"),
                    ("tool", "A tool keeps failing"),
                    ("channel", "Messages are not reaching a channel"),
                    ("budget", "The bot has reached its daily limit, so customers go to a person"),
                    ("bug", "Roteiro had an internal error"),
                    ("alerts", "Alerts are not reaching someone"),
                    ("experiment", "An experiment was stopped for safety"),
                    ("unnamed_turn", "Replies from Hermes do not say which customer they are for"),
                    ("stray_reply", "A reply from Hermes matched no conversation"),
                ],
                max_length=16,
                verbose_name="problem",
            ),
        ),
        migrations.AlterField(
            model_name="experiment",
            name="status",
            field=models.CharField(
                choices=EXPERIMENT_STATUSES,
                default="paused",
                editable=False,
                max_length=16,
                verbose_name="status",
            ),
        ),
        migrations.AlterField(
            model_name="experimentchange",
            name="action",
            field=models.CharField(
                choices=[
                    ("created", "Created"),
                    ("started", "Started"),
                    ("paused", "Paused"),
                    ("shares_changed", "Shares changed"),
                    ("switched_to_b", "Everyone switched to B"),
                    ("safety_stop", "Safety stop"),
                    ("back_to_a", "Back to A"),
                    ("ended", "Ended, keeping the published version"),
                    ("promoted", "B was published"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="experimentchange",
            name="status",
            field=models.CharField(
                choices=EXPERIMENT_STATUSES,
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="inbox",
            name="daily_token_budget",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Model providers charge by the token, and a reply takes several thousand. At the limit, customers go to a person until midnight. Leave it empty for 20 million in a web chat and no limit elsewhere; 0 is no limit.",
                null=True,
                validators=[django.core.validators.MaxValueValidator(2000000000)],
                verbose_name="daily limit, in tokens",
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="status",
            field=models.CharField(
                choices=[
                    ("waiting", "Waiting for an answer"),
                    ("received", "Received"),
                    ("queued", "Sending"),
                    ("sent", "Sent"),
                    ("failed", "Not delivered"),
                    ("cancelled", "Not sent"),
                    ("replaced", "Replaced by an edit"),
                    ("deleted", "Message deleted"),
                ],
                max_length=16,
                verbose_name="status",
            ),
        ),
        *(
            migrations.AlterField(
                model_name=model,
                name=name,
                field=models.CharField(blank=True, choices=TRIAGE_REASONS, max_length=32, verbose_name="reason"),
            )
            for model, name in [
                ("conversation", "triage_reason"),
                ("delivery", "reason"),
                ("statechange", "reason"),
                ("turn", "triage_reason"),
            ]
        ),
        # The columns stay as they are, so SQLite need not copy the table.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="attempt",
                    name="knowledge",
                    field=conversations.models.prompt.ShownKnowledgeField(blank=True, default=dict, editable=False),
                ),
                migrations.AlterField(
                    model_name="attempt",
                    name="prompt",
                    field=conversations.models.prompt.PromptField(blank=True, null=True, verbose_name="prompt as sent"),
                ),
            ]
        ),
    ]
