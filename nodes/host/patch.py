"""Attaches the pack to a model. One wrapper serves all nodes, so their order does not matter."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from comfy.patcher_extension import WrappersMP, add_wrapper_with_key
from torch import Tensor

from ..layout import Layout
from .checks import is_story_run
from .errors import GraphError
from .hidden import with_hidden_frames
from .memory import reserve
from .models import require_supported
from .passes import apply_story
from .report import report
from .run import plan_run
from .settings import KEY, Settings


def patched(model: Any, layout: Layout, **changes: Any) -> Any:
    """A clone of `model` with `changes` made to its Settings."""
    require_supported(model)
    clone = model.clone()
    options = clone.model_options.setdefault("transformer_options", {})
    settings = options.get(KEY, Settings())
    if settings.layouts and settings.layout.origin != layout.origin:
        raise GraphError(
            "this model already carries another layout: another story, or other only_frames. "
            "Wire every StoryBooth node on one model to one Regional Layout, and start a second "
            "layout from the checkpoint's own model."
        )
    options[KEY] = replace(settings, layouts=(*settings.layouts, layout), **changes)
    clone.remove_wrappers_with_key(WrappersMP.OUTER_SAMPLE, KEY)
    clone.add_wrapper_with_key(WrappersMP.OUTER_SAMPLE, KEY, _sample)
    return clone


def _sample(
    executor: Any,
    noise: Tensor,
    latent: Tensor,
    sampler: Any,
    sigmas: Tensor,
    mask: Tensor | None = None,
    callback: Callable[..., None] | None = None,
    quiet: bool = False,
    seed: int | None = None,
    *args: Any,
    **kwargs: Any,
) -> Any:
    """Checks the graph, then hooks this run alone: the guider's options are a copy made for it."""
    guider = executor.class_obj
    settings = guider.model_options["transformer_options"][KEY]
    if not is_story_run(settings, guider, noise):
        return executor(
            noise, latent, sampler, sigmas, mask, callback, quiet, seed, *args, **kwargs
        )
    run = plan_run(settings, guider, noise, latent, levels := sigmas.tolist(), seed or 0)
    report(run, levels)
    for hook, wrapper in (
        (WrappersMP.APPLY_MODEL, apply_story),
        (WrappersMP.PREPARE_SAMPLING, reserve),
    ):
        add_wrapper_with_key(hook, KEY, partial(wrapper, run), guider.model_options, True)
    noise, latent, mask, callback = with_hidden_frames(run, guider, noise, latent, mask, callback)
    try:
        out = executor(noise, latent, sampler, sigmas, mask, callback, quiet, seed, *args, **kwargs)
        return out[: run.visible]
    finally:
        run.attention.cache.clear()
