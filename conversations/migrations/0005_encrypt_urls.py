from django.db import migrations

import plumbing.fields
from plumbing.column_encryption import encrypt_columns


class Migration(migrations.Migration):
    dependencies = [("conversations", "0004_give_inboxes_their_tools")]

    operations = [
        migrations.AlterField(
            model_name="agent",
            name="url",
            field=plumbing.fields.EncryptedUrlField(
                blank=True,
                help_text="Roteiro posts each turn to this address.",
                max_length=2000,
                serialize=False,
                validators=[plumbing.fields.validate_http_url],
                verbose_name="URL",
            ),
        ),
        migrations.AlterField(
            model_name="inbox",
            name="chatwoot_url",
            field=plumbing.fields.EncryptedUrlField(
                blank=True,
                help_text="Open Chatwoot and paste the address from the browser. The account number is read from it.",
                max_length=2000,
                serialize=False,
                validators=[plumbing.fields.validate_http_url],
                verbose_name="Chatwoot's address",
            ),
        ),
        migrations.AlterField(
            model_name="inbox",
            name="delivery_url",
            field=plumbing.fields.EncryptedUrlField(
                blank=True,
                help_text="Roteiro posts replies to this address.",
                max_length=2000,
                serialize=False,
                validators=[plumbing.fields.validate_http_url],
                verbose_name="delivery URL",
            ),
        ),
        encrypt_columns(
            ("conversations.Agent", "url"),
            ("conversations.Inbox", "chatwoot_url"),
            ("conversations.Inbox", "delivery_url"),
        ),
    ]
