"""Starts the built lesson's programs on loopback, and stops them again."""

import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PLACE = "Łódź, Łódź Voivodeship, Poland"


@contextmanager
def running(command: Sequence[str | Path], env: Mapping[str, str], ready: str) -> Iterator[str]:
    """Runs a program with only `env`. Yields the first group of `ready` once it prints that."""
    with tempfile.NamedTemporaryFile() as log:
        child = subprocess.Popen(command, env=env, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 60
            while not (match := re.search(ready, printed := Path(log.name).read_text())):
                if child.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start:\n{printed}")
                time.sleep(0.05)
            yield match.group(1)
        finally:
            child.terminate()
            try:
                child.wait(timeout=20)
            except subprocess.TimeoutExpired:
                child.kill()
                child.wait()


@dataclass(frozen=True)
class Lesson:
    folder: Path
    binaries: Path

    @property
    def binary(self) -> Path:
        return self.binaries / "weather_mcp"

    @contextmanager
    def upstream(self, delay_ms: int = 0) -> Iterator[str]:
        """The lesson's stand-in for Open-Meteo, as a URL."""
        stand_in = self.binaries / "examples" / "stand_in"
        with running([stand_in, str(delay_ms)], {}, r"WEATHER_API_URL=(\S+)\n") as url:
            yield url

    @contextmanager
    def server(self, upstream: str, **settings: str) -> Iterator[str]:
        """One instance on a free port, as the URL of its endpoint."""
        env = {"WEATHER_API_URL": upstream, **settings}
        with running([self.binary, "--http", "127.0.0.1:0"], env, r"listening on (\S+)\n") as url:
            yield url
