from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0003_alter_inboxlimit_options"),
    ]

    operations = [
        migrations.AddField(
            model_name="toolcall",
            name="holds_until",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="toolcall",
            name="table_ids",
            field=models.JSONField(blank=True, default=list),
        ),
    ]
