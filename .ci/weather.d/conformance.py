"""The official conformance suite's scenarios that need no fixture tools."""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

SHARED = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"]
SCENARIOS = {
    "2026-07-28": [
        *SHARED,
        "caching",
        "sep-2164-resource-not-found",
        "server-stateless",
        "http-header-validation",
    ],
    "2025-11-25": [*SHARED, "server-initialize", "ping"],
}

# These checks of server-stateless call fixture tools. The suite reports them as
# failures marked "untestable" on a server that has none.
NEED_FIXTURES = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
}


def run(url: str, revision: str, scenario: str) -> None:
    with tempfile.TemporaryDirectory() as out:
        command = ["node_modules/.bin/conformance", "server", "--url", url, "--output-dir", out]
        command += ["--spec-version", revision, "--scenario", scenario]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        reports = list(Path(out).glob("*/checks.json"))
        assert len(reports) == 1, done.stdout + done.stderr
        checks = json.loads(reports[0].read_text())

    counts: Counter[str] = Counter()
    for entry in checks:
        if entry["id"] in NEED_FIXTURES and entry.get("details", {}).get("untestable"):
            counts["need fixtures"] += 1
        else:
            assert entry["status"] in ("SUCCESS", "SKIPPED", "INFO"), entry
            counts[entry["status"].lower()] += 1
    assert counts["success"], checks
    assert done.returncode == 0 or counts["need fixtures"], done.stdout + done.stderr
    summary = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    print(f"ok: conformance {revision} {scenario}: {summary}")


def check(url: str) -> None:
    for revision, scenarios in SCENARIOS.items():
        for scenario in scenarios:
            run(url, revision, scenario)
