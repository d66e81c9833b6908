import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import JsonResponse
from django.urls import path, reverse
from rest_framework.views import APIView

from plumbing.request_limits import limit_request_size

MIB = 1024 * 1024


class Echo(APIView):
    authentication_classes = permission_classes = []

    def post(self, request):
        return JsonResponse({"length": len(request.data["text"])})


urlpatterns = [path("usual", Echo.as_view()), path("larger", limit_request_size(3 * MIB)(Echo.as_view()))]


@pytest.mark.urls(__name__)
@pytest.mark.parametrize(("route", "mib", "status"), [("usual", 1, 413), ("larger", 2, 200), ("larger", 3, 413)])
def test_a_route_s_own_limit_holds_for_that_route_only(client, db, route, mib, status):
    response = client.post(f"/{route}", {"text": "a" * mib * MIB}, content_type="application/json")
    assert response.status_code == status


def test_a_large_upload_is_read_only_by_a_route_that_takes_files(boss):
    def upload(name, **headers):
        return boss.post(reverse(name), {"file": SimpleUploadedFile("a.csv", b"a" * 5 * MIB)}, headers=headers)

    assert upload("admin:scenarios_article_import").status_code != 413
    assert upload("admin:scenarios_article_add").json()["error"]["code"] == "too_large"
    page = upload("admin:login", accept="text/html")
    assert (page.status_code, "That file is too large" in page.text) == (413, True)
