"""Times `build` with the reader and without it. See docs/benchmarks.md."""

import argparse
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

import courses
from run import Bench, timed

RUNS = 5


def compare(bench: Bench, course: Path, name: str, prepare: Callable[[str], object]) -> None:
    """The two kinds of build take turns. `prepare` gets the name of the next one's output."""

    def build(side: str, *options: str) -> float:
        prepare(side)
        out = str(bench.scratch / side)
        return timed(lambda: bench.run(course, "build", "--no-verify", "--out", out, *options))

    times = [(build("without", "--no-reader"), build("with")) for _ in range(RUNS)]
    bare, whole = (statistics.median(side) for side in zip(*times))
    print(f"| {name} | {whole:.2f} s | {bare:.2f} s | {whole / bare:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of lessonsmith")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), Path(scratch))
        course = bench.generate("bulky", courses.bulky(300))

        def forget(out: str) -> None:
            bench.empty("cache")
            bench.empty(out)

        def reword(_: str) -> None:
            with (max((course / "lessons").iterdir()) / "lesson.md").open("a") as text:
                text.write("One more sentence.\n")

        print("| Build | With the reader | `--no-reader` | Ratio |\n|---|---|---|---|")
        compare(bench, course, "Cold: empty cache, empty output", forget)
        compare(bench, course, "Warm cache, empty output", bench.empty)
        compare(bench, course, "Warm: nothing changed", lambda _: None)
        compare(bench, course, "Warm: one text changed", reword)
        pages = [file for file in (bench.scratch / "with" / "reader").rglob("*") if file.is_file()]
        size = sum(file.stat().st_size for file in pages)
        zips = (bench.scratch / side / "bench.zip" for side in ["with", "without"])
        whole, bare = (each.stat().st_size / 1e6 for each in zips)
        print(f"\nThe reader is {size / 1e6:.1f} MB in {len(pages)} files.")
        print(f"The zip is {whole:.1f} MB, or {bare:.1f} MB without it.")


if __name__ == "__main__":
    main()
