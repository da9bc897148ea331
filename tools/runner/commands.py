"""Usage: python tools/run.py COMMAND

  demo [options]        draw a storyboard in a real ComfyUI (--help lists the options)
  bench NAME [options]  run a benchmark from the bench folder
  test [pytest options] run the tests; --long adds the slow ones
  lint                  run ruff, mypy and import-linter

Each command sets up what it needs in .venv and .comfyui, inside this folder.
Set COMFYUI_PATH to use your own ComfyUI; nothing is installed into it.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from . import SetupError, comfyui, typecheck
from .environment import Environment
from .torch_build import torch_index

_NO_TESTS_COLLECTED = 5
_NOT_ON_OLDEST = ("--deselect", "tests/host/test_together.py")  # for time, unless with --long


def main(arguments: Sequence[str]) -> int:
    environment = Environment(Path(__file__).resolve().parents[2])
    try:
        match list(arguments):
            case ["demo", *options]:
                return bench(environment, "storyboard", options)
            case ["bench", name, *options]:
                return bench(environment, name, options)
            case ["test", *options]:
                return test(environment, options)
            case ["lint"]:
                return lint(environment)
        print(__doc__, f"Benchmarks: {', '.join(benchmarks(environment.checkout))}", sep="\n")
        return 0 if list(arguments) in (["-h"], ["--help"]) else 2
    except SetupError as error:
        print(error, file=sys.stderr)
    except subprocess.CalledProcessError:
        print("Set-up failed, as shown above. Run the command again to go on.", file=sys.stderr)
    except KeyboardInterrupt:
        return 130
    return 1


def benchmarks(checkout: Path) -> list[str]:
    """The modules in bench/ that are programs."""
    folder = checkout / "bench"
    return sorted(
        ".".join(file.relative_to(folder).with_suffix("").parts).removesuffix(".__main__")
        for file in folder.rglob("*.py")
        if file.stem == "__main__" or b'__name__ == "__main__"' in file.read_bytes()
    )


def bench(environment: Environment, name: str, options: Sequence[str]) -> int:
    known = benchmarks(environment.checkout)
    if name not in known:
        raise SetupError(f"There is no benchmark '{name}'. Choose from: {', '.join(known)}.")
    host = _set_up(environment, for_tests=False)
    return _run(environment, host, ["-m", f"storybooth.bench.{name}", *options], Path.cwd())


def test(environment: Environment, options: Sequence[str]) -> int:
    host = _set_up(environment, for_tests=True)
    oldest = _pinned(environment, comfyui.OLDEST)
    workers = ["-n", "logical", "--maxprocesses", "4", "--dist", "loadgroup"]
    pytest = ["-m", "pytest", *workers, *options]
    one_thread = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}  # the workers fill the cores
    print(f"Tests on the ComfyUI in {host}", flush=True)
    # By default the files with few tests come last. Those are the slow ones, and would run alone.
    in_order = [*pytest, "--no-loadscope-reorder"]
    first = _run(environment, host, in_order, environment.checkout, **one_thread)
    print(f"Tests in tests/host on ComfyUI {comfyui.OLDEST.version}", flush=True)
    again = [*pytest, "--host-only", *(() if "--long" in options else _NOT_ON_OLDEST)]
    second = _run(environment, oldest, again, environment.checkout, **one_thread)
    return first or (0 if second == _NO_TESTS_COLLECTED else second)


def lint(environment: Environment) -> int:
    host = _set_up(environment, for_tests=True)
    checkout = environment.checkout
    cache = checkout / ".mypy_cache"
    typecheck.stage_sources(checkout, cache / "sources")
    mypy = ["mypy", "--config-file", str(checkout / "pyproject.toml"), "--cache-dir", str(cache)]
    style = _run(environment, host, ["-m", "ruff", "check", "."], checkout)
    types = _run(environment, host, ["-m", *mypy, *typecheck.TARGETS], cache / "sources")
    imports = _run(environment, host, typecheck.LINT_IMPORTS, cache / "sources")
    return style or types or imports


def _set_up(environment: Environment, for_tests: bool) -> Path:
    """Returns the ComfyUI to run on."""
    own = comfyui.users_comfyui()
    environment.create()
    host = own or _pinned(environment, comfyui.CURRENT)
    environment.install(comfyui.requirements_of(host), torch_index(), for_tests)
    return host


def _pinned(environment: Environment, release: comfyui.Release) -> Path:
    return comfyui.pinned_comfyui(release, environment.checkout / ".comfyui", environment.python)


def _run(
    environment: Environment, host: Path, program: Sequence[str], folder: Path, **settings: str
) -> int:
    variables = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PYTHONHOME")}
    variables |= {"COMFYUI_PATH": str(host), **settings}
    # -I keeps the working folder off the path, where our `nodes` would hide ComfyUI's.
    command = [str(environment.python), "-I", "-X", "utf8", *program]
    return subprocess.run(command, cwd=folder, env=variables).returncode
