import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import conversations.contact_details.fields
import conversations.models.inbox_scheduling
import plumbing.fields
import plumbing.search.fields


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0007_webhook_status"),
        ("plumbing", "0004_files_and_reminders"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ContactAlias",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=255)),
                ("external_id", models.CharField(max_length=255)),
                ("used_since", models.DateTimeField()),
            ],
            options={
                "ordering": ["-used_since", "pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ContactDetail",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=40)),
                ("title", models.CharField(max_length=60)),
                ("kind", models.CharField(max_length=16)),
                ("value", models.CharField(blank=True, max_length=300)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("customer", "Given by the customer"),
                            ("staff", "Entered by staff"),
                            ("api", "Entered by another system"),
                        ],
                        max_length=16,
                    ),
                ),
                ("saved_at", models.DateTimeField()),
                (
                    "search_keys",
                    plumbing.search.fields.SearchKeysField(
                        blank=True, editable=False, options={"shortest_number": 4}, sources=["value"]
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": (),
                "base_manager_name": "objects",
            },
        ),
        migrations.CreateModel(
            name="MessageFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="PhoneMessage",
            fields=[
                (
                    "message",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="conversations.message",
                    ),
                ),
                ("digest", models.CharField(max_length=32)),
                ("was_instant", models.BooleanField(default=False)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="ScheduledMessage",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False)),
                ("external_id", models.CharField(max_length=200)),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("follow_up", "Follow-up, if the customer stays quiet"),
                            ("agent", "Scheduled by the bot"),
                            ("staff", "Scheduled by staff"),
                            ("program", "Scheduled by another system"),
                        ],
                        max_length=16,
                    ),
                ),
                ("text", models.TextField(blank=True)),
                ("template_data", models.JSONField(null=True)),
                ("send_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("scheduled", "Scheduled"),
                            ("sent", "Sent"),
                            ("not_sent", "Not sent"),
                            ("cancelled", "Cancelled"),
                        ],
                        default="scheduled",
                        max_length=16,
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("with_staff", "The conversation is with the team, and Roteiro does not interrupt"),
                            ("opted_out", "The customer asked not to get reminders"),
                            ("paused", "The bot is paused"),
                            ("needs_approval", "The inbox is on drafts only, so someone has to approve it"),
                            ("window_closed", "The 24-hour window has closed, and no template was chosen"),
                            (
                                "bad_template",
                                "The inbox's template for reminders is not approved, or cannot take this text",
                            ),
                            ("no_templates", "The channel did not give its list of templates"),
                            ("held", "The bot wrote it, and it no longer passes the checks"),
                            ("too_late", "It was too late to send it"),
                            ("unannounced", "The bot's reply about it never reached the customer"),
                            ("restored", "Roteiro was restored from a backup, so it may have been sent already"),
                            ("internal_error", "Roteiro had an internal error"),
                        ],
                        max_length=16,
                    ),
                ),
                ("awaits_reply", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(null=True)),
            ],
            options={
                "ordering": ["send_at", "pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="StoredWebhook",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("body", models.TextField()),
                ("received_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="attempt",
            name="model_calls",
            field=models.TextField(blank=True, default="", editable=False),
        ),
        migrations.AddField(
            model_name="attempt",
            name="part_data",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="contact",
            name="known_ids",
            field=models.TextField(db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="contact",
            name="opted_out",
            field=models.BooleanField(
                default=False,
                help_text="Ticked when they write “stop”. They still get replies. Untick it only if they ask you to.",
                verbose_name="wants no reminders",
            ),
        ),
        migrations.AddField(
            model_name="conversation",
            name="triage_contact_ids",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="failed_ids",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="part_data",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="part_index",
            field=models.PositiveSmallIntegerField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="delivery",
            name="was_received",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="inbox",
            name="channel_secrets",
            field=plumbing.fields.EncryptedField(blank=True, editable=False, serialize=False),
        ),
        migrations.AddField(
            model_name="inbox",
            name="channel_settings",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="inbox",
            name="contact_fields",
            field=conversations.contact_details.fields.ContactFieldsField(
                blank=True,
                default=list,
                help_text="The bot asks for these and saves them, and staff see them beside the chat. Renaming or removing one keeps what has been saved, on each contact's page.",
                verbose_name="details to ask for",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="reminder_template",
            field=models.CharField(
                blank=True,
                help_text="The name of an approved template with one blank, which takes the reminder's text once the 24-hour window has closed. Leave it empty to pass those reminders to staff.",
                max_length=512,
                verbose_name="template for reminders",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="sending_hours",
            field=models.CharField(
                default="08:00-21:00",
                help_text="Reminders and follow-ups leave only within these hours, on any day of the week.",
                max_length=100,
                validators=[conversations.models.inbox_scheduling.validate_sending_hours],
                verbose_name="hours for reminders",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="is_goal",
            field=models.BooleanField(
                default=False,
                help_text="Such as “booked” or “sold”. The home page and the weekly e-mail count who gets it.",
                verbose_name="it is a goal",
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="chosen_option",
            field=models.TextField(blank=True, db_default="", default="", editable=False),
        ),
        migrations.AddField(
            model_name="message",
            name="files_due_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="message",
            name="part_data",
            field=models.JSONField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="message",
            name="sent_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="trial",
            name="article",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="trial",
            name="is_suggestion",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="trial",
            name="raises_alarms",
            field=models.BooleanField(db_default=True, default=True),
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
                    ("files", "Customers' files are not being kept"),
                    ("agent", "An agent is failing"),
                    ("tool", "A tool keeps failing"),
                    ("channel", "Messages are not reaching a channel"),
                    ("disconnected", "An inbox's phone is disconnected, so no message arrives or leaves"),
                    ("source", "Knowledge could not be updated from its address"),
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
            model_name="contact",
            name="search_keys",
            field=plumbing.search.fields.SearchKeysField(
                blank=True, editable=False, options={"shortest_number": 4}, sources=["name", "external_id", "known_ids"]
            ),
        ),
        migrations.AlterField(
            model_name="conversation",
            name="triage_reason",
            field=models.CharField(
                blank=True,
                choices=[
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
                    ("reminder_not_sent", "A scheduled message was not sent"),
                    ("internal_error", "Roteiro had an internal error"),
                ],
                max_length=32,
                verbose_name="reason",
            ),
        ),
        migrations.AlterField(
            model_name="conversationlabel",
            name="created_at",
            field=models.DateTimeField(auto_now_add=True, db_index=True, verbose_name="added"),
        ),
        migrations.AlterField(
            model_name="delivery",
            name="reason",
            field=models.CharField(
                blank=True,
                choices=[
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
                    ("reminder_not_sent", "A scheduled message was not sent"),
                    ("internal_error", "Roteiro had an internal error"),
                ],
                max_length=32,
                verbose_name="reason",
            ),
        ),
        migrations.AlterField(
            model_name="statechange",
            name="reason",
            field=models.CharField(
                blank=True,
                choices=[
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
                    ("reminder_not_sent", "A scheduled message was not sent"),
                    ("internal_error", "Roteiro had an internal error"),
                ],
                max_length=32,
                verbose_name="reason",
            ),
        ),
        migrations.AlterField(
            model_name="turn",
            name="triage_reason",
            field=models.CharField(
                blank=True,
                choices=[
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
                    ("reminder_not_sent", "A scheduled message was not sent"),
                    ("internal_error", "Roteiro had an internal error"),
                ],
                max_length=32,
                verbose_name="reason",
            ),
        ),
        migrations.AlterField(
            model_name="webhookstatus",
            name="refusal",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(fields=["uid"], name="delivery_by_uid"),
        ),
        migrations.AddIndex(
            model_name="delivery",
            index=models.Index(
                condition=models.Q(("external_id", ""), _negated=True),
                fields=["external_id"],
                name="delivery_by_external_id",
            ),
        ),
        migrations.AddField(
            model_name="contactalias",
            name="contact",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="aliases", to="conversations.contact"
            ),
        ),
        migrations.AddField(
            model_name="contactalias",
            name="inbox",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="conversations.inbox"
            ),
        ),
        migrations.AddField(
            model_name="contactdetail",
            name="contact",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="details",
                to="conversations.contact",
            ),
        ),
        migrations.AddField(
            model_name="contactdetail",
            name="message",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="conversations.message"
            ),
        ),
        migrations.AddField(
            model_name="messagefile",
            name="file",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="message_files", to="plumbing.storedfile"
            ),
        ),
        migrations.AddField(
            model_name="messagefile",
            name="message",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="files",
                to="conversations.message",
            ),
        ),
        migrations.AddField(
            model_name="phonemessage",
            name="inbox",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="conversations.inbox"
            ),
        ),
        migrations.AddField(
            model_name="scheduledmessage",
            name="conversation",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="scheduled_messages",
                to="conversations.conversation",
            ),
        ),
        migrations.AddField(
            model_name="scheduledmessage",
            name="created_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="scheduledmessage",
            name="inbox",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="scheduled_messages",
                to="conversations.inbox",
            ),
        ),
        migrations.AddField(
            model_name="scheduledmessage",
            name="message",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="scheduled_as",
                to="conversations.message",
            ),
        ),
        migrations.AddField(
            model_name="scheduledmessage",
            name="turn",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="conversations.turn",
            ),
        ),
        migrations.AddField(
            model_name="storedwebhook",
            name="inbox",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="conversations.inbox"
            ),
        ),
        migrations.AddConstraint(
            model_name="contactalias",
            constraint=models.UniqueConstraint(fields=("inbox", "key"), name="alias_unique_in_inbox"),
        ),
        migrations.AddIndex(
            model_name="contactdetail",
            index=plumbing.search.fields.SearchIndex(fields=["search_keys"], name="contact_detail_search"),
        ),
        migrations.AddConstraint(
            model_name="contactdetail",
            constraint=models.UniqueConstraint(fields=("contact", "key"), name="contact_detail_unique"),
        ),
        migrations.AddConstraint(
            model_name="messagefile",
            constraint=models.UniqueConstraint(fields=("message", "file"), name="message_file_once"),
        ),
        migrations.AddIndex(
            model_name="phonemessage",
            index=models.Index(fields=["inbox", "digest", "-message"], name="phone_message_by_text"),
        ),
        migrations.AddIndex(
            model_name="scheduledmessage",
            index=models.Index(fields=["status", "send_at"], name="scheduled_in_order"),
        ),
        migrations.AddIndex(
            model_name="scheduledmessage",
            index=models.Index(condition=models.Q(("turn__isnull", False)), fields=["turn"], name="scheduled_by_turn"),
        ),
        migrations.AddIndex(
            model_name="scheduledmessage",
            index=models.Index(
                condition=models.Q(("message__isnull", False)), fields=["message"], name="scheduled_by_message"
            ),
        ),
        migrations.AddIndex(
            model_name="scheduledmessage",
            index=models.Index(
                condition=models.Q(("created_by__isnull", False)), fields=["created_by"], name="scheduled_by_user"
            ),
        ),
        migrations.AddConstraint(
            model_name="scheduledmessage",
            constraint=models.UniqueConstraint(fields=("inbox", "external_id"), name="scheduled_unique_in_inbox"),
        ),
    ]
