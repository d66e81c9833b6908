"""An experiment as the API takes and shows it."""

from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from conversations.models import Experiment, ExperimentChange, Inbox
from conversations.models.experiment import MAX_WEIGHT
from plumbing.database import write_transaction
from scenarios.history import Via
from scenarios.models import Scenario
from workbench.experiments import control
from workbench.experiments.results import compute_results
from workbench.experiments.statistics import Conclusion


class ArmSerializer(serializers.Serializer):
    scenario = serializers.SlugRelatedField("slug", queryset=Scenario.objects.all())
    weight = serializers.IntegerField(min_value=0, max_value=MAX_WEIGHT, default=50)
    version = serializers.IntegerField(
        min_value=1,
        max_value=2**31 - 1,
        default=None,
        allow_null=True,
        help_text="By default the live one. For B it is the draft, if both arms name one scenario or B has none live.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        number = attrs["version"]
        version = number and attrs["scenario"].versions.filter(number=number).first()
        if number and not version:
            raise serializers.ValidationError({"version": "The scenario has no such version."}, "does_not_exist")
        return attrs | {"version": version}


@extend_schema_field(ArmSerializer(many=True))
class ArmsField(serializers.ListField):
    child = ArmSerializer()

    def get_attribute(self, instance: Experiment) -> list[dict[str, Any]]:
        return [
            {"scenario": instance.scenario_a, "weight": instance.weight_a, "version": instance.version_a.number},
            {"scenario": instance.scenario_b, "weight": instance.weight_b, "version": instance.version_b.number},
        ]


class ExperimentSerializer(serializers.ModelSerializer):
    inbox = serializers.SlugRelatedField("slug", queryset=Inbox.objects.all())
    arms = ArmsField(min_length=2, max_length=2, help_text="A, the control, and then B.")
    running = serializers.BooleanField(source="is_running", default=False, help_text="Whether traffic is being split.")

    class Meta:
        model = Experiment
        fields = [
            "slug",
            "name",
            "inbox",
            "arms",
            "running",
            "status",
            "goal",
            "goal_label",
            "counts_agent_labels",
            "outcome_hours",
            "smallest_difference",
            "has_safety_stop",
            "is_simulated",
            "created_at",
            "started_at",
            "ended_at",
        ]
        extra_kwargs = {"name": {"required": False}}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # The settings cannot be changed afterwards, so a misspelt one must not pass as left out.
        if unknown := [key for key in self.initial_data if key not in self.fields]:
            raise serializers.ValidationError({unknown[0]: "There is no such field."}, "unknown")
        return attrs

    def validate_arms(self, arms: list[dict[str, Any]]) -> list[dict[str, Any]]:
        _check_weights([arm["weight"] for arm in arms])
        return arms

    def create(self, validated_data: dict[str, Any]) -> Experiment:
        (a, b), is_running, now = validated_data.pop("arms"), validated_data.pop("is_running"), timezone.now()
        experiment = Experiment(scenario_a=a["scenario"], scenario_b=b["scenario"], **validated_data)
        experiment.weight_a, experiment.weight_b = a["weight"], b["weight"]
        experiment.name = experiment.name or experiment.slug or a["scenario"].name
        with write_transaction():
            experiment.clean()
            control.create_experiment(experiment, version_a=a["version"], version_b=b["version"], now=now, via=Via.API)
            if is_running:
                control.start(experiment, now=now, via=Via.API)
        return experiment


class SharesSerializer(serializers.Serializer):
    weights = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=MAX_WEIGHT),
        min_length=2,
        max_length=2,
        help_text="Of A and of B.",
    )

    def validate_weights(self, weights: list[int]) -> list[int]:
        _check_weights(weights)
        return weights


def _check_weights(weights: list[int]) -> None:
    if not any(weights):
        raise serializers.ValidationError("At least one of the weights must be above zero.")


class ComparisonSerializer(serializers.Serializer):
    """Rates are from 0 to 1. `low` and `high` bound B's less A's, and hold however often they are read."""

    contacts_a = serializers.IntegerField()
    contacts_b = serializers.IntegerField()
    rate_a = serializers.FloatField()
    rate_b = serializers.FloatField()
    difference = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class MeansSerializer(serializers.Serializer):
    reply_seconds = serializers.FloatField(allow_null=True)
    tokens = serializers.FloatField(allow_null=True)


class ResultsSerializer(serializers.Serializer):
    answer = serializers.ChoiceField([answer.value for answer in Conclusion])
    sentence = serializers.CharField()
    days_left = serializers.IntegerField(allow_null=True)
    goal = ComparisonSerializer(allow_null=True)
    handoffs = ComparisonSerializer(allow_null=True)
    held = ComparisonSerializer(allow_null=True)
    means = serializers.DictField(child=MeansSerializer(), help_text="For one contact, by arm.")
    assigned = serializers.DictField(child=serializers.IntegerField(), help_text="Contacts, by arm.")
    waiting = serializers.IntegerField(help_text="Contacts whose outcome has not had time to happen.")
    left_out = serializers.IntegerField(help_text="Contacts who cannot be compared fairly.")
    is_split_wrong = serializers.BooleanField()
    hindrance = serializers.CharField(help_text="Why nobody is being counted, or empty.")


class ExperimentChangeSerializer(serializers.ModelSerializer):
    by = serializers.CharField(source="by.get_username", allow_null=True)

    class Meta:
        model = ExperimentChange
        fields = ["action", "status", "share_b", "harm", "by", "via", "at"]


class ExperimentDetailSerializer(ExperimentSerializer):
    results = serializers.SerializerMethodField()
    changes = serializers.SerializerMethodField()

    class Meta(ExperimentSerializer.Meta):
        fields = [*ExperimentSerializer.Meta.fields, "results", "changes"]

    @extend_schema_field(ResultsSerializer)
    def get_results(self, experiment: Experiment) -> Any:
        return ResultsSerializer(compute_results(experiment, now=timezone.now())).data

    @extend_schema_field(ExperimentChangeSerializer(many=True))
    def get_changes(self, experiment: Experiment) -> Any:
        return ExperimentChangeSerializer(experiment.changes.select_related("by"), many=True).data
