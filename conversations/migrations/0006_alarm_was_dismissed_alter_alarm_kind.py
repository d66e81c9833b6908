from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0005_attempt_guard_modes_turn_turn_in_order"),
    ]

    operations = [
        migrations.AddField(
            model_name="alarm",
            name="was_dismissed",
            field=models.BooleanField(default=False),
        ),
        migrations.AlterField(
            model_name="alarm",
            name="kind",
            field=models.CharField(
                choices=[
                    ("provider", "A model provider is failing"),
                    ("agent", "An agent is failing"),
                    ("channel", "Messages are not reaching a channel"),
                    ("bug", "Roteiro had an internal error"),
                    ("alerts", "Alerts are not reaching someone"),
                ],
                max_length=16,
                verbose_name="problem",
            ),
        ),
    ]
