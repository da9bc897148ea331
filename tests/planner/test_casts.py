"""Who is in the cast, where a text has no plain list of them. Model-written."""

import json

import pytest

from storybooth.editor.front import with_cast_lines
from storybooth.editor.typed import Typed
from storybooth.planner.plan import plan_story
from storybooth.tests.planner.reading import CAST, last, read, refusal, told, who
from storybooth.tests.planner.scripted import Scripted

PLAY = "EXT. POND - DAY\n\n{}\n\nJO\nHello.\n"


def pages(*pictures):
    return "".join(f"## Page {n}\nIllustration: {art}\n" for n, art in enumerate(pictures, 1))


def looks(reading):
    return {member.name: member.description for member in reading.plan.cast}


TOLD = pages(
    "Tavi (a sleek otter) dives near Bruna. Victorian houses line the bank in London.",
    "Bruna waves at Tavi. Victorian lamps glow over the boats in London.",
    "Tavi and Bruna share a fish. Sunlight sparkles. Bruna smiles.",
)


def test_those_whom_the_pictures_keep_naming_make_the_cast():
    reading = read(TOLD)
    assert looks(reading) == {"Tavi": "a sleek otter", "Bruna": ""}
    assert [set(who(frame)) for frame in reading.plan.frames] == [{"Tavi", "Bruna"}] * 3
    assert "will pick a look for Bruna" in told(reading) and "beside the name" in told(reading)


def test_cast_lines_can_be_added_for_them():
    reading = with_cast_lines(Typed.of(TOLD)).reading
    assert reading.plan == read(TOLD).plan and "no Cast list" not in told(reading)


def test_a_list_is_never_added_to_and_a_plain_script_of_scenery_stays_one():
    assert list(looks(read(CAST + TOLD))) == ["Pip", "Mabel", "Otto"]
    assert not read("Frame 1: Rome burns\nFrame 2: smoke and Rome smoulders").plan.cast


@pytest.mark.parametrize(
    "introduction",
    ["A tall girl named Tavi, with red hair, waves", "Tavi, a tall girl with red hair, waves"],
)
def test_a_look_beside_a_name(introduction):
    found = looks(read(pages(introduction, "Tavi runs", "Rain falls on Tavi")))
    assert found["Tavi"].lower().replace(",", "") == "a tall girl with red hair"


def test_a_look_with_no_name_goes_to_whoever_is_named_most():
    shown = ["Tavi runs", "Tavi sits", "Rain falls on Tavi"]
    story = {"characterDescription": "a tall boy", "pages": [{"imagePrompt": a} for a in shown]}
    assert looks(read(json.dumps(story))) == {"Tavi": "a tall boy"}


def test_a_look_whose_owner_is_never_named_is_in_every_picture():
    look = "A small boy with curly hair, in a striped shirt"
    reading = read(f"## Character reference\n{look}\n{pages('a nursery', 'a garden')}")
    assert looks(reading) == {"Boy": look} and "shown in all of them" in told(reading)
    assert [list(who(frame)) for frame in reading.plan.frames] == [["Boy"], ["Boy"]]


def test_a_cast_that_is_listed_inside_the_pages():
    listed = "Characters:\n- **小明 (Ming)**: a boy in blue\n"
    story = "".join(f"## Page {n}\n{listed}Panel 1: Ming rows\n" for n in (1, 2))
    reading = read(story)
    assert looks(reading) == {"小明": "a boy in blue"}
    assert [who(frame) for frame in reading.plan.frames] == [{"小明": "rows"}] * 2


@pytest.mark.parametrize(
    "front",
    [
        "## Character sheets (2 images, reuse)\n### Sheet 1: Pip - the hero\nLook: a hedgehog\n",
        "Volume 1: The Start\nCreated: 2025-01-02\nCOSTUME: Plain\nPip: a hedgehog\n",
        "**Characters:**\n- Pip: a hedgehog\n\n**Premise:** Things go wrong\n",
        "## Characters\n### Pip\nLook: a hedgehog\n## Character notes\n### Usage\nKeep it alike.\n",
        "## Characters\n- Pip: a hedgehog\n## Character arcs\n- Pip: learns to share\n",
    ],
)
def test_only_characters_join_the_cast(front):
    story = front + pages("Pip holds Volume 1 in a COSTUME. Created by hand.")
    assert looks(read(story)) == {"Pip": "a hedgehog"}


