"""Replies that are wrapped, cut off or invalid: what is asked again, mended, or reported."""

import json
import random

import pytest

from storybooth.planner.director.examples import POSITIONS, SHOTS
from storybooth.planner.importers.shapes import read_script
from storybooth.planner.llm.chat import LlmError, Reply
from storybooth.planner.plan import plan_story
from storybooth.story.boxes import Box, showing
from storybooth.tests.planner.reading import told
from storybooth.tests.planner.scripted import Scripted, cast_of, frame_of, pages_at
from storybooth.tests.planner.test_prose import STORY, captions, planned, who

MEETING = "Pip met Mabel."
BESIDE = [0, 10, 25, 90]


@pytest.mark.parametrize("numeric", [False, True])
def test_the_worked_examples_have_the_shape_that_is_asked_for(numeric):
    model = Scripted(numeric)
    plan_story(MEETING, 2, llm=model)
    for question in model.questions:
        examples = [json.loads(text) for role, text in question.messages if role == "assistant"]
        assert {tuple(example) for example in examples} == {tuple(question.schema["properties"])}
    assert len(examples) == 5 and (next(iter(examples[0])) == "composition") == numeric


@pytest.mark.parametrize(
    "wrapping",
    [
        "Sure! Here is {the} plan:\n```json\n%s\n```\nEnjoy!",
        '<think>Maybe {"pages": ["no"]} or {</think>\n%s',
        "so it needs two.</think>%s",
    ],
)
def test_json_is_recovered(wrapping):
    model = Scripted(write=[wrapping % "{'pages': ['Pip sits.', 'Mabel sings.',], // done\n}"])
    reading = planned(MEETING, 2, model)
    assert captions(reading) == ["Pip sits.", "Mabel sings."] and "twice" not in told(reading)


@pytest.mark.parametrize("flagged", [True, False])
def test_a_reply_that_was_cut_off_is_never_completed(flagged):
    cut = Reply(json.dumps(pages_at(1, 2, 3))[:-30], flagged)
    with pytest.raises(LlmError, match="frames 1 to 3, the reply was cut off. Allow it") as caught:
        plan_story(STORY, 3, llm=Scripted(pages=[cut, cut]))
    assert "Mabel: a white duck" in str(caught.value)


def test_a_failure_comes_with_a_draft_that_reads_as_a_script():
    model = Scripted(frame=[frame_of({"Pip": "left"}), "I cannot help.", "I cannot help."])
    with pytest.raises(LlmError, match="in frame 2, the reply is no JSON") as caught:
        plan_story(STORY, 3, llm=model)
    draft = read_script(str(caught.value).split("by hand:")[1]).plan
    assert [frame.captions for frame in draft.frames] == [("Pip sat by the pond.",)]


def test_two_pages_for_three():
    model = Scripted(pages=[pages_at(1, 2)])
    reading = planned(STORY, 3, model)
    assert "2 items where 3" in model.asked("pages")[1] and "2 items where 3" in told(reading)
    with pytest.raises(LlmError, match="2 items where 3"):
        plan_story(STORY, 3, llm=Scripted(pages=[pages_at(1, 2)] * 2))


def test_a_name_in_other_capitals_and_a_missing_list_are_no_fault():
    reply = frame_of({"PIP": "Left"}, shot="Close-Up", together=None)
    reading = planned(MEETING, 1, Scripted(frame=[reply]))
    assert who(reading) == [["Pip"]] and "twice" not in told(reading)


def test_a_name_that_no_script_can_hold():
    reply = cast_of(**{"Pip": "a cat", "pip": "a dog", "Frame 1": "a ghost"})
    reading = planned(MEETING, 1, Scripted(cast=[reply, reply]))
    assert [(c.name, c.description) for c in reading.plan.cast] == [("Pip", "a cat")]
    assert "Mended in the cast: pip was listed twice" in told(reading)
    assert 'Mended in the cast: "Frame 1" cannot be a name' in told(reading)


@pytest.mark.parametrize(
    ("boxes", "reported"),
    [
        ({"Pip": [0.8, 0.2, 0.3, 1.4], "Mabel": BESIDE}, "is now [30, 20, 80, 100]"),
        ({"Pip": [99, 99, 100, 100], "Mabel": BESIDE}, "is now [90, 90, 100, 100]"),
        ({"Pip": [100, 200, 500, 900], "Mabel": BESIDE}, "is in pixels"),
        ({"Pip": [10, 10, 40, 90], "Mabel": [10, 10, 40, 90]}, "Pip's box was covered"),
        ({"Pip": [10, 10, 60], "Mabel": None}, "3 items where 4"),
        ({"Pip": [10, 10, 60, "90"]}, "must be a JSON integer"),
        ({"Pip": BESIDE, "Zork": [60, 10, 90, 90]}, '"Zork", and must be one of: Pip, Mabel'),
    ],
)
def test_bad_boxes_are_mended_or_asked_again_and_reported(boxes, reported):
    reading = planned(MEETING, 1, Scripted(True, frame=[frame_of(boxes)]))
    pip, mabel = reading.plan.frames[0].appearances
    assert pip.box.shared_with(mabel.box) == 0
    assert "frame 1" in reading.notes[0].text and reported in reading.notes[0].text


