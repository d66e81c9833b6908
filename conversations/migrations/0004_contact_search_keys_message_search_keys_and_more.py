from django.conf import settings
from django.db import migrations

import plumbing.search.fields


class Migration(migrations.Migration):
    dependencies = [
        ("conversations", "0003_inbox_business_hours_inbox_closed_dates_and_more"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="contact",
            name="search_keys",
            field=plumbing.search.fields.SearchKeysField(
                blank=True, editable=False, options={"shortest_number": 4}, sources=["name", "external_id"]
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="search_keys",
            field=plumbing.search.fields.SearchKeysField(blank=True, editable=False, options={}, sources=["text"]),
        ),
        migrations.AddIndex(
            model_name="contact",
            index=plumbing.search.fields.SearchIndex(fields=["search_keys"], name="contact_search"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=plumbing.search.fields.SearchIndex(fields=["search_keys"], name="message_search"),
        ),
    ]
