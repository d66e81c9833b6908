from django.contrib import admin
from django.urls import path

from workbench.improvements.replay.views import accept, replay_panel, try_proposal

urlpatterns = [
    path("proposals/<int:pk>/replay/", admin.site.admin_view(replay_panel), name="proposal-replay"),
    path("proposals/<int:pk>/try/", admin.site.admin_view(try_proposal), name="proposal-try"),
    path("proposals/<int:pk>/accept/", admin.site.admin_view(accept), name="proposal-accept"),
]
