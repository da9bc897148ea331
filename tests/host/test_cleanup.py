"""Nothing outlives a run."""

import contextlib
import gc

import comfy.model_management
import pytest
import torch

from storybooth.bench.meter import Meter
from storybooth.tests.host.rigs import LONG, OURS, approved, bare, noise_images, same


def cancel():
    comfy.model_management.interrupt_current_processing()


def fail():
    raise MemoryError


@contextlib.contextmanager
def at_second_step(studio, action):
    calls = []

    def count(*_):
        calls.append(None)
        if len(calls) == 5:
            action()

    hook = studio.model.model.diffusion_model.output_blocks[-1][0].register_forward_hook(count)
    try:
        yield
    finally:
        hook.remove()


def test_success_error_and_cancel_leave_no_memory_and_no_trace(sd15):
    wiring = sd15.wire(LONG, OURS, "", approved(sd15, noise_images(1), "2"))
    fresh, first = sd15.sample(bare(sd15, wiring)), sd15.sample(wiring)
    stops = {fail: MemoryError, cancel: comfy.model_management.InterruptProcessingException}
    with Meter() as meter:
        for action, error in stops.items():
            with at_second_step(sd15, action), pytest.raises(error):
                sd15.sample(wiring)
            gc.collect()
            assert meter.live == 0
        sd15.sample(wiring, steps=1)
        gc.collect()
    assert meter.live == 0 < meter.peak
    assert torch.equal(sd15.sample(bare(sd15, wiring)), fresh)
    assert same(sd15.sample(wiring), first)


def test_no_float64_for_apple_gpus(sd15):
    class Strict(Meter):
        def __torch_dispatch__(self, *args, **kwargs):
            result = super().__torch_dispatch__(*args, **kwargs)
            kinds.add(getattr(result, "dtype", None))
            return result

    kinds, wiring = set(), sd15.wire(LONG, OURS, "5-7", approved(sd15, noise_images(1), "2"))
    with Strict():
        sd15.sample(wiring)
    assert torch.float32 in kinds and torch.float64 not in kinds
