"""Boxes to tokens, who reads whom, and the schedule."""

import pytest
import torch

from storybooth.attention.links import OUTFIT_SHARE, best_pictures, in_passes, needed_by, plan_links
from storybooth.attention.regions import Region, owners
from storybooth.attention.rules import Merging
from storybooth.attention.schedule import alpha_at, resolve

LEFT, RIGHT, TINY = (0, 0.2, 0.5, 1), (0.5, 0.2, 1, 1), (0.1, 0.1, 0.11, 0.11)
PIP, MABEL, OTTO = Region("Pip", LEFT), Region("Mabel", RIGHT), Region("Otto", RIGHT)
PYJAMAS = Region("Pip", LEFT, "pyjamas")


def sources(stages, together_up_to=0, given=None, frames=None):
    frames = range(len(stages)) if frames is None else frames
    links = plan_links(stages, frames, given or {}, together_up_to)
    return {
        (frame, stages[frame][place].character): {k.source[0]: k.share for k in own}
        for (frame, place), own in links.items()
    }


def test_tokens_are_row_major_and_the_front_box_wins():
    stage = (Region("Otto", (0, 0, 1, 0.5)), Region("Pip", (0.5, 0, 0.75, 1)))
    assert owners(stage, (2, 4)).tolist() == [0, 0, 1, 0, -1, -1, 1, -1]


def test_a_sliver_or_a_hidden_box_still_gets_a_token():
    stage = (Region("a", TINY), Region("b", TINY), Region("c", (0, 0, 1, 1)))
    assert torch.bincount(owners(stage, (4, 4))).tolist() == [1, 1, 14]


def test_a_mask_narrows_a_box():
    mask = torch.zeros(8, 8)
    mask[4:, :4] = 1
    assert owners((Region("a", (0, 0, 1, 1), mask=mask),), (2, 2)).tolist() == [-1, -1, 0, -1]


def test_short_stories_read_every_other_frame_and_a_loner_reads_nobody():
    read = sources([(PIP, MABEL), (PIP,), (), (PIP, OTTO)], together_up_to=6)
    assert read[0, "Pip"] == {1: 0.5, 3: 0.5}
    assert read[0, "Mabel"] == read[3, "Otto"] == {}


def test_a_character_who_enters_on_page_30_has_an_anchor():
    read = sources([(PIP, MABEL)] * 29 + [(PIP, OTTO)] * 19)
    assert read[47, "Otto"] == {29: 0.5, 30: 0.5} and read[29, "Otto"] == {30: 1}
    assert read[29, "Pip"] == read[47, "Pip"] == {0: 0.5, 1: 0.5}


def test_a_speck_in_the_distance_is_no_anchor():
    read = sources([(Region("Pip", TINY),), (PIP,), (PIP,)])
    assert read[0, "Pip"] == {1: 0.5, 2: 0.5} and read[2, "Pip"] == {1: 1}


def test_a_small_companion_does_not_spoil_the_heros_anchor():
    far, gnat = Region("Pip", TINY), Region("Otto", (0.6, 0.6, 0.8, 0.8))
    read = sources([(far,), (PIP, gnat), (PIP, gnat)])
    assert read[0, "Pip"] == {1: 0.5, 2: 0.5} and read[2, "Otto"] == {1: 1}


def test_anchors_run_first_and_together_if_they_read_each_other():
    stages = [(), (PIP, Region("Mabel", TINY)), (PIP,), (PIP, MABEL), (OTTO, PIP)]
    links = plan_links(stages, range(5), {}, 0)
    assert in_passes(range(5), links, 1) == [[1, 2, 3], [0], [4]]


def test_an_outfit_without_a_picture_still_matches_itself():
    read = sources([(PYJAMAS,), (PYJAMAS,), (PIP,)], 0, {("Pip", ""): [(2, 0)]}, range(2))
    assert read[1, "Pip"] == {0: 1, 2: OUTFIT_SHARE}


def test_a_last_resort_stands_only_for_those_whom_no_other_page_shows():
    chosen = best_pictures([(PIP, MABEL), (PIP,)], last_resort={0})
    assert chosen == {("Pip", ""): 1, ("Mabel", ""): 0}


def test_a_page_added_at_the_end_leaves_the_others_as_they_were():
    book = [(PIP,), (PIP, MABEL), (MABEL,)] * 4
    assert sources(book).items() <= sources([*book, (PIP, OTTO)]).items()


@pytest.mark.parametrize("together_up_to", [0, 6])
def test_an_outfit_reads_weakly_is_shared_with_its_like_and_spreads_to_nobody(together_up_to):
    read = sources([(PYJAMAS,), (PIP,), (PYJAMAS,), (PIP,)], together_up_to)
    assert read[3, "Pip"] == {1: 1}
    assert read[2, "Pip"].pop(0) == 1
    assert sum(read[2, "Pip"].values()) == pytest.approx(OUTFIT_SHARE)


def test_a_character_with_a_given_picture_reads_that_alone():
    read = sources([(PIP, MABEL)] * 2 + [(PIP,)], 6, {("Pip", ""): [(2, 0)]}, range(2))
    assert read[0, "Pip"] == read[1, "Pip"] == {2: 1} and read[0, "Mabel"] == {1: 1}


def test_a_page_needs_its_anchors_and_theirs_but_not_the_book():
    stages = [(PIP,), (MABEL,), (PIP, OTTO), *[(OTTO,)] * 9]
    assert needed_by([11], plan_links(stages, range(12), {}, 6)) == {0, 2, 3, 11}


def test_few_pages_stand_for_a_whole_book():
    chosen = best_pictures([(PIP,), (MABEL,), (PIP, MABEL), (Region("Otto", TINY),)])
    assert chosen == {("Pip", ""): 2, ("Mabel", ""): 2, ("Otto", ""): 3}


def alphas(sigmas, merging=None):
    merging = merging or Merging()
    phases = resolve(merging.unmerge, merging.merge, sigmas, lambda done: 1000 * (1 - done))
    return [alpha_at(phases, sigma) for sigma in sigmas[:-1]]


def test_the_papers_windows():
    assert alphas([999, 960, 940, 610, 590, 0]) == [-0.5, -0.5, 0.4, 0.4, 0]


def test_frames_are_not_pushed_apart_unless_they_are_pulled_together_again():
    assert alphas([999, 500, 0]) == [0, 0]
    assert alphas([999, 900]) == [-0.5]  # a second sampler goes on from here
