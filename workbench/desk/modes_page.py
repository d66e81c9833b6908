from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _


def modes(request: HttpRequest) -> HttpResponse:
    """Open to all staff, like the banner that leads here. Each button checks its own permission."""
    context = {**admin.site.each_context(request), "title": _("Switch the bot on or off")}
    return TemplateResponse(request, "admin/desk/modes_page.html", context)
