from django.urls import path

from connectors.captain.views import CallbackView

urlpatterns = [path("webhooks/captain/hermes_callback", CallbackView.as_view(), name="captain-callback")]
