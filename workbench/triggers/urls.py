from django.contrib import admin
from django.urls import path

from workbench.triggers.where import where

urlpatterns = [path("where/", admin.site.admin_view(where), name="where")]
