import hashlib
import io
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

import storybooth
from storybooth.tools.runner import SetupError, comfyui, commands, typecheck
from storybooth.tools.runner.environment import Environment
from storybooth.tools.runner.torch_build import index_for

CHECKOUT = Path(storybooth.__file__).resolve().parent


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def archive_of(path, *names):
    with tarfile.open(path, "w:gz") as tar:
        for name in names:
            member = tarfile.TarInfo(f"package-1/{name}")
            member.size = 1
            tar.addfile(member, io.BytesIO(b"1"))
    return path, hashlib.sha256(path.read_bytes()).hexdigest()


def test_only_comfyui_is_unpacked(tmp_path):
    archive = archive_of(tmp_path / "a.tgz", "setup.py", "vendor/ComfyUI/comfy/sd.py")
    comfyui.unpack(*archive, tmp_path / "out")
    assert list(tmp_path.rglob("*.py")) == [tmp_path / "out/comfy/sd.py"]


def test_a_changed_archive_or_a_stray_path_is_refused(tmp_path):
    archive, sha256 = archive_of(tmp_path / "a.tgz", "vendor/ComfyUI/../stray.py")
    with pytest.raises(SetupError, match="checksum"):
        comfyui.unpack(archive, "0" * 64, tmp_path / "out")
    with pytest.raises(SetupError, match="outside"):
        comfyui.unpack(archive, sha256, tmp_path / "out")
    assert not list(tmp_path.rglob("*.py"))


def test_an_interrupted_download_starts_afresh(tmp_path, monkeypatch):
    archive, sha256 = archive_of(tmp_path / "a.tgz", "vendor/ComfyUI/main.py")
    monkeypatch.setattr(comfyui, "_download", lambda *_: archive)
    write(tmp_path, {"store/1.partial/ComfyUI/cut_off.py": ""})
    root = comfyui.pinned_comfyui(comfyui.Release("1", "1", sha256), tmp_path / "store", None)
    assert list((tmp_path / "store").rglob("*.py")) == [root / "main.py"]


def test_a_wrong_comfyui_path_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("COMFYUI_PATH", str(tmp_path))
    with pytest.raises(SetupError, match=r"holds ComfyUI's main\.py"):
        comfyui.users_comfyui()


@pytest.mark.parametrize(
    ("platform", "cards", "rocm", "build"),
    [
        ("win32", "581.29, 8.9", False, "cu130"),
        ("win32", "581.29, 6.1", False, "cu126"),
        ("win32", "572.16, 12.0", False, "cu128"),
        ("win32", "", False, ""),
        ("linux", "580.65.06, 9.0\n580.65.06, 9.0", False, ""),
        ("linux", "550.54.14, 8.6", False, "cu126"),
        ("linux", "", True, "rocm7.2"),
        ("darwin", "", False, ""),
    ],
)
def test_torch_is_built_for_the_card(platform, cards, rocm, build):
    assert index_for(platform, cards, rocm).rpartition("/")[2] == build


def test_someone_elses_environment_is_left_alone(tmp_path):
    write(tmp_path, {".venv/pyvenv.cfg": "mine"})
    with pytest.raises(SetupError, match="left alone"):
        Environment(tmp_path).create()
    assert [file.read_text() for file in (tmp_path / ".venv").iterdir()] == ["mine"]


@pytest.fixture
def environment(tmp_path):
    write(tmp_path, {".venv/storybooth.json": "", "pyproject.toml": "", "requirements.txt": ""})
    return Environment(tmp_path)


@pytest.fixture
def pip_calls(monkeypatch):
    calls = []
    monkeypatch.setattr(Environment, "_pip", lambda _, *arguments: calls.append(arguments))
    monkeypatch.setattr(Environment, "_compile", lambda _: None)  # this folder has no Python
    return calls


def test_packages_are_installed_only_when_something_changed(environment, pip_calls):
    for for_tests in (False, False, True, False, True):
        environment.install("torch", "", for_tests)
    (environment.checkout / "requirements.txt").write_text("fonttools")
    environment.install("torch", "", False)
    assert [call[-1] for call in pip_calls] == [".", ".[test]", "."]


