"""With an LLM, prose is told from a script, a list or a table, and parted from its settings."""

import pytest

from storybooth.planner.plan import plan_story
from storybooth.story.errors import StoryError
from storybooth.tests.planner.reading import told
from storybooth.tests.planner.scripted import Scripted, pages_at
from storybooth.tests.planner.test_prose import STORY, captions, planned

CAST = "Cast\nPip: a hedgehog\nMabel: a duck\n\n"


@pytest.mark.parametrize(
    "story",
    [
        "Pip had a boat.\n\n1. It leaked.\n2. It was small.\n\nStill, he loved it.",
        "Pip had a boat.\n\nScene 2 was worse. Mabel laughed.",
        "[Illustration] Pip had a boat.\n\n[Illustration: a duck] Mabel laughed.",
        "Once upon a time\n\nthere was a boat. It leaked.",
        "Pip sat down under the old willow and soon he heard a\nsplash: it was a duck. A splash!",
        "One rule: never rock the boat.\n\nPip forgot it. Mabel did not.",
        "Monday: rain again.\n\nTuesday: Pip lost his hat.\n\nWednesday: Mabel found it. Tea!",
        "Warning: this story has a duck in it.\nPip read on. So did Mabel.",
        "Once upon a time\n\nPip had a boat. It leaked.",
        "Knock knock\n\nPip opened the door. It was Mabel.",
        "Pip thought hard. So did Mabel.\n\nIdea: they would build a boat!",
        "Monday: a rainy day.\nTuesday: a lost hat.\n\nPip sighed. Mabel did not.",
        "Is it under the mat?\nNo, no.\nIn the box, oh yes.\nPip can see it.",
        "Lights, camera, action!\nPip jumped, and fell, and wept.\nMabel came, saw, and clapped.",
        '"No, no," said Pip; "it is a long way to the\nwater, and I am slow." He sat down.',
        "Pip lost all track of\ntime, place, and\nweather. He slept, at last.\nMabel did not.",
        "Pip told her his\nstory: how the wind\nhad blown. She liked his\nstyle: it was\nbrisk.",
        "Pip wrote a book.\n\nTitle: My Boat\nAuthor: Pip\n\nMabel read it twice.",
        "Pip asked the robot.\n\nNegative: there is no boat.\n\nHe went home.",
        "Pip rowed home. Mabel waved.\n\nMoral: look before you row.",
        "(17) From the Polish.\n\nPip had a boat. It leaked all day long, and all night too.",
        "Pip had a boat.(1) It leaked all day, and all night.\n\n(1) A punt.\n\n(2) Badly.",
        "Pip had a boat, and it leaked all day. Mabel mended it.\n\n1. Who had a boat?\n2. Why?",
        "The duck replied: 'I have no boat for you.'\n\nPip wept.",
        "Look: a duck!\n\nPip looked. So did Mabel.",
        "Pip was a hedgehog.\nMabel was a duck.\n\nThey met.",
        "Here is what Pip saw:\n\nA boat. It leaked.",
        "Pip looked round.\n\n[make it rain] Mabel was gone.\n\nHe wept.\n\nHe slept.",
    ],
)
@pytest.mark.parametrize("above", ["", CAST])
def test_prose_that_looks_like_another_shape_stays_whole(story, above):
    reading = planned(above + story, 2, Scripted())
    assert " ".join(captions(reading)) == " ".join(story.split())
    assert [member.name for member in reading.plan.cast] == ["Pip", "Mabel"]
    assert not (reading.plan.title or reading.plan.negative or reading.plan.style)


@pytest.mark.parametrize(
    "story",
    [
        "पिप सो गया।\nपिप - बहुत छोटा था।\n\nपिप उठा।",
        'पिप बोला "चलो"\nनानी - अभी नहीं\n\nनानी सो गई। पिप उठा।',
        "दृश्य - 1\n\nपिप सो गया। पिप उठा।",
    ],
)
def test_a_dash_in_a_language_without_capitals_starts_no_cast(story):
    plan = planned(story, 2, Scripted()).plan
    printed = [plan.title, *(text for frame in plan.frames for text in frame.captions)]
    assert " ".join(printed).split() == story.split()


