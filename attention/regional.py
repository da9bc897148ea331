"""Regional prompts (Eq. 2): each token reads the prompt of the region that holds it."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor

from .buckets import Bucket, Group, pack
from .regions import BACKGROUND, tokens_of


def regional_buckets(
    frame_owners: Sequence[Tensor],
    prompts: Sequence[Sequence[int]],
    lengths: Sequence[int],
    like: Tensor,
) -> tuple[Bucket, ...]:
    """Buckets whose keys are prompts of `lengths`, laid end to end.

    `prompts` gives, for each frame, the number of its background's prompt and then each place's.
    """
    starts = [0, *accumulate(lengths)]
    groups = [
        Group(
            queries=tokens_of(owner, place) + row * len(owner),
            keys=torch.arange(starts[prompt], starts[prompt + 1]),
            weights=torch.ones(lengths[prompt]),
        )
        for row, (owner, own) in enumerate(zip(frame_owners, prompts, strict=True))
        for place, prompt in enumerate(own, BACKGROUND)
    ]
    return pack(groups, like, most_keys=sum(len(group.keys) for group in groups) * len(lengths))


def blend_(out: Tensor, base: Tensor, regional: Tensor, base_ratio: float) -> None:
    """Turns the `base` inside `out` into base_ratio * base + (1 - base_ratio) * regional.

    Whatever else `out` holds, such as an image prompt from another pack, stays whole.
    """
    out.add_(regional.sub_(base), alpha=1 - base_ratio)
