import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="label",
            name="colour",
            field=models.CharField(
                choices=[
                    ("grey", "Grey"),
                    ("red", "Red"),
                    ("orange", "Orange"),
                    ("yellow", "Yellow"),
                    ("green", "Green"),
                    ("teal", "Turquoise"),
                    ("blue", "Blue"),
                    ("purple", "Purple"),
                    ("pink", "Pink"),
                ],
                default="grey",
                max_length=16,
                verbose_name="colour",
            ),
        ),
        migrations.AddField(
            model_name="label",
            name="description",
            field=models.CharField(
                blank=True, help_text="Tell your colleagues when to use it.", max_length=200, verbose_name="description"
            ),
        ),
        migrations.AlterField(
            model_name="conversationlabel",
            name="tag",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="labellings",
                to="conversations.label",
                verbose_name="label",
            ),
        ),
        migrations.AddIndex(
            model_name="conversationlabel",
            index=models.Index(fields=["tag", "content_object"], name="label_conversations"),
        ),
    ]
