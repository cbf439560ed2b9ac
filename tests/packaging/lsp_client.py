"""Just enough of an editor to see a language server work."""

import json
import subprocess
import threading
from pathlib import Path
from typing import IO, Any

# Only turns a hang into a failure.
PATIENCE_SECONDS = 120


def send(stream: IO[bytes], **message: Any) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes], key: str, value: object) -> Any:
    """The next message that has this value at this key."""
    while header := stream.readline():
        stream.readline()
        message = json.loads(stream.read(int(header.split(b":")[1])))
        if message.get(key) == value:
            return message
    raise EOFError(f"the server ended before a message with {key} = {value}")


def diagnostics(binary: Path, file: Path) -> Any:
    """Opens the file, and shuts the server down again."""
    with subprocess.Popen(
        [binary, "lsp"], cwd=file.parent, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        watchdog = threading.Timer(PATIENCE_SECONDS, server.kill)
        watchdog.daemon = True
        watchdog.start()
        assert server.stdin
        assert server.stdout
        send(server.stdin, id="start", method="initialize", params={"capabilities": {}})
        receive(server.stdout, "id", "start")
        send(server.stdin, method="initialized", params={})
        document = {"uri": file.as_uri(), "languageId": "yaml", "version": 1, "text": file.read_text()}
        send(server.stdin, method="textDocument/didOpen", params={"textDocument": document})
        published = receive(server.stdout, "method", "textDocument/publishDiagnostics")
        send(server.stdin, id="stop", method="shutdown")
        receive(server.stdout, "id", "stop")
        send(server.stdin, method="exit")
        assert server.wait() == 0
        watchdog.cancel()
    return published["params"]["diagnostics"]
