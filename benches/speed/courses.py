"""Seeded courses to measure on. Their patches come from git."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

Files = dict[str, str]

MANIFEST = '[package]\nname = "editor"\nversion = "0.1.0"\nedition = "2024"\n\n[workspace]\n'
LOCK = 'version = 4\n\n[[package]]\nname = "editor"\nversion = "0.1.0"\n'
VOCABULARY = """buffer cursor line column view screen row span search match status message prompt
document history change offset width height style colour token word render scroll"""
WORDS = VOCABULARY.split()


def write_course(root: Path, steps: Iterator[Files]) -> None:
    """One lesson for each step, which gives the files that it writes."""
    states = root / ".states"
    states.mkdir(parents=True)
    (root / "course.toml").write_text('format = 1\nname = "bench"\ntitle = "Benchmark"\n')

    def git(*args: str) -> bytes:
        return subprocess.run(["git", *args], cwd=states, check=True, capture_output=True).stdout

    git("init", "-q")
    previous = git("write-tree").decode().strip()
    for number, files in enumerate(steps, 1):
        for name, text in files.items():
            (states / name).parent.mkdir(parents=True, exist_ok=True)
            (states / name).write_text(text)
        git("add", "-A")
        tree = git("write-tree").decode().strip()
        lesson = root / "lessons" / f"{number:04}-step-{number}"
        lesson.mkdir(parents=True)
        (lesson / "changes.patch").write_bytes(git("diff", "--binary", previous, tree))
        previous = tree


def function(rng: random.Random, name: str) -> str:
    key, table, item = rng.sample([word for word in WORDS if word != "match"], 3)
    return f"""
/// Gives the {" ".join(rng.choices(WORDS, k=6))}.
pub fn {name}(text: &str) -> String {{
    let mut {table} = std::collections::BTreeMap::new();
    for ({key}, {item}) in text.split_whitespace().enumerate() {{
        {table}.entry({item}.len() % {rng.randint(2, 99)}).or_insert_with(Vec::new).push({key});
    }}
    let parts: Vec<String> = {table}.iter().map(|(a, b)| format!("{{a}}:{{b:?}}")).collect();
    parts.join("{rng.choice(WORDS)} {rng.randint(0, 9999)}")
}}
"""


def light(lessons: int, seed: int = 1) -> Iterator[Files]:
    """A program with no dependencies. Each lesson adds two functions, their calls and a test."""
    rng = random.Random(seed)
    modules: Files = {}
    calls = ""
    for number in range(lessons):
        module = rng.choice(WORDS[:8])
        names = [f"{rng.choice(WORDS)}_{number}_{part}" for part in range(2)]
        added = "".join(function(rng, name) for name in names)
        test = (
            f'\n#[test]\nfn step_{number}() {{\n    assert!({names[0]}("a").contains(":"));\n}}\n'
        )
        modules[module] = modules.get(module, "") + added + test
        calls += "".join(f'    println!("{{}}", {module}::{name}("a b"));\n' for name in names)
        main = "".join(f"mod {name};\n" for name in modules) + f"\nfn main() {{\n{calls}}}\n"
        yield {
            "Cargo.toml": MANIFEST,
            "Cargo.lock": LOCK,
            "src/main.rs": main,
            f"src/{module}.rs": modules[module],
        }


def bulky(lessons: int, seed: int = 2) -> Iterator[Files]:
    """About 165 kB in 20 files for each lesson, which changes over a quarter of it."""
    rng = random.Random(seed)
    files = {
        f"src/{word}/mod.rs" if index % 4 == 0 else f"src/{word}.rs": [
            function(rng, f"{word}_{part}") for part in range(rng.randint(8, 32))
        ]
        for index, word in enumerate(WORDS[:20])
    }
    yield {name: "".join(parts) for name, parts in files.items()}
    for number in range(1, lessons):
        changed = rng.sample(sorted(files), rng.randint(5, 6))
        for name in changed:
            files[name][rng.randrange(len(files[name]))] = function(rng, f"step_{number}")
        yield {name: "".join(files[name]) for name in changed}
