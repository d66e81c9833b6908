from django.urls import path

from connectors.webhook.views import MessagesView

urlpatterns = [path("api/v1/inboxes/<slug:inbox>/messages", MessagesView.as_view(), name="webhook-messages")]