@pytest.mark.parametrize("line", ["CRASH!", '"Get out of my pond!"', "And then it sank"])
def test_a_line_in_bold_is_part_of_the_story(line):
    reading = planned(f"Pip rowed. He sang.\n\n**{line}**\n\nMabel swam.", 2, Scripted())
    assert " ".join(captions(reading)) == f"Pip rowed. He sang. {line} Mabel swam."


@pytest.mark.parametrize("above", ["", CAST])
@pytest.mark.parametrize("count", [0, 5])
def test_numbered_chapters_are_no_frames(above, count):
    story = "".join(f"{n}. The Pond\n\n" + f"{STORY}\n\n" * 40 for n in (1, 2))
    reading = planned(above + story, count, Scripted())
    assert len(reading.plan.frames) == (count or 24)
    assert " ".join(captions(reading)) == " ".join(story.split())
    assert 'To make it a frame, start it as in "Frame 1:"' in told(reading)


@pytest.mark.parametrize(
    "frames",
    [
        "1. Pip digs",
        "Here you are.\n\n1. Pip digs in the garden\n2. Mabel rows\n\nLet me know if it suits.",
        "I wrote this for my niece, who is fond of hedgehogs and of ducks.\n\n1. Pip (left): digs",
        "I wrote this for my niece, who is fond of hedgehogs and of ducks.\n\nFrame 1: Pip digs",
        "Frame 1 a pond\nPip: waving\nFrame 2 a hill\nMabel: rowing",
        "[Pip] digs a hole\nthe empty jetty\nthe moon",
        "Shot, description, dialogue\n1, Pip digs, Hello",
        "[Pip] digs a hole\n[Mabel] rows",
        "@Pip digs a hole\n@Mabel rows",
        "**Morning**\n[Pip] digs a hole\n**Evening**\n[Mabel] rows",
        "[NC] a pond at dawn\n[NC] a hill\nPip digs",
        "A book for my niece.\n\n1. The pond\nPip: waving\n\n2. The hill\nPip: running with a kite",
        "1. A pond at dawn\nPip: waving at the boat\nMabel: rowing away",
        "Synopsis: two friends spend a long day by the water.\n\n1. Pip digs\n2. Mabel rows",
        "Setting, action, caption\na pond, Pip digs\n\na hill, Mabel rows, Bye",
        "Setting, action\na pond, Pip digs\na hill, Mabel rows",
    ],
)
def test_a_script_with_its_cast_needs_no_llm_even_if_one_is_there(frames):
    model = Scripted()
    assert plan_story(CAST + frames, llm=model).plan == plan_story(CAST + frames).plan
    assert not model.questions


def test_a_misspelt_tag_is_an_error_even_with_an_llm():
    with pytest.raises(StoryError, match="Did you mean Pip"):
        plan_story(CAST + "[Pipp] digs a hole\n[Mable] rows a boat", llm=Scripted())


@pytest.mark.parametrize(
    "listed",
    [
        "Pip: small hedgehog.",
        "Pip: a chrome android",
        "Cast\nPip: Tall and stern.",
        "Cast\nPip: a hedgehog\nGuard 1: 30 years old, tall\nMabel: a duck",
        "Cast\n\nPip: a hedgehog\n\nOtto: a badger\n\nMabel: Grumpy and slow.",
        "Cast\nPip: a hedgehog\n\nThe little red one: a hen",
        "Cast\nPip: a hedgehog\nThe one next door: tall, with red hair and a green coat.",
        "Cast\nPip: a hedgehog\nPip's big sister: Tall and bossy.\nMabel: a duck",
        "Cast\n\nPip: A curious hedgehog.\n\nMabel: Pip's best friend.",
        "Cast\nPip: a hedgehog\n\nMum: Tall and kind.\nDad: Short and round.",
        "Cast\n\nPip: a hedgehog\n\nMabel: a duck who loves to shout!\n\nOtto: a badger",
    ],
)
def test_a_cast_whom_the_story_never_names_is_kept(listed):
    story = "Someone woke. It was late."
    reading = planned(f"{listed}\n\n{story}", 2, Scripted())
    typed = [line for line in listed.splitlines() if ":" in line]
    assert [f"{member.name}: {member.description}" for member in reading.plan.cast] == typed
    assert " ".join(captions(reading)) == story


