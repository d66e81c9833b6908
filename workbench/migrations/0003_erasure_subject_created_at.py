from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("workbench", "0002_encrypt_urls")]
    operations = [
        migrations.AddField(model_name="erasure", name="subject_created_at", field=models.DateTimeField(null=True))
    ]
