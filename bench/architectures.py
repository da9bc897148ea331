"""SD1.5, SD2 and SDXL with random weights: they show plumbing and speed, never picture quality."""

from pathlib import Path
from typing import Any

import comfy.model_management
import comfy.model_patcher
import comfy.sd
import comfy.supported_models
import torch
from comfy.ldm.models.autoencoder import AutoencoderKL

_CONFIGS = {
    "sd15": comfy.supported_models.SD15,
    "sd2": comfy.supported_models.SD20,
    "sdxl": comfy.supported_models.SDXL,
}
_SMALL = 32  # channels and text width of the small models


def unet_config(family: str, small: bool = False) -> dict[str, Any]:
    """A `small` UNet keeps every level, with fewer blocks, channels and transformer layers."""
    config = {
        **_CONFIGS[family].unet_config,
        "image_size": 32,
        "in_channels": 4,
        "out_channels": 4,
        "use_spatial_transformer": True,
        "legacy": False,
    }
    depths = ([0, 1, 2] if small else [0, 2, 10]) if family == "sdxl" else [1, 1, 1, 0]
    blocks = 1 if small else 2
    config |= {
        "channel_mult": [1, 2, 4, 4][: len(depths)],
        "num_res_blocks": [blocks] * len(depths),
        "transformer_depth": [depth for depth in depths for _ in range(blocks)],
        "transformer_depth_middle": max(depths),
        "transformer_depth_output": [depth for depth in depths for _ in range(blocks + 1)],
    }
    if small:
        config |= {"model_channels": _SMALL, "context_dim": _SMALL * (1 + (family == "sdxl"))}
    if family == "sdxl":
        config |= {
            "num_classes": "sequential",
            "adm_in_channels": 1536 + (_SMALL if small else 1280),
        }
    return config


@torch.no_grad()
def randomise(module: torch.nn.Module, seed: int = 0) -> None:
    """Scales weights so that signals keep their size. All come from one pool, for speed."""
    pool = torch.randn(2**20 + 7, generator=torch.Generator().manual_seed(seed))
    for number, (name, weight) in enumerate(module.named_parameters()):
        if weight.ndim < 2:
            weight.fill_(0 if name.endswith("bias") else 1)
            continue
        scale = 1 if "embedding" in name else 0.7 * weight[0].numel() ** -0.5
        start = number * 7919 % (len(pool) // 2)
        values = (pool[start : start + weight.numel()] * scale).to(weight)
        for part in torch.split(weight.view(-1), len(values)):
            part.copy_(values[: len(part)])


def random_model(
    family: str, small: bool = False, dtype: torch.dtype = torch.float32, **changes: Any
) -> Any:
    config = _CONFIGS[family](unet_config(family, small) | changes)
    if small:
        config.unet_config |= {"num_heads": -1, "num_head_channels": 16}
    config.set_inference_dtype(dtype, None)
    model, devices = config.get_model({}), comfy.model_management
    randomise(model.diffusion_model)
    return comfy.model_patcher.ModelPatcher(
        model, devices.get_torch_device(), devices.unet_offload_device()
    )


def random_clip(family: str, small: bool = False, layers: int | None = None) -> Any:
    """Fewer `layers` leave the width, which is all that the UNet's speed depends on."""
    shape: dict[str, int] = {}
    if small:
        shape = {"hidden_size": _SMALL, "intermediate_size": _SMALL, "num_attention_heads": 2}
    if small or layers:
        shape["num_hidden_layers"] = layers or 3
    options = {f"clip_{name}_model_config": shape for name in "lgh"}
    clip = comfy.sd.CLIP(_CONFIGS[family](unet_config(family)).clip_target(), model_options=options)
    randomise(clip.cond_stage_model)
    return clip


def random_vae() -> Any:
    shape = {"ch": 128, "ch_mult": [1, 2, 4, 4], "num_res_blocks": 2, "attn_resolutions": []}
    ends = {"in_channels": 3, "out_ch": 3, "z_channels": 4, "double_z": True, "resolution": 256}
    network = AutoencoderKL(ddconfig=shape | ends, embed_dim=4)
    randomise(network)
    return comfy.sd.VAE(sd=network.state_dict())


def write_checkpoint(family: str, path: Path) -> None:
    """A full-size checkpoint file, as ComfyUI's own Save Checkpoint writes one."""
    model = random_model(family, dtype=torch.bfloat16)
    comfy.sd.save_checkpoint(str(path), model, random_clip(family), random_vae())
