from django.contrib import admin
from django.urls import path

from workbench.triggers.api import SuggestTriggersView
from workbench.triggers.suggest_page import add_suggestions, progress, suggest_page
from workbench.triggers.where_page import where_page

urlpatterns = [
    path("where/", admin.site.admin_view(where_page), name="where"),
    path("suggest/<int:pk>/", admin.site.admin_view(suggest_page), name="suggest"),
    path("suggest/<int:pk>/progress/", admin.site.admin_view(progress), name="suggest-progress"),
    path("suggest/<int:pk>/add/", admin.site.admin_view(add_suggestions), name="suggest-add"),
]
api_routes = [path("scenarios/<slug:slug>/suggest-triggers", SuggestTriggersView.as_view())]
