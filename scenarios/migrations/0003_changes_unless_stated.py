from django.db import migrations, models


def forget_the_old_default(apps, schema_editor):
    """“No” was what a tool got when nobody said anything. Only the page that imports MCP tools asked."""
    tools = apps.get_model("scenarios.CustomTool").objects.using(schema_editor.connection.alias)
    rows = tools.filter(changes_something=False).values_list("pk", "kind", "remote_name", "server__imported_as")
    unasked = [pk for pk, kind, name, imported in rows if not (kind == "mcp" and name in (imported or {}))]
    tools.filter(pk__in=unasked).update(changes_something=None)


class Migration(migrations.Migration):
    dependencies = [("scenarios", "0002_schema_for_0_2")]

    operations = [
        migrations.AlterField(
            model_name="customtool",
            name="changes_something",
            field=models.BooleanField(
                blank=True,
                choices=[
                    (None, "Yes, unless it is a GET request"),
                    (True, "Yes: it books, cancels or sends"),
                    (False, "No: I am sure that it only reads"),
                ],
                help_text="Such a tool is not repeated, and is not run in rehearsals or while the inbox is not live.",
                null=True,
                verbose_name="changes something",
            ),
        ),
        migrations.RunPython(forget_the_old_default),
    ]
