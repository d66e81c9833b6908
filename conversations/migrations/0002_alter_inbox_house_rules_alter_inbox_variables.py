import django.core.validators
from django.db import migrations

import conversations.models.house_rules_field
import plumbing.fields
import scenarios.variables


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="inbox",
            name="house_rules",
            field=conversations.models.house_rules_field.HouseRulesField(
                blank=True,
                help_text="The bot reads these before every scenario, as soon as you save. What you write replaces the standard rules; leave it empty to use those.",
                validators=[django.core.validators.MaxLengthValidator(20000)],
                verbose_name="house rules",
            ),
        ),
        migrations.AlterField(
            model_name="inbox",
            name="variables",
            field=plumbing.fields.NamedTextsField(
                blank=True,
                default=dict,
                help_text="One to a line, such as: address = 12 Harbour Street. A scenario that says {{ address }} then gets this inbox's value, so branches can share it.",
                validators=[scenarios.variables.validate_variables],
                verbose_name="variables",
            ),
        ),
    ]