PROFILES = """# The Oar: Characters and Pictures

## Characters
### The crew
#### Tavi (Before)
**Physical description:**
- A sleek otter
- Eyes: amber, wide
**Manner:**
- Always the same: kind
#### Tavi (After)
An otter in a gold cloak
## Others
### Bruna
- Tall, with grey fur
- Personality: gruff
## Key locations
### The Weir
Mossy steps under white water
## Pages
"""


def test_subjects_with_a_heading_each():
    reading = read(PROFILES + pages("Tavi greets Bruna at the Weir", "Bruna naps"))
    assert looks(reading) == {
        "Tavi": "A sleek otter, amber eyes, wide",
        "Bruna": "Tall, with grey fur",
    }
    assert reading.plan.subject("Tavi").described("After") == "An otter in a gold cloak"
    assert reading.plan.place_of(reading.plan.frames[0]).name == "The Weir"
    assert ("Always the same", "kind") in reading.plan.fields


@pytest.mark.parametrize("is_json", [False, True])
def test_pictures_that_name_nobody_are_noted_and_an_llm_finds_who_is_in_them(is_json):
    shown = ["a hedgehog digs", "a duck rows", "a badger naps"]
    story = CAST + (
        json.dumps({"pages": [{"art": a} for a in shown]}) if is_json else pages(*shown)
    )
    assert "Few pictures name anyone" in told(read(story))
    plan = plan_story(story, llm=Scripted()).plan
    assert [frame.heading for frame in plan.frames] == ["Page 1", "Page 2", "Page 3"]
    assert all(frame.appearances for frame in plan.frames) and plan.cast == read(story).plan.cast


def test_a_name_in_two_languages():
    table = "| Figur / Character | Description |\n|-|-|\n| Igel / Pip | a hedgehog |\n"
    assert who(last(table + pages("Pip digs"))) == {"Igel": "digs"}


def test_an_instruction_among_quoted_speeches_is_no_speech():
    lines = 'PIP: "Row!"\nMABEL: "I am."\nCRITICAL: Full bleed\nCROWD: "Go!"'
    assert last(f"{CAST}Panel 1: a pond\n{lines}").captions == ('"Row!"', '"I am."', '"Go!"')


def test_an_extra_is_part_of_the_scene_and_a_misspelt_name_is_an_error():
    reading = read(f"{CAST}Frame 1: a fair\nCharacters: Pip, Jugglers")
    assert reading.plan.frames[0].scene == "a fair, Jugglers" and "not in the cast" in told(reading)
    assert "Did you mean Mabel" in str(refusal(f"{CAST}Frame 1: a fair\nCharacters: Pip, Mable"))


@pytest.mark.parametrize(("aside", "action"), [("8", "aged 8"), ("left to right", "left to right")])
def test_an_age_or_a_movement_in_parentheses_is_no_position(aside, action):
    assert who(last(f"{CAST}Frame 1: a pond\nPip ({aside})")) == {"Pip": action}


def test_a_looks_name_in_parentheses_puts_it_on():
    frame = last(f"{CAST}Pip as bedtime: a hedgehog in pyjamas\nFrame 1\nPip (bedtime): yawning")
    assert (frame.appearances[0].outfit, who(frame)) == ("bedtime", {"Pip": "yawning"})


@pytest.mark.parametrize(
    ("action", "look", "deed"),
    [
        ("JO (30), walks down the bank.", "aged 30", "walks down the bank"),
        ("JO, a tired nurse sits on a log.", "a tired nurse", "sits on a log"),
        ("JO, a nurse in boots, waits.", "a nurse in boots", "waits"),
    ],
)
def test_what_someone_does_as_they_are_introduced_is_no_look(action, look, deed):
    reading = read(PLAY.format(action))
    assert (looks(reading), who(reading.plan.frames[0])) == ({"Jo": look}, {"Jo": deed})


