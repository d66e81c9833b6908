import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="statechange",
            name="conversation",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="state_changes",
                to="conversations.conversation",
            ),
        ),
        migrations.AddIndex(
            model_name="statechange",
            index=models.Index(fields=["conversation", "at"], name="state_change_in_order"),
        ),
    ]
