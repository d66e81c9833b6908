from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("conversations", "0007_channel_settings")]

    operations = [migrations.RenameModel(old_name="ChatwootWebhooks", new_name="WebhookStatus")]
