"""Two instances, with authorization, behind nginx on the lesson's own configuration."""

import asyncio
import json
import secrets
import shutil
import socket
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mcp import Client
from mcp.client.oauth import BearerAuth

from clients import forecast
from issuer import issuer
from lesson import PLACE, Lesson, running

REVISION = "2026-07-28"
CALLS = 200
UPSTREAM_MS = 200


@dataclass(frozen=True)
class Reply:
    status: int
    instance: str
    body: bytes

    @property
    def content(self) -> Any:
        assert self.status == 200, self
        result = json.loads(self.body)["result"]
        assert not result["isError"], result
        return result["structuredContent"]


def call(address: str, token: str, tool: str, **arguments: str) -> Reply:
    meta = {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"name": tool, "arguments": arguments, "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    headers = {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": REVISION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": tool,
    }
    with closing(HTTPConnection(address, timeout=60)) as connection:
        connection.request("POST", "/mcp", body, headers)
        response = connection.getresponse()
        return Reply(response.status, response.headers["X-Instance"], response.read())


@contextmanager
def nginx(lesson: Lesson, addresses: list[str]) -> Iterator[None]:
    """Only the three addresses and the log level differ from the delivered file."""
    config = (lesson.folder / "deploy" / "nginx.conf").read_text()
    changes = dict(zip(["127.0.0.1:8000", "127.0.0.1:8001", "127.0.0.1:8002"], addresses))
    for old, new in {**changes, "stderr warn": "stderr notice"}.items():
        assert config.count(f"{old};") == 1, f"nginx.conf no longer has {old}"
        config = config.replace(f"{old};", f"{new};")
    with tempfile.TemporaryDirectory() as prefix:
        path = Path(prefix, "nginx.conf")
        path.write_text(config)
        program = shutil.which("nginx")
        assert program, "nginx is not on PATH"
        command = [program, "-p", prefix, "-e", "stderr", "-c", str(path)]
        with running(command, {}, r"(start worker process \d+)"):
            yield


def check_handles(address: str, token: str) -> None:
    found = call(address, token, "find_places", city="Paris")
    texas = found.content["places"][1]
    used = call(address, token, "get_forecast_at", handle=texas["handle"])
    assert found.instance != used.instance, "round robin sent both calls to one instance"
    assert used.content["place"] == texas["name"] == "Paris, Texas, United States"
    print(f"ok: a handle from {found.instance} worked on {used.instance}")


def check_overlap(address: str, token: str) -> None:
    def timed(_: int) -> tuple[Reply, float]:
        began = time.monotonic()
        return call(address, token, "get_forecast", city="Łódź"), time.monotonic() - began

    with ThreadPoolExecutor(CALLS) as pool:
        began = time.monotonic()
        replies = list(pool.map(timed, range(CALLS)))
        elapsed = time.monotonic() - began

    assert all(reply.content["place"] == PLACE for reply, _ in replies)
    shares = Counter(reply.instance for reply, _ in replies)
    assert list(shares.values()) == [CALLS // 2] * 2, shares
    # A forecast is two upstream requests, one after the other.
    one_call = 2 * UPSTREAM_MS / 1000
    assert min(seconds for _, seconds in replies) >= one_call, "the upstream was not slow"
    # Two instances that each took calls in turn would reach an overlap of 2.
    overlap = CALLS * one_call / elapsed
    assert overlap > 10, f"{CALLS} calls took {elapsed:.1f} s"
    print(f"ok: {CALLS} calls in {elapsed:.2f} s, {overlap:.0f} times faster than in turn")


def check(lesson: Lesson) -> None:
    with ExitStack() as stack:
        # Holding the port, without listening, keeps others from taking it before nginx does.
        reserved = stack.enter_context(socket.socket())
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        url = f"http://{address}/mcp"

        settings, token = stack.enter_context(issuer(url))
        settings["WEATHER_HANDLE_KEY"] = secrets.token_hex(32)
        upstream = stack.enter_context(lesson.upstream(UPSTREAM_MS))
        instances = [stack.enter_context(lesson.server(upstream, **settings)) for _ in range(2)]
        stack.enter_context(nginx(lesson, [address, *(urlsplit(i).netloc for i in instances)]))

        assert call(address, "forged", "get_forecast", city="Łódź").status == 401
        check_handles(address, token)
        asyncio.run(forecast(Client(url, auth=BearerAuth(token)), "through nginx with RS256"))
        check_overlap(address, token)
