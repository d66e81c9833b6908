import django.db.models.manager
from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0006_alarm_was_dismissed_alter_alarm_kind"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="contact",
            options={"base_manager_name": "with_trials", "verbose_name": "contact", "verbose_name_plural": "contacts"},
        ),
        migrations.AlterModelOptions(
            name="message",
            options={
                "base_manager_name": "objects",
                "ordering": ["pk"],
                "verbose_name": "message",
                "verbose_name_plural": "messages",
            },
        ),
        migrations.AlterModelManagers(
            name="contact",
            managers=[
                ("objects", django.db.models.manager.Manager()),
                ("with_trials", django.db.models.manager.Manager()),
            ],
        ),
    ]
