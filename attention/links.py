"""Who reads whom: for each character in each frame, the pictures that it takes its look from.

Pictures are numbered: first the story's frames, then the pictures that the artist gave.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from .regions import Region, Stage, owners

OUTFIT_SHARE = 0.1  # how much of the usual pull is left on a character in another outfit
_WELL_SHOWN = 0.06  # of the picture; a smaller figure carries too little detail to copy
_GRID = (32, 32)

Spot = tuple[int, int]  # a picture, and a place in its stage
Look = tuple[str, str]  # a character and an outfit


@dataclass(frozen=True)
class Link:
    source: Spot
    share: float  # of the sharing strength
    same_outfit: bool


Links = Mapping[Spot, tuple[Link, ...]]


@dataclass(frozen=True)
class Sharing:
    links: Links
    order: tuple[int, ...]  # frames, each after or beside those that it reads
    mutual: bool  # frames read each other, so they must run together


def _look(region: Region) -> Look:
    return region.character, region.outfit


def _shown(stage: Stage) -> dict[Look, bool]:
    """For each look in the picture, whether it is large and mostly uncovered."""
    owner, shown = owners(stage, _GRID), {}
    for place, region in enumerate(stage):
        seen = float((owner == place).float().mean())
        whole = float((owners((region,), _GRID) == 0).float().mean())
        shown[_look(region)] = seen >= max(_WELL_SHOWN, 0.75 * whole)
    return shown


def _spots(stages: Sequence[Stage], pictures: Iterable[int]) -> dict[Look, list[Spot]]:
    spots: dict[Look, list[Spot]] = {}
    for picture in pictures:
        for place, region in enumerate(stages[picture]):
            spots.setdefault(_look(region), []).append((picture, place))
    return spots


def _usual(character: str, looks: Iterable[Look]) -> Look:
    """The look without an outfit or, for someone who always wears one, the first."""
    own = [look for look in looks if look[0] == character]
    return (character, "") if (character, "") in own else own[0]


def best_pictures(stages: Sequence[Stage]) -> dict[Look, int]:
    """One picture for each look, from as few pictures as greedy choice finds."""
    shown = [_shown(stage) for stage in stages]
    chosen: dict[Look, int] = {}
    for must_be_clear in (True, False):
        while True:
            gains = [
                [k for k, clear in looks.items() if k not in chosen and clear >= must_be_clear]
                for looks in shown
            ]
            if not any(gains):
                break
            best = max(range(len(gains)), key=lambda picture: len(gains[picture]))
            chosen |= dict.fromkeys(gains[best], best)
    return chosen


def _anchors(
    stages: Sequence[Stage], frames: Sequence[int], given: set[str]
) -> tuple[dict[Look, list[Spot]], list[int]]:
    """An anchor for each look, and the anchor frames in the order in which they must run.

    A frame anchors all looks in it that have no anchor yet, so it reads only earlier anchors. The
    first clear frame wins, so pages added at the end leave the others as they were.
    """
    shown = {frame: _shown(stages[frame]) for frame in frames}
    everyone = _spots(stages, frames)
    usual = {look: _usual(look[0], everyone) for look in everyone}
    anchors: dict[Look, list[Spot]] = {}
    order: list[int] = []
    while True:
        new = {f: [k for k in shown[f] if k not in anchors and k[0] not in given] for f in frames}
        waiting = [frame for frame in frames if new[frame]]
        if not waiting:
            return anchors, order
        frame = min(
            waiting,
            key=lambda f: (
                any(usual[k] != k and usual[k] not in anchors for k in new[f]),
                not all(shown[f][k] for k in new[f]),
            ),
        )
        anchors |= {k: spots for k, spots in _spots(stages, [frame]).items() if k in new[frame]}
        order.append(frame)


def _read(spot: Spot, look: Look, sources: Mapping[Look, list[Spot]]) -> tuple[Link, ...]:
    """The same outfit at full strength. Nobody in their usual clothes reads an outfit."""
    same = [source for source in sources.get(look, ()) if source != spot]
    usual = _usual(look[0], sources)
    other = sources[usual] if usual != look else []
    return (
        *(Link(source, 1 / len(same), True) for source in same),
        *(Link(source, OUTFIT_SHARE / len(other), False) for source in other),
    )


def plan_sharing(
    stages: Sequence[Stage],
    frames: Sequence[int],
    given: Mapping[Look, list[Spot]],
    together_up_to: int,
) -> Sharing:
    """A character with a given picture reads that alone. Any other reads every frame it is in or,
    past `together_up_to` frames, its anchor."""
    drawn = {character for character, _ in given}
    mutual = len(frames) <= together_up_to
    if mutual:
        live = {k: spots for k, spots in _spots(stages, frames).items() if k[0] not in drawn}
        first: list[int] = []
    else:
        live, first = _anchors(stages, frames, drawn)
    order = (*first, *(frame for frame in frames if frame not in first))
    turn = {frame: 0 if mutual else i for i, frame in enumerate(order)}
    sources = {**live, **given}
    links = {
        (frame, place): tuple(
            link
            for link in _read((frame, place), _look(region), sources)
            if turn.get(link.source[0], 0) <= turn[frame]
        )
        for frame in frames
        for place, region in enumerate(stages[frame])
    }
    reads_frames = any(link.source[0] in turn for own in links.values() for link in own)
    return Sharing(links, order, mutual and reads_frames)


def needed_by(frames: Iterable[int], links: Links) -> set[int]:
    """`frames`, and every picture that they read, directly or through another."""
    reads: dict[int, set[int]] = {}
    for (frame, _), own in links.items():
        reads.setdefault(frame, set()).update(link.source[0] for link in own)
    needed, fresh = set[int](), set(frames)
    while fresh:
        needed |= fresh
        fresh = {source for frame in fresh for source in reads.get(frame, ())} - needed
    return needed
