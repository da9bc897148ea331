"""The quality benchmark's targets on a few of its stories, at default settings."""

from dataclasses import replace
from functools import cache, partial
from statistics import fmean

import pytest
import torch

from storybooth.bench.length import unet_peak
from storybooth.bench.quality import book, figures, transformer
from storybooth.bench.quality.attention_map import attention_maps
from storybooth.bench.quality.tables import METHODS, trial
from storybooth.bench.studio import Studio
from storybooth.demo.drawings import KINDS
from storybooth.demo.judge import traits_gap
from storybooth.demo.scores import sightings
from storybooth.demo.stories import restaged, story, with_places

STORIES = 4
ALONE = "Regional prompts alone"
LOOSE, TWINS = partial(story, loose=True), partial(story, twins=True)


@pytest.fixture(scope="module")
def mean(demo):
    scores = cache(lambda method, *more: trial(demo, METHODS[method], *more)[0])
    return lambda what, method="Ours", stories=story, count=STORIES: fmean(
        getattr(own, what) for own in scores(method, range(count), stories)
    )


def aim(is_met, what):
    """A limit that the benchmark misses at the published defaults. It shows in every test run."""
    if not is_met:
        pytest.xfail(what)


def test_characters_stand_in_their_boxes(mean):
    assert mean("in_box") >= 0.95


def test_a_character_keeps_its_look_only_with_the_patch(mean):
    assert mean("drift", count=16) <= 8
    assert mean("drift", ALONE) > 60


@pytest.fixture(scope="module")
def on_transformer():
    studio = Studio.demo_transformer()
    scores = cache(lambda method: trial(studio, transformer.METHODS[method], range(STORIES))[0])
    return lambda what, method: fmean(getattr(own, what) for own in scores(method))


@pytest.mark.long
def test_a_transformer_keeps_boxes_and_in_its_late_blocks_looks(on_transformer):
    assert on_transformer("in_box", "Ours") >= 0.9
    limit = on_transformer("drift", ALONE) / 4
    assert on_transformer("drift", "Ours, share_in late blocks") <= limit


@pytest.mark.long
def test_a_transformer_keeps_looks_at_the_defaults(on_transformer):
    limit = on_transformer("drift", ALONE) / 4
    aim(on_transformer("drift", "Ours") <= limit, "the middle blocks hold no look on this model")


def test_poses_still_vary(mean):
    assert mean("pose_variety") >= 0.8 * mean("pose_variety", "Plain sampling")


def test_two_of_one_species_stay_apart(mean):
    assert mean("apart", stories=TWINS) >= 40


@pytest.mark.parametrize("where", ["background", "background_in_boxes"])
def test_scenes_do_not_bleed(mean, where):
    assert mean(where) <= 1.5 * mean(where, ALONE)


@pytest.mark.long
@pytest.mark.parametrize("where", ["background", "background_in_boxes"])
def test_scenes_do_not_bleed_into_loose_boxes(mean, where):
    """16 stories, since a few fall on either side of the limit."""
    assert mean(where, "Ours", LOOSE, 16) <= 1.15 * mean(where, ALONE, LOOSE, 16)


def test_the_masks_have_found_the_figures_by_mid_run(demo):
    found = [figures.overlaps(demo, seed, [10])[0] for seed in range(3)]
    assert fmean(own["The figure found", 10] for own in found) >= 0.75


def test_both_of_two_touching_characters_are_there(mean):
    assert mean("all_present", stories=partial(restaged, staging="touching")) >= 0.9


def test_both_of_two_characters_in_nested_boxes_are_there(mean):
    both = mean("all_present", stories=partial(restaged, staging="nested"))
    assert both > 0.5  # without easing it is about a tenth
    aim(both >= 0.9, f"both are there in {both:.0%} of frames, not 90%")


def test_a_named_place_keeps_its_tint_and_lends_it_to_no_other(mean):
    same, other = (mean(what, stories=with_places) for what in ("same_place", "other_place"))
    assert same < 60 <= other and mean("other_place") >= 60
    aim(same <= 15, f"a place's tint varies by {same:.0f} degrees, not 15")


@pytest.mark.long
def test_a_redone_page_matches_the_approved_ones(demo):
    assert fmean(book.redo(demo, seed)[0] for seed in range(3)) <= 12
    assert book.redo(demo, 0, held=False)[0] > 30


def test_a_character_follows_the_artists_drawing(demo):
    drawn = [book.follow_drawing(demo, seed) for seed in range(3)]
    assert fmean(gap for gap, _ in drawn) <= 15
    moved = fmean(book.other_moved(demo, seed, own) for seed, (_, own) in enumerate(drawn))
    assert moved < 45  # unrelated looks give 90
    aim(moved <= 15, f"the other character moves by {moved:.0f} degrees, not 15")


@pytest.mark.long
def test_a_character_follows_drawings_of_every_kind(demo):
    assert fmean(book.follow_drawing(demo, *each)[0] for each in enumerate(KINDS)) <= 15


def test_a_long_story_holds(demo):
    drift = book.long_story(demo, 0, 24)[0]
    assert drift < 30
    aim(drift <= 10, f"the drift is {drift:.0f} degrees, not 10")


def test_48_frames_need_the_memory_of_6(demo):
    with torch.inference_mode():
        few, many = (unet_peak(demo.wire(story(0, n, characters=3)), 2.0) for n in (6, 48))
    assert many <= 1.25 * few


def test_a_change_of_outfit_holds_for_its_frame_alone(demo):
    """The demo's prompts name only species, so the outfit is a change of species."""
    plan = story(0)
    pip, costume = (
        plan.cast[0].name,
        next(s for s in ("cat", "duck", "pig") if s not in str(plan.cast)),
    )
    dressed = [
        replace(a, outfit=f"a {costume}") if a.name == pip else a
        for a in plan.frames[2].appearances
    ]
    frames = (*plan.frames[:2], replace(plan.frames[2], appearances=tuple(dressed)), plan.frames[3])
    plan = plan.with_frames(frames)
    kinds = [own[pip].species for own in sightings(plan, demo.draw(plan))]
    usual = plan.cast[0].description.split()[-1]
    assert kinds == [usual, usual, costume, usual]


def test_a_hires_pass_keeps_who_is_where(demo):
    """The demo draws at one size only, so the first pass is shrunk to stand for a small draft."""
    plan = story(1)
    first = demo.draw(plan)
    small = torch.nn.functional.interpolate(first.movedim(-1, 1), scale_factor=2 / 3, mode="area")
    blurred = torch.nn.functional.interpolate(small, (64, 64), mode="bilinear").movedim(1, -1)
    latent = {"samples": demo.vae.encode(blurred)}
    second = demo.sample(
        demo.using(width=40, height=40).wire(plan), latent_image=latent, denoise=0.35
    )
    for before, after in zip(
        sightings(plan, first), sightings(plan, demo.vae.decode(second)), strict=True
    ):
        for name, seen in after.items():
            assert (
                seen.species == before[name].species
                and traits_gap(seen.traits, before[name].traits) < 15
            )


def test_the_attention_map_shows_the_leak_that_bounding_stops(demo):
    with torch.inference_mode():
        labels = [label.split(": ") for label in attention_maps(demo)][1:]
    leak = {method: float(share.split("%")[0]) for method, share in labels}
    assert leak["Ours"] < leak["Paper mode"] < leak["StoryDiffusion-style"]
