from django.db import migrations


def link_to_turns(apps, schema_editor):
    """A held reply that staff sent, or a draft that they had taken, was stored without its turn."""
    database = schema_editor.connection.alias
    sent = apps.get_model("conversations", "Attempt")._base_manager.using(database).filter(sent_at__isnull=False)
    messages = apps.get_model("conversations", "Message")._base_manager.using(database)
    for turn_id, conversation_id, sent_at in sent.values_list("turn", "turn__conversation", "sent_at"):
        messages.filter(conversation=conversation_id, role="staff", turn=None, created_at=sent_at).update(turn=turn_id)


class Migration(migrations.Migration):
    dependencies = [("conversations", "0002_schema_for_0_2")]
    operations = [migrations.RunPython(link_to_turns, migrations.RunPython.noop)]