def test_another_card_gets_another_torch(environment, pip_calls):
    environment.install("torch", "", False)
    environment.install("torch", "cuda", False)
    assert [call[:2] for call in pip_calls[1:3]] == [
        ("uninstall", "--yes"),
        ("install", "--index-url"),
    ]


def test_an_interrupted_install_is_repeated(environment, pip_calls, monkeypatch):
    packages = environment.folder / "lib/python3.11/site-packages"

    def cut_off(*_):
        write(packages, {"whole-1.dist-info/INSTALLER": "", "half-1.dist-info/METADATA": ""})
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Environment, "_pip", cut_off)
        environment.install("torch", "", False)
    environment.install("torch", "", False)
    assert len(pip_calls) == 1
    assert [entry.name for entry in packages.iterdir()] == ["whole-1.dist-info"]


def test_an_unknown_benchmark_is_named_before_any_set_up(capsys):
    assert commands.main(["bench", "sped"]) == 1
    assert "no benchmark 'sped'" in capsys.readouterr().err


def test_mypy_sees_errors_between_packages_and_in_the_tools(tmp_path):
    checkout = tmp_path / "ComfyUI-StoryBooth"
    sources = {
        "__init__.py": "",
        "planner/__init__.py": "count: int = 1",
        "nodes/__init__.py": "from ..planner import count\ntext: str = count",
        "tools/run.py": "from runner import count\ntext: str = count",
        "tools/runner/__init__.py": "count: int = 1",
    }
    write(checkout, sources)
    typecheck.stage_sources(checkout, tmp_path / "stage")
    mypy = [sys.executable, "-I", "-m", "mypy", "--config-file", CHECKOUT / "pyproject.toml"]
    result = subprocess.run(
        [*mypy, *typecheck.TARGETS], cwd=tmp_path / "stage", capture_output=True, text=True
    )
    assert result.stdout.count("Incompatible types in assignment") == 2


@pytest.mark.parametrize(
    ("folder", "imported"),
    [
        ("story", "storybooth.attention"),
        ("attention", "storybooth.story"),
        ("attention", "storybooth.planner"),
        ("attention", "comfy"),
        ("planner", "storybooth.book"),
        ("planner/script", "storybooth.planner.director"),
        ("planner/importers", "storybooth.planner.director"),
        ("planner/prompts", "storybooth.planner.script"),
        ("planner/llm", "storybooth.planner.wishes"),
        ("book", "folder_paths"),
        ("demo", "storybooth.sampling"),
        ("demo", "storybooth.bench"),
        ("nodes", "storybooth.bench"),
        (".", "storybooth.bench.host"),
    ],
)
def test_an_import_in_the_wrong_direction_fails_the_lint(tmp_path, folder, imported):
    typecheck.stage_sources(CHECKOUT, tmp_path)
    file = tmp_path / "storybooth" / folder / "__init__.py"
    file.parent.mkdir(exist_ok=True)
    with file.open("a") as source:
        source.write(f"\nimport {imported}\n")
    command = [sys.executable, "-I", "-X", "utf8", *typecheck.LINT_IMPORTS]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    importer = ".".join(file.parent.relative_to(tmp_path).parts)
    assert result.returncode == 1
    assert f"{importer} -> {imported} (l." in " ".join(result.stdout.split())


def test_the_wheel_holds_every_package_and_its_data(tmp_path):
    source = tmp_path / "source"
    made = ("__pycache__", "*.egg-info", "build", "dist", "output", "venv")
    shutil.copytree(CHECKOUT, source, ignore=shutil.ignore_patterns(".*", *made))
    folders = [marker.parent for marker in source.glob("*/__init__.py")]
    wanted = {
        file.relative_to(source).as_posix()
        for folder in (*folders, source / "web", source / "workflows")
        for file in folder.rglob("*")
        if file.is_file()
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-I", "-c", build], cwd=source, check=True)
    (wheel,) = source.glob("dist/*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    shipped = {name.removeprefix("storybooth/") for name in names if ".dist-info/" not in name}
    assert shipped == wanted | {"__init__.py"}
