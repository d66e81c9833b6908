from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("plumbing", "0004_job_groups"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="orphanedrow",
            name="orphaned_once",
        ),
        migrations.AddField(
            model_name="orphanedrow",
            name="inbox_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddIndex(
            model_name="orphanedrow",
            index=models.Index(fields=["model", "row_id"], name="orphaned_row"),
        ),
    ]
