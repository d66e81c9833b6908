from django.db import migrations, models


def group_by_kind(apps, schema_editor):
    """A job joins its inbox's group when it is next scheduled."""
    apps.get_model("plumbing", "Job").objects.using(schema_editor.connection.alias).update(group=models.F("kind"))


class Migration(migrations.Migration):
    dependencies = [("plumbing", "0002_schema_for_0_2")]

    operations = [
        migrations.AddField(
            model_name="job",
            name="group",
            field=models.CharField(default="", max_length=64),
            preserve_default=False,
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(
                condition=models.Q(("leased_until", None)), fields=["group", "due_at"], name="job_due_in_group"
            ),
        ),
        migrations.RunPython(group_by_kind, migrations.RunPython.noop),
    ]
