"""Far ends for imported tools: a real server on the official SDK, and a scripted one for what that would not say."""

import socket
import threading
from contextlib import contextmanager

from tests.support.peers import Answer

SHOP_KEY = "shop-key-5521"


@contextmanager
def running_shop(*, only_old_protocol=False):
    """Gives its address and the list of orders that it took. It has sessions and answers in streams of events."""
    import uvicorn
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
    from pydantic import BaseModel
    from starlette.responses import PlainTextResponse

    shop, orders = MCPServer("shop", log_level="WARNING"), []

    class Price(BaseModel):
        item: str
        price: str

    class Line(BaseModel):
        item: str
        quantity: int

    @shop.tool(title="Price of an item", annotations=ToolAnnotations(read_only_hint=True))
    def price_of(item: str) -> Price:
        """Gives today's price of an item in the hotel's shop."""
        if item != "toalha":
            raise ToolError(f"We do not sell {item}.")
        return Price(item=item, price="R$ 37,50")

    @shop.tool()
    def place_order(lines: list[Line]) -> str:
        """Orders items to the guest's room."""
        orders.append([line.model_dump() for line in lines])
        return "Ordered."

    inner = shop.streamable_http_app()

    async def app(scope, receive, send):
        headers = dict(scope.get("headers", []))
        if scope["type"] == "http" and headers.get(b"authorization") != f"Bearer {SHOP_KEY}".encode():
            await PlainTextResponse("Who are you?", 401)(scope, receive, send)
        elif only_old_protocol and headers.get(b"mcp-protocol-version", b"") > b"2026":
            await PlainTextResponse("Unsupported protocol version", 400)(scope, receive, send)
        else:
            await inner(scope, receive, send)

    server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield url, orders
        finally:
            server.should_exit = True
            thread.join()


def speaking_mcp(answers):
    """A step for a `Peer`. `answers` has, by method, a result, a step, or a function of the parameters giving one."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": {"name": "s", "version": "1"}}

    def step(request):
        message = request.json
        if "id" not in message:
            return Answer(202)
        answer = {"initialize": hello, **answers}.get(message["method"])
        answer = answer(message.get("params", {})) if callable(answer) else answer
        if answer is None:
            return Answer(200, {"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32601, "message": "No."}})
        if isinstance(answer, dict):
            return Answer(200, {"jsonrpc": "2.0", "id": message["id"], "result": answer})
        return answer

    return step


def listed(name, *, description="Does it.", read_only=False, **properties):
    schema = {"type": "object", "properties": properties}
    return {"name": name, "description": description, "inputSchema": schema, "annotations": {"readOnlyHint": read_only}}
