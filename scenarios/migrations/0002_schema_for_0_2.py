import django.db.models.deletion
from django.db import migrations, models

import plumbing.fields
import scenarios.http_calls.headers
import scenarios.models.provider


class Migration(migrations.Migration):
    dependencies = [("scenarios", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=32)),
                ("vector", models.TextField()),
                (
                    "provider",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scenarios.provider",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("provider", "digest"), name="embedding_unique")],
            },
        ),
        migrations.CreateModel(
            name="Examination",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(max_length=10)),
                ("digest", models.CharField(max_length=64)),
                ("marks", models.JSONField(default=list)),
                ("error", models.TextField(blank=True)),
                (
                    "provider",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="examinations",
                        to="scenarios.provider",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "constraints": [models.UniqueConstraint(fields=("provider", "language"), name="examination_unique")],
            },
        ),
        migrations.AddField(
            model_name="provider",
            name="embedding_model",
            field=models.CharField(
                blank=True,
                help_text="Optional, such as text-embedding-3-small. With one, articles and scenarios are also found by meaning. Your knowledge and customers' messages are then sent to this service.",
                max_length=200,
                verbose_name="embedding model",
            ),
        ),
        migrations.AddField(
            model_name="provider",
            name="extra_parameters",
            field=plumbing.fields.NamedTextsField(
                blank=True,
                default=dict,
                help_text="Sent with each request for a reply. One to a line, such as: reasoning_effort = low",
                validators=[scenarios.models.provider.validate_extra_parameters],
                verbose_name="extra parameters",
            ),
        ),
        migrations.AddField(
            model_name="provider",
            name="secret_headers",
            field=plumbing.fields.EncryptedField(
                blank=True,
                help_text="One to a line, such as “anthropic-workspace-id: your-id”. They are never shown again.",
                serialize=False,
                validators=[scenarios.http_calls.headers.validate_header_lines],
                verbose_name="secret headers",
            ),
        ),
        migrations.AlterField(
            model_name="provider",
            name="model",
            field=models.CharField(
                blank=True,
                help_text="Writes the replies, such as gpt-6-luna. Leave it empty if this service is only for the rest.",
                max_length=200,
                verbose_name="model",
            ),
        ),
        migrations.AlterField(
            model_name="provider",
            name="transcription_model",
            field=models.CharField(
                blank=True,
                help_text="Turns voice notes into text, such as gpt-transcribe. Leave it empty if this service has none.",
                max_length=200,
                verbose_name="transcription model",
            ),
        ),
    ]
