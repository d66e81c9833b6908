"""One run: starts the servers, injects faults while customers write, and waits for Roteiro to catch up."""

import threading
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.chaos import hotel
from benchmarks.chaos.agents import Model, WebhookAgent, Writer
from benchmarks.chaos.checker import Checker
from benchmarks.chaos.client import RetryingClient
from benchmarks.chaos.database import Stored, read_stored, read_unfinished
from benchmarks.chaos.fault_schedule import FaultSchedule
from benchmarks.chaos.observations import Observations
from benchmarks.chaos.people import People
from benchmarks.chaos.receivers import BookingSystem, Channel
from benchmarks.chaos.server_faults import (
    Victim,
    freeze_holding_a_lock,
    postgres_victim,
    redis_victim,
    roteiro_victim,
    torment,
)
from benchmarks.chaos.whatsapp import CloudApi, Evolution
from benchmarks.stage.installation import Installation
from benchmarks.stage.machine import wait_for
from benchmarks.stage.postgres import running_postgres
from benchmarks.stage.redis import running_redis
from benchmarks.stage.stand_in import stand_in

SetUp = Callable[[ExitStack, Path], tuple[Installation, list[Victim]]]

_SECONDS_TO_CATCH_UP = 240


def one_machine(_stack: ExitStack, folder: Path) -> tuple[Installation, list[Victim]]:
    installation = Installation(folder)
    serve = installation.web()
    return installation, [roteiro_victim("serve", serve, calm_seconds=16, freeze=serve.pause)]


def several_machines(stack: ExitStack, folder: Path) -> tuple[Installation, list[Victim]]:
    postgres, redis = stack.enter_context(running_postgres()), stack.enter_context(running_redis())
    installation = Installation(folder, database_url=postgres.url, redis_url=redis.url, web_servers=2)
    victims = [postgres_victim(postgres), redis_victim(redis)]
    for name, make in [("serve", installation.web), ("worker", installation.worker)]:
        first, second = make(0), make(1)
        freeze = partial(freeze_holding_a_lock, first, postgres.url)
        victims.append(roteiro_victim(name, first, calm_seconds=22, freeze=freeze))
        victims.append(roteiro_victim(name, second, calm_seconds=30, freeze=None))
    return installation, victims


def run(
    set_up: SetUp, folder: Path, storm: FaultSchedule, *, conversations: int, seconds: float
) -> tuple[Observations, Stored]:
    witness = Observations()
    threading.excepthook = partial(_note_failed_thread, witness)
    with ExitStack() as stack:
        installation, victims = set_up(stack, folder)
        people = _open_hotel(stack, installation, storm, witness)
        for victim in victims:
            if not victim.process.is_running:
                stack.enter_context(victim.process)
        examined = partial(installation.query, "SELECT 1 FROM scenarios_examination")
        wait_for(examined, "the checker's examination", _SECONDS_TO_CATCH_UP)

        tormentors = [threading.Thread(target=torment, args=[victim, storm, witness]) for victim in victims]
        for tormentor in tormentors:
            tormentor.start()
            stack.callback(tormentor.join)
        stack.callback(storm.is_run_over.set)
        stack.callback(storm.has_passed.set)

        people.arrive(conversations, over_seconds=seconds)
        storm.has_passed.set()
        for tormentor in tormentors:
            tormentor.join()
        deadline = time.monotonic() + _SECONDS_TO_CATCH_UP
        while time.monotonic() < deadline and (not witness.has_ended() or read_unfinished(installation)):
            time.sleep(1)
        witness.surprises += [f"{one.process.log.stem} is not running" for one in victims if not one.process.is_running]
        return witness.snapshot(), read_stored(installation, witness.name_of)


def _note_failed_thread(witness: Observations, failure: threading.ExceptHookArgs) -> None:
    """A script that broke, or a server that would not stop or start, must not leave the run looking clean."""
    witness.surprises.append(f"the run itself failed: {failure.exc_value!r}")
    threading.__excepthook__(failure)


def _open_hotel(stack: ExitStack, installation: Installation, storm: FaultSchedule, witness: Observations) -> People:
    door, writer = RetryingClient(installation.urls, storm, witness), Writer(storm, witness)
    cloud, evolution = CloudApi(door, storm, witness), Evolution(door, storm, witness)
    cloud.service.url, evolution.service.url = (stack.enter_context(stand_in(one)) for one in (cloud, evolution))
    people = People(door, storm, witness, api_key=installation.new_api_key(), whatsapps=[cloud, evolution])
    configuration = hotel.configuration(
        model_url=stack.enter_context(stand_in(Model(writer, storm))),
        checker_url=stack.enter_context(stand_in(Checker(storm, witness))),
        agent_url=stack.enter_context(stand_in(WebhookAgent(writer, storm, door))),
        tool_url=stack.enter_context(stand_in(BookingSystem(storm, witness))),
        channel_url=stack.enter_context(stand_in(Channel(storm, witness, on_handoff=people.call_staff))),
        cloud=cloud.service.settings,
        evolution={
            "url": evolution.service.url,
            "instance": evolution.service.instance,
            "api_key": evolution.service.token,
        },
    )
    installation.load(configuration)
    return people
