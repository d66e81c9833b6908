from django.contrib import admin
from django.urls import path

from workbench.privacy.api import EraseView, ExportArchiveView, ExportView
from workbench.privacy.views import erasures_page, export_page

_CONTACT = "inboxes/<slug:inbox>/contacts/<foreign:id>"

urlpatterns = [
    path("export-contact/<int:pk>/", admin.site.admin_view(export_page), name="export-contact"),
    path("erasures/", admin.site.admin_view(erasures_page), name="erasures"),
]
api_routes = [
    path(f"{_CONTACT}/export", ExportView.as_view()),
    path(f"{_CONTACT}/export.zip", ExportArchiveView.as_view()),
    path(f"{_CONTACT}/erase", EraseView.as_view()),
]
