import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import plumbing.fields


class Migration(migrations.Migration):
    dependencies = [
        ("scenarios", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="scenario",
            name="examples",
            field=plumbing.fields.TextListField(
                blank=True,
                default=list,
                help_text="Things that customers write, one to a line. A message with no keyword comes here if it is much like these.",
                verbose_name="example messages",
            ),
        ),
        migrations.AlterField(
            model_name="scenarioversion",
            name="examples",
            field=plumbing.fields.TextListField(
                blank=True,
                default=list,
                help_text="Things that customers write, one to a line. A message with no keyword comes here if it is much like these.",
                verbose_name="example messages",
            ),
        ),
        migrations.CreateModel(
            name="ScenarioChange",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("created", "Created"),
                            ("cloned", "Created as a copy"),
                            ("edited", "Draft edited"),
                            ("published", "Published"),
                            ("restored", "Earlier version restored"),
                            ("set_aside", "Unpublished draft set aside"),
                            ("brought_back", "Earlier draft brought back"),
                            ("enabled", "Switched on"),
                            ("disabled", "Switched off"),
                            ("moved", "Inboxes changed"),
                        ],
                        max_length=16,
                    ),
                ),
                ("made_at", models.DateTimeField()),
                (
                    "via",
                    models.CharField(
                        blank=True,
                        choices=[("api", "A program, through the API"), ("file", "A configuration file")],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("content", models.JSONField(default=dict)),
                ("earlier", models.JSONField(default=dict)),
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
                    "scenario",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="changes", to="scenarios.scenario"
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scenarios.scenarioversion",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
                "default_permissions": (),
            },
        ),
    ]
