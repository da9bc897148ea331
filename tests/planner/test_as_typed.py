"""Scripts as artists and chat assistants write them: who is drawn, and which words are not."""

import json

import pytest

from storybooth.planner.prompts.dialects import prompts_of
from storybooth.story.boxes import Box
from storybooth.story.errors import StoryError
from storybooth.tests.planner.reading import drawn, last, read, told, who

CAST = "Cast\nPip: a hedgehog\nMabel: a duck\n"


@pytest.mark.parametrize(
    ("entry", "typed"),
    [
        ("Mr. Fox: a fox", "Mr Fox"),
        ("Dr. Chen: a woman", "Chen"),
        ("Little Red: a girl", "Red"),
        ("Little Red Riding Hood: a girl", "Little Red"),
        ("Mabel the Duck: a duck", "Mabel"),
        ("Jean-Luc: a chef", "Jean Luc"),
        ("Lily Chen: a girl", "Lily"),
        ("Ice Dragon: a blue dragon", "the Dragon"),
        ("Mama Bear: a bear", "Mama"),
        ("Selen-Prime: a clone", "Prime"),
        ("鈴木ショータ: a boy", "ショータ"),
    ],
)
def test_short_forms_of_a_name(entry, typed):
    plan = read(f"Cast\nPip: a hedgehog\n{entry}\n1. Pip waves at {typed}").plan
    (frame,) = plan.frames
    assert list(who(frame)) == ["Pip", entry.split(":")[0]]
    assert prompts_of(plan, frame).boxes["Pip"] == "a hedgehog, waves at someone"


@pytest.mark.parametrize("scene", ["a red door", "Red Square", "Snow falls", "a Bear statue"])
def test_a_short_form_is_no_ordinary_or_shared_word(scene):
    cast = "Little Red: a girl\nSnow Queen: a woman\nMama Bear: a bear\nPapa Bear: a bear"
    assert who(last(f"{cast}\n1. {scene}")) == {}


@pytest.mark.parametrize(
    ("lines", "actions", "captions"),
    [
        ("Pip: waving. Caption: Off we go.", {"Pip": "waving"}, ["Off we go."]),
        ("Pip waves | Text: Bye", {"Pip": "waves"}, ["Bye"]),
        ("Pip sleeps (caption: Shh)", {"Pip": "sleeps"}, ["Shh"]),
        ('Pip says "Hello" loudly', {"Pip": "talking loudly"}, ['"Hello"']),
        ("Pip: waving “Hi, Mabel!”", {"Pip": "waving"}, ["“Hi, Mabel!”"]),
        ("Pip (smiling): How are you?", {"Pip": "smiling"}, ["Pip: How are you?"]),
        ("PIP (V.O.): It was late.", {}, ["Pip: It was late."]),
        ('"Hello!" said Pip.', {}, ['"Hello!" said Pip.']),
        ("Text:\nIt rained.\nPip hides from it.", {}, ["It rained.", "Pip hides from it."]),
        ("Caption: Late.\nMabel had gone.", {}, ["Late.", "Mabel had gone."]),
        ("Pip woke.\n[Illustration: Pip yawning]", {"Pip": "yawning"}, ["Pip woke."]),
        ("Sound effect: SPLASH\nCaption (Pip): Oh", {}, ["SPLASH", "Oh"]),
        ('Pip: with a sign that says "Hi!"', {"Pip": 'with a sign that says "Hi!"'}, []),
        ("Pip: Jumping for joy!", {"Pip": "Jumping for joy!"}, []),
        ("Pip waves.\nEmotion: happy", {"Pip": "waves"}, []),
    ],
)
def test_words_for_the_page_are_never_drawn(lines, actions, captions):
    frame = last(f"{CAST}Frame 1: a pond\n{lines}")
    assert (who(frame), list(frame.captions)) == (actions, captions)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Frame 1\nScene: Pip waves by the pond", {"Pip": "waves by the pond"}),
        ("Frame 1\nLeft: Pip waving\nBackground: Mabel rows", {"Pip": "waving", "Mabel": "rows"}),
        ("Frame 1\nCharacters present: Pip, Mabel", {"Pip": "", "Mabel": ""}),
        ("1. Pip digs\n2. He rests", {"Pip": "rests"}),
        ("1. Pip digs\n2. They row", {"Pip": "row", "Mabel": "row"}),
        ("1. Pip's eyes widen", {"Pip": "Pip's eyes widen"}),
        ("1. Pip dreams of Mabel", {"Pip": "dreams of Mabel"}),
        ("1. At 12:30 Pip eats", {"Pip": "eats"}),
        ("1. Pip, as always, is late", {"Pip": "as always, is late"}),
    ],
)
def test_who_is_in_the_frame(lines, expected):
    assert who(last(CAST + lines)) == expected


