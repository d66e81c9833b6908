from django.urls import include, path, re_path

from connectors.chatwoot.views import webhook

# A trailing slash is forgiven: Chatwoot would take the bot off every conversation without saying why.
urlpatterns = [path("webhooks/chatwoot/", include([re_path("^(?P<slug>[^/]+)/?$", webhook, name="chatwoot-webhook")]))]
