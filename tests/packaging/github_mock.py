"""The part of GitHub's REST API that keeps the comments of pull request 7, on the loopback interface."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qs, urlsplit

TOKEN = "ghs_open-sesame"
ISSUES = "/repos/shop/parcels/issues"
BOT = {"login": "github-actions[bot]", "type": "Bot"}


@dataclass
class GitHub:
    url: str = ""
    # Whose token TOKEN is.
    user: dict[str, str] = field(default_factory=BOT.copy)
    can_write: bool = True
    comments: list[dict[str, Any]] = field(default_factory=list)

    def add(self, body: str, user: dict[str, str]) -> None:
        self.comments.append({"id": 3_000_000_000 + len(self.comments), "body": body, "user": user})

    def answer(self, verb: str, target: str, body: str) -> tuple[int, Any]:
        url = urlsplit(target)
        if (verb, url.path) == ("GET", "/user"):
            return (403, {}) if self.user == BOT else (200, self.user)
        if (verb, url.path) == ("GET", f"{ISSUES}/7/comments"):
            size, page = (int(parse_qs(url.query)[name][0]) for name in ("per_page", "page"))
            return 200, self.comments[(page - 1) * size : page * size]
        if not self.can_write:
            return 403, {}
        if len(body) > 65_536:
            return 422, {}
        if (verb, url.path) == ("POST", f"{ISSUES}/7/comments"):
            self.add(body, self.user)
            return 201, self.comments[-1]
        for comment in self.comments:
            if (verb, url.path) == ("PATCH", f"{ISSUES}/comments/{comment['id']}"):
                comment["body"] = body
                return 200, comment
        return 404, {}


@contextmanager
def serving() -> Iterator[GitHub]:
    github = GitHub()

    class Handler(BaseHTTPRequestHandler):
        def respond(self) -> None:
            sent = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
            answer: object
            status, answer = 401, {}
            if self.headers["Authorization"] == f"Bearer {TOKEN}":
                status, answer = github.answer(self.command, self.path, sent.get("body", ""))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_GET = do_PATCH = do_POST = respond

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        github.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield github
        server.shutdown()
