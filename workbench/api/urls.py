from django.urls import path
from rest_framework.routers import SimpleRouter

from workbench.api.knowledge import ImportStatusView, start_import_view
from workbench.api.scenarios import PublishView, ScenarioViewSet
from workbench.evaluation.api import CheckView
from workbench.experiments.api import ExperimentViewSet
from workbench.privacy.urls import api_routes as privacy_routes
from workbench.triggers.urls import api_routes as suggestion_routes

router = SimpleRouter(trailing_slash=False)
router.register("scenarios", ScenarioViewSet)
router.register("experiments", ExperimentViewSet)

urlpatterns = [
    path("check", CheckView.as_view()),
    path("knowledge/<slug:base>/imports", start_import_view),
    path("knowledge/<slug:base>/imports/<uuid:batch>", ImportStatusView.as_view(), name="knowledge-import-status"),
    path("scenarios/<slug:slug>/publish", PublishView.as_view()),
    *privacy_routes,
    *suggestion_routes,
    *router.urls,
]
