"""The oracle: the rules written out as full matrices over all tokens of all pictures."""

import random
from dataclasses import dataclass

import torch
from einops import rearrange

from storybooth.attention.regions import Region, owners


@dataclass
class Scene:
    stages: list
    grid: tuple
    heads: int
    q: torch.Tensor  # [chunks, frames, tokens, channels]
    k: torch.Tensor
    v: torch.Tensor

    @property
    def frame(self):
        """[all tokens]: each token's frame."""
        return torch.arange(len(self.stages)).repeat_interleave(self.grid[0] * self.grid[1])

    @property
    def who(self):
        """[all tokens]: each token's character, or -1."""
        return torch.tensor(
            [
                -1 if place < 0 else int(stage[place].character)
                for stage in self.stages
                for place in owners(stage, self.grid).tolist()
            ]
        )


def random_scene(seed):
    """Overlaps, empty frames, slivers, odd grids, up to 8 characters, one frame or several."""
    rng = random.Random(seed)

    def box():
        (left, right), (top, bottom) = (sorted([rng.random(), rng.random()]) for _ in "xy")
        return left, top, right, bottom

    cast = [str(n) for n in range(rng.choice((1, 2, 3, 8)))]
    stages = [
        tuple(Region(name, box()) for name in rng.sample(cast, rng.randint(0, len(cast))))
        for _ in range(1 if seed % 7 == 0 else rng.randint(2, 7))
    ]
    grid, heads = (rng.randint(1, 11), rng.randint(2, 9)), rng.choice((1, 3))
    shape = (3, rng.randint(1, 3), len(stages), grid[0] * grid[1], heads * 8)
    q, k, v = torch.randn(shape, generator=torch.Generator().manual_seed(seed))
    # A shared part in the values puts similarities on both sides of the gate.
    return Scene(stages, grid, heads, q, k, v + 0.3)


def default_weights(scene, leak, strength, reads=lambda frame, source, who: True):
    """The design's table. `reads` narrows which other frames are sources."""
    frame, who = scene.frame, scene.who
    same_frame, same_who = frame[:, None] == frame, who[:, None] == who
    both_characters = (who[:, None] >= 0) & (who >= 0)
    weights = same_frame * torch.where(both_characters & ~same_who, leak, 1.0)
    for token in (who >= 0).nonzero().flatten().tolist():
        sources = [
            source
            for source, stage in enumerate(scene.stages)
            if source != frame[token]
            and any(int(region.character) == who[token] for region in stage)
            and reads(int(frame[token]), source, int(who[token]))
        ]
        for source in sources:
            weights[token, (frame == source) & (who == who[token])] = strength / len(sources)
    return weights


def attention_map(scene, weights):
    """Eq. 5's A: [chunks, heads, all tokens, all tokens]."""
    q, k = (rearrange(x, "c f n (h d) -> c h (f n) d", h=scene.heads) for x in (scene.q, scene.k))
    return (q @ k.mT / q.shape[-1] ** 0.5 + weights.log()).softmax(-1)


def attention(scene, weights):
    """[chunks, all tokens, channels]"""
    v = rearrange(scene.v, "c f n (h d) -> c h (f n) d", h=scene.heads)
    return rearrange(attention_map(scene, weights) @ v, "c h t d -> c t (h d)")


def merged(out, scores, allowed, alpha, gate):
    """Eq. 7, with the partner that has the best of `scores` among the `allowed`."""
    best = scores.masked_fill(~allowed, -torch.inf).argmax(-1)
    target = torch.stack([own[index] for own, index in zip(out, best, strict=True)])
    acts = allowed.any(-1) & (torch.cosine_similarity(out, target, dim=-1) >= gate)
    return torch.where(acts[..., None], (1 - alpha) * out + alpha * target, out)


def relative_error(got, wanted):
    return float((got.reshape(wanted.shape) - wanted).norm() / wanted.norm())
