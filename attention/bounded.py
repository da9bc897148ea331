"""Bounded cross-frame attention under the default rule, as weights on gathered keys.

A background token sees its own frame. A character's token sees its own box and the background at
weight 1, other characters in the frame at `leak`, itself elsewhere at `strength` divided among its
sources, and nothing else. The weights are the mean of the paper's dropout (Eq. 4 and 6).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from .buckets import Bucket, Group, pack
from .links import Links, Spot
from .regions import BACKGROUND, tokens_of

_GATHER_LIMIT = 5  # times the batch's own keys in one call: bounds the memory of crowded frames
_CPU_GATHER_BYTES = 2**23  # a CPU pays nothing for more calls, and much for leaving its cache


@dataclass(frozen=True)
class Tables:
    """Index tables for one batch at one grid size."""

    plain: tuple[Bucket, ...]  # tokens that see their own frame, evenly
    bounded: tuple[Bucket, ...]  # the rest; their keys are the own frame, then the sources


def bounded_tables(
    frame_owners: Mapping[int, Tensor],
    links: Links,
    outside: Mapping[Spot, Tensor],
    leak: float,
    strength: float,
    like: Tensor,
) -> Tables:
    """Tables for `like` [chunks * frames * tokens, channels]. Chunks never see each other.

    `outside` locates sources that are not in this batch, as [chunks, n] rows of the key tensor.
    """
    size = len(next(iter(frame_owners.values())))
    chunks = len(like) // (len(frame_owners) * size)
    plain: list[Group] = []
    bounded: list[Group] = []
    for chunk in range(chunks):
        start = {f: (chunk * len(frame_owners) + row) * size for row, f in enumerate(frame_owners)}

        def locate(spot: Spot, chunk: int = chunk, start: dict[int, int] = start) -> Tensor:
            if spot in outside:
                return outside[spot][chunk]
            return tokens_of(frame_owners[spot[0]], spot[1]) + start[spot[0]]

        for frame, owner in frame_owners.items():
            own_keys, ordinary = torch.arange(size) + start[frame], owner == BACKGROUND
            for place in range(int(owner.max()) + 1):
                own = torch.where((owner == place) | (owner == BACKGROUND), 1.0, leak)
                read = [
                    (locate(link.source), strength * link.share, link.same_outfit)
                    for link in links.get((frame, place), ())
                ]
                if read or (own != 1).any():
                    bounded.append(_group(locate((frame, place)), own_keys, own, read))
                else:
                    ordinary |= owner == place
            plain.append(Group(own_keys[ordinary], own_keys, torch.ones(size)))
    limit = _GATHER_LIMIT * len(like)
    cached = _CPU_GATHER_BYTES // (like.shape[1] * like.itemsize) if like.is_cpu else limit
    return Tables(pack(plain, like, limit), pack(bounded, like, min(limit, cached)))


def _group(
    queries: Tensor, keys: Tensor, weights: Tensor, read: Sequence[tuple[Tensor, float, bool]]
) -> Group:
    return Group(
        queries=queries,
        keys=torch.cat([keys, *(source for source, _, _ in read)]),
        weights=torch.cat([weights, *(torch.full((len(s),), float(w)) for s, w, _ in read)]),
        partners=torch.cat(
            [torch.zeros(len(keys)), *(torch.full((len(s),), float(same)) for s, _, same in read)]
        ),
    )
