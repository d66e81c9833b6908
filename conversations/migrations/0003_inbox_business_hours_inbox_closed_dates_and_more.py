import django.core.validators
from django.db import migrations, models

import conversations.hours.fields


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0002_label_colour_label_description_and_more"),
    ]

    operations = [
        migrations.AddField(
            model_name="inbox",
            name="business_hours",
            field=conversations.hours.fields.WeekField(
                blank=True,
                default=dict,
                help_text="When someone is there to answer, such as 09:00-12:00, 13:00-18:00, or 22:00-02:00 for a night. An empty day is closed. Leave them all empty if there is always someone.",
                verbose_name="business hours",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="closed_dates",
            field=conversations.hours.fields.ClosedDatesField(
                blank=True,
                default=list,
                help_text="Holidays and other days when nobody answers.",
                verbose_name="closed dates",
            ),
        ),
        migrations.AddField(
            model_name="inbox",
            name="mode_changed_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.AddField(
            model_name="inbox",
            name="mode_changed_by",
            field=models.CharField(blank=True, editable=False, max_length=320),
        ),
        migrations.AlterField(
            model_name="inbox",
            name="overdue_minutes",
            field=models.PositiveIntegerField(
                default=30,
                help_text="For a customer who is waiting for a person. Only business hours count.",
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(527040),
                ],
                verbose_name="minutes before a wait is overdue",
            ),
        ),
    ]
