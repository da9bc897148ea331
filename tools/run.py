"""Runs the demo, a benchmark, the tests or the linters. Needs only Python; sets up the rest."""

import sys

if __name__ == "__main__":
    if sys.version_info < (3, 10):  # noqa: UP036
        sys.exit(f"StoryBooth needs Python 3.10 or newer; this is {sys.version.split()[0]}.")
    from runner.commands import main

    sys.exit(main(sys.argv[1:]))
