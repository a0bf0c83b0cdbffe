#!/usr/bin/env python3
"""Times lessonsmith beside the loops and the script that it replaces. See docs/benchmarks.md."""

import argparse
import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import courses

REPOSITORY = Path(__file__).resolve().parents[2]

PACKAGING_SCRIPT = """
set -e
mkdir -p "$2/state" "$2/bench"
cd "$2/state"
for lesson in "$1"/lessons/*/; do
    git apply "$lesson/changes.patch"
    cp -r . "../bench/$(basename "$lesson")"
done
cd ..
zip -qr bench.zip bench
"""


@dataclass
class Bench:
    binary: Path
    scratch: Path

    def run(self, course: Path, *args: str) -> str:
        env = {**os.environ, "LESSONSMITH_CACHE_DIR": str(self.scratch / "cache")}
        command = [str(self.binary), "-C", str(course), *args]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return done.stderr

    def empty(self, name: str) -> Path:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.scratch / name

    def generate(self, name: str, steps: Any) -> Path:
        courses.write_course(self.empty(name), steps)
        return self.scratch / name


def timed(work: Callable[[], object]) -> float:
    os.sync()
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def row(name: str, ours: float, baseline: str = "", theirs: float = 0.0) -> None:
    ratio = f"{theirs:.2f} s | {theirs / ours:.1f}x" if baseline else " | "
    print(f"| {name} | {ours:.3f} s | {baseline} | {ratio} |", flush=True)


def loop(out: Path, shared: Path | None) -> None:
    """Runs every folder's checks in turn: in its own target folder, or in a shared one."""
    env = {
        name: value for name, value in os.environ.items() if not name.startswith("CARGO_PROFILE")
    }
    env.pop("CARGO_TARGET_DIR", None)
    if shared:
        env |= {"CARGO_TARGET_DIR": str(shared), "CARGO_BUILD_BUILD_DIR": str(shared)}
    for lesson in json.loads((out / "series.json").read_text())["lessons"]:
        for unit in filter(None, [lesson, lesson["exercise"]]):
            folder = out / unit["folder"]
            for name in unit["files"] if shared else []:
                (
                    folder / name
                ).touch()  # or cargo would take the last lesson's build for this one's
            for check in (check for check in unit["checks"] if not check["skip"]):
                stdin = (folder / check["stdin"]).read_bytes() if check["stdin"] else b""
                words = shlex.split(check["run"])
                done = subprocess.run(
                    words,
                    cwd=folder,
                    env=env | check["env"],
                    input=stdin,
                    capture_output=True,
                    check=False,
                )
                if (done.returncode != 0) != (check["fails"] is not None):
                    raise SystemExit(f"{folder}: {check['run']}\n{done.stderr.decode()}")
                if done.returncode != 0:
                    break


def verification(bench: Bench, name: str, course: Path, plain: bool) -> None:
    def folders() -> Path:
        out = bench.empty("folders")
        bench.run(course, "build", "--no-verify", "--no-reader", "--out", str(out))
        return out

    bench.empty("cache")
    cold = timed(lambda: bench.run(course, "verify"))
    out, shared = folders(), bench.empty("shared")
    row(f"{name}: cold `verify`", cold, "tuned loop", timed(lambda: loop(out, shared)))
    warm = timed(lambda: loop(out, shared))

    def build() -> None:
        if "Checking" in bench.run(course, "build"):
            raise SystemExit("a check ran although no code had changed")

    def reword() -> float:
        with (last / "lesson.md").open("a") as text:
            text.write("\nOne more sentence.\n")
        return timed(build)

    last = max((course / "lessons").iterdir())
    build()
    unchanged = statistics.median(timed(build) for _ in range(5))
    row(f"{name}: `build`, nothing changed", unchanged, "tuned loop, warm", warm)
    reworded = statistics.median(reword() for _ in range(5))
    row(f"{name}: `build`, one text changed", reworded, "tuned loop, warm", warm)

    bench.run(course, "edit", last.name)
    with min((course / "work" / "src").rglob("*.rs")).open("a") as source:
        source.write("\n// Changed.\n")
    bench.run(course, "save")
    row(f"{name}: `build`, last lesson edited", timed(lambda: bench.run(course, "build")))
    if plain:
        # As a learner might have it: unzipped below some other workspace.
        workspace = bench.empty("workspace")
        subprocess.run(["unzip", "-q", *folders().glob("*.zip"), "-d", workspace], check=True)
        [out] = workspace.iterdir()
        if "[workspace]" in min(out.glob("*/Cargo.toml")).read_text():
            (workspace / "Cargo.toml").write_text("[workspace]\n")
        row(f"{name}: cold `verify`", cold, "plain loop", timed(lambda: loop(out, None)))


def packaging(bench: Bench) -> None:
    course = bench.generate("bulky", courses.bulky(300))
    build = ["build", "--no-verify", "--no-reader", "--out"]

    def ours(course: Path) -> float:
        out = bench.empty("ours")
        return timed(lambda: bench.run(course, *build, str(out)))

    def theirs() -> float:
        command = ["sh", "-c", PACKAGING_SCRIPT, "sh", str(course), str(bench.empty("theirs"))]
        return timed(lambda: subprocess.run(command, check=True))

    times = [(ours(course), theirs()) for _ in range(5)]
    small, script = (statistics.median(side) for side in zip(*times))
    row("300 lessons: packaging", small, "git, cp and zip", script)

    # The same files under the same names, so that only the compression differs.
    unpacked, zipped = bench.empty("unpacked"), bench.scratch / "ours" / "bench.zip"
    subprocess.run(["unzip", "-q", str(zipped), "-d", str(unpacked)], check=True)
    subprocess.run(["zip", "-qr", "same.zip", "bench"], cwd=unpacked, check=True)
    size = sum(file.stat().st_size for file in (unpacked / "bench").rglob("*") if file.is_file())
    relative = zipped.stat().st_size / (unpacked / "same.zip").stat().st_size

    large = bench.generate("bulky-10", courses.bulky(3000))
    row("3000 lessons: packaging", statistics.median(ours(large) for _ in range(3)))
    print(
        f"\n300 lessons are {size / 1e6:.0f} MB; the zip is {relative:.2f} times `zip -r`'s size."
    )
    for name, each in [("300", course), ("3000", large)]:
        command = [str(bench.binary), "-C", str(each), *build, str(bench.empty("ours"))]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        print(f"{name} lessons: {os.wait4(child.pid, 0)[2].ru_maxrss // 1024} MiB at the peak.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of lessonsmith")
    parser.add_argument("what", nargs="+", help="shipped, light, packaging, or a course's folder")
    parser.add_argument("--no-plain", action="store_true", help="leave out the slow plain loop")
    args = parser.parse_args()
    print("| Work | lessonsmith | Baseline | Its time | Ratio |\n|---|---|---|---|---|")
    for what in args.what:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(args.binary.resolve(), Path(scratch))
            if what == "packaging":
                packaging(bench)
            elif what == "light":
                course = bench.generate("light", courses.light(48))
                verification(bench, "48 light lessons", course, not args.no_plain)
            else:
                source = REPOSITORY if what == "shipped" else Path(what)
                skipped = shutil.ignore_patterns(".git", "target", "dist", "work", ".lessonsmith")
                course = shutil.copytree(source, bench.empty("course"), ignore=skipped)
                verification(bench, Path(what).name, course, not args.no_plain)


if __name__ == "__main__":
    main()
