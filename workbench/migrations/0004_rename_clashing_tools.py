import re

from django.db import migrations

NEW_BUILT_IN_TOOLS = (
    "cancel_reminder",
    "offer_choices",
    "save_contact_details",
    "schedule_reminder",
    "send_file",
    "send_location",
)


def rename_custom_tools(apps, schema_editor):
    """A built-in tool would be run in place of a custom one of its name."""

    def rows(model):
        return apps.get_model(model)._base_manager.using(schema_editor.connection.alias)

    tools = rows("scenarios.CustomTool")
    for old in list(tools.filter(slug__in=NEW_BUILT_IN_TOOLS).values_list("slug", flat=True)):
        new = f"own_{old}"
        while tools.filter(slug=new).exists():
            new += "_"
        tools.filter(slug=old).update(slug=new)
        rows("conversations.ToolCall").filter(tool=old).update(tool=new)
        for model in ("scenarios.Scenario", "scenarios.ScenarioVersion", "workbench.Rehearsal"):
            for row in list(rows(model)):
                if old not in row.tools:
                    continue
                fields = {"tools": [new if name == old else name for name in row.tools]}
                if model != "workbench.Rehearsal":
                    fields["instructions"] = re.sub(rf"\b{old}\b", new, row.instructions)
                    fields["only_when_asked"] = {
                        new if name == old else name: is_on for name, is_on in row.only_when_asked.items()
                    }
                rows(model).filter(pk=row.pk).update(**fields)


class Migration(migrations.Migration):
    dependencies = [("workbench", "0003_features_of_0_2")]

    operations = [migrations.RunPython(rename_custom_tools, migrations.RunPython.noop)]