def test_a_screenplay_with_no_capitals_wrapped_speech_and_markdown():
    action = "**tone:** quiet\n**pacing:** slow\n\nJo, wearing a red hat, waves.\n\n---"
    reading = read(PLAY.format(action).replace("Hello.", "Hello to\nyou all."))
    (frame,) = reading.plan.frames
    assert looks(reading) == {"Jo": "wearing a red hat"} and "quiet" not in frame.scene
    assert frame.captions == ("Jo: Hello to you all.",)


def test_a_title_page_and_a_transition_are_nobody():
    title = "Title: THE OAR\n    PART 1: Rowing\nCredit: Written by\nDraft date: May\n\n"
    reading = read(title + "INT.HUT.DAY\n\nJO (30) rows.\n\nCUT TO:\nThe sea.\n")
    assert list(looks(reading)) == ["Jo"] and reading.plan.frames[0].scene.startswith("hut, day")


def test_pictures_that_name_nobody_show_those_whom_their_text_names():
    story = "".join(f"## Page {n}\nArt: a hedgehog digs\nText: Pip dug.\n" for n in (1, 2, 3))
    reading = read(CAST + story)
    assert [list(who(frame)) for frame in reading.plan.frames] == [["Pip"]] * 3
    assert "whom the page's text names" in told(reading)


def test_a_look_in_the_prose_above_and_an_arc_that_is_no_cast():
    top = "## Continuity\nTavi is back. She is a tall girl in a red coat.\n"
    top += "## Character arc\n- Before state: afraid\n- Next step: trust\n"
    assert looks(read(top + pages("Tavi runs", "Rain falls as Tavi sits"))) == {
        "Tavi": "a tall girl in a red coat"
    }


def test_a_label_that_tells_nothing_is_part_of_a_look_if_its_words_are():
    cast = "Cast\n- [x] Tavi:\n  - Apparel: a black jacket\n  - Secret: is afraid\n"
    assert looks(read(cast + pages("Tavi runs"))) == {"Tavi": "a black jacket"}


def test_json_names_in_two_forms_and_looks_under_any_key():
    named = {
        "characters": [{"name": "小明 (Ming)", "look": "a boy"}],
        "pages": [{"art": "Ming rows"}],
    }
    assert who(last(json.dumps(named))) == {"小明": "rows"}
    keyed = {"continuity": {"bo": "brown hair, red hat"}, "pages": [{"characters": ["bo"]}]}
    assert looks(read(json.dumps(keyed))) == {"bo": "brown hair, red hat"}


def test_someone_who_never_speaks_but_keeps_acting_in_capitals():
    reading = read(PLAY.format("BEN draws. Jo ducks as BEN lunges.\n\nThen BEN falls."))
    assert "Ben" in looks(reading)


def test_a_json_cast_with_notes_among_it_and_its_names_listed_again():
    cast = {"rita": {"species": "a rat", "eyes": "black"}, "style_notes": "keep them round"}
    story = {"character": cast, "words": {"character": ["Rita"]}, "pages": [{"art": "Rita runs"}]}
    assert looks(read(json.dumps(story))) == {"rita": "a rat, black eyes"}


def test_bare_names_in_a_list_of_those_present():
    page = "## Page {}\n**Characters Present:**\n- Arthur\n- Miso\nVisual: a yard\n"
    plan = read(page.format(1) + page.format(2)).plan
    assert [list(who(frame)) for frame in plan.frames] == [["Arthur", "Miso"]] * 2


def test_a_prompt_in_a_cast_section_is_nobody():
    cast = "## Characters\n- Pip: a hedgehog\n- Image Prompt: a hedgehog, from the front\n"
    assert list(looks(read(cast + "## Page 1\nImage Prompt: Pip digs"))) == ["Pip"]
