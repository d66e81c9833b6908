from django.urls import re_path

from connectors.chatwoot.views import webhook

# A trailing slash is forgiven: Chatwoot would take the bot off every conversation without saying why.
urlpatterns = [re_path("^webhooks/chatwoot/(?P<slug>[^/]+)/?$", webhook, name="chatwoot-webhook")]
