from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
api_routes: list[URLPattern] = []
