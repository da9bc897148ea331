"""Makes a real ComfyUI importable in this process, for benchmarks and tests."""

import os
import sys
from pathlib import Path


def start_host(*flags: str) -> Path:
    """Starts the ComfyUI at COMFYUI_PATH as if `flags` were on its command line."""
    root = Path(os.environ["COMFYUI_PATH"]).resolve()
    sys.path.insert(0, str(root))
    import comfy.options

    comfy.options.enable_args_parsing()
    own, sys.argv = sys.argv, ["main.py", *flags]
    try:
        import comfy.cli_args
    finally:
        sys.argv = own
    return root


def start_benchmark_host() -> None:
    """On the GPU if there is one, with the attention that ComfyUI uses on NVIDIA cards."""
    import torch

    device = () if torch.accelerator.is_available() else ("--cpu",)
    start_host("--use-pytorch-cross-attention", *device)
    import comfy.utils

    comfy.utils.set_progress_bar_enabled(False)
