"""Carries one early edit through a long history, with `git rebase` and with lessonsmith.

    cargo build --release && python3 benches/carry/run.py

The edit adds two lines near the top of the file that changes most, so nearly every later patch has
to be written again. Git is timed on `rebase` alone; lessonsmith on `edit` and `save` together.
"""

import argparse
import os
import random
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORDS = ["token", "node", "type", "scope", "value", "name", "next", "kind", "offset", "label"]
# No one's settings, and no clean-up in the background of a timed command.
ENVIRONMENT = os.environ | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_PARAMETERS": "'user.name=bench' 'user.email=' 'gc.auto=0' 'maintenance.auto=false'",
}


def run(folder: Path, *words: str | Path) -> str:
    done = subprocess.run(
        words, check=False, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(map(str, words))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def timed(folder: Path, *words: str | Path) -> float:
    start = time.perf_counter()
    run(folder, *words)
    return time.perf_counter() - start


def statement(rng: random.Random) -> str:
    target, call, argument = rng.sample(WORDS, 3)
    return f"    {target} = {call}_{rng.randrange(999)}({argument}, {rng.randrange(9999)});\n"


def generate(repository: Path, commits: int) -> None:
    """A small compiler's shape: each commit adds to three of eight files, mostly the same ones."""
    rng = random.Random(1)
    files = {f"{word}.c": ['#include "all.h"\n', "\n", "\n"] for word in WORDS[:8]}
    repository.mkdir()
    run(repository, "git", "init", "-q")
    for number in range(commits):
        for name in rng.choices(list(files), weights=[16, 8, 4, 2, 1, 1, 1, 1], k=3):
            lines = files[name]
            at = rng.choice([at + 1 for at, line in enumerate(lines) if at > 1 and line == "\n"])
            body = [statement(rng) for _ in range(rng.randint(2, 10))]
            lines[at:at] = [f"void step_{number}_{at}(void) {{\n", *body, "}\n", "\n"]
            statements = [at for at, line in enumerate(lines) if line.startswith(" ")]
            lines[rng.choice(statements)] = statement(rng)
            (repository / name).write_text("".join(lines))
        run(repository, "git", "add", "-A")
        run(repository, "git", "commit", "-qm", f"Step {number + 1}")


def change(path: Path) -> None:
    first, _, rest = path.read_bytes().partition(b"\n")
    path.write_bytes(first + b"\n\n// An early fix.\n" + rest)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/lessonsmith")
    parser.add_argument("--lessons", type=int, default=300, help="how many to carry it through")
    parser.add_argument("--repo", type=Path, help="a real history in place of the generated one")
    parser.add_argument("--edit", type=int, default=10, help="the lesson to change")
    parser.add_argument("--runs", type=int, default=7)
    arguments = parser.parse_args()
    tool = arguments.binary.resolve()
    with tempfile.TemporaryDirectory() as temporary:
        top = Path(temporary)
        source = arguments.repo.resolve() if arguments.repo else top / "generated"
        if not arguments.repo:
            generate(source, arguments.edit + arguments.lessons)
        course, theirs, ours = top / "course", top / "theirs", top / "ours"
        run(top, tool, "import", "-C", course, "--git", source)
        run(course, tool, "export", "--git", theirs)
        tags = run(theirs, "git", "tag", "--sort=version:refname").split()
        tag = tags[arguments.edit - 1]
        present = run(theirs, "git", "ls-tree", "-r", "--name-only", tag).splitlines()
        touches = Counter(run(theirs, "git", "log", "--format=", "--name-only").splitlines())
        name = max(present, key=lambda name: touches[name])
        run(theirs, "git", "checkout", "-q", tag)
        change(theirs / name)
        run(theirs, "git", "commit", "-qa", "--amend", "--no-edit")
        run(theirs, "git", "tag", "edited")

        rebases, edits, saves = [], [], []
        for number in range(arguments.runs):
            if number > 0:
                run(course, tool, "undo")
            run(theirs, "git", "checkout", "-q", "--detach", tags[-1])
            rebases.append(timed(theirs, "git", "rebase", "-q", "--onto", "edited", tag))
            edits.append(timed(course, tool, "edit", tag))
            change(course / "work" / name)
            saves.append(timed(course, tool, "save"))

        run(course, tool, "export", "--git", ours)
        if run(ours, "git", "log", "--format=%T") != run(theirs, "git", "log", "--format=%T"):
            raise SystemExit("the two results differ")
    rebase, edit, save = map(statistics.median, (rebases, edits, saves))
    print(f"Lesson {arguments.edit} of {len(tags)}: {name}, which {touches[name]} lessons change")
    print(f"The trees are the same. Medians of {arguments.runs} runs:")
    print(f"  git rebase          {rebase * 1000:6.0f} ms")
    print(f"  lessonsmith save    {save * 1000:6.0f} ms  {rebase / save:.1f}x")
    print(f"  edit and save       {(edit + save) * 1000:6.0f} ms  {rebase / (edit + save):.1f}x")


if __name__ == "__main__":
    main()
