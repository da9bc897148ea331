"""Short stories typed by hand, which no guess about long documents may upset. Model-written."""

import json

import pytest

from storybooth.planner.plan import plan_story
from storybooth.tests.planner.reading import CAST, last, read, said, who
from storybooth.tests.planner.scripted import Scripted


@pytest.mark.parametrize("label", ["", "Visual: "])
def test_one_speaker_in_every_panel_speaks(label):
    panels = (
        f"Panel {n}\n{label}a kitchen\nJON: {t}\n" for n, t in enumerate(["Hi.", "Oh.", "Bye."], 1)
    )
    plan = read("".join(panels)).plan
    assert [frame.captions for frame in plan.frames] == [
        ("Jon: Hi.",),
        ("Jon: Oh.",),
        ("Jon: Bye.",),
    ]


def test_speakers_with_no_cast_list_who_speak_once_or_share_a_line():
    plan = read("Panel 1: a kitchen\nANNA: Who ate it?\nBEN: Not me! CARL: Me.").plan
    assert list(plan.names) == ["Anna", "Ben", "Carl"]


@pytest.mark.parametrize(
    "story",
    [
        "## Monday\nPage 1: a pond\nCaption: Hello.\n## Tuesday\nPage 1: a barn",
        "## Chapter 1\n### Page 1\na pond\n## Chapter 2\n**Page 1**\na barn",
        "Shot 1: a pond\n## The chase\n| Shot | Description |\n|-|-|\n| 2 | a barn |",
        "Frame 1: a pond\nPage: 1\nFrame 2: a barn\nPage: 2",
        "Page 2: a pond\nPage 2: a barn. Caption: Phew.",
        "Page 1: Picture: a pond\nPage 1: Picture: a barn",
        "## Page 1\nArt: a pond\n## Page 2\nArt: a barn\n## Ideas for later\nArt: try gouache",
        "**Page 1**\n[Art: a pond]\n**Page 2**\nIt fell.\n**SPLASH**\n[Art: a barn]",
        json.dumps({"frames": [{"id": s, "scene": s} for s in ("a pond", "a barn")]}),
    ],
)
def test_no_page_is_dropped_or_added(story):
    assert [frame.scene for frame in read(CAST + story).plan.frames] == ["a pond", "a barn"]


@pytest.mark.parametrize("top", ["# Going Places\nZib: a blob", "## My story\nZib: Green blob"])
def test_a_cast_line_below_a_title(top):
    assert who(last(f"{top}\nFrame 1: a pond\nZib: waving")) == {"Zib": "waving"}


@pytest.mark.parametrize(
    "story",
    [
        "Panel 1: a street with Christmas lights\nPanel 2: a shop with Christmas presents",
        "INT. HALL - DAY\n\nThe PHONE rings.\n\nThe PHONE stops.\n\nThe PHONE rings on.",
    ],
)
def test_things_with_capitals_are_nobody(story):
    assert not read(story).plan.cast


def test_an_empty_place_stays_empty_whoever_its_caption_names():
    panels = "".join(f"Panel {n}: an empty jetty\nCaption: Pip had gone.\n" for n in (1, 2, 3))
    frames = json.dumps({"frames": [{"scene": "jetty", "caption": "Pip had gone."}] * 3})
    for story in panels, frames:
        reading = plan_story(CAST + story, llm=Scripted())
        assert reading.form != "llm" and not any(map(who, reading.plan.frames))


def test_a_title_page_with_someone_on_it():
    assert list(who(last(f"{CAST}Page 1: Title page\nPip (left)"))) == ["Pip"]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ('Frame 1\nPIP: It\'s from Mum. PS: "Be good."', 'It\'s from Mum. PS: "Be good."'),
        ('Frame 1\nPip waves at the gate: "Goodbye," he says.', '"Goodbye,"'),
        ("Shot,Action,Dialogue\n1,Pip nods,Yes", "Yes"),
    ],
)
def test_a_speech_is_printed_whole(lines, words):
    assert [text for *_, text in said(last(CAST + lines))] == [words]


def test_words_near_a_position_or_a_name():
    assert "night" in last(f"{CAST}## Frame 1 (night): a pond").scene
    assert last(f"{CAST}Frame 1\nPip (small to the right)").appearances[0].box.left > 0.5
    assert last("Cast\nCrow: a crow\nFrame 1\nCharacters: Crow, crowd").scene == "crowd"


@pytest.mark.parametrize("words", ["Meow!", "Hello there", '"Eat up!"'])
def test_the_same_speech_under_every_panels_heading(words):
    plan = read("".join(f"Panel {n}: a kitchen\nCAT: {words}\n" for n in (1, 2, 3))).plan
    assert [said(frame) for frame in plan.frames] == [[("speech", "Cat", words)]] * 3


def test_a_reminder_is_not_drawn_and_both_share_a_deed():
    assert last(f"{CAST}Frame 1\nTodo: ask Jenny about the colour of this").scene == ""
    assert who(last(f"{CAST}1. Both Pip and Mabel rest")) == {"Pip": "rest", "Mabel": "rest"}


def test_an_llm_that_finds_who_is_in_the_pictures_prints_none_of_their_words():
    story = CAST + "".join(f"## Page {n}\nArt: a hedgehog digs\n" for n in (1, 2, 3))
    reading = plan_story(story, llm=Scripted())
    assert reading.form == "llm" and not any(frame.lines for frame in reading.plan.frames)
