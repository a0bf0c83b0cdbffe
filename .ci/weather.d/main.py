"""Usage: main.py LESSON_FOLDER BINARIES_FOLDER"""

import signal
import sys
from pathlib import Path

import clients
import conformance
import proxy
from lesson import Lesson


def main() -> None:
    # Unwinding is what stops the children.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    lesson = Lesson(Path(sys.argv[1]), Path(sys.argv[2]))
    with lesson.upstream() as upstream, lesson.server(upstream) as url:
        clients.check(lesson, upstream, url)
        conformance.check(url)
    proxy.check(lesson)


if __name__ == "__main__":
    main()
