from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("guardrails", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="policy",
            name="handoff_notice",
            field=models.TextField(
                blank=True,
                help_text="What the customer is told. Leave it empty for the standard notice, in their language.",
                max_length=1000,
                verbose_name="notice when a person is called",
            ),
        ),
    ]
