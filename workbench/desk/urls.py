from django.contrib import admin
from django.urls import path

from workbench.desk.modes_page import modes

urlpatterns = [path("modes/", admin.site.admin_view(modes), name="modes")]
