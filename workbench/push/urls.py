from django.contrib import admin
from django.urls import path

from workbench.push.views import notifications, subscription

urlpatterns = [
    path("notifications/", admin.site.admin_view(notifications), name="notifications"),
    path("notifications/subscription/", admin.site.admin_view(subscription), name="push_subscription"),
]
