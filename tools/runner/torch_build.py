"""Chooses the build of torch that can use this machine's graphics card."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

_BUILDS = "https://download.pytorch.org/whl/"


def torch_index() -> str:
    """The package index to take torch from; empty where pip's usual one has the right build."""
    chosen = os.environ.get("STORYBOOTH_TORCH_INDEX")
    if chosen is not None:
        return chosen
    return index_for(sys.platform, _nvidia_cards(), has_rocm=Path("/dev/kfd").exists())


def index_for(platform: str, nvidia_cards: str, has_rocm: bool) -> str:
    """`nvidia_cards` has a line "driver version, compute capability" for each card."""
    if not nvidia_cards:
        return _BUILDS + "rocm7.2" if has_rocm else ""
    driver, capability = nvidia_cards.splitlines()[0].split(",")
    # CUDA 13 needs driver 580, and has dropped the cards before the GTX 16 and RTX 20 series.
    if int(driver.split(".")[0]) < 580 or float(capability) < 7.5:
        return _BUILDS + ("cu128" if float(capability) >= 10 else "cu126")
    # The usual torch has CUDA 13 on Linux, but no GPU support at all on Windows.
    return _BUILDS + "cu130" if platform == "win32" else ""


def _nvidia_cards() -> str:
    program = shutil.which("nvidia-smi")
    if program is None:
        return ""
    query = [program, "--query-gpu=driver_version,compute_cap", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return answer.stdout.strip() if answer.returncode == 0 else ""
