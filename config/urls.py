from django.contrib import admin
from django.urls import include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerView

from config import error_views
from config.operations import probes
from conversations.api.urls import urlpatterns as conversation_routes
from conversations.attachments.views import serve_public_file
from workbench.api.urls import urlpatterns as workbench_routes
from workbench.policies.try_a_reply import try_a_reply
from workbench.push.installation import manifest, service_worker

api_routes = [
    *conversation_routes,
    *workbench_routes,
    path("schema", SpectacularAPIView.as_view(renderer_classes=[OpenApiJsonRenderer]), name="schema"),
    path("docs", SpectacularSwaggerView.as_view(url_name="api:schema"), name="docs"),
]

urlpatterns = [
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("", include("connectors.urls")),
    path("api/v1/", include((api_routes, "api"))),
    re_path("^api/", error_views.no_such_route),
    path("files/<uuid:uid>", serve_public_file, name="public-file"),
    path("manifest.webmanifest", manifest, name="manifest"),
    path("service-worker.js", service_worker, name="service-worker"),
    *probes.urlpatterns,
    path("i18n/", include("django.conf.urls.i18n")),
    path("admin/try-a-reply/", admin.site.admin_view(try_a_reply), name="try-a-reply"),
    path("admin/", include("workbench.admin.urls")),
    path("admin/", admin.site.urls),
]

handler400 = error_views.bad_request
handler500 = error_views.server_error
