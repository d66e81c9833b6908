"""What the tests need from the machine that they run on."""

import os
import socket
import time

import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def missing(program, how_to_get_it):
    """Skip on a developer's machine. In CI nothing may skip."""
    message = f"{program} is not installed. {how_to_get_it}"
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)


def wait_for(look, what, seconds=30):
    """For other processes only: tests inside this one move the clock instead."""
    deadline = time.perf_counter() + seconds
    while not (found := look()):
        assert time.perf_counter() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.05)
    return found
