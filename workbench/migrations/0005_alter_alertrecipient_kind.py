from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("workbench", "0004_alertrecipient_alert"),
    ]

    operations = [
        migrations.AlterField(
            model_name="alertrecipient",
            name="kind",
            field=models.CharField(
                choices=[("email", "E-mail"), ("webhook", "Chat tool or program (webhook)")],
                max_length=16,
                verbose_name="send by",
            ),
        ),
    ]
