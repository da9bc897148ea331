"""On a CUDA machine the other host tests run on the GPU too. These add what only a GPU can show."""

import comfy.model_management
import pytest
import torch

from storybooth.tests.host.rigs import LONG, OURS, approved, gap, noise_images, small_studio

pytestmark = pytest.mark.gpu


def redo(studio):
    return studio.wire(LONG, OURS, "3-7", approved(studio, noise_images(1), "2"))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_on_cuda(sdxl, dtype):
    half = small_studio("sdxl", sdxl.vae, dtype=dtype)
    assert gap(half.sample(redo(half)), sdxl.sample(redo(sdxl))) < 0.05


def test_low_vram(sdxl, monkeypatch):
    wiring = redo(sdxl)
    loaded = sdxl.sample(wiring)
    comfy.model_management.unload_all_models()
    state = comfy.model_management.VRAMState.NO_VRAM
    monkeypatch.setattr(comfy.model_management, "vram_state", state)
    assert gap(sdxl.sample(wiring), loaded) < 1e-3


def test_video_memory_is_given_back(sdxl):
    wiring = redo(sdxl)
    sdxl.sample(wiring)
    before = torch.cuda.memory_allocated()
    sdxl.sample(wiring, seed=1)
    assert torch.cuda.memory_allocated() == before
