from django.db import migrations, models


def give_inboxes_the_tools_they_use(apps, schema_editor):
    database = schema_editor.connection.alias
    tools = apps.get_model("scenarios.CustomTool").objects.using(database)
    for inbox in apps.get_model("conversations.Inbox").objects.using(database).only("pk"):
        scenarios = apps.get_model("scenarios.Scenario").objects.using(database)
        used = scenarios.filter(models.Q(inboxes=inbox) | models.Q(default_in=inbox))
        pairs = [
            *used.values_list("tools", "live_version__tools"),
            *inbox.experiments.filter(ended_at=None).values_list("version_a__tools", "version_b__tools"),
        ]
        named = tools.filter(slug__in={name for pair in pairs for names in pair for name in names or ()})
        inbox.tools.add(*named.filter(kind="http").values_list("pk", flat=True))
        inbox.mcp_servers.add(*named.filter(kind="mcp", server__isnull=False).values_list("server", flat=True))


class Migration(migrations.Migration):
    dependencies = [("conversations", "0003_link_staff_replies_to_turns"), ("scenarios", "0003_changes_unless_stated")]

    operations = [
        migrations.RunPython(give_inboxes_the_tools_they_use, migrations.RunPython.noop),
    ]
