from django.contrib import admin
from django.urls import path

from workbench.providers.model_list import model_list

urlpatterns = [path("provider-models/", admin.site.admin_view(model_list), name="provider-models")]
