from django.contrib import admin
from django.urls import path

from workbench.playground.views import playground

urlpatterns = [path("playground/<int:pk>/", admin.site.admin_view(playground), name="playground")]
