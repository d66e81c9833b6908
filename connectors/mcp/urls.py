from django.urls import re_path

from connectors.mcp.views import endpoint

urlpatterns = [re_path(r"^mcp/?\Z", endpoint, name="mcp")]
