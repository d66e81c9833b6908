from django.contrib import admin
from django.urls import path

from workbench.desk.contact_details import details_view
from workbench.desk.modes_page import modes

urlpatterns = [
    path("contact-details/<int:pk>/", admin.site.admin_view(details_view), name="contact-details"),
    path("modes/", admin.site.admin_view(modes), name="modes"),
]
