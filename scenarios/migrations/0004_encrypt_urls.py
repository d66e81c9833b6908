from django.db import migrations

import plumbing.fields
from plumbing.column_encryption import encrypt_columns


class Migration(migrations.Migration):
    dependencies = [("scenarios", "0003_changes_unless_stated")]

    operations = [
        migrations.AlterField(
            model_name="customtool",
            name="url",
            field=plumbing.fields.EncryptedUrlField(
                blank=True,
                help_text="Such as https://example.com/orders/{number}, where “number” is a parameter below.",
                max_length=2000,
                serialize=False,
                validators=[plumbing.fields.validate_http_url],
                verbose_name="URL",
            ),
        ),
        migrations.AlterField(
            model_name="mcpserver",
            name="url",
            field=plumbing.fields.EncryptedUrlField(
                help_text="The server's “streamable HTTP” address, which usually ends in /mcp.",
                max_length=2000,
                serialize=False,
                validators=[plumbing.fields.validate_http_url],
                verbose_name="URL",
            ),
        ),
        migrations.AlterField(
            model_name="provider",
            name="base_url",
            field=plumbing.fields.EncryptedUrlField(
                help_text="Any OpenAI-compatible service, such as https://api.openai.com/v1.",
                max_length=2000,
                serialize=False,
                validators=[plumbing.fields.validate_http_url],
                verbose_name="base URL",
            ),
        ),
        encrypt_columns(
            ("scenarios.CustomTool", "url"), ("scenarios.McpServer", "url"), ("scenarios.Provider", "base_url")
        ),
    ]
