import uuid

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("plumbing", "0003_job_groups"),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredFile",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("uid", models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("media_type", models.CharField(max_length=100)),
                ("size", models.PositiveBigIntegerField()),
                ("storage_id", models.UUIDField()),
                ("source", models.CharField(blank=True, default="", max_length=32)),
                ("created_at", models.DateTimeField()),
            ],
            options={
                "default_permissions": (),
                "indexes": [models.Index(fields=["source", "created_at"], name="stored_file_by_source")],
            },
        ),
    ]
