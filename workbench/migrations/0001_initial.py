import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import plumbing.fields
import plumbing.signatures
import scenarios.models.scenario
import workbench.models.alert
import workbench.models.rehearsal


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
        ("plumbing", "0001_initial"),
        ("scenarios", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="AlertRecipient",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "slug",
                    models.SlugField(
                        blank=True,
                        help_text="Used in addresses and by programs. Leave it empty to have it made from the name.",
                        max_length=64,
                        unique=True,
                        verbose_name="short name",
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "kind",
                    models.CharField(
                        choices=[("email", "E-mail"), ("webhook", "Chat tool or program (webhook)")],
                        max_length=16,
                        verbose_name="send by",
                    ),
                ),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="e-mail address")),
                (
                    "url",
                    models.CharField(
                        blank=True,
                        help_text="In a chat tool, create an “incoming webhook” and paste its address here.",
                        max_length=2000,
                        validators=[plumbing.fields.validate_http_url],
                        verbose_name="webhook address",
                    ),
                ),
                (
                    "secret",
                    plumbing.fields.EncryptedField(
                        blank=True,
                        serialize=False,
                        validators=[plumbing.signatures.validate_secret],
                        verbose_name="signing secret",
                    ),
                ),
                (
                    "language",
                    models.CharField(
                        choices=[("pt", "Portuguese"), ("en", "English")],
                        default="en",
                        max_length=10,
                        verbose_name="language",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="send alerts")),
                (
                    "topics",
                    plumbing.fields.TextListField(
                        blank=True,
                        default=workbench.models.alert.every_topic,
                        validators=[workbench.models.alert.validate_topics],
                        verbose_name="tell them when",
                    ),
                ),
                ("has_every_inbox", models.BooleanField(default=True, editable=False)),
                (
                    "quiet_minutes",
                    models.PositiveIntegerField(
                        default=10,
                        help_text="The first alert goes at once. Whatever happens during this time is grouped into the next.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(1440),
                        ],
                        verbose_name="minutes between alerts",
                    ),
                ),
                (
                    "only_in_business_hours",
                    models.BooleanField(
                        default=False,
                        help_text="News of waiting customers is kept until their inbox opens. Failures are sent at any hour.",
                        verbose_name="only in business hours",
                    ),
                ),
                ("sent_at", models.DateTimeField(editable=False, null=True, verbose_name="last alert")),
                ("failures", models.PositiveIntegerField(default=0, editable=False)),
                ("retry_at", models.DateTimeField(editable=False, null=True)),
                ("problem", models.CharField(blank=True, editable=False, max_length=32)),
                ("problem_detail", models.TextField(blank=True, editable=False)),
                (
                    "inboxes",
                    models.ManyToManyField(
                        blank=True, related_name="alert_recipients", to="conversations.inbox", verbose_name="inboxes"
                    ),
                ),
            ],
            options={
                "verbose_name": "alert recipient",
                "verbose_name_plural": "alert recipients",
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Erasure",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "subject",
                    models.CharField(
                        choices=[("contact", "A contact"), ("conversation", "A conversation")], max_length=16
                    ),
                ),
                ("subject_id", models.BigIntegerField()),
                ("conversations", models.PositiveIntegerField()),
                ("messages", models.PositiveIntegerField()),
                ("rehearsals", models.PositiveIntegerField()),
                ("at", models.DateTimeField()),
                (
                    "api_key",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="plumbing.apikey"
                    ),
                ),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "inbox",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="conversations.inbox",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="LoadedEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("section", models.CharField(max_length=64)),
                ("slug", models.CharField(max_length=64)),
                ("fingerprint", models.JSONField(default=dict)),
                ("templates", models.JSONField(default=dict)),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("section", "slug"), name="loaded_entry_unique")],
            },
        ),
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "slug",
                    models.SlugField(
                        blank=True,
                        help_text="Used in addresses and by programs. Leave it empty to have it made from the name.",
                        max_length=64,
                        unique=True,
                        verbose_name="short name",
                    ),
                ),
                ("name", models.CharField(max_length=200, verbose_name="name")),
                (
                    "messages",
                    plumbing.fields.TextListField(
                        blank=True,
                        default=list,
                        help_text="One message to a line, in order. The bot answers each before the next is sent.",
                        validators=[workbench.models.rehearsal.validate_messages],
                        verbose_name="the customer writes",
                    ),
                ),
                (
                    "customer_name",
                    models.CharField(
                        blank=True,
                        help_text="For instructions that use the name.",
                        max_length=200,
                        verbose_name="customer's name",
                    ),
                ),
                (
                    "tools",
                    plumbing.fields.TextListField(
                        blank=True,
                        default=list,
                        validators=[scenarios.models.scenario.validate_tools],
                        verbose_name="uses these tools",
                    ),
                ),
                (
                    "says",
                    plumbing.fields.TextListField(
                        blank=True,
                        default=list,
                        help_text="One to a line. Keep to a word or a value, such as a price, since the bot's wording varies. Capitals and accents do not matter.",
                        validators=[workbench.models.rehearsal.validate_phrases],
                        verbose_name="says this",
                    ),
                ),
                (
                    "never_says",
                    plumbing.fields.TextListField(
                        blank=True,
                        default=list,
                        help_text="One to a line.",
                        validators=[workbench.models.rehearsal.validate_phrases],
                        verbose_name="never says this",
                    ),
                ),
                (
                    "hands_off",
                    models.CharField(
                        choices=[
                            ("either", "It does not matter"),
                            ("never", "No, the bot answers by itself"),
                            ("always", "Yes, it calls a person"),
                        ],
                        default="either",
                        max_length=16,
                        verbose_name="calls a person",
                    ),
                ),
                (
                    "enabled",
                    models.BooleanField(
                        default=True,
                        help_text="Switch it off to publish without running this rehearsal.",
                        verbose_name="enabled",
                    ),
                ),
                (
                    "is_private",
                    models.BooleanField(
                        default=False,
                        help_text="Keeps it out of exported files. Untick it once you have removed names and other personal data.",
                        verbose_name="holds a real customer's words",
                    ),
                ),
                ("said_at", models.DateTimeField(editable=False, null=True)),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="last edited")),
                (
                    "inbox",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rehearsals",
                        to="conversations.inbox",
                        verbose_name="inbox",
                    ),
                ),
                (
                    "scenario",
                    models.ForeignKey(
                        blank=True,
                        help_text="The scenario that answers last.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rehearsals",
                        to="scenarios.scenario",
                        verbose_name="goes to this scenario",
                    ),
                ),
                (
                    "source_contact",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rehearsals",
                        to="conversations.contact",
                    ),
                ),
                (
                    "source_conversation",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rehearsals",
                        to="conversations.conversation",
                    ),
                ),
            ],
            options={
                "verbose_name": "rehearsal",
                "verbose_name_plural": "rehearsals",
                "ordering": ["name"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="RehearsalRun",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("conditions", models.CharField(blank=True, max_length=64)),
                ("started_at", models.DateTimeField(db_index=True)),
                ("finished_at", models.DateTimeField(null=True)),
                ("reason", models.TextField(blank=True)),
                (
                    "by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "published_as",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="rehearsal_run",
                        to="scenarios.scenarioversion",
                    ),
                ),
                (
                    "scenario",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rehearsal_runs",
                        to="scenarios.scenario",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="RehearsalTrial",
            fields=[
                (
                    "conversation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="conversations.conversation",
                    ),
                ),
                (
                    "rehearsal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="trials", to="workbench.rehearsal"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Alert",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("stalled", "Roteiro has stopped working, or is falling behind"),
                            ("fault", "Something is failing: a model provider, an agent, a channel or Roteiro itself"),
                            ("untaken", "Nobody has taken a conversation after twice the overdue time"),
                            ("overdue", "A customer's wait is overdue"),
                            ("triage", "A customer starts waiting for a person"),
                        ],
                        max_length=16,
                    ),
                ),
                ("key", models.CharField(max_length=100)),
                ("noticed_at", models.DateTimeField()),
                ("is_told", models.BooleanField(default=False)),
                (
                    "recipient",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="alerts",
                        to="workbench.alertrecipient",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("recipient", "topic", "key"), name="alert_told_once")],
            },
        ),
        migrations.CreateModel(
            name="IgnoredGap",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("ignored_at", models.DateTimeField()),
                (
                    "ignored_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "inbox",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="conversations.inbox",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("inbox", "digest"), name="ignored_gap_unique")],
            },
        ),
        migrations.CreateModel(
            name="RehearsalPlay",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_baseline", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("waiting", "Waiting"),
                            ("playing", "Running"),
                            ("passed", "Passed"),
                            ("failed", "Did not pass"),
                            ("not_run", "Could not run"),
                        ],
                        default="waiting",
                        max_length=16,
                    ),
                ),
                ("exchanges", models.JSONField(default=list)),
                ("checks", models.JSONField(default=list)),
                ("obstacle", models.CharField(blank=True, max_length=32)),
                ("error", models.TextField(blank=True)),
                (
                    "draft",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scenarios.scenarioversion",
                    ),
                ),
                (
                    "rehearsal",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="plays", to="workbench.rehearsal"
                    ),
                ),
                (
                    "trial",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="conversations.conversation",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="plays", to="workbench.rehearsalrun"
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": (),
                "indexes": [
                    models.Index(condition=models.Q(("status", "playing")), fields=["run"], name="rehearsal_playing")
                ],
            },
        ),
        migrations.CreateModel(
            name="SuggestionRequest",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("queued", "Getting started…"),
                            ("asking", "Reading the scenario…"),
                            ("measuring", "Trying each suggestion on recent messages…"),
                            ("done", "Done"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("result", models.JSONField(default=dict)),
                ("updated_at", models.DateTimeField()),
                (
                    "inbox",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="conversations.inbox",
                    ),
                ),
                (
                    "scenario",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scenarios.scenario",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(fields=("scenario", "user"), name="one_suggestion_request_each")
                ],
            },
        ),
    ]
