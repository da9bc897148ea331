"""The planning benchmark's judge, its rounds of requests, and the recorded replies."""

import json
import re
from dataclasses import replace

import pytest

from storybooth.bench.planning.__main__ import recorded
from storybooth.bench.planning.audit import changes
from storybooth.bench.planning.replies import Recorded, id_of, offered_in, write_requests
from storybooth.bench.planning.scoring import outcome_of
from storybooth.bench.planning.stories import HERE, letters, load_stories, read_story
from storybooth.planner.director.examples import KNOWN_NOTES
from storybooth.planner.plan import plan_story
from storybooth.tests.planner.scripted import Scripted, frame_of, pages_at, sensible, verdicts

TEXT = "Pip sat alone. Mabel rowed past him. The hens cheered."
LABELS = "frames: 2\ncast: pip = pip; mabel = mabel; hens* = hen\n0: pip\n3: mabel pip?\n7: hens\n"
LABELS += "notes: 7-9\n"
WRITTEN = load_stories(None)


@pytest.fixture
def story(tmp_path):
    (tmp_path / "pond.labels").write_text(LABELS)
    return read_story(tmp_path / "pond.labels", TEXT)


def test_a_frame_is_right_if_it_shows_one_moment_of_its_page(story):
    first, whole = (0, len(letters("Pip sat alone."))), (0, len(letters(TEXT)))
    assert story.is_right(["Pip"], first) and not story.is_right(["Pip", "Mabel"], first)
    assert all(story.is_right(names, whole) for names in (["Pip", "Mabel"], ["Red Hen", "Old Hen"]))
    for wrong in ([], ["Pip", "Hen"], ["Pip", "Otto"], ["Pip", "Little Pip"]):
        assert not story.is_right(wrong, whole)
    assert story.phantoms(["Pip", "Pip's Hen", "Mr", "Little Pip"]) == ["Mr", "Little Pip"]


def test_three_rounds_of_files_answer_a_story(story, tmp_path):
    folder, sizes = tmp_path / "requests", []
    while True:
        llm = Recorded(tmp_path / "replies.json", True, offered=offered_in(folder))
        if outcome := outcome_of(story, llm):
            break
        sizes.append(len(llm.pending))
        for path, asked in zip(write_requests([llm.pending], folder), llm.pending, strict=True):
            assert re.findall(r"Request (\w+)\n", path.read_text("utf-8")) == [id_of(asked)]
            reply = sensible(asked.stage, asked.schema, asked.messages[-1][1])
            path.with_suffix(".json").write_text(json.dumps({id_of(asked): reply}))
    assert sizes == [1, 1, 2] and outcome == outcome_of(story, Recorded(llm.file, True))
    assert [outcome.tally[key] for key in ("valid", "right", "changed", "mended")] == [1, 1, 0, 0]


def test_the_audit_tells_a_mended_answer_from_a_changed_one(story, tmp_path):
    model = Scripted(pages=[pages_at(1, 1)] * 2, frame=[frame_of({"Pip": [60, 9, 20, 90]})])
    llm = Recorded(tmp_path / "replies.json", True, model.chat)
    tally = outcome_of(story, llm).tally
    assert (tally["mended"], tally["changed"], tally["again"]) == (2, 0, 1)
    llm.heard.clear()
    plan = plan_story(TEXT, 2, llm=llm).plan
    overruled = plan.with_frames([plan.frames[0], replace(plan.frames[1], shot="close-up")])
    assert "frame 2" not in dict(changes(plan, llm.heard))
    assert "shot" in dict(changes(overruled, llm.heard))["frame 2"]


@pytest.mark.parametrize(
    ("asides", "is_note", "figures"),
    [
        ([3], lambda item: "⟦The hens" in item or item in KNOWN_NOTES, [28, 14, 0, 0]),
        ([2], lambda item: "⟦Mabel" in item or item in KNOWN_NOTES, [11, 0, 0, 0]),
        ([2], lambda item: item in KNOWN_NOTES, [28, 0, 0, 0]),
        ([2], lambda item: True, [28, 0, 1, 0]),
    ],
    ids=["a note", "a story line", "taken back", "not believed"],
)
def test_story_and_notes_are_counted_apart(story, tmp_path, asides, is_note, figures):
    model = Scripted(pages=[pages_at(1, 2, asides=asides)], notes=[verdicts(is_note)])
    tally = outcome_of(story, Recorded(tmp_path / "replies.json", True, model.chat)).tally
    assert (tally["told"], tally["notes"]) == (28, 14)
    assert [tally[key] for key in ("printed", "withheld", "mended", "changed")] == figures


def test_the_audit_follows_a_part_that_runs_on(story, tmp_path):
    story = replace(story, text="Pip rowed past Mabel again and again and again. " * 500)
    llm = Recorded(tmp_path / "replies.json", True, Scripted().chat)
    tally = outcome_of(story, llm).tally
    assert sum(question.stage == "pages" for question, _ in llm.heard) > story.frame_count
    assert (tally["valid"], tally["changed"]) == (1, 0)


def test_the_labels_name_only_their_own_cast():
    tales = [read_story(path, "word " * 5000) for path in HERE.glob("tales/*.labels")]
    stories = [*WRITTEN, *tales]
    assert len(stories) == 2 * len(tales) == 20
    assert all(moment.allowed <= set(story.cast) for story in stories for moment in story.moments)


@pytest.mark.parametrize("index", range(len(WRITTEN)), ids=[story.key for story in WRITTEN])
def test_recorded_replies_still_answer_todays_questions_and_stand(index):
    outcome = outcome_of(WRITTEN[index], recorded(WRITTEN[index], index))
    assert outcome, "A question has changed, so the figures in docs/llm.md need a new run."
    assert outcome.tally["valid"] and not outcome.tally["changed"], outcome.report
