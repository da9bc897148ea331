"""An artist's computer: a ComfyUI and a Python of its own, neither of which knows StoryBooth."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import contextmanager
from importlib.metadata import distribution
from pathlib import Path

from storybooth.bench.server import Client
from storybooth.tests.install.offline import REFUSED

CHECKOUT = Path(__file__).resolve().parents[2]
OFFLINE = Path(__file__).with_name("offline.py")
REQUIRED = re.findall(r"(?m)^[\w-]+", (CHECKOUT / "requirements.txt").read_text())
_FIND = """
import importlib.metadata as m, json
first_wins = list(m.distributions())[::-1]
print(json.dumps({d.name: [d.version, str(d.locate_file(""))] for d in first_wins}))
"""


def run(*command, cwd, with_stderr=False, **variables):
    unset = ("PYTHONPATH", "COMFYUI_PATH")
    environment = {k: v for k, v in os.environ.items() if k not in unset} | variables
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True
    )
    said = done.stdout + done.stderr
    assert done.returncode == 0 and REFUSED not in said, said[-4000:]
    return said if with_stderr else done.stdout


def _lend_packages(folder):
    """Links to the tests' packages, less the pack and what it is to bring along."""
    withheld = {file.parts[0] for name in REQUIRED for file in distribution(name).files}
    folder.mkdir()
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if entry.name not in withheld and "storybooth" not in entry.name:
            (folder / entry.name).symlink_to(entry)


class Artist:
    def __init__(self, home):
        self.home, self.comfyui = home, home / "ComfyUI"
        self.python = home / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        host = Path(os.environ["COMFYUI_PATH"])
        own = ("custom_nodes", "models", "input", "output", "user", "extra_model_paths.yaml")
        own += ("venv", ".venv", ".git")
        shutil.copytree(host, self.comfyui, ignore=lambda at, _: own if Path(at) == host else ())
        (self.comfyui / "custom_nodes").mkdir()
        run(sys.executable, "-m", "venv", "--without-pip", home / "venv", cwd=home)
        # Lent from outside the environment, where pip can see them but will not remove them.
        _lend_packages(home / "lent")
        site = self.run("-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
        Path(site, "lent.pth").write_text(str(home / "lent"))

    def run(self, *arguments, **variables):
        return run(self.python, *arguments, cwd=self.home, **variables)

    def packages(self):
        """Each package's version and folder."""
        return json.loads(self.run("-c", _FIND))

    @contextmanager
    def started(self):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        command = [self.python, "-E", "-u", OFFLINE, "main.py", "--cpu", "--port", str(port)]
        with open(self.comfyui / "comfyui.log", "wb") as log:
            process = subprocess.Popen(
                [*command, "--disable-api-nodes"], cwd=self.comfyui, stdout=log, stderr=log
            )
        client = Client(f"http://127.0.0.1:{port}", self.comfyui, process)
        try:
            while "To see the GUI" not in client.log():
                assert process.poll() is None, client.log()[-4000:]
                time.sleep(0.2)
            yield client
            assert REFUSED not in client.log()
        finally:
            process.kill()
            process.wait()
