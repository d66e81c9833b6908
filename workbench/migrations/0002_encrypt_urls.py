from django.db import migrations

import plumbing.fields
from plumbing.column_encryption import encrypt_columns
from plumbing.url_secrets import mask_url


def mask_templates(apps, schema_editor):
    """A URL that was loaded with a variable may have had a token beside it."""
    for entry in apps.get_model("workbench.LoadedEntry").objects.all():
        whole_path = entry.section == "alert_recipients"
        entry.templates = {name: mask_url(url, whole_path=whole_path) for name, url in entry.templates.items()}
        entry.save(update_fields=["templates"])


class Migration(migrations.Migration):
    dependencies = [
        ("workbench", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="alertrecipient",
            name="url",
            field=plumbing.fields.EncryptedUrlField(
                blank=True,
                help_text="In a chat tool, create an “incoming webhook” and paste its address here.",
                max_length=2000,
                serialize=False,
                validators=[plumbing.fields.validate_http_url],
                verbose_name="webhook address",
            ),
        ),
        encrypt_columns(("workbench.AlertRecipient", "url")),
        migrations.RunPython(mask_templates, migrations.RunPython.noop),
    ]
