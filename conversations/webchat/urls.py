from django.urls import path
from django.views.generic import RedirectView

from conversations.webchat import api, pages

app_name = "webchat"

urlpatterns = [
    path("<slug:inbox>", pages.page, name="page"),
    path("<slug:inbox>/", RedirectView.as_view(pattern_name="webchat:page")),
    path("<slug:inbox>/embed.js", pages.embed_script, name="embed"),
    path("<slug:inbox>/visitors", api.VisitorsView.as_view(), name="visitors"),
    path("<slug:inbox>/messages", api.MessagesView.as_view(), name="messages"),
]
