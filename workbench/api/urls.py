from django.urls import path
from rest_framework.routers import SimpleRouter

from workbench.api.check import CheckView
from workbench.api.scenarios import ScenarioViewSet
from workbench.experiments.api import ExperimentViewSet
from workbench.privacy.urls import api_routes as privacy_routes
from workbench.rehearsals.api import PublishView
from workbench.suggestions.urls import api_routes as suggestion_routes

router = SimpleRouter(trailing_slash=False)
router.register("scenarios", ScenarioViewSet)
router.register("experiments", ExperimentViewSet)

urlpatterns = [
    path("check", CheckView.as_view()),
    path("scenarios/<slug:slug>/publish", PublishView.as_view()),
    *privacy_routes,
    *suggestion_routes,
    *router.urls,
]
