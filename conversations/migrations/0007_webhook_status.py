from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("conversations", "0006_pack_prompts")]

    operations = [migrations.RenameModel(old_name="ChatwootWebhooks", new_name="WebhookStatus")]
