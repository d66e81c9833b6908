from django.urls import path

from connectors.whatsapp_cloud.views import webhook

urlpatterns = [path("webhooks/whatsapp/<slug:slug>", webhook, name="whatsapp-cloud-webhook")]
