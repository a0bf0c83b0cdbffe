"""Times `build` with the reader and without it. See docs/reader.md."""

import argparse
import statistics
import tempfile
from pathlib import Path

import courses
from run import Bench, timed

RUNS = 5


def compare(bench: Bench, course: Path, name: str, emptied: list[str]) -> None:
    """Empties the folders in `emptied` before each build. The two kinds take turns."""

    def build(side: str, *options: str) -> float:
        for folder in emptied:
            bench.empty(side if folder == "out" else folder)
        out = str(bench.scratch / side)
        return timed(lambda: bench.run(course, "build", "--no-verify", "--out", out, *options))

    times = [(build("without", "--no-reader"), build("with")) for _ in range(RUNS)]
    bare, whole = (statistics.median(side) for side in zip(*times))
    print(f"| {name} | {whole:.2f} s | {bare:.2f} s | {whole / bare:.1f}x |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of lessonsmith")
    parser.add_argument("course", type=Path, nargs="?", help="default: 300 generated lessons")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.binary.resolve(), Path(scratch))
        course = args.course or bench.generate("bulky", courses.bulky(300))
        print("| Build | With the reader | `--no-reader` | Ratio |\n|---|---|---|---|")
        compare(bench, course, "Cold: empty cache, empty output", ["cache", "out"])
        compare(bench, course, "Warm cache, empty output", ["out"])
        compare(bench, course, "Warm: nothing changed", [])
        pages = [file for file in (bench.scratch / "with" / "reader").rglob("*") if file.is_file()]
        size = sum(file.stat().st_size for file in pages)
        whole, bare = (next((bench.scratch / side).glob("*.zip")) for side in ["with", "without"])
        print(f"\nThe reader is {size / 1e6:.1f} MB in {len(pages)} files.")
        print(f"The zip is {whole.stat().st_size / 1e6:.1f} MB, or {bare.stat().st_size / 1e6:.1f} MB without it.")


if __name__ == "__main__":
    main()
