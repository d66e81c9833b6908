from django.urls import include, path, re_path

from connectors.evolution.pages import choose_groups, setup_steps
from connectors.evolution.webhook import receive_webhook

urlpatterns = [
    # A trailing slash is forgiven: Evolution never posts a webhook again after a 404.
    path("webhooks/evolution/", include([re_path("^(?P<slug>[^/]+)/?$", receive_webhook, name="evolution-webhook")])),
    path("admin/evolution/<int:pk>/steps/", setup_steps, name="evolution-steps"),
    path("admin/evolution/<int:pk>/groups/", choose_groups, name="evolution-groups"),
]
