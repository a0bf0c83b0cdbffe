#!/usr/bin/env python3
"""Measures both courses' final servers beside equivalents on the official Python SDK.

Every server is driven over stdio by the same small client, one call at a time. Rust and
Python take turns, and each figure is the median of the rounds. Start-up runs from spawning
to the first reply; memory is the peak resident set. Needs Linux, cargo and Python 3.11.
Builds, and the servers' stderr.log, are kept in ~/.cache/lessonsmith-bench/servers.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "lessonsmith-bench/servers")
META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
WARM_UP_CALLS = 50


@dataclass(frozen=True)
class Workload:
    folder: Path
    env: dict[str, str]
    tool: str
    arguments: dict[str, str]


class Figures(NamedTuple):
    start_ms: float
    calls_per_second: float
    peak_mib: float


def build(archive: Path, name: str, targets: list[str]) -> tuple[Path, Path]:
    """Builds an archive's last lesson in release mode. Gives its folder and its binaries'."""
    unpacked, target = CACHE / name / "course", CACHE / name / "target"
    shutil.rmtree(unpacked, ignore_errors=True)
    # Extracted files are dated now, so cargo cannot take an earlier build for this one.
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(unpacked)
    lesson = max(unpacked.glob("*/lesson-*"))
    env = os.environ | {"CARGO_TARGET_DIR": str(target), "CARGO_BUILD_BUILD_DIR": str(target)}
    command = ["cargo", "build", "--quiet", "--release", "--locked", *targets]
    subprocess.run(command, cwd=lesson, env=env, check=True)
    return lesson, target / "release"


def python_with_sdk() -> Path:
    python = CACHE / "venv/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
    install = ["-m", "pip", "install", "--quiet", "-r", str(HERE / "requirements.txt")]
    subprocess.run([python, *install], check=True)
    return python


@contextmanager
def child(
    command: Sequence[Path], folder: Path, env: dict[str, str]
) -> Iterator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    # A file, because a server that logs each call would otherwise wait for the terminal.
    with (
        open(CACHE / "stderr.log", "ab") as log,
        subprocess.Popen(
            command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=log
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def ask(server: subprocess.Popen[bytes], number: int, method: str, params: str) -> bytes:
    assert server.stdin and server.stdout
    line = f'{{"jsonrpc":"2.0","id":{number},"method":"{method}","params":{params}}}\n'
    server.stdin.write(line.encode())
    server.stdin.flush()
    return server.stdout.readline()


def measure(command: Sequence[Path], work: Workload, calls: int) -> tuple[Figures, Any]:
    """One round's figures, and the answer that every call in it gave."""
    params = json.dumps({"name": work.tool, "arguments": work.arguments, "_meta": META})
    # Ends the run if a server hangs.
    signal.alarm(600)
    began = time.perf_counter()
    with child(command, work.folder, work.env) as server:
        discovery = ask(server, 0, "server/discover", json.dumps({"_meta": META}))
        start_ms = (time.perf_counter() - began) * 1000
        for number in range(WARM_UP_CALLS):
            ask(server, number + 1, "tools/call", params)
        numbers = range(WARM_UP_CALLS + 1, WARM_UP_CALLS + 1 + calls)
        began = time.perf_counter()
        replies = [ask(server, number, "tools/call", params) for number in numbers]
        rate = calls / (time.perf_counter() - began)
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{server.pid}/status").read_text())

    # Checked afterwards, so that the client's parsing is not charged to the server.
    assert peak and "result" in json.loads(discovery), discovery
    answers = [json.loads(reply).get("result", {}).get("structuredContent") for reply in replies]
    for answer, reply in zip(answers, replies, strict=True):
        assert answer and answer == answers[0], reply
    return Figures(start_ms, rate, int(peak[1]) / 1024), answers[0]


def gist(answer: Any) -> Any:
    """A forecast whole; of a search, the documents in order, however their excerpts are cut."""
    return [hit["id"] for hit in answer["hits"]] if "hits" in answer else answer


def compare(
    title: str, rust: list[Path], python: list[Path], work: Workload, rounds: int, calls: int
) -> None:
    ours, theirs = [], []
    for _ in range(rounds):
        figures, answer = measure(rust, work, calls)
        ours.append(figures)
        figures, expected = measure(python, work, calls)
        theirs.append(figures)
        assert gist(answer) == gist(expected), f"the servers disagree:\n{answer}\n{expected}"
    a, b = (Figures(*map(median, zip(*runs, strict=True))) for runs in (ours, theirs))
    for name, row in ((title, a), ("the same on the Python SDK", b)):
        print(f"| {name} | {row.start_ms:.1f} | {row.calls_per_second:.0f} | {row.peak_mib:.1f} |")
    gains = (
        b.start_ms / a.start_ms,
        a.calls_per_second / b.calls_per_second,
        b.peak_mib / a.peak_mib,
    )
    print("| Rust's advantage | " + " | ".join(f"{gain:.1f}x" for gain in gains) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("main_zip", type=Path, help="dist/mcp-server.zip")
    parser.add_argument("weather_zip", type=Path, help="examples/weather/dist/weather.zip")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--calls", type=int, default=2000, help="timed calls in each round")
    options = parser.parse_args()
    if min(options.rounds, options.calls) < 1:
        parser.error("--rounds and --calls must be at least 1")
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("a server stopped answering"))

    corpus, corpus_bin = build(options.main_zip, "main", ["--bin", "server"])
    weather, weather_bin = build(options.weather_zip, "weather", ["--bins", "--example=stand_in"])
    python = python_with_sdk()
    (CACHE / "stderr.log").unlink(missing_ok=True)
    size = options.rounds, options.calls

    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}; {size[0]} x {size[1]} calls\n")
    print("| Server | Start-up, ms | Calls/s | Peak memory, MiB |\n|---|--:|--:|--:|")
    work = Workload(corpus, {"MCP_CALLS_PER_SECOND": "1000000"}, "search", {"query": "tool"})
    equivalent = [python, HERE / "python_corpus.py"]
    compare(f"main course, {corpus.name}", [corpus_bin / "server"], equivalent, work, *size)

    with child([weather_bin / "examples/stand_in"], weather, {}) as stand_in:
        assert stand_in.stdout
        url = stand_in.stdout.readline().decode().strip().removeprefix("export WEATHER_API_URL=")
        assert url.startswith("http://127.0.0.1:"), url
        work = Workload(weather, {"WEATHER_API_URL": url}, "get_forecast", {"city": "Łódź"})
        equivalent = [python, HERE / "python_weather.py"]
        compare(f"weather, {weather.name}", [weather_bin / "weather_mcp"], equivalent, work, *size)


if __name__ == "__main__":
    main()