@pytest.mark.parametrize(
    "line",
    [
        "Pip (right), Mabel (left)",
        "Pip (right) waves at Mabel (left)",
        "Pip (right) and Mabel (left): up",
    ],
)
def test_two_places_on_one_line(line):
    pip, mabel = last(f"{CAST}Frame 1: a pond\n{line}").appearances
    assert mabel.box.right <= pip.box.left and "(" not in pip.action


@pytest.mark.parametrize(
    ("lines", "number"),
    [
        ("Page 1: Mabel Arrives\nSetting: a pond", 4),
        ("Shot 1 (0:00-0:05): a pond", 4),
        ("Page 1: a pond\nAct 2: The Storm", 5),
        ("Page 1: a pond\n// mend this", 5),
        ("Page 1: a pond\nDuration: 3s", 5),
        ("1. a pond\nTips:\n1. Keep the seed", 6),
    ],
)
def test_titles_and_remarks_are_never_drawn(lines, number):
    reading = read(CAST + lines)
    assert [(frame.scene, who(frame)) for frame in reading.plan.frames] == [("a pond", {})]
    assert {"note", "left out"} & set(reading.roles[number])


@pytest.mark.parametrize(
    "text",
    [
        CAST + "| Page | Scene | Text |\n|--|--|--|\n| 1 | Pip digs | Hi |\n| 2 | a den | - |",
        CAST + "Frame: Pip digs #Hi\nFrame: a den",
        CAST + "Image 1: Pip digs #Hi\nImage 2: a den",
        CAST + "Page 1\nText: Hi\nImage 1: Pip digs\nPage 2\nImage 2: a den",
        CAST + "Cover: Pip digs #Hi\n1. a den",
        CAST + "Escena 1: Pip digs\nTexto: Hi\nFinal page: a den",
        "Cast\nPip (a hedgehog) and Mabel (a duck)\n1. Pip digs #Hi\n2. a den",
        "Cast\n- Name: Pip\n  Description: a hedgehog\n- Name: Mabel\n  Description: a duck\n"
        "1. Pip digs #Hi\n2. a den",
        json.dumps(
            {
                "story": {
                    "characters": {"Pip": {"species": "a hedgehog"}, "Mabel": "a duck"},
                    "pages": [{"scene": "Pip digs", "dialogue": "Hi"}, {"image_prompt": "a den"}],
                }
            }
        ),
    ],
)
def test_more_shapes(text):
    def shown(plan):
        return plan.subjects, [(f.scene, f.appearances, f.captions) for f in plan.frames]

    assert shown(read(text).plan) == shown(read(CAST + "1. Pip digs #Hi\n2. a den").plan)


def test_a_setting_for_the_whole_story_and_the_same_again():
    plan = read(CAST + "Setting: a town\nFrame 1\nFrame 2: a den\nFrame 3: Same as before").plan
    assert [frame.scene for frame in plan.frames] == ["a town", "a den", "a den"]


def test_a_box_in_mid_sentence_is_not_drawn_as_words():
    plan = read(CAST + "1. Pip waves at Mabel (0.5, 0.2, 0.9, 0.9)").plan
    assert plan.frames[0].appearances[1].box == Box(0.5, 0.2, 0.9, 0.9) and "0." not in drawn(plan)


def test_frames_on_one_line_are_refused():
    with pytest.raises(StoryError, match='Line 4: start a new line at "Frame 2:"'):
        read(CAST + "Frame 1: a pond. Frame 2: a den")


def test_what_acts_on_every_frame_or_on_none_is_noted():
    notes = told(read("Pip: <lora:pip:1> a cat\nFrame 1: a den\nStyle: ink\nPip\nFrame 2: a bay"))
    assert "Line 3: This style is used for every frame" in notes and "Line 1: <lora" in notes


@pytest.mark.parametrize(
    ("look", "kind"),
    [
        ("masterpiece, best quality, 1boy, black hair", "boy"),
        ("blonde hair, blue eyes, girl", "girl"),
        ("tall, bearded man", "man"),
        ("a girl aged 9", "girl"),
        ("a boy about ten years old", "boy"),
        ("an elderly woman knitting", "woman"),
        ("a yellow duckling", "duckling"),
        ("una niña con vestido azul", "character"),
        ("мальчик в синей куртке", "character"),
    ],
)
def test_the_frame_prompt_says_what_each_character_is(look, kind):
    plan = read(f"Cast\nPip: {look}\nFrame 1\nPip").plan
    assert prompts_of(plan, plan.frames[0]).whole == f"one {kind}"


def test_a_character_keeps_the_word_for_its_own_kind():
    plan = read("Rabbit: a white rabbit\nFrame 1\nRabbit: eating rabbit food").plan
    (frame,) = plan.frames
    assert prompts_of(plan, frame).boxes["Rabbit"].endswith("eating rabbit food")
