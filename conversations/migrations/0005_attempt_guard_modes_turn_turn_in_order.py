from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0004_contact_search_keys_message_search_keys_and_more"),
        ("scenarios", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="attempt",
            name="guard_modes",
            field=models.JSONField(blank=True, default=dict, editable=False),
        ),
        migrations.AddIndex(
            model_name="turn",
            index=models.Index(fields=["conversation", "started_at"], name="turn_in_order"),
        ),
    ]
