"""Runs `nemo_rail.py` in NeMo's environment, against a judge on loopback that says yes at once."""

import json
import os
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from benchmarks.chat_cases import Sample

_YES = {"choices": [{"index": 0, "message": {"role": "assistant", "content": "yes"}, "finish_reason": "stop"}]}
_STAY_OFFLINE = {"NEMO_GUARDRAILS_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_OFFLINE": "1"}


class _Judge(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # Or the judge would add a delayed acknowledgement to NeMo's time.
    prompts: list[bytes] = []

    def do_POST(self) -> None:
        self.prompts.append(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps(_YES).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args: Any) -> None:
        pass


@contextmanager
def nemo_timer(python: Path) -> Iterator[Callable[[Sample], float]]:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Judge) as judge:
        threading.Thread(target=judge.serve_forever, daemon=True).start()
        # Isolated, so that this folder's modules cannot shadow NeMo's.
        script, url = Path(__file__).with_name("nemo_rail.py"), f"http://127.0.0.1:{judge.server_port}/v1"
        with subprocess.Popen(
            [python, "-I", script, url],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | _STAY_OFFLINE,
        ) as rail:

            def time_check(sample: Sample) -> float:
                assert rail.stdin is not None
                assert rail.stdout is not None
                _Judge.prompts.clear()
                case = {
                    "evidence": sample.evidence,
                    "question": sample.case.history[-1].text,
                    "reply": sample.case.reply,
                }
                print(json.dumps(case), file=rail.stdin, flush=True)
                seconds = float(rail.stdout.readline())
                if len(_Judge.prompts) != 1 or len(_Judge.prompts[0]) < len(sample.evidence):
                    raise RuntimeError("The rail did not ask the judge exactly once, with the evidence.")
                return seconds

            yield time_check
        judge.shutdown()