@pytest.mark.parametrize(
    "listed",
    [
        "| Character | Description |\n|---|---|\n| Pip | a hedgehog |\n| Mabel | a duck |",
        "## Cast\n|Name|Appearance|Role|\n|-|-|-|\n|Pip|a hedgehog|hero|\n|Mabel|a duck|friend|",
        "## Characters\n\n### Pip\na hedgehog\n\n### Mabel\n\na duck\n\n## Story",
        "Cast:\n1. **Pip**\n  - Look: a hedgehog\n  - Personality: shy\n2. Mabel\n  - Look: a duck",
        "**Cast**\n\n**Pip**\n- Appearance: a hedgehog\n\n**Mabel**\n- Appearance: a duck",
        "Cast\n**Pip: a hedgehog**\n**Mabel: a duck**",
        "Cast\nName: Pip\nLook: a hedgehog\n\nName: Mabel\nLook: a duck",
        "Cast\nPip, a hedgehog\nMabel is a duck",
        "Characters: Pip (a hedgehog), Mabel (a duck)",
        "## Cast\n- Pip: a hedgehog\n- Mabel: a duck\n\n### By the Pond",
        "## Characters\n\n### Pip\na hedgehog\n\n### Mabel\na duck\n\n### The Big Day",
        "**Cast**\n\n**Pip**\na hedgehog\n\n**Mabel**\na duck\n\n**The Beginning:**",
        "Here is my story\n\nCast\n- Pip, a hedgehog\n- Mabel, a duck",
    ],
)
def test_a_cast_of_any_shape_is_kept_and_not_printed(listed):
    reading = planned(f"{listed}\n\n{STORY}\n\nBye.", 2, Scripted())
    looks = [(member.name, member.description) for member in reading.plan.subjects]
    assert looks == [("Pip", "a hedgehog"), ("Mabel", "a duck")]
    assert " ".join(captions(reading)) == f"{STORY} Bye."


def test_a_time_of_day_directly_below_the_cast_is_story():
    story = "The journey started at 8:00 am. Pip slept."
    reading = planned(f"Cast\nPip: a hedgehog\n{story}", 2, Scripted())
    assert len(reading.plan.cast) == 1 and " ".join(captions(reading)) == story


def test_a_cast_table_serves_a_list_of_shots_with_no_llm():
    cast = "| Character | Description |\n|---|---|\n| Pip | a hedgehog |\n| Mabel | a duck |\n\n"
    shots = "Pip digs in the garden\nMabel rows on the pond"
    assert plan_story(cast + shots).plan == plan_story(CAST + shots).plan


def test_a_name_as_a_heading_has_all_its_bullets_and_paragraphs_but_not_the_story():
    pip = "### Pip\n- a hedgehog\n- wears a red scarf\n\nhas long spines"
    reading = planned(f"## Cast\n\n{pip}\n\n### Mabel\n\n{STORY}\n\nBye.", 2, Scripted())
    assert reading.plan.cast[0].description == "a hedgehog, wears a red scarf, has long spines"
    assert " ".join(captions(reading)) == f"{STORY} Bye."


def test_a_list_of_names_has_also_those_whom_the_story_does_not_name():
    plan = planned(f"Cast\nPip\nMabel\nOtto\n\n{STORY}", 3, Scripted()).plan
    assert [member.name for member in plan.cast] == ["Pip", "Mabel", "Otto"] and not plan.title


