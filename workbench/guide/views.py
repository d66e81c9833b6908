from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import get_language

from workbench.guide.rendering import render_guide


def guide(request: HttpRequest) -> HttpResponse:
    """Open to all staff: it shows nothing of any inbox."""
    rendered = render_guide(get_language() or "en")
    context = {**admin.site.each_context(request), "title": rendered.title, "guide": rendered}
    return TemplateResponse(request, "admin/guide/page.html", context)
