"""A baseline in the manner of StoryDiffusion (Zhou et al., 2024), written from its description.

In the decoder, each frame attends to itself and to a random half of each reference frame's tokens.
The half is gathered, not masked, so the baseline needs no bias. On CUDA it therefore gets the flash
kernel, while our character tokens get the memory-efficient one; on a CPU both use one kernel.
"""

import random
from typing import Any

import torch
from torch import Tensor

from ..attention.buckets import Attend, gather, sdpa

REFERENCES = 4  # frames; in a longer story the others read these and are read by none


def skip_chance(step: int) -> float:
    """How often a layer does plain attention instead."""
    return 1.0 if step == 0 else 0.3 if step < 20 else 0.1


def shared_attention(
    q: Tensor, k: Tensor, v: Tensor, frames: int, seed: int, attend: Attend
) -> Tensor:
    """All are [chunks * frames, tokens, channels]."""
    size, sources, device = q.shape[1], min(frames, REFERENCES), q.device
    tokens = torch.arange(len(q) * size, device=device).view(-1, frames, size)
    half = torch.randperm(size, generator=torch.Generator(device).manual_seed(seed), device=device)
    sampled = tokens[:, :sources, half[: size // 2]]
    others = torch.stack([sampled.roll(-frame, 1)[:, 1:].flatten(1) for frame in range(sources)], 1)
    everyone = sampled.flatten(1)[:, None].expand(-1, frames - sources, -1)
    parts = []
    for rows, extra in ((slice(0, sources), others), (slice(sources, frames), everyone)):
        if extra.shape[1]:
            keys = torch.cat([tokens[:, rows], extra], 2).flatten(0, 1)
            own = torch.unflatten(q, 0, (-1, frames))[:, rows].flatten(0, 1)
            out = attend(own, gather(k.flatten(0, 1), keys), gather(v.flatten(0, 1), keys), None)
            parts.append(out.reshape(len(tokens), -1, *q.shape[1:]))
    return (torch.cat(parts, 1) if len(parts) > 1 else parts[0]).flatten(0, 1)


def with_shared_attention(model: Any, skips: bool = True) -> Any:
    """A patched clone of a ComfyUI model. Without `skips`, every decoder layer shares, always."""

    def replacement(q: Tensor, k: Tensor, v: Tensor, options: dict[str, Any]) -> Tensor:
        step = int((options["sample_sigmas"] > options["sigmas"][0]).sum()) if skips else 0
        dice = random.Random(f"{step} {options['block']} {options['block_index']}").random()
        attend = sdpa(options["n_heads"])
        if skips and dice < skip_chance(step):
            return attend(q, k, v, None)
        return shared_attention(q, k, v, len(q) // len(options["cond_or_uncond"]), step, attend)

    clone = model.clone()
    for block in range(len(model.model.diffusion_model.output_blocks)):
        clone.set_model_attn1_replace(replacement, "output", block)
    return clone
