"""A server written with the official Python SDK, on both transports."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
import trustme
import yaml
from harness import tools_by_sdk, toolwatch

SERVER = [sys.executable, str(Path(__file__).with_name("parcels_server.py"))]


@contextmanager
def listening(*options: str, scheme: str = "http") -> Iterator[str]:
    with subprocess.Popen([*SERVER, "--http", *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield f"{scheme}://127.0.0.1:{int(server.stdout.readline())}/mcp"
        finally:
            server.kill()


@pytest.fixture(scope="module")
def over_stdio() -> str:
    return toolwatch("snapshot", "--", *SERVER).stdout


def test_stdio_gives_what_the_sdks_client_sees(over_stdio: str) -> None:
    snapshot = yaml.safe_load(over_stdio)
    assert snapshot["serverInfo"] == {"name": "parcels", "version": "1.0.0"}
    assert snapshot["instructions"] == "Track a parcel before you ship another."
    assert [tool["name"] for tool in snapshot["tools"]] == ["ship", "track"]
    assert snapshot["tools"] == tools_by_sdk(SERVER)


@pytest.mark.parametrize("options", ["", "--json", "--stateless", "--refuse-initialize"])
def test_http_gives_the_same_bytes(over_stdio: str, options: str) -> None:
    with listening(*options.split()) as url:
        assert toolwatch("snapshot", "--url", url).stdout == over_stdio


def test_the_old_transport_is_named() -> None:
    with listening("--old-transport") as url:
        assert "old HTTP+SSE transport" in toolwatch("snapshot", "--url", url, status=2).stderr


def test_a_token_opens_the_server_and_is_written_nowhere(over_stdio: str) -> None:
    with listening("--token", "open-sesame") as url:
        assert "401" in toolwatch("snapshot", "--url", url, status=2).stderr
        run = toolwatch("snapshot", "--url", url, "-H", "Authorization: Bearer open-sesame")
    assert (run.stdout, run.stderr) == (over_stdio, "")


def test_https_needs_a_trusted_certificate(over_stdio: str, monkeypatch: pytest.MonkeyPatch) -> None:
    authority = trustme.CA()
    authority.cert_pem.write_to_path("authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path("server.pem")
    with listening("--certificate", "server.pem", scheme="https") as url:
        assert "certificate" in toolwatch("snapshot", "--url", url, status=2).stderr
        monkeypatch.setenv("SSL_CERT_FILE", "authority.pem")
        assert toolwatch("snapshot", "--url", url).stdout == over_stdio


def test_check_catches_an_argument_renamed_in_code() -> None:
    toolwatch("snapshot", "-o", "tools.json", "--", *SERVER)
    check = ["snapshot", "-o", "tools.json", "--check"]
    toolwatch(*check, "--fail-on", "neutral", "--", *SERVER)
    with listening("--major", "2") as url:
        card = toolwatch(*check, "--url", url, status=1).stdout
    assert "track  1.0.0 → 2.0.0" in card
    assert "parameter renamed `parcel_id` → `parcel_number`" in card


def test_a_yaml_1_1_reader_agrees_with_the_json() -> None:
    stored = Path(__file__).parents[1] / "snapshot/fixtures/format-1"
    as_yaml, as_json = (stored.with_suffix(suffix).read_text("utf-8") for suffix in (".yaml", ".json"))
    assert yaml.safe_load(as_yaml) == json.loads(as_json)
