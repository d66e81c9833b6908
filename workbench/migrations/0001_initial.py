import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import plumbing.fields
import scenarios.models.scenario
import workbench.models.rehearsal


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("conversations", "0001_initial"),
        ("scenarios", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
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
