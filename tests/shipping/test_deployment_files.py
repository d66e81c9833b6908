"""No Docker engine runs in CI, so these check that the files agree with the product and with each other."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from django.core.management import get_commands, load_command_class

from config import processes
from config.operations import probes
from tests.shipping.demo_tour import CHECKOUT
from tests.support.peers import Answer, running_peer


def read(name):
    return (CHECKOUT / name).read_text(encoding="utf-8")


DOCKERFILE = read("Dockerfile")
SERVICES = yaml.safe_load(read("deploy/compose.yaml"))["services"]
PROJECT = tomllib.loads(read("pyproject.toml"))
HEALTH_CHECK, COMMAND = (json.loads(words) for words in re.findall(r"CMD (\[.*\])", DOCKERFILE))


def options_of(command):
    name, *words = command
    return load_command_class(get_commands()[name], name).create_parser("roteiro", name).parse_args(words)


@pytest.mark.parametrize("command", [COMMAND, SERVICES["web"]["command"]])
def test_the_server_listens_where_the_other_files_look_for_it(command):
    options = options_of(command)
    assert options.host == "0.0.0.0"
    assert f"EXPOSE {options.port}\n" in DOCKERFILE
    assert f", {options.port})" in HEALTH_CHECK[-1]
    assert SERVICES["web"]["ports"][0].endswith(f":{options.port}")
    assert f"dynamic a web {options.port} " in read("deploy/Caddyfile")


def test_the_worker_takes_every_queue():
    assert options_of(SERVICES["worker"]["command"]).queues == options_of(["worker"]).queues


def test_every_variable_is_one_that_roteiro_reads():
    example = set(re.findall(r"^#?([A-Z_]+)=", read("deploy/env.example"), re.MULTILINE))
    needed = set(re.findall(r"\$\{(\w+)", read("deploy/compose.yaml")))
    assert needed <= example
    given = {*example, *SERVICES["web"]["environment"], *re.findall(r"(ROTEIRO_\w+)=", DOCKERFILE)}
    source = "".join(path.read_text(encoding="utf-8") for path in CHECKOUT.glob("config/**/*.py"))
    for name in given - {"POSTGRES_PASSWORD", "COMPOSE_PROFILES", "WEB_PORT"}:
        assert f'"{name}"' in source


def test_running_work_can_finish_before_the_process_is_killed():
    in_compose = [SERVICES[name]["stop_grace_period"].removesuffix("s") for name in ("web", "worker")]
    in_systemd = re.findall(r"TimeoutStopSec=(\d+)", read("deploy/roteiro@.service"))
    assert min(map(int, [*in_compose, *in_systemd])) > processes._GRACE_SECONDS + 5


def test_the_image_is_built_from_all_that_the_wheel_needs_and_no_more():
    admitted = set(re.findall(r"^!(.+)", read(".dockerignore"), re.MULTILINE))
    packages = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["only-include"]
    described = [PROJECT["project"]["readme"], *PROJECT["project"]["license-files"]]
    assert admitted == {*packages, *described, "pyproject.toml", "constraints.txt"}


@pytest.mark.parametrize("check", [HEALTH_CHECK, SERVICES["worker"]["healthcheck"]["test"]])
@pytest.mark.parametrize(("status", "exit_code"), [(200, 0), (503, 1)])
def test_a_health_check_follows_a_real_route(check, status, exit_code):
    with running_peer() as server:
        server.script = [Answer(status, b"the reason")]
        code, replaced = re.subn(r"'[\w.]+', 8000", repr(server.url.removeprefix("http://")), check[-1])
        assert replaced == 1
        done = subprocess.run([sys.executable, "-S", "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (exit_code, "the reason\n")
    assert server.requests[0].path in probes._VIEWS
