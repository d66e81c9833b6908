from django.urls import reverse
from django.utils import timezone

from plumbing.jobs.workers import announce_worker
from scenarios.models import Scenario


def scenario(slug):
    return Scenario.objects.get(slug=slug)


def edit(slug, **changes):
    """Saves a draft, and gives the address of its publish page."""
    Scenario.objects.filter(slug=slug).update(**changes)
    return reverse("workbench:publish", args=[scenario(slug).pk])


def a_worker_is_up():
    announce_worker(now=timezone.now())


def latest_chat(hotel):
    return hotel.chat(id=hotel.agent.accepted()[-1]["conversation"]["id"])


def publish_by_api(hotel, slug, **body):
    return hotel.api(f"scenarios/{slug}/publish", body)
