from django.contrib import admin
from django.urls import path

from workbench.publishing.views import publish_page

urlpatterns = [path("publish/<int:pk>/", admin.site.admin_view(publish_page), name="publish")]
