from django.contrib import admin
from django.urls import path

from workbench.improvements.proposals import pages

urlpatterns = [
    path("proposals/new/<int:inbox_id>/", admin.site.admin_view(pages.propose), name="proposal-new"),
    path("proposals/<int:pk>/", admin.site.admin_view(pages.show), name="proposal"),
    path("proposals/<int:pk>/progress/", admin.site.admin_view(pages.progress), name="proposal-progress"),
    path("proposals/<int:pk>/edit/", admin.site.admin_view(pages.edit), name="proposal-edit"),
    path("proposals/<int:pk>/discard/", admin.site.admin_view(pages.discard), name="proposal-discard"),
    path("proposals/<int:pk>/again/", admin.site.admin_view(pages.ask_again), name="proposal-again"),
]
