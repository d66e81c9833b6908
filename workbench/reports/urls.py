from django.contrib import admin
from django.urls import path

from workbench.reports.views import largest_causes

urlpatterns = [path("largest-causes/", admin.site.admin_view(largest_causes), name="largest-causes")]
