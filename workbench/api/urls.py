from rest_framework.routers import SimpleRouter

from workbench.api.scenarios import ScenarioViewSet

router = SimpleRouter(trailing_slash=False)
router.register("scenarios", ScenarioViewSet)

urlpatterns = router.urls
