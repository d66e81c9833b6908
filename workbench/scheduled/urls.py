from django.contrib import admin
from django.urls import path

from workbench.scheduled import views

urlpatterns = [
    path("scheduled/", admin.site.admin_view(views.scheduled_list), name="scheduled"),
    path("scheduled/new/<int:pk>/", admin.site.admin_view(views.schedule), name="schedule"),
    path("templates/<int:pk>/", admin.site.admin_view(views.send_template), name="send-template"),
]
