import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import plumbing.fields
import plumbing.signatures
import workbench.models.alert


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0006_alarm_was_dismissed_alter_alarm_kind"),
        ("workbench", "0003_rehearsal_said_at_erasure_rehearsaltrial"),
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
                        choices=[("email", "E-mail"), ("webhook", "Webhook: a chat tool or a program")],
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
    ]
