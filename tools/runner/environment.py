"""The checkout's own Python environment, .venv. No other environment is ever changed."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import SetupError

_TORCH = ("torch", "torchvision", "torchaudio")


@dataclass(frozen=True)
class Environment:
    checkout: Path

    @property
    def folder(self) -> Path:
        return self.checkout / ".venv"

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def _record(self) -> Path:
        """Says what is installed. That it exists marks the folder as ours to clear."""
        return self.folder / "storybooth.json"

    def create(self) -> None:
        """Makes the environment, or remakes one that is half made or has lost its Python."""
        if not self._record.exists():
            if self.folder.exists() and any(self.folder.iterdir()):
                raise SetupError(
                    f"{self.folder} was not made by this command, so it is left alone. "
                    "Rename or delete it, then try again."
                )
            self.folder.mkdir(exist_ok=True)
            self._record.touch()
        if self._read().get("created") and self._starts():
            return
        print(f"Making {self.folder}", flush=True)
        self._write({})
        for entry in set(self.folder.iterdir()) - {self._record}:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
        subprocess.run([sys.executable, "-m", "venv", str(self.folder)], check=True)
        self._write({"created": True})

    def install(self, host_requirements: str, torch_index: str, for_tests: bool) -> None:
        """Installs ComfyUI's requirements and the pack, unless that has been done already."""
        record = self._read()
        digest = self._digest(host_requirements, torch_index)
        if record.get("digest") == digest and (record["for_tests"] or not for_tests):
            return
        print("Installing packages. The first time takes some minutes.", flush=True)
        installed_index = record.get("torch_index", torch_index)
        self._write({"created": True, "torch_index": installed_index})
        self._forget_half_installed()
        if installed_index != torch_index:  # pip would take any build as good enough
            self._pip("uninstall", "--yes", *_TORCH)
        if torch_index:
            self._pip("install", "--index-url", torch_index, "--no-compile", *_TORCH)
        listing = self.folder / "comfyui-requirements.txt"
        listing.write_text(host_requirements, encoding="utf-8")
        pack = ".[test]" if for_tests else "."
        self._pip("install", "--no-compile", "-r", str(listing), "--editable", pack)
        self._compile()
        self._write(
            {"created": True, "torch_index": torch_index, "digest": digest, "for_tests": for_tests}
        )

    def _digest(self, *settings: str) -> str:
        digest = hashlib.sha256(repr((str(self.checkout), settings)).encode())
        for name in ("pyproject.toml", "requirements.txt"):
            digest.update((self.checkout / name).read_bytes())
        return digest.hexdigest()

    def _forget_half_installed(self) -> None:
        """pip writes INSTALLER after a package's files, yet trusts metadata that lacks it."""
        for packages in ("lib/python*/site-packages", "Lib/site-packages"):
            for metadata in list(self.folder.glob(f"{packages}/*.dist-info")):
                if not (metadata / "INSTALLER").exists():
                    shutil.rmtree(metadata)

    def _starts(self) -> bool:
        probe = [str(self.python), "-I", "-c", "import pip"]
        return self.python.exists() and subprocess.run(probe, capture_output=True).returncode == 0

    def _pip(self, *arguments: str) -> None:
        command = [str(self.python), "-I", "-m", "pip", "--disable-pip-version-check", *arguments]
        subprocess.run(command, cwd=self.checkout, check=True)

    def _compile(self) -> None:
        """On every core, where pip uses one. Some packages hold files for a newer Python."""
        command = [str(self.python), "-I", "-m", "compileall", "-qq", "-j", "0", str(self.folder)]
        subprocess.run(command, capture_output=True)

    def _read(self) -> dict[str, Any]:
        return dict(json.loads(self._record.read_text() or "{}"))

    def _write(self, record: dict[str, Any]) -> None:
        draft = self._record.with_suffix(".draft")
        draft.write_text(json.dumps(record))
        draft.replace(self._record)
