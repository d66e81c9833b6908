from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0002_alter_statechange_conversation_and_more"),
    ]

    operations = [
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
                    ("experiment", "An experiment was stopped for safety"),
                ],
                max_length=16,
                verbose_name="problem",
            ),
        ),
    ]
