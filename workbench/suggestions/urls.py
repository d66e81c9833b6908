from django.contrib import admin
from django.urls import path

from workbench.suggestions.api import SuggestTriggersView
from workbench.suggestions.views import add_ticked, progress, suggest

urlpatterns = [
    path("suggest/<int:pk>/", admin.site.admin_view(suggest), name="suggest"),
    path("suggest/<int:pk>/progress/", admin.site.admin_view(progress), name="suggest-progress"),
    path("suggest/<int:pk>/add/", admin.site.admin_view(add_ticked), name="suggest-add"),
]
api_routes = [path("scenarios/<slug:slug>/suggest-triggers", SuggestTriggersView.as_view())]
