"""Everything about one sampling run that can be settled before its first step."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ...attention.layer import Batch, StoryAttention, batches
from ...attention.links import Look, Sharing, Spot, best_pictures, needed_by, plan_sharing
from ...attention.rules import Bounding
from ...attention.schedule import Alphas, Window, alpha_at, resolve
from ...planner.selection import frame_list
from ..layout import Picture
from .checks import story_entries
from .errors import GraphError
from .settings import Settings

_FROM_SCRATCH = (
    0.05  # a run that starts later than this part of the denoising has a picture already
)


@dataclass(frozen=True)
class Run:
    settings: Settings
    pictures: tuple[Picture, ...]  # the plan's frames, then the given pictures
    rows: tuple[int, ...]  # the frame in each row of a chunk: those asked for, then hidden anchors
    split: tuple[Batch, ...]  # given pictures one by one, then the frames a few at a time
    whole: tuple[Batch, ...]  # given pictures one by one, then all frames
    attention: StoryAttention
    sharing: Window
    alphas: Alphas
    story_ids: frozenset[Any]  # of the conditioning entries that get regional prompts
    area_ids: frozenset[Any]  # of those that the host runs on a crop
    size: tuple[int, ...]  # of a latent
    seed: int

    @property
    def visible(self) -> int:
        return len(self.settings.layout.frames)


def _references(settings: Settings) -> list[Picture]:
    """From all nodes, in an order that the wiring does not change."""
    found = dict.fromkeys(picture for layout in settings.layouts for picture in layout.references)
    pages = {picture.frame: picture for picture in found if picture.frame is not None}
    return [*(pages[n] for n in sorted(pages)), *(p for p in found if p.frame is None)]


def _given(references: Sequence[Picture], first: int) -> dict[Look, list[Spot]]:
    """A character's own drawings or, without any, the approved page that shows them best."""
    pages = [picture.stage for picture in references if picture.frame is not None]
    chosen = best_pictures(pages)
    drawn = {picture.stage[0].character for picture in references[len(pages) :]}
    given: dict[Look, list[Spot]] = {}
    for i, picture in enumerate(references):
        for place, region in enumerate(picture.stage):
            look = (region.character, region.outfit)
            replaced = region.character in drawn and not region.outfit
            if picture.frame is None or (chosen[look] == i and not replaced):
                given.setdefault(look, []).append((first + i, place))
    return given


def _sharing(settings: Settings, pictures: Sequence[Picture], frames: Sequence[int]) -> Sharing:
    count = len(settings.layout.pictures)
    if not (settings.bounding or settings.merging):
        return Sharing({}, tuple(frames), mutual=False)
    bounding, stages = settings.bounding or Bounding(), [picture.stage for picture in pictures]
    if not bounding.paper:
        given = _given(pictures[count:], count)
        return plan_sharing(stages, frames, given, bounding.together_up_to)
    if len(pictures) > count:
        raise GraphError(
            "the paper's method cannot read Reference Frames or a Character Reference. "
            'Set mode to "default" on the Bounded Cross-Frame Attention Patch.'
        )
    return Sharing(plan_sharing(stages, frames, {}, len(frames)).links, tuple(frames), mutual=True)


def plan_run(settings: Settings, guider: Any, noise: Tensor, sigmas: list[float], seed: int) -> Run:
    layout, bounding = settings.layout, settings.bounding or Bounding()
    sigma_at = guider.model_patcher.get_model_object("model_sampling").percent_to_sigma
    pictures, count = (*layout.pictures, *_references(settings)), len(layout.pictures)
    # A hidden anchor can only be drawn from pure noise. Later on, the frames have their looks.
    from_scratch = sigmas[0] > sigma_at(_FROM_SCRATCH)
    sharing = _sharing(settings, pictures, range(count) if from_scratch else sorted(layout.frames))
    needed = set(sharing.order) if bounding.paper else needed_by(layout.frames, sharing.links)
    order = [frame for frame in sharing.order if frame in needed]
    rows = (*layout.frames, *(frame for frame in order if frame not in layout.frames))
    given = [[picture] for picture in sorted(needed) if picture >= count]
    step = bounding.frames_at_once
    parts = [order[at : at + step] for at in range(0, len(order), step)]
    whole = batches([*given, rows], sharing.links)
    merging = settings.merging
    run = Run(
        settings=settings,
        pictures=pictures,
        rows=rows,
        split=whole if sharing.mutual or len(parts) == 1 else batches(given + parts, sharing.links),
        whole=whole,
        attention=StoryAttention(
            [picture.stage for picture in pictures], sharing.links, settings.bounding, merging
        ),
        sharing=Window.between(bounding.start, bounding.end, sigma_at),
        alphas=resolve(merging.unmerge, merging.merge, sigmas, sigma_at) if merging else (),
        story_ids=frozenset(entry["uuid"] for entry in story_entries(guider.conds)),
        area_ids=frozenset(
            entry["uuid"]
            for entries in guider.conds.values()
            for entry in entries or ()
            if "area" in entry or entry.get("set_area_to_bounds")
        ),
        size=tuple(noise.shape[2:]),
        seed=seed,
    )
    _report(run, sigmas, len(given))
    return run


def _report(run: Run, sigmas: Sequence[float], given: int) -> None:
    pages = [picture for picture in run.pictures if picture.frame is not None]
    given_pictures = run.pictures[len(run.settings.layout.pictures) :]
    shown = {region.character for picture in given_pictures for region in picture.stage}
    drawn = {r.character for frame in run.rows[: run.visible] for r in run.pictures[frame].stage}
    if pages and (missing := sorted(drawn - shown)):
        logging.warning(
            "StoryBooth: no reference shows %s. If they are in the book already, add such a page "
            "to Reference Frames, or they will match it only at the draft's seed.",
            ", ".join(missing),
        )
    alphas = [alpha_at(run.alphas, sigma) for sigma in sigmas[:-1]]
    logging.info(
        "StoryBooth: frames %s; hidden anchors: %s; given pictures: %d; "
        "steps that unmerge: %d, that merge: %d",
        frame_list(run.rows[: run.visible]),
        frame_list(run.rows[run.visible :]) or "none",
        given,
        sum(alpha < 0 for alpha in alphas),
        sum(alpha > 0 for alpha in alphas),
    )
