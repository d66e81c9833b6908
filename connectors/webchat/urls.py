from django.urls import path
from django.views.generic import RedirectView

from connectors.webchat import api, pages

app_name = "webchat"

urlpatterns = [
    path("chat/<slug:inbox>", pages.page, name="page"),
    path("chat/<slug:inbox>/", RedirectView.as_view(pattern_name="webchat:page")),
    path("chat/<slug:inbox>/embed.js", pages.embed_script, name="embed"),
    path("chat/<slug:inbox>/visitors", api.VisitorsView.as_view(), name="visitors"),
    path("chat/<slug:inbox>/messages", api.MessagesView.as_view(), name="messages"),
]
