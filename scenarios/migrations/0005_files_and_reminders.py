import django.core.validators
import django.db.models.deletion
from django.db import migrations, models

import scenarios.models.scenario
import scenarios.models.sendable


class Migration(migrations.Migration):
    dependencies = [
        ("plumbing", "0004_files_and_reminders"),
        ("scenarios", "0004_encrypt_urls"),
    ]

    operations = [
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
