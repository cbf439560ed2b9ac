"""An MCP server written with the official Python SDK."""

import argparse
import json
import socket
from collections.abc import Awaitable, Callable
from typing import Literal

import uvicorn
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response


class Address(BaseModel):
    city: str
    country: Literal["no", "se", "dk"]


def ship(to: Address, weight: float = 1e-7, reference: str = "1e3") -> str:
    """Ship a parcel.

    ONLY after the customer confirms.
    """
    return f"{reference}: {weight} kg to {to.city}"


def track_v1(parcel_id: str) -> str:
    return parcel_id


def track_v2(parcel_number: str) -> str:
    return parcel_number


def build(major: int) -> MCPServer[None]:
    server: MCPServer[None] = MCPServer(
        "parcels",
        version=f"{major}.0.0",
        instructions="Track a parcel before you ship another.",
        log_level="WARNING",
    )
    server.add_tool(track_v1 if major == 1 else track_v2, name="track", description="Find a parcel.")
    server.add_tool(ship, meta={"x-cost": 3})
    return server


def serve_http(server: MCPServer[None], options: argparse.Namespace) -> None:
    async def guard(request: Request, proceed: Callable[[Request], Awaitable[Response]]) -> Response:
        if options.token and request.headers.get("authorization") != f"Bearer {options.token}":
            return Response(status_code=401, headers={"WWW-Authenticate": "Bearer"})
        message = json.loads(await request.body() or "{}")
        if options.refuse_initialize and message.get("method") == "initialize":
            error = {"code": -32601, "message": "Method not found"}
            return JSONResponse({"jsonrpc": "2.0", "id": message["id"], "error": error}, status_code=400)
        return await proceed(request)

    app = server.streamable_http_app(json_response=options.json, stateless_http=options.stateless)
    if options.old_transport:
        app = server.sse_app(sse_path="/mcp")
    app.add_middleware(BaseHTTPMiddleware, dispatch=guard)
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning", ssl_certfile=options.certificate)).run([listener])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--major", type=int, default=1, help="version 2 renames a parameter")
    parser.add_argument("--http", action="store_true", help="listen on a free port, and print it")
    parser.add_argument("--json", action="store_true", help="answer with JSON, not events")
    parser.add_argument("--old-transport", action="store_true", help="speak HTTP+SSE")
    parser.add_argument("--stateless", action="store_true")
    parser.add_argument("--refuse-initialize", action="store_true", help="leave only `server/discover`")
    parser.add_argument("--token")
    parser.add_argument("--certificate", help="a PEM file with the key and its chain")
    options = parser.parse_args()
    if options.http:
        serve_http(build(options.major), options)
    else:
        build(options.major).run()


if __name__ == "__main__":
    main()
