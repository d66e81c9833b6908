from django.utils import timezone

from conversations.models import Experiment
from scenarios.models import CustomTool, ScenarioVersion
from scenarios.tools.catalogue import find_scenarios_using_tool
from tests.workbench.experiments.helpers import make_experiment


def test_a_tool_that_only_an_experiments_arm_has_is_in_use_until_that_ends(hotel):
    tool = CustomTool.objects.create(slug="stock", name="Stock", url="https://shop.example/stock")
    experiment = make_experiment(hotel)
    assert find_scenarios_using_tool(tool.slug) == []
    ScenarioVersion.objects.filter(pk=experiment.version_b_id).update(tools=["stock"])
    assert find_scenarios_using_tool(tool.slug) == [experiment.scenario_a]
    Experiment.objects.update(ended_at=timezone.now())
    assert find_scenarios_using_tool(tool.slug) == []
