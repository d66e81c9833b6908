import django.db.models.deletion
from django.db import migrations, models

import conversations.models.prompt


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0011_unchecked_reason"),
    ]

    operations = [
        # The columns stay as they are, so SQLite need not copy the table.
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="attempt",
                    name="knowledge",
                    field=conversations.models.prompt.ShownKnowledgeField(blank=True, default=dict, editable=False),
                ),
                migrations.AlterField(
                    model_name="attempt",
                    name="prompt",
                    field=conversations.models.prompt.PromptField(blank=True, null=True, verbose_name="prompt as sent"),
                ),
            ]
        ),
        migrations.CreateModel(
            name="PromptPiece",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                ("used_on", models.DateField(null=True)),
                ("text", models.TextField()),
                (
                    "conversation",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prompt_pieces",
                        to="conversations.conversation",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
                "indexes": [
                    models.Index(
                        condition=models.Q(("conversation__isnull", False)),
                        fields=["conversation"],
                        name="prompt_piece_owner",
                    ),
                    models.Index(
                        condition=models.Q(("used_on__isnull", False)), fields=["used_on"], name="prompt_piece_shared"
                    ),
                ],
            },
        ),
    ]
