"""Seeded stories in the demo model's own words."""

import random
from collections.abc import Sequence

from ...planner.story import Appearance, Box, Character, Frame, Plan
from .sprites import SPECIES
from .world import SCENES

NAMES = ("Ada", "Bo", "Cy")


def _boxes(rng: random.Random, count: int, loose: bool) -> list[Box]:
    """Side by side, on a grid of 16. A loose box holds at least as much scenery as animal."""
    if count == 3:
        spans = [(0, 5), (5, 11), (11, 16)]
    else:
        spans = rng.sample([(0, 8), (8, 16)], count)
    boxes = []
    for left, right in spans:
        width = right - left if loose else min(right - left, rng.choice((6, 7, 8)))
        height = 13 if loose else width + rng.randint(0, 1)
        left, top = rng.randint(left, right - width), rng.randint(3, 16 - height)
        boxes.append(Box(left / 16, top / 16, (left + width) / 16, (top + height) / 16))
    rng.shuffle(boxes)
    return boxes


def story(
    seed: int,
    frames: int = 4,
    characters: int = 2,
    twins: bool = False,
    loose: bool = False,
    entrances: Sequence[int] = (0, 0, 0),
) -> Plan:
    """Every four frames show all four scenes. `twins` are of one species.

    Of three characters, each frame shows two or all, each from the frame of their entrance on.
    """
    rng = random.Random(seed)
    kinds = rng.sample(SPECIES, characters)
    cast = tuple(
        Character(name, f"a {kinds[0] if twins else kind}")
        for name, kind in zip(NAMES, kinds, strict=False)
    )
    scenes, pages = rng.sample(SCENES, len(SCENES)), []
    for number in range(frames):
        present = [c for c, first in zip(cast, entrances, strict=False) if number >= first]
        if len(present) == 3:
            present = rng.sample(present, rng.choice((2, 2, 3)))
        boxes = _boxes(rng, len(present), loose)
        who = tuple(Appearance(c.name, box) for c, box in zip(present, boxes, strict=True))
        pages.append(Frame(scenes[number % len(scenes)], who))
    return Plan("", cast, tuple(pages))
