"""The director with a scripted model: its answers stand, and the artist's words stay whole."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storybooth.planner.director.examples import KNOWN_NOTES
from storybooth.planner.director.sentences import Sentence, even_parts, parts_of
from storybooth.planner.importers.shapes import read_script
from storybooth.planner.plan import plan_story
from storybooth.planner.script.writer import write_script
from storybooth.story.errors import StoryError
from storybooth.tests.planner.reading import drawn, said, told
from storybooth.tests.planner.scripted import LOOKS, Scripted, cast_of, frame_of, pages_at, verdicts

STORY = "Pip sat by the pond. Mabel rowed past Pip. The duck sang."


def planned(story, count, llm):
    """Every plan made here also makes the round trip."""
    reading = plan_story(story, count, llm=llm)
    assert read_script(write_script(reading.plan)).plan == reading.plan
    return reading


def who(reading):
    return [[a.name for a in frame.appearances] for frame in reading.plan.frames]


def captions(reading):
    return [" ".join(frame.captions) for frame in reading.plan.frames]


@pytest.mark.parametrize("numeric", [False, True])
def test_the_script_gives_the_same_plan_with_no_llm(numeric):
    reading, unused = plan_story(STORY, 3, "ink", 1, Scripted(numeric)), Scripted()
    assert plan_story(write_script(reading.plan), 3, llm=unused).plan == reading.plan
    assert not unused.questions and not reading.notes


def test_the_model_chooses_breaks_places_props_speakers_and_touches():
    story = 'Pip ran to the jetty. It was late. "Wait!" he cried. Mabel said, "Come." They hugged.'
    things = {"places": {"The jetty": "a crooked jetty"}, "props": {"The boat": "a blue boat"}}
    hug = frame_of({"Pip": "left", "Mabel": "right"}, together=["Pip hugs Mabel"])
    model = Scripted(
        cast=[cast_of(**things, **LOOKS)],
        pages=[pages_at(1, 5, speech={3: "Pip", 4: "Mabel"})],
        frame=[frame_of({"The boat": "right"}, place="The jetty", setting="at dusk"), hug],
    )
    plan = planned(story, 2, model).plan
    first, second = plan.frames
    assert said(first) == [
        ("narration", "", "Pip ran to the jetty. It was late."),
        ("speech", "Pip", '"Wait!" he cried.'),
        ("narration", "Mabel", 'Mabel said, "Come."'),
    ]
    assert " ".join(first.captions + second.captions) == story
    assert first.scene == "The jetty, at dusk" and "a crooked jetty, at dusk" in drawn(plan)
    pip, mabel = second.appearances
    assert second.together == ("Pip hugs Mabel",) and pip.box.shared_with(mabel.box) > 0


@pytest.mark.parametrize(
    ("story", "cast", "shown"),
    [
        ("Tom and Anna married. The couple danced.", "Tom Anna", ["Tom Anna", "Tom Anna"]),
        ("Tom threw. The snowball missed Anna.", "Tom Anna", ["Tom", "Anna"]),
        ("Anna woke. She hugged her teddy bear.", "Anna", ["Anna", "Anna"]),
        (
            "Mr. Grub went home.\nPip sat down; he was tired.\nHe found a door.",
            "Mr._Grub Pip",
            ["Mr._Grub", "Pip", "Pip"],
        ),
        (
            "Mrs. Rabbit left. Rain hit the rabbit-hole. 'Mr. Tod has French beans,' she said.",
            "Mrs._Rabbit",
            ["Mrs._Rabbit", "", "Mrs._Rabbit"],
        ),
        ("Pip and Mabel were out. Nobody saw Pip.", "Pip Mabel", ["", "Mabel"]),
    ],
)
def test_the_models_cast_and_people_stand(story, cast, shown):
    cast, *shown = ([n.replace("_", " ") for n in names.split()] for names in (cast, *shown))
    frames = [frame_of(zip(names, ["left", "right"], strict=False)) for names in shown]
    model = Scripted(cast=[cast_of(**dict.fromkeys(cast, "a tall man"))], frame=frames)
    reading = planned(story, len(shown), model)
    assert who(reading) == shown and len(model.questions) == 2 + len(shown)
    assert [(c.name, c.description) for c in reading.plan.cast] == [(n, "a tall man") for n in cast]


@pytest.mark.parametrize("numeric", [False, True])
def test_five_close_shots_and_a_lone_character_left_then_right(numeric):
    sides = [[2, 5, 45, 98], [55, 5, 98, 98]] if numeric else ["left", "right"]
    replies = [frame_of({"Pip": sides[n % 2]}, shot="close-up") for n in range(5)]
    frames = planned("Pip wept. " * 5, 5, Scripted(numeric, frame=replies)).plan.frames
    boxes = [frame.appearances[0].box for frame in frames]
    assert {frame.shot for frame in frames} == {"close-up"} and min(b.height for b in boxes) > 0.8
    assert [box.left + box.right < 1 for box in boxes] == [True, False, True, False, True]


@pytest.mark.parametrize(("together", "is_inside"), [([], False), (["Pip carries Mabel"], True)])
def test_a_small_character_stands_inside_a_larger_ones_box_only_if_they_touch(together, is_inside):
    reply = frame_of({"Pip": "right", "Mabel": "right"}, together=together)
    reply["figures"][1]["size"] = "small"
    pip, mabel = planned(STORY, 1, Scripted(frame=[reply])).plan.frames[0].appearances
    assert (pip.box.in_common(mabel.box) > mabel.box.area / 2) == is_inside
    assert mabel.box.height < pip.box.height and min(pip.box.left, mabel.box.left) > 0.4


def test_a_lost_jacket_is_a_look_that_lasts_until_it_is_changed():
    changes = {2: ("Pip", "bare", "a plain hedgehog"), 4: ("Pip", "usual", "as before")}
    model = Scripted(pages=[pages_at(1, 2, 3, 4, changes=changes)])
    plan = planned("Pip ran. He lost his scarf. He hid. He found it.", 4, model).plan
    assert [frame.appearances[0].outfit for frame in plan.frames] == ["", "bare", "bare", ""]
    assert ["scarf" in asked.split("\n\n")[0] for asked in model.asked("frame")] == [1, 0, 0, 1]
    assert "Pip as bare: a plain hedgehog" in write_script(plan)


@pytest.mark.parametrize(
    "layout", ["Cast\n{cast}\n\n{story}", "{cast}\n{story}", "{story}\n\nCharacters:\n{cast}"]
)
def test_the_artists_cast_is_kept_word_for_word(layout):
    cast = "Pip: a tall man (scarf:1.3)\nMabel: a duck, très chic"
    model = Scripted(cast=[cast_of({"The pond": "a pond", "Pip": "a hill"}, Otto="a badger")])
    plan = planned(layout.format(cast=cast, story=STORY + " She left."), 4, model).plan
    assert "\n".join(f"{c.name}: {c.description}" for c in plan.cast) == cast
    assert [subject.name for subject in plan.subjects] == ["Pip", "Mabel", "The pond"]


def test_a_listed_character_with_no_look_gets_one():
    plan = planned(f"Cast\nPip:\nMabel: a duck\n\n{STORY}", 3, Scripted()).plan
    assert [c.description for c in plan.cast] == ["a tall character", "a duck"]


@pytest.mark.parametrize("count", range(1, 8))
def test_no_word_of_the_story_is_lost(count):
    story = (
        'Mr. Pip woke early that day, and he ran down to the pond. "Wait! Stop!" cried Mabel.\n'
        "She rowed to\nthe bank.\n\nIt began to rain very hard; the boat filled with water.\n\n"
        "Note: boats sink."
    )
    reading = planned(story, count, Scripted())
    assert len(reading.plan.frames) == count
    assert " ".join(captions(reading)) == " ".join(story.split())


@settings(max_examples=40, deadline=None)
@given(st.lists(st.integers(-3, 12), min_size=4, max_size=4), st.sets(st.integers(0, 9)))
def test_no_reply_about_pages_can_lose_or_reorder_a_word(starts, asides):
    story = "皮普醒了。他笑了。\n\n天黑了。\n下雨了。他哭了。\n\n他睡了。"
    reply, careful = pages_at(*starts, asides=asides), verdicts(lambda item: item in KNOWN_NOTES)
    reading = planned(story, 4, Scripted(pages=[reply, reply], notes=[careful]))
    assert "".join("".join(captions(reading)).split()) == "".join(story.split())
    assert all(captions(reading))


def test_a_prop_with_a_characters_name_is_kept_apart():
    cast = cast_of(props={"The rose": "a crimson bloom"}, Rose="a stout woman")
    frame = frame_of({"Rose": "left", "The rose prop": "right"})
    reading = planned("Rose picked the rose.", 1, Scripted(cast=[cast], frame=[frame]))
    assert who(reading) == [["Rose", "The rose prop"]] and "a crimson bloom" in drawn(reading.plan)
    assert "The rose is called The rose prop" in told(reading)


def test_a_name_that_a_script_would_read_as_a_detail_of_the_one_above_is_asked_for_again():
    first, second = (
        {"The boat": "a blue boat", name: "silk robes"} for name in ("Clothes", "Robes")
    )
    model = Scripted(cast=[cast_of(props=first, **LOOKS), cast_of(props=second, **LOOKS)])
    assert planned(STORY, 1, model).plan.subject("Robes").description == "silk robes"


@pytest.mark.parametrize("typed", ["Rose", "Rosalind (Rose)"])
def test_a_prop_with_a_name_from_the_artists_cast_is_not_lost_in_silence(typed):
    story = f"Cast\n{typed}: a stout woman\n\nRose picked the rose. It pricked her."
    kept = planned(story, 1, Scripted(cast=[cast_of(props={"The rose": "a crimson bloom"})]))
    assert kept.plan.subject("The rose prop").description == "a crimson bloom"
    assert [member.description for member in kept.plan.cast] == ["a stout woman"]
    same = planned(story, 1, Scripted(cast=[cast_of(props={"Rose": "a crimson bloom"})]))
    assert len(same.plan.subjects) == 1 and "Rose was listed twice" in told(same)


@pytest.mark.parametrize(
    "top", ["Version: 2", "Draft: 3\nPages: 32", "Title: The Pond", "The Pond"]
)
def test_lines_above_prose_do_not_keep_it_from_the_llm(top):
    for gap in ("\n", "\n\n")[":" not in top :]:
        assert " ".join(captions(planned(top + gap + STORY, 3, Scripted()))) == STORY


def test_a_short_line_above_prose_is_its_title():
    reading = planned(f"The Pond\n\n{STORY}", 3, Scripted())
    assert reading.plan.title == "The Pond" and "Line 1: Read as the story's title" in told(reading)
    assert planned(f"{STORY}\n\n# Later\n\n{STORY}", 3, Scripted()).plan.title == ""
    assert planned(f"Chapter 1\n\n{STORY}", 3, Scripted()).plan.title == ""


@pytest.mark.parametrize(
    ("story", "count"),
    [("Pip met Mabel.", 4), (STORY, 3), ("The Pond\n\n" + f"{STORY}\n\n" * 4, 4)],
)
def test_frame_count_zero(story, count):
    assert len(planned(story, 0, Scripted()).plan.frames) == count


def test_an_illustration_mark_is_no_caption():
    story = "Pip woke. [Illustration] He ran.\n\n[Illustration]\n\nMabel sang."
    reading = planned(story, 2, Scripted(pages=[pages_at(1, 5, asides=[2, 4])]))
    assert captions(reading) == ["Pip woke. He ran.", "Mabel sang."]
    assert reading.plan.frames[0].fields == (("Notes", "[Illustration]"),) * 2
    assert told(reading) == 'Kept as a note, and not printed: "[Illustration]".'


def test_a_screenplay():
    text = "FADE IN:\n\nEXT. POND - DAY\n\nPip waits.\n\nMABEL\n(cross)\nWhere is Otto?\n\n"
    model = Scripted(pages=[pages_at(1, 6, speech={5: "Mabel"}, asides=[1, 3, 4, 6])])
    reading = planned(text + "INT. BURROW - NIGHT\n\nPip sleeps.", 2, model)
    assert captions(reading) == ["Pip waits. Mabel: Where is Otto?", "Pip sleeps."]
    assert "BURROW - NIGHT" in model.asked("frame")[1]


def test_a_manuscript_that_no_importer_fits():
    text = "--- p.1 ---\nPip had a boat.\nart >> Pip bails. Rain!\n\n--- p.2 ---\nPIP\nOh no!"
    model = Scripted(pages=[pages_at(1, 5, speech={7: "Pip"}, asides=[1, 3, 4, 5, 6])])
    first, second = planned(text, 2, model).plan.frames
    assert (first.captions, said(second)) == (("Pip had a boat.",), [("speech", "Pip", "Oh no!")])
    assert first.fields[1] == ("Notes", "art >> Pip bails. Rain!")
    assert "Pip bails" in model.asked("frame")[0]


def test_a_cue_names_the_speaker_of_its_paragraph_alone_and_over_a_page_break():
    text = "MABEL\nGood morning. Lovely day.\n\nMabel: Up you get.\n\nGet up, said Mabel."
    reply = pages_at(1, 3, speech=dict.fromkeys(range(2, 6), "Mabel"), asides=[1])
    assert [frame.captions for frame in planned(text, 2, Scripted(pages=[reply])).plan.frames] == [
        ("Mabel: Good morning.",),
        ("Mabel: Lovely day.", "Mabel: Up you get.", "Get up, said Mabel."),
    ]


def test_one_label_for_two_looks_gives_both_but_the_artists_look_stands():
    worn = ["a pirate hedgehog", "a hedgehog nun", "a pirate hedgehog", "a hedgehog nun"]
    reply = pages_at(
        1, 2, 3, 4, changes={n: ("Pip", "disguised", w) for n, w in enumerate(worn, 1)}
    )
    typed = "Cast\nPip: a hedgehog\nPip as disguised: a hedgehog spy\n\n"
    for above, wanted in (("", worn), (typed, ["a hedgehog spy"] * 4)):
        plan = planned(above + "Pip hid. " * 4, 4, Scripted(pages=[reply])).plan
        pip = plan.subject("Pip")
        assert [pip.described(frame.appearances[0].outfit) for frame in plan.frames] == wanted
        assert len(pip.looks) == len({*wanted})


def test_a_slip_in_a_script_is_still_an_error():
    model = Scripted()
    with pytest.raises(StoryError, match="Did you mean Mabel"):
        plan_story("Cast\nMabel: a duck\n\nFrame 1: a pond\nMable (left): rowing", llm=model)
    assert not model.questions


def test_a_manuscript_without_a_cast_keeps_its_pages():
    text = "Page 1: Pip woke. He yawned.\nPage 2\nText: Mabel sang."
    reading = planned(text, 0, Scripted())
    assert captions(reading) == ["Pip woke. He yawned.", "Mabel sang."]
    assert [frame.heading for frame in reading.plan.frames] == ["Page 1", "Page 2"]
    with pytest.raises(StoryError, match="the script has 2 frames"):
        plan_story(text, 3, llm=Scripted())


@pytest.mark.parametrize("count", [2, 9, 60])
def test_a_long_story_is_planned_in_parts_with_a_running_cast(count):
    story = " ".join(f"On day {n}, Pip rowed past Mabel again." for n in range(400))
    model = Scripted(cast=[cast_of(Pip="a cat"), cast_of(Pip="a dog", Mabel="a duck")])
    reading = planned(story, count, model)
    assert len(reading.plan.frames) == count and " ".join(captions(reading)) == story
    assert [(c.name, c.description) for c in reading.plan.cast] == [
        ("Pip", "a cat"),
        ("Mabel", "a duck"),
    ]
    assert "Pip (character): a cat" in model.asked("cast")[1]
    assert all(f"On day {n}," in " ".join(model.asked("cast")) for n in range(400))
    assert max(sum(len(text) for _, text in q.messages) for q in model.questions) < 8000


def test_a_look_lasts_into_the_next_part_and_a_larger_context_takes_the_story_whole():
    story = "Pip rowed past Mabel again and again and again. " * 100
    model = Scripted(pages=[pages_at(1, changes={1: ("Pip", "wet", "a soaked hedgehog")})])
    assert planned(story, 2, model).plan.frames[1].appearances[0].outfit == "wet"
    model = Scripted(pages=[pages_at(1, 9, changes={9: ("Pip", "wet", "a soaked hedgehog")})])
    assert planned(story, 4, model).plan.frames[3].appearances[0].outfit == "wet"
    assert "a soaked hedgehog" in model.asked("pages")[1]
    whole = Scripted(context=8192)
    planned(story, 4, whole)
    assert [len(whole.asked(stage)) for stage in ("cast", "pages")] == [1, 1]


@pytest.mark.parametrize("length", [75, 100, 149, 150, 220])
def test_every_part_has_a_page_if_there_are_enough_and_the_parts_are_even(length):
    story, count = "Pip rowed past Mabel again and again and again. " * length, -(-length // 74)
    model = Scripted()
    sizes = [text.count("Pip") for text in captions(planned(story, count, model))]
    assert len(model.asked("pages")) == count and max(sizes) - min(sizes) <= 1


def test_parts_are_cut_between_paragraphs():
    line = "Pip rowed past Mabel again and again and again. "
    story = "\n\n".join(line * count for count in (20, 23, 17, 40))
    assert [text.count("Pip") for text in captions(planned(story, 2, Scripted()))] == [43, 57]


@given(st.lists(st.integers(1, 700), min_size=1, max_size=80), st.integers(1, 30))
def test_even_parts_fit_and_are_no_more_than_needed(lengths, most):
    story = [Sentence("x" * length, "\n\n" if length % 3 else " ") for length in lengths]
    parts = even_parts(story, 1000, most)
    assert [sentence for part in parts for sentence in part] == story
    assert [len(parts_of(part, 1000, most)) for part in parts] == [1] * len(
        parts_of(story, 1000, most)
    )


def test_a_part_leaves_room_in_the_reply_for_a_speaker_of_every_sentence():
    model = Scripted()
    planned('"Row, Pip!"\n"No!"\n' * 75, 10, model)
    pages = [q.schema["properties"] for q in model.questions if q.stage == "pages"]
    assert [fields["speech"]["maxItems"] for fields in pages] == [75, 75]


def test_a_part_with_no_page_of_its_own_still_gets_its_speakers_notes_and_looks():
    filler = "Pip rowed past Mabel again and again and again. "
    story = f'{filler * 70}"Help me!" cried Pip. [make it rain] {filler * 208}'
    wet = {1: ("Pip", "wet", "a soaked hedgehog")}
    second = pages_at(1, speech={1: "Pip"}, asides=[2], changes=wet)
    model = Scripted(pages=[pages_at(1), second])
    first, last = planned(story, 2, model).plan.frames
    assert '\n1. "Help me!" cried Pip.' in model.asked("pages")[1]
    assert ("speech", "Pip", '"Help me!" cried Pip.') in said(first)
    assert first.fields == (("Notes", "[make it rain]"),)
    assert [frame.appearances[0].outfit for frame in (first, last)] == ["", "wet"]


def test_limits_are_said_before_a_model_loads():
    model = Scripted()
    with pytest.raises(StoryError, match="limit is 100,000"):
        plan_story(f"{STORY} " * 2000, llm=model)
    with pytest.raises(StoryError, match="300 frames at most. Lower frame_count"):
        plan_story(f"{STORY} " * 100, 400, llm=model)
    assert not model.questions


def test_many_frames_from_an_idea():
    model = Scripted()
    reading = planned("A red fox counts.", 30, model)
    assert captions(reading) == [f"Pip counts to {n + 1}." for n in range(30)]
    assert "red fox" in model.asked("cast")[0] and "the LLM wrote the captions" in told(reading)


def test_a_story_with_nobody_in_it():
    reading = planned("Rain fell. It stopped.", 2, Scripted(cast=[cast_of()]))
    assert who(reading) == [[], []] and "no characters" in told(reading)


def test_a_frames_question_does_not_depend_on_another_frames_answer():
    one, other = Scripted(), Scripted(frame=[frame_of(setting="a desert", shot="close-up")])
    assert planned(STORY, 3, one).plan != planned(STORY, 3, other).plan
    assert one.questions == other.questions


def test_the_seed_reaches_the_model():
    model = Scripted()
    plan_story(STORY, 3, seed=7, llm=model)
    assert {(q.seed, q.temperature > 0) for q in model.questions} == {(7, True)}


def test_a_screenplay_as_written_keeps_its_shots_and_prints_only_its_dialogue():
    action = "PIP, a tiny hedgehog, waits. Comes closer and hugs Mabel."
    text = f"EXT. POND - DAY\n\n{action}\n\nMABEL (V.O.)\n(cross)\nwhere is Otto?\n\nRain falls."
    model = Scripted()
    first, second = planned(text, 0, model).plan.frames
    assert (said(first), said(second)) == ([("speech", "Mabel", "where is Otto?")], [])
    assert ("Notes", f"EXT. POND - DAY. {action} MABEL (V.O.)") in first.fields
    assert action in model.asked("cast")[0] and "Rain falls." in model.asked("frame")[1]


def test_a_screenplay_that_is_divided_anew_loses_no_line():
    text = "EXT. POND - DAY\n\nPIP\nand then\n\nBANG. DARKNESS.\n\n> THE END <"
    model = Scripted(pages=[pages_at(1, 4, speech={3: "Pip"}, asides=[1, 2])])
    assert captions(planned(text, 2, model)) == ["Pip: and then", "BANG. DARKNESS. THE END"]


@pytest.mark.parametrize(
    "story",
    [
        "Shot,Size,Description\n1,WS,A slow pan across the pond.\n2,CU,A duck frowns.",
        "Panel 1: A slow pan across the pond.\nPanel 2: A duck frowns.",
        "Page 1\nVisual: A slow pan across the pond.\nPage 2\nVisual: A duck frowns.",
        "Page 1\n[Art: A slow pan across the pond.]\nPage 2\n[Art: A duck frowns.]",
    ],
)
def test_a_description_with_no_cast_is_kept_as_a_note_and_never_printed(story):
    reading = planned(story, 0, Scripted())
    assert captions(reading) == ["", ""]
    assert "A duck frowns" in dict(reading.plan.frames[1].fields)["Notes"]


@pytest.mark.parametrize("above", ["", "Illustrations by: Ann Lee\n", "Description: a book\n"])
def test_a_pages_bare_words_are_its_text_and_its_labelled_ones_are_not(above):
    words = 'Pip (the picture of health) said, "Hi!" and rowed.'
    pages = f"Page 1: {words}\nPage 2\nSetting: a hut\nCaption: Hello.\nPage 3: a hill\nOtto: Go!"
    reading = planned(above + pages, 0, Scripted())
    assert captions(reading) == [words, "Hello.", "Otto: Go!"]
    assert reading.plan.frames[1].fields == (("Notes", "a hut"),)


def test_a_screenplays_noted_action_and_labelled_speech_are_kept():
    text = "EXT. POND - DAY\n\nPip falls. [[too dark?]]\n\nMABEL: Hi\n\nCUT TO:\n\nPip dries."
    reading = planned(text, 0, Scripted())
    first, _ = reading.plan.frames
    assert '"MABEL" is kept as a note' not in told(reading)
    assert "Pip falls." in first.fields[0][1] and said(first) == [("speech", "Mabel", "Hi")]
    assert "CUT" not in " ".join(captions(planned(text, 2, Scripted())))


def test_a_column_named_for_a_character_stays_a_note():
    reading = planned("Shot,Action,Mabel\n1,a pond,waves\n2,a hut,rows", 0, Scripted())
    assert ("Notes", "Mabel: waves") in reading.plan.frames[0].fields


def test_a_name_that_starts_a_line_of_a_narrow_column_starts_no_caption():
    story = (
        "The driver was very\ncross, and so he drove\naway and would not\neven give\nPip a coin."
    )
    assert planned(story, 1, Scripted()).plan.frames[0].captions == (" ".join(story.split()),)


@pytest.mark.parametrize("middle", ["*the big blue boat*", "THE BOAT"])
def test_a_wrapped_sentence_stays_whole_whatever_is_in_its_middle_line(middle):
    story = f"Pip sat by the pond for a long while and thought about\n{middle}\nthat Mabel had. Oh."
    first, second = planned(story, 2, Scripted()).plan.frames
    assert len(first.captions) == 1 and second.captions == ("Oh.",)
