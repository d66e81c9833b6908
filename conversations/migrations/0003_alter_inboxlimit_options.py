from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0002_alter_inbox_house_rules_alter_inbox_variables"),
    ]

    operations = [
        migrations.AlterModelOptions(
            name="inboxlimit",
            options={
                "default_permissions": (),
                "permissions": [("administer", "Can see and set addresses, secrets and who has access")],
            },
        ),
    ]