def test_a_name_that_is_a_sentence_is_left_out_and_said():
    reading = plan_story("Cast\nName: the one who came in from the rain\n\nFrame 1: a pond")
    assert not reading.plan.cast and "Line 2: Left out" in told(reading)


def test_names_alone_get_looks_and_a_wrapped_look_stays_one():
    look = "a small hedgehog with a red scarf and a blue hat,\nand long spines"
    plan = planned(f"Cast\nPip: {look}\nMabel\n\n{STORY}", 3, Scripted()).plan
    assert [c.description for c in plan.cast] == [" ".join(look.split()), "a tall character"]


@pytest.mark.parametrize("title", ["# Pip as a sailor", "**Pip as a Sailor**", "Pip as a Sailor"])
@pytest.mark.parametrize("above", ["", CAST])
def test_a_title_may_stand_below_the_cast(title, above):
    reading = planned(f"{above}{title}\n\n{STORY}\n\n## Mabel: a hero\n\nBye.", 2, Scripted())
    assert reading.plan.title == title.strip("#* ") and len(reading.plan.subjects) == 2
    assert " ".join(captions(reading)) == f"{STORY} Mabel: a hero Bye."


def test_a_title_within_the_text_is_the_books_if_the_model_says_that_it_is_no_story():
    text = f"I wrote one for you.\n\nTitle: The Pond\nNegative: photo\n\n{STORY}"
    reading = planned(text, 2, Scripted(pages=[pages_at(1, 5, asides=[1, 2, 3])]))
    assert (reading.plan.title, reading.plan.negative) == ("The Pond", "photo")
    assert " ".join(captions(reading)) == STORY
    assert '"Title: The Pond" is used for the whole story' in told(reading)


@pytest.mark.parametrize("story", [STORY, "a duck finds a hat and a hedgehog wants it very much"])
def test_settings_below_a_story_are_used_and_said(story):
    reading = planned(f"{story}\nstyle: ink\nnegative: photo", 3, Scripted())
    assert (reading.plan.style, reading.plan.negative) == ("ink", "photo")
    assert "ink" not in " ".join(captions(reading))
    assert "Read as a setting for the whole story" in told(reading)


@pytest.mark.parametrize("header", ["| Date | Notes |", "| Day | Catch |"])
def test_a_table_in_prose_is_printed_and_a_table_of_the_cast_is_not(header):
    cast = "| Name | Look |\n|---|---|\n| Pip | a hedgehog |\n\n"
    story = f"Pip kept a log.\n\n{header}\n|---|---|\n| May | wet |\n\nHe slept."
    reading = planned(cast + story, 2, Scripted())
    assert [member.description for member in reading.plan.cast] == ["a hedgehog"]
    assert " ".join(captions(reading)) == " ".join(story.replace("|---|---|", "").split())


TALE = " ".join([STORY] * 10)


def quiz(about):
    return "".join(
        f"\n\n{n}. Draw {about} as well as you can, and show a friend." for n in range(1, 15)
    )


@pytest.mark.parametrize("above", ["", CAST, f"{CAST}# The Pond\n\n"])
def test_a_story_is_kept_though_the_activities_below_it_are_longer(above):
    model, story = Scripted(), TALE + quiz("a boat")
    assert " ".join(captions(planned(above + story, 3, model))) == " ".join(story.split())
    assert not model.asked("lines")


@pytest.mark.parametrize("title", ["", "# The Pond\n\n", "## Pip and the Pond\n\n"])
def test_numbers_make_no_frames_once_the_model_has_found_no_pages(title):
    story = TALE + quiz("Pip")
    reading = planned(CAST + title + story, 3, Scripted(lines=[{"marks": []}]))
    assert " ".join(captions(reading)) == " ".join(story.split())
    assert "found no pages" in told(reading)


