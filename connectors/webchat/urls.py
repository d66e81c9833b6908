from django.conf import settings
from django.urls import path
from django.views.generic import RedirectView

from connectors.webchat import api, pages
from plumbing.request_limits import limit_request_size

app_name = "webchat"

_upload = limit_request_size(settings.MAX_UPLOAD_REQUEST_BYTES)(api.UploadView.as_view())

urlpatterns = [
    path("chat/<slug:inbox>", pages.page, name="page"),
    path("chat/<slug:inbox>/", RedirectView.as_view(pattern_name="webchat:page")),
    path("chat/<slug:inbox>/embed.js", pages.embed_script, name="embed"),
    path("chat/<slug:inbox>/visitors", api.VisitorsView.as_view(), name="visitors"),
    path("chat/<slug:inbox>/messages", api.MessagesView.as_view(), name="messages"),
    path("chat/<slug:inbox>/files", _upload, name="files"),
    path("chat/<slug:inbox>/files/<uuid:uid>", api.FileView.as_view(), name="file"),
]
