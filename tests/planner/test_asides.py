"""What stays off the page: the artist's notes, and never the story on a weak model's word."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storybooth.planner.director.examples import KNOWN_NOTES, KNOWN_STORY
from storybooth.tests.planner.reading import told
from storybooth.tests.planner.scripted import Scripted, pages_at, verdicts
from storybooth.tests.planner.test_line_by_line import DOCUMENT
from storybooth.tests.planner.test_prose import captions, planned

KNOWN = (*KNOWN_NOTES, *KNOWN_STORY)
ALWAYS = verdicts(lambda item: True)


def with_all_as_asides(story, **queued):
    model = Scripted()
    planned(story, 1, model)
    count = len(re.findall(r"(?m)^\d+\. ", model.asked("pages")[0]))
    model = Scripted(pages=[pages_at(1, asides=range(1, count + 1))], **queued)
    return planned(story, 1, model), model


@pytest.mark.parametrize(
    "line",
    [
        "It rained. (It always did.) He sighed.",
        "(He ran) and ran (and ran)",
        "Up the hill and down the lane",
        "SPLASH!",
        "Pip!",
        "What?? No boat?",
        "— Vamos — dijo Pip —",
        "... and then ...",
        "Mabel: Hold still!",
        "The light was gone: night had come.",
        "Scene 2 was worse.",
        '"10!"',
    ],
)
def test_the_story_is_printed_though_the_model_calls_it_all_a_note(line):
    reading, model = with_all_as_asides(f"Pip woke.\n\n{line}\n\nMabel sang.", notes=[ALWAYS])
    assert captions(reading) == [f"Pip woke. {line} Mabel sang."]
    assert "cannot tell a note from a story" in told(reading) and len(model.asked("notes")) == 1


@settings(max_examples=40, deadline=None)
@given(st.sets(st.sampled_from(KNOWN), min_size=1))
def test_one_mistake_about_a_known_line_keeps_every_word(wrong):
    careless = verdicts(lambda item: (item not in KNOWN_STORY) != (item in wrong))
    reading, _ = with_all_as_asides("Pip woke.\n\n[a storm]\n\nMabel sang.", notes=[careless])
    assert captions(reading) == ["Pip woke. Mabel sang."]
    assert reading.plan.frames[0].fields == (("Notes", "[a storm]"),)


@pytest.mark.parametrize(
    "line",
    ["[a storm]", "（画大一点）", "- 12 -", "Art note: a storm.", "  >> a storm", "*just rain*"]
    + ["// rain", "{Sam: make it rain}", "This is for my sister, so make it funny."],
)
def test_a_paragraph_that_the_model_takes_for_a_note_is_one(line):
    model = Scripted(pages=[pages_at(1, asides=[2])])
    reading = planned(f"Pip woke.\n\n{line}\n\nMabel sang.", 1, model)
    assert captions(reading) == ["Pip woke. Mabel sang."] and reading.plan.frames[0].fields
    assert told(reading).startswith("Kept as a note, and not printed")
    assert len(model.asked("notes")) == (line != "[a storm]")


def test_a_sentence_that_the_model_takes_back_is_printed_and_the_other_is_a_note():
    careful = verdicts(lambda item: item in KNOWN_NOTES or "⟦Bea" in item)
    model = Scripted(pages=[pages_at(1, asides=[2, 3])], notes=[careful])
    reading = planned("Pip woke. Bea, make him yawn.\n\nSPLASH!\n\nMabel sang.", 1, model)
    assert captions(reading) == ["Pip woke. SPLASH! Mabel sang."]
    assert told(reading) == 'Kept as a note, and not printed: "Bea, make him yawn.".'
    assert "Pip woke. ⟦Bea, make him yawn.⟧ / SPLASH!" in model.asked("notes")[0]


def test_a_model_that_cannot_answer_about_notes_still_plans_and_a_wrapped_bracket_is_one_note():
    story, garbled = "Pip woke.\n\n[Art: a storm.\nMake it big.]\n\nMabel sang.", ["1. story"] * 2
    reading, _ = with_all_as_asides(story, notes=garbled)
    assert captions(reading) == ["Pip woke. Mabel sang."] and "cannot tell a note" in told(reading)


@settings(max_examples=40, deadline=None)
@given(st.lists(st.integers(-3, 12), min_size=4, max_size=4), st.sets(st.integers(0, 9)))
def test_only_confirmed_sentences_leave_the_page_and_each_is_kept_and_reported(starts, asides):
    story = "皮普醒了。他笑了。\n\n天黑了。\n下雨了。他哭了。\n\n他睡了。"
    reply, sentences = pages_at(*starts, asides=asides), re.findall(r"\w+。", story)
    reading = planned(story, 4, Scripted(pages=[reply, reply]))
    noted = "".join(text for frame in reading.plan.frames for _, text in frame.fields)
    printed = "".join("".join(captions(reading)).split())
    assert noted == "".join(text for n, text in enumerate(sentences, 1) if n in asides)
    assert printed == "".join(text for n, text in enumerate(sentences, 1) if n not in asides)
    assert bool(noted) == ("not printed" in told(reading))
    assert all(text in told(reading) for text in sentences if text in noted)


def test_a_wordless_book_is_all_notes():
    model = Scripted(pages=[pages_at(1, 2, 3, asides=[1, 2, 3])])
    reading = planned("draw Pip asleep.\n\nThen draw him awake.\n\nLast, a duck.", 3, model)
    assert captions(reading) == ["", "", ""] and "Last, a duck." in model.asked("frame")[2]


def test_many_notes_are_asked_about_in_turn_and_a_late_mistake_counts_for_all():
    story = " ".join(f"Draw wave number {n} here." for n in range(30))
    reading, model = with_all_as_asides(story)
    assert captions(reading) == [""] and len(model.asked("notes")) == 3
    right = verdicts(lambda item: item not in KNOWN_STORY)
    assert captions(with_all_as_asides(story, notes=[right, ALWAYS])[0]) == [story]


def test_a_quoted_remark_is_not_run_into_the_line_above_and_a_draft_line_can_be_a_note():
    story = "THE POND (third draft, and sorry that it is so late)\n\nPip woke, and\n> in bed\nran."
    model = Scripted(pages=[pages_at(1, asides=[1, 3])])
    assert captions(planned(story, 1, model)) == ["Pip woke, and ran."]
    assert "3. > in bed" in model.asked("pages")[0] and "⟦> in bed⟧" in model.asked("notes")[0]


def test_a_model_that_cannot_tell_notes_does_not_choose_what_a_document_prints():
    model = Scripted(notes=[ALWAYS])
    reading = planned(DOCUMENT, 0, model)
    assert not model.asked("lines") and "does not read the text line by line" in told(reading)
    assert all(words in " ".join(captions(reading)) for words in ("hatte ein Boot.", "Komm mit!"))