@pytest.mark.parametrize("above", ["", CAST, f"{CAST}# The Pond\n\n", f"# The Pond\n\n{CAST}"])
@pytest.mark.parametrize("mark", ["## ", "### "])
@pytest.mark.parametrize(
    "headings", [("Chapter 1", "Chapter 2"), ("Part 1: Wet", "Two days later")]
)
def test_a_heading_in_a_story_is_printed_as_it_is_without_its_mark(above, mark, headings):
    marked, plain = (
        planned(above + "".join(f"{start}{h}\n\n{STORY}\n\n" for h in headings), 2, Scripted())
        for start in (mark, "")
    )
    assert marked.plan == plain.plan
    assert captions(marked) == [f"{heading} {STORY}" for heading in headings]


def test_a_heading_that_the_model_calls_a_note_stays_in_the_script():
    model = Scripted(pages=[pages_at(1, 4, asides=[4])])
    reading = planned(f"{STORY}\n\n## The storm\n\nIt rained.", 2, model)
    assert captions(reading) == [STORY, "It rained."]
    assert reading.plan.frames[1].fields == (("Notes", "The storm"),)


def test_a_heading_opens_its_paragraph_and_joins_no_line():
    story = "".join(f"## Day {n} at sea\nand so Pip rowed on.\n" for n in range(1, 4))
    reading = planned(f"# The Pond\n\n{story}", 0, Scripted())
    days = [(f"Day {n} at sea", "and so Pip rowed on.") for n in range(1, 4)]
    assert [frame.captions for frame in reading.plan.frames] == days


@pytest.mark.parametrize("above", ["", CAST])
def test_a_web_pages_settings_are_not_printed(above):
    settings = "---\nlayout: post\ntitle: The Pond\ndate: 2020-01-01\ntags: [a, b]\n---\n\n"
    reading = planned(above + settings + STORY, 2, Scripted())
    assert reading.plan.title == "The Pond" and " ".join(captions(reading)) == STORY


def test_a_web_pages_settings_are_no_shots():
    shots = "Pip digs in the garden\nMabel rows on the pond\nPip sleeps"
    settings = "---\nlayout: post\ndate: 2020-01-01\n---\n\n"
    assert plan_story(settings + CAST + shots).plan == plan_story(CAST + shots).plan


@pytest.mark.parametrize("first", ["// draft two", "Chapter 3"])
def test_a_comment_or_a_lone_chapter_number_above_the_story_is_left_out(first):
    reading = planned(f"{first}\n\n{STORY}\n\n// mend this\n\nBye.", 2, Scripted())
    assert captions(reading)[0].startswith("Pip sat") and "Line 1: Left out" in told(reading)


def test_a_line_that_says_story_ends_the_cast():
    story = f"Warning: a duck is loose.\n\n{STORY}"
    reading = planned(f"{CAST}Story\n{story}", 2, Scripted())
    assert len(reading.plan.cast) == 2 and " ".join(captions(reading)) == " ".join(story.split())


@pytest.mark.parametrize("title", ["# The Pond", "## Pond"])
@pytest.mark.parametrize("cast", [CAST, CAST.replace("Cast", "**Cast**")])
def test_a_scripts_title_below_the_cast_is_no_character(cast, title):
    reading = plan_story(f"{cast}{title}\n\nThis is for my niece.\n\nFrame 1: a pond\nPip: waving")
    assert [member.name for member in reading.plan.cast] == ["Pip", "Mabel"]
    assert "Lines 5, 7: Left out" in told(reading)


def test_names_as_main_headings_are_a_cast():
    listed = "Cast\n\n## Pip\na hedgehog\n\n## Mabel\na duck\n\n"
    assert plan_story(f"{listed}Frame 1: a pond").plan == plan_story(f"{CAST}Frame 1: a pond").plan


@pytest.mark.parametrize("look", ["a duck", "- a duck", "Appearance: a duck"])
def test_a_heading_with_a_look_joins_a_plain_list(look):
    listed = f"Cast\nPip: a hedgehog\n\n## Mabel\n{look}\n\n"
    frame = "Frame 1: a pond\nMabel: rowing"
    assert plan_story(listed + frame).plan == plan_story(CAST + frame).plan
