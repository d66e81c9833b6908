"""A whole Roteiro agent. Put your own model in `write_reply`.

pip install httpx2 standardwebhooks
AGENT_SECRET=whsec_... python webhook_agent.py    # Then give the agent the URL http://127.0.0.1:9000
"""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx2
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

WEBHOOK = Webhook(os.environ["AGENT_SECRET"])


def write_reply(turn: dict[str, Any]) -> dict[str, str]:
    """A model's prompt would hold turn["instructions"], ["history"], ["text"] and any ["correction"]."""
    if turn["correction"]:  # The last reply was held, and this says why. With no model to reword it, ask for help.
        return {"type": "handoff", "reason": turn["correction"]}
    if turn["text"] and any(tool["name"] == "faq_lookup" for tool in turn["tools"]):
        found = call(turn, turn["tools_url"] + "/faq_lookup", {"arguments": {"query": turn["text"]}})
        if found["ok"] and found["result"]:
            return {"type": "reply", "text": found["result"][0]["answer"]}
    return {"type": "handoff", "reason": "The knowledge base has no answer to this."}


def call(turn: dict[str, Any], url: str, body: dict[str, Any]) -> Any:
    headers = {"Authorization": f"Bearer {turn['token']}"}
    return httpx2.post(url, json=body, headers=headers, timeout=100).raise_for_status().json()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            turn = WEBHOOK.verify(self.rfile.read(int(self.headers["Content-Length"] or 0)), dict(self.headers))
        except (WebhookVerificationError, ValueError):
            self.acknowledge(401)
            return
        self.acknowledge(202)  # At once: the reply goes by callback, however long it takes to write.
        try:
            reply = write_reply(turn)
        except Exception as error:  # A person is called now, not at the deadline. Only staff see this text.
            reply = {"type": "error", "text": repr(error)}
        print(turn["id"], call(turn, turn["reply_url"], reply)["outcome"], flush=True)

    def acknowledge(self, status: int) -> None:
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()


if __name__ == "__main__":
    server = ThreadingHTTPServer((os.getenv("AGENT_HOST", "127.0.0.1"), int(os.getenv("AGENT_PORT", "9000"))), Handler)
    print(f"Listening on port {server.server_port}", flush=True)
    server.serve_forever()
