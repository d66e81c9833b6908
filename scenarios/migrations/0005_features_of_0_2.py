import uuid

import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import plumbing.fields
import scenarios.models.provider
import scenarios.models.scenario
import scenarios.models.sendable


class Migration(migrations.Migration):
    dependencies = [
        ("plumbing", "0004_files_and_reminders"),
        ("scenarios", "0004_encrypt_urls"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="article",
            name="source_key",
            field=models.CharField(blank=True, db_default="", default="", editable=False, max_length=32),
        ),
        migrations.AddField(
            model_name="article",
            name="source_place",
            field=models.CharField(blank=True, db_default="", default="", editable=False, max_length=500),
        ),
        migrations.AddField(
            model_name="provider",
            name="cached_input_price",
            field=models.FloatField(
                blank=True,
                help_text="If the service gives no discount, repeat the price above.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000000000),
                ],
                verbose_name="price of a million cached input tokens",
            ),
        ),
        migrations.AddField(
            model_name="provider",
            name="currency",
            field=models.CharField(
                blank=True,
                help_text="Such as USD or BRL.",
                max_length=3,
                validators=[scenarios.models.provider.validate_currency],
                verbose_name="currency",
            ),
        ),
        migrations.AddField(
            model_name="provider",
            name="input_price",
            field=models.FloatField(
                blank=True,
                help_text="Such as 0.15",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000000000),
                ],
                verbose_name="price of a million input tokens",
            ),
        ),
        migrations.AddField(
            model_name="provider",
            name="output_price",
            field=models.FloatField(
                blank=True,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(0),
                    django.core.validators.MaxValueValidator(1000000000),
                ],
                verbose_name="price of a million output tokens",
            ),
        ),
        migrations.AddField(
            model_name="scenario",
            name="follow_up_minutes",
            field=models.PositiveSmallIntegerField(
                default=0,
                help_text="If the customer stops answering in the middle, the bot writes once more. 0 is never.",
                validators=[django.core.validators.MaxValueValidator(1380)],
                verbose_name="minutes of quiet before a follow-up",
            ),
        ),
        migrations.AddField(
            model_name="scenario",
            name="follow_up_text",
            field=models.TextField(
                blank=True,
                help_text="Sent exactly as written. Leave it empty to ask whether they are still there, in their language.",
                validators=[
                    django.core.validators.MaxLengthValidator(700),
                    scenarios.models.scenario.validate_no_variables,
                ],
                verbose_name="follow-up message",
            ),
        ),
        migrations.AddField(
            model_name="scenarioversion",
            name="follow_up_minutes",
            field=models.PositiveSmallIntegerField(
                default=0,
                help_text="If the customer stops answering in the middle, the bot writes once more. 0 is never.",
                validators=[django.core.validators.MaxValueValidator(1380)],
                verbose_name="minutes of quiet before a follow-up",
            ),
        ),
        migrations.AddField(
            model_name="scenarioversion",
            name="follow_up_text",
            field=models.TextField(
                blank=True,
                help_text="Sent exactly as written. Leave it empty to ask whether they are still there, in their language.",
                validators=[
                    django.core.validators.MaxLengthValidator(700),
                    scenarios.models.scenario.validate_no_variables,
                ],
                verbose_name="follow-up message",
            ),
        ),
        migrations.AddField(
            model_name="table",
            name="source_key",
            field=models.CharField(blank=True, db_default="", default="", editable=False, max_length=32),
        ),
        migrations.AddField(
            model_name="table",
            name="source_place",
            field=models.CharField(blank=True, db_default="", default="", editable=False, max_length=500),
        ),
        migrations.CreateModel(
            name="KnowledgeChangeFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="scenarios.knowledgechange"
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="plumbing.storedfile"
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="KnowledgeFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(help_text="Customers may see it.", max_length=100, verbose_name="title")),
                (
                    "description",
                    models.TextField(
                        blank=True,
                        help_text="What it is, and when to send it. The bot reads this, and may repeat it to customers.",
                        max_length=500,
                        verbose_name="description",
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="plumbing.storedfile",
                        verbose_name="file",
                    ),
                ),
                (
                    "knowledge_base",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="files",
                        to="scenarios.knowledgebase",
                        verbose_name="knowledge base",
                    ),
                ),
            ],
            options={
                "verbose_name": "file",
                "verbose_name_plural": "files",
                "ordering": ["pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="KnowledgeSource",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=255, verbose_name="name")),
                (
                    "url",
                    plumbing.fields.EncryptedUrlField(
                        blank=True, default="", max_length=2000, serialize=False, verbose_name="address"
                    ),
                ),
                ("keep_in_step", models.BooleanField(default=False, verbose_name="keep in step daily")),
                ("is_in_use", models.BooleanField(default=False, editable=False)),
                ("pieces", models.JSONField(default=dict, editable=False)),
                ("choices", models.JSONField(default=dict, editable=False)),
                ("checked_at", models.DateTimeField(editable=False, null=True)),
                ("content_digest", models.CharField(blank=True, default="", editable=False, max_length=64)),
                ("error", models.TextField(blank=True, default="", editable=False)),
                (
                    "knowledge_base",
                    models.ForeignKey(
                        db_constraint=False,
                        editable=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="sources",
                        to="scenarios.knowledgebase",
                    ),
                ),
            ],
            options={
                "verbose_name": "source",
                "verbose_name_plural": "sources",
                "ordering": ["pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="KnowledgeImport",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("batch", models.UUIDField(db_index=True, default=uuid.uuid4)),
                ("keep_in_step", models.BooleanField(default=False)),
                ("language", models.CharField(max_length=16)),
                (
                    "status",
                    models.CharField(
                        choices=[("reading", "Reading"), ("read", "Read"), ("failed", "Failed")],
                        default="reading",
                        max_length=16,
                    ),
                ),
                ("tries", models.PositiveSmallIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("total", models.PositiveIntegerField(default=0)),
                ("error", models.TextField(blank=True)),
                ("pages", models.JSONField(default=list)),
                ("choices", models.JSONField(default=dict)),
                ("options", models.JSONField(null=True)),
                ("result", models.JSONField(null=True)),
                ("started_at", models.DateTimeField()),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "file",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="plumbing.storedfile",
                    ),
                ),
                (
                    "knowledge_base",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="scenarios.knowledgebase"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="imports",
                        to="scenarios.knowledgesource",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="article",
            name="source",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to="scenarios.knowledgesource",
            ),
        ),
        migrations.AddField(
            model_name="knowledgechange",
            name="sources",
            field=models.ManyToManyField(related_name="changes", to="scenarios.knowledgesource"),
        ),
        migrations.AddField(
            model_name="table",
            name="source",
            field=models.ForeignKey(
                blank=True,
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                to="scenarios.knowledgesource",
            ),
        ),
        migrations.CreateModel(
            name="Place",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("title", models.CharField(help_text="Customers may see it.", max_length=100, verbose_name="title")),
                (
                    "description",
                    models.TextField(
                        blank=True,
                        help_text="What it is, and when to send it. The bot reads this, and may repeat it to customers.",
                        max_length=500,
                        verbose_name="description",
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=300, verbose_name="street address")),
                (
                    "position",
                    models.CharField(
                        help_text="In Google Maps, press and hold on the place, then copy the two numbers that appear.",
                        max_length=2000,
                        validators=[scenarios.models.sendable.validate_position],
                        verbose_name="position on the map",
                    ),
                ),
                (
                    "knowledge_base",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="places",
                        to="scenarios.knowledgebase",
                        verbose_name="knowledge base",
                    ),
                ),
            ],
            options={
                "verbose_name": "place",
                "verbose_name_plural": "places",
                "ordering": ["pk"],
                "abstract": False,
            },
        ),
    ]
