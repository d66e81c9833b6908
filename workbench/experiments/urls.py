from django.contrib import admin
from django.urls import path

from workbench.experiments.start_page import start_page

urlpatterns = [path("start-experiment/<int:pk>/", admin.site.admin_view(start_page), name="start-experiment")]
