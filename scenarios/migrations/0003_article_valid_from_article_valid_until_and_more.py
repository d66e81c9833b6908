import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import plumbing.fields


class Migration(migrations.Migration):
    dependencies = [
        ("scenarios", "0002_alter_scenario_examples_and_more"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="article",
            name="valid_from",
            field=models.DateField(blank=True, null=True, verbose_name="valid from"),
        ),
        migrations.AddField(
            model_name="article",
            name="valid_until",
            field=models.DateField(blank=True, null=True, verbose_name="valid until"),
        ),
        migrations.CreateModel(
            name="KnowledgeChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("added", "Added “%(subject)s”"),
                            ("edited", "Edited “%(subject)s”"),
                            ("deleted", "Deleted “%(subject)s”"),
                            ("imported", "Imported “%(subject)s”"),
                            ("undid", "Undid a change to “%(subject)s”"),
                        ],
                        max_length=16,
                    ),
                ),
                ("subject", models.CharField(max_length=500)),
                ("edits", models.JSONField()),
                ("is_undone", models.BooleanField(default=False)),
                ("made_at", models.DateTimeField()),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "knowledge_base",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="scenarios.knowledgebase",
                    ),
                ),
                (
                    "undoes",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="scenarios.knowledgechange",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "default_permissions": (),
            },
        ),
        migrations.CreateModel(
            name="Table",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "name",
                    models.CharField(
                        help_text="What it lists, such as “Room prices”.", max_length=200, verbose_name="name"
                    ),
                ),
                (
                    "description",
                    models.CharField(
                        blank=True,
                        help_text="Optional. The words that customers use for these things help the bot find the table.",
                        max_length=500,
                        verbose_name="description",
                    ),
                ),
                ("columns", plumbing.fields.TextListField(blank=True, default=list, verbose_name="columns")),
                ("rows", models.JSONField(blank=True, default=list, verbose_name="rows")),
                ("updated_at", models.DateTimeField(auto_now=True, verbose_name="last edited")),
                (
                    "knowledge_base",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tables",
                        to="scenarios.knowledgebase",
                        verbose_name="knowledge base",
                    ),
                ),
            ],
            options={
                "verbose_name": "table",
                "verbose_name_plural": "tables",
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("knowledge_base", "name"),
                        name="table_name_unique",
                        violation_error_message="This knowledge base already has a table with this name.",
                    )
                ],
            },
        ),
    ]