def test_boxes_that_overlap_stand():
    reply = frame_of({"Pip": [20, 10, 70, 95], "Mabel": [30, 10, 75, 95]})
    reading = planned(MEETING, 1, Scripted(True, frame=[reply]))
    boxes = [who.box for who in reading.plan.frames[0].appearances]
    assert boxes == [Box(0.2, 0.1, 0.7, 0.95), Box(0.3, 0.1, 0.75, 0.95)] and not reading.notes


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_a_position_in_words_stands_however_crowded_the_frame(count):
    dice, names = random.Random(count), "Ann Bob Cid Dee Eve Fay Gus Hal".split()[:count]
    sides = {"left": (0, 0.5), "centre": (0.25, 0.75), "right": (0.5, 1)}
    replies = [
        frame_of(
            {name: dice.choice(POSITIONS) for name in names},
            shot=dice.choice(SHOTS),
            together=[" hugs ".join(dice.sample(names, 2)) for _ in range(number % 3)],
        )
        for number in range(60)
    ]
    for figure in (figure for reply in replies for figure in reply["figures"]):
        figure["size"] = dice.choice(["small", "medium", "large"])
    model = Scripted(cast=[cast_of(**dict.fromkeys(names, "a cat"))], frame=list(replies))
    reading = planned("They met. " * 60, 60, model)
    assert not reading.notes
    for frame, reply in zip(reading.plan.frames, replies, strict=True):
        boxes = [who.box for who in frame.appearances]
        assert min(showing(boxes, [False] * count)) >= 0.3
        for box, figure in zip(boxes, reply["figures"], strict=True):
            least, most = sides[figure["position"].split()[-1]]
            assert least < (box.left + box.right) / 2 < most
            assert box.top < 0.2 or not figure["position"].startswith("top")


def test_two_who_hug_on_one_side_both_show_and_touch():
    reply = frame_of({"Pip": "left", "Mabel": "left"}, together=["Mabel hugs Pip"])
    reply["figures"][1]["size"] = "large"
    pip, mabel = planned(MEETING, 1, Scripted(frame=[reply])).plan.frames[0].appearances
    assert pip.box.in_common(mabel.box) > 0 and pip.box.height < mabel.box.height
    assert min(showing([pip.box, mabel.box], [False, False])) >= 0.3


def test_cancel_is_not_retried():
    model = Scripted()

    def progress(done, total):
        if done == 1:
            raise RuntimeError("cancelled")

    with pytest.raises(RuntimeError, match="cancelled"):
        plan_story(STORY, 3, llm=model, progress=progress)
    assert [question.stage for question in model.questions] == ["cast", "pages", "frame"]


WORDS = (
    "Pip|pip|Mabel|The pond|Mr. Fox|Fox|as|usual|says|hugs|same|Caption|Frame 2|left|close-up|a|"
    'red hat|(x:1.2)|[y]|"|:|,|.|#|`|-|;|*|皮普|Narrator|nobody|Cast|he|7'
).split("|")


def any_answer(schema, dice):
    if "enum" in schema:
        return dice.choice(schema["enum"])
    if schema["type"] == "object":
        return {key: any_answer(part, dice) for key, part in schema["properties"].items()}
    if schema["type"] == "array":
        count = dice.randint(
            schema["minItems"], max(schema["minItems"], min(3, schema["maxItems"]))
        )
        return [any_answer(schema["items"], dice) for _ in range(count)]
    if schema["type"] == "integer":
        return dice.randint(schema["minimum"], schema["maximum"])
    return " ".join(dice.choices(WORDS, k=dice.randint(1, 3)))


@pytest.mark.parametrize("numeric", [False, True])
def test_any_replies_that_fit_their_schemas_give_a_plan_that_reads_back(numeric):
    for seed in range(60):
        dice, model = random.Random(seed), Scripted(numeric)
        model.chat = lambda asked, _, dice=dice: Reply(json.dumps(any_answer(asked.schema, dice)))
        story = f'{STORY} "Hi!"\n\nPIP\n\n[A pond] The end.'
        assert len(planned(story, 3, model).plan.frames) == 3
