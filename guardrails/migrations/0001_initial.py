import django.core.validators
from django.db import migrations, models

import guardrails.models
import plumbing.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Policy",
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
                    "modes",
                    models.JSONField(
                        blank=True, default=dict, validators=[guardrails.models.validate_modes], verbose_name="checks"
                    ),
                ),
                (
                    "strict",
                    models.BooleanField(
                        default=False,
                        help_text="Only what the bot looks up while it answers counts as a source: not its instructions, earlier lookups or what staff wrote. This holds more good replies, so use it only where facts change by the hour.",
                        verbose_name="always look facts up again",
                    ),
                ),
                (
                    "retries",
                    models.PositiveSmallIntegerField(
                        default=1,
                        help_text="From 0 to 3. The bot is told what was wrong, and the customer sees nothing meanwhile.",
                        validators=[django.core.validators.MaxValueValidator(3)],
                        verbose_name="chances to correct a held reply",
                    ),
                ),
                (
                    "after_last_retry",
                    models.CharField(
                        choices=[
                            ("triage", "Keep it from the customer and call a person"),
                            ("send", "Send it anyway, and label the conversation for review"),
                        ],
                        default="triage",
                        max_length=16,
                        verbose_name="if the reply is still wrong",
                    ),
                ),
                (
                    "handoff_notice",
                    models.TextField(
                        blank=True,
                        help_text="What the customer is told. Leave it empty for the standard notice, in the inbox's language.",
                        max_length=1000,
                        verbose_name="notice when a person is called",
                    ),
                ),
                (
                    "failure_notice",
                    models.TextField(
                        blank=True,
                        help_text="Sent instead when the bot is too slow or has a fault. Leave it empty to use the notice above.",
                        max_length=1000,
                        verbose_name="notice when the bot fails",
                    ),
                ),
                (
                    "forbidden_phrases",
                    plumbing.fields.TextListField(
                        blank=True,
                        default=list,
                        help_text="One to a line. A reply that has one is held. Capitals and accents do not matter.",
                        validators=[guardrails.models.validate_phrases],
                        verbose_name="forbidden phrases",
                    ),
                ),
                (
                    "factual_patterns",
                    plumbing.fields.TextListField(
                        blank=True,
                        default=list,
                        help_text="Regular expressions, one to a line, for facts that the checks do not know. With “plano \\w+”, the bot may name only the plans that it was told of or looked up.",
                        validators=[guardrails.models.validate_patterns],
                        verbose_name="patterns that need a source",
                    ),
                ),
                (
                    "first_repeat",
                    models.CharField(
                        choices=[
                            ("send", "Send it, and let the bot try again"),
                            ("send_and_call", "Send it, and call a person"),
                        ],
                        default="send",
                        max_length=16,
                        verbose_name="the first time that the bot repeats itself",
                    ),
                ),
                (
                    "loop_count",
                    models.PositiveSmallIntegerField(
                        default=2,
                        help_text="With 2, the second repeat in a row is held and a person is called.",
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(5),
                        ],
                        verbose_name="repeats in a row that are held",
                    ),
                ),
                (
                    "loop_similarity_percent",
                    models.PositiveSmallIntegerField(
                        default=50,
                        help_text="Raise it if replies that say something new are taken for repeats.",
                        validators=[
                            django.core.validators.MinValueValidator(20),
                            django.core.validators.MaxValueValidator(100),
                        ],
                        verbose_name="how alike a repeat is, in percent",
                    ),
                ),
            ],
            options={
                "verbose_name": "reply policy",
                "verbose_name_plural": "reply policies",
                "ordering": ["name"],
                "abstract": False,
            },
        ),
    ]
