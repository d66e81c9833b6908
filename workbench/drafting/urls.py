from django.contrib import admin
from django.urls import path

from workbench.drafting import views

urlpatterns = [
    path("draft/write/", admin.site.admin_view(views.write), name="draft-write"),
    path("draft/progress/", admin.site.admin_view(views.progress), name="draft-progress"),
    path("draft/starter/", admin.site.admin_view(views.starter), name="draft-starter"),
]
