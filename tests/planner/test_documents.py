"""Stories inside longer documents, and frames with headings of any kind. Model-written."""

import json

import pytest

from storybooth.planner.plan import plan_story
from storybooth.tests.planner.reading import CAST, drawn, last, read, refusal, said, told, who
from storybooth.tests.planner.scripted import Scripted

TEXTS = ("Pip dug a hole.", "Mabel rowed away.", "Otto slept on.")
PICTURES = (
    "Pip digs a hole in a garden",
    "Mabel rows a boat on a pond",
    "Otto sleeps late in a burrow",
)
PAGES = list(zip((1, 2, 3), TEXTS, PICTURES, strict=True))


def each(form):
    return "".join(form.format(n=n, text=text, art=art) for n, text, art in PAGES)


def shown(plan):
    return [(frame.scene, who(frame), frame.captions) for frame in plan.frames]


@pytest.mark.parametrize(
    "story",
    [
        each("(Page {n})\nText: {text}\nIllustration: {art}\n"),
        each("PAGE {n}\nTEXT {text}\nIMAGE {art}\n"),
        each("Page {n} text: {text}\nPage {n} illustration: {art}\n"),
        each("Page {n} (Illustration): {art}\nPage {n} (Text): {text}\n"),
        each("SHOT: S0{n}\nACTION: {art}\nNARRATION: {text}\n"),
        each("### Cut {n} (6s)\n**Visual:** {art}\n**Text:** {text}\n"),
        each("Planche {n}\nImage: {art}\nTexte: {text}\n"),
        each("## The Long Day\n**Visual:** {art}\n**Text:** {text}\n"),
        each("\n[Illustration: {art}]\n{text}\n"),
        each("\n{text}\n[Illustration: {art}]\n"),
        each("\nText: {text}\nImage prompt: {art}\n"),
        each(
            "## Panel {n}\n![](./{n}.png)\n<details><summary>Image Prompt</summary>\n{art}\n"
            "</details>\n\n{text}\n"
        ),
        "## The words\n" + each("### Page {n}\n{text}\n")
        + "## Illustration prompts\n" + each("- Page {n}: {art}\n"),
        "## Pictures\n" + each("### Page {n}\nVisual: {art}\n")
        + "## For the reader\n" + each("### Page {n}\nText: {text}\n"),
        each("Frame {n}\nWhat happens: {art}\nText: {text}\n"),
    ],
)  # fmt: skip
def test_three_pages_in_any_shape(story):
    wanted = each("Page {n}\nText: {text}\nIllustration: {art}\n")
    assert shown(read(CAST + story).plan) == shown(read(CAST + wanted).plan)


def test_a_heading_of_the_artists_own_word_is_kept():
    plan = read(CAST + each("Beat 1.{n}:\nAction: {art}\n")).plan
    assert [frame.heading for frame in plan.frames] == ["Beat 1.1", "Beat 1.2", "Beat 1.3"]


def test_a_cover_and_an_epilogue_with_titles_of_their_own():
    part = "## {}\n**Visual:** a hill\n"
    pages = each("## Page {n}\n**Visual:** {art}\n")
    story = (
        part.format("Front cover design") + pages + part.format("Epilogue") + "## Tips\nBe kind."
    )
    first, *_, end = read(CAST + story).plan.pages
    assert (first.kind, first.frames[0].scene) == ("cover", "a hill")
    assert (end.kind, end.frames[0].heading, end.frames[0].scene) == (
        "picture",
        "Epilogue",
        "a hill",
    )


def test_a_table_that_sums_up_the_frames_adds_none():
    table = "## Summary\n| ID | Location |\n|-|-|\n" + each("| S{n} | a zoo |\n")
    plan = read(CAST + each("## Scene {n}\nVisual: {art}\n") + table).plan
    assert len(plan.frames) == 3 and "zoo" not in drawn(plan)


def test_counted_headings_below_a_cast_need_no_labels():
    plan = read(CAST + each("### Slot {n} (top left) - The Start\n{art}\n")).plan
    assert [list(who(frame)) for frame in plan.frames] == [["Pip"], ["Mabel"], ["Otto"]]
    assert "top left" not in drawn(plan)


def test_an_llm_still_divides_prose_that_has_art_notes():
    reading = plan_story(each("{text}\n[Illustration: {art}]\n"), 2, llm=Scripted())
    assert (reading.form, len(reading.plan.frames)) == ("llm", 2)


def test_a_plan_above_the_script_and_prompts_below_it_draw_no_page_twice():
    plan = "## Planning\n" + each("### Page {n}\n- Purpose: to move things on\n")
    script = "## Script\n" + each("### Page {n}\nPanel 1\nVisual: {art}\nPanel 2\nVisual: sky\n")
    prompts = "## Prompts\n" + each("### Page {n}\nPanel 1: a zebra\nPanel 2: a zebra\n")
    remarks = "## Notes\n- Page 2: mind the zebra\n"
    reading = read(CAST + plan + script + prompts + remarks)
    assert [len(page.frames) for page in reading.plan.pages] == [2, 2, 2]
    assert "zebra" not in drawn(reading.plan) and "same pages again" in told(reading)


@pytest.mark.parametrize("title", ["Chapter 2", "The Chase", "INT. BURROW - DAY"])
def test_numbers_that_start_again_in_the_next_part_go_on(title):
    shots = each("### Shot {n}\nVisual: {art}\n")
    assert len(read(f"{CAST}## Opening\n{shots}## {title}\n{shots}").plan.frames) == 6


def test_matter_below_the_last_bold_heading_is_no_part_of_its_page():
    pages = each("**Page {n}:**\n- **Illustration:** {art}\n- **Text:** {text}\n")
    frame = last(f'{CAST}{pages}\n**Things to do**\n- Ask: "Where is the zebra?"')
    assert frame.captions == (TEXTS[-1],)


def test_a_label_on_every_page_is_no_speaker():
    pages = each('Page {n}\nMessage: "{text}"\nLesson: Try hard {n}\nIllustration: {art}\n')
    plan = read(pages).plan
    assert not {"Message", "Lesson"} & set(plan.names)
    assert said(plan.frames[0]) == [("narration", "", f'"{TEXTS[0]}"')]
    assert plan.frames[0].fields == (("Lesson", "Try hard 1"),)


def test_speeches_that_run_on_from_a_panels_description():
    frame = last(
        f"{CAST}Page 1\nPanel 1: Pip drops the oar. Mabel (quietly): 'It's gone.' SFX: splash"
    )
    assert who(frame) == {"Pip": "drops the oar", "Mabel": ""}
    assert said(frame) == [("speech", "Mabel", "'It's gone.'"), ("sound", "", "splash")]


def test_two_speakers_in_one_cell():
    frame = last(f"{CAST}Shot,Action,Dialogue\n1,Pip rows,PIP: Row! MABEL: I am.")
    assert said(frame) == [("speech", "Pip", "Row!"), ("speech", "Mabel", "I am.")]


def test_a_balloon_under_its_panels_own_number():
    frame = last(f'{CAST}Panel 1: Pip rows\nPanel 1 (Dialogue - Mabel): "Faster!"')
    assert ("Pip" in who(frame), said(frame)) == (True, [("speech", "Mabel", '"Faster!"')])


def test_words_on_things_stay_in_the_picture():
    frame = last(f'{CAST}Frame 1\nVisual: jars marked "Salt," "Tea," and more')
    assert "Tea" in frame.scene and not frame.lines


def test_cells_with_times_ticks_and_labels_of_their_own():
    table = "| # | Timestamp | Visual | Speech | Audio script |\n|-|-|-|-|-|\n"
    frame = last(
        CAST + table + '| 1 | 0:00-0:08 | Shot type: Wide<br>Subject: Pip rows | no | "Go." |'
    )
    assert (frame.scene, frame.shot, who(frame)) == ("", "Wide shot", {"Pip": "rows"})
    assert frame.captions == ('"Go."',)


def test_a_column_for_video_is_drawn_where_there_is_no_other():
    reading = read(CAST + "shot_id,video_prompt\n1,Pip rows across the wide pond")
    assert list(who(reading.plan.frames[0])) == ["Pip"] and '"video prompt" is drawn' in told(
        reading
    )


@pytest.mark.parametrize(
    "heading", ["Page 1: Dedication", "Page 1 (title page)", "Dedication page"]
)
def test_a_dedication_or_title_page_has_no_picture_unless_one_is_given(heading):
    first, _ = read(f"{CAST}{heading}\nFor Jo.\nPage 2: a pond").plan.pages
    assert (first.kind, said(first)) == ("text only", [("narration", "", "For Jo.")])
    assert list(who(last(f"{CAST}{heading}\nIllustration: Pip waves"))) == ["Pip"]


def test_a_title_or_style_said_again_further_down_is_a_note():
    top = "# Draft for Jo\nTitle: The Oar\nArt style: ink\n"
    plan = read(f"{top}{CAST}## Page 1\nVisual: a pond\n# Song\nStyle: soul").plan
    assert (plan.title, plan.style) == ("The Oar", "ink")


def test_a_list_of_style_notes_in_a_frame():
    frame = last(f"{CAST}Frame 1: a pond\n**Style notes:**\n- flat colours\n- soft light")
    assert frame.scene == "a pond, flat colours, soft light"


@pytest.mark.parametrize(
    "story",
    [
        {"film": {"chapters": [{"scenes": [{"prompt": art, "ok": True} for art in PICTURES]}]}},
        {"scenes": [{"shots": [{"first_frame": a, "video_prompt": "a zebra"} for a in PICTURES]}]},
        {"plotPoints": [{"event": art} for art in PICTURES]},
        {"scenes": [{"image_prompts": [f"{art}, and all is very well" for art in PICTURES]}]},
        {"scenes": list(PICTURES), "settings": {"fps": 24, "style": "ink"}},
    ],
)
def test_json_frames_wherever_they_are(story):

    plan = read(CAST + json.dumps(story)).plan
    assert [list(who(frame)) for frame in plan.frames] == [["Pip"], ["Mabel"], ["Otto"]]
    assert not any(word in drawn(plan) for word in ("zebra", "True", "24"))


def test_json_scenes_that_frames_refer_to_are_places():
    scenes = [{"id": "den", "description": "a dry burrow"}]
    story = {"scenes": scenes, "moments": [{"scene": "den", "action": "Pip naps"}] * 2}
    plan = read(CAST + json.dumps(story)).plan
    assert [plan.place_of(frame).description for frame in plan.frames] == ["a dry burrow"] * 2


def test_a_programs_source_is_no_story():
    source = each("const page{n} = `\nPage {n}: {art}`;\n")
    assert str(refusal(source)).startswith("Line 1: this is a program's source")


@pytest.mark.parametrize(
    ("opening", "scene"),
    [
        ("An oil painting of", "An oil painting, a pond"),
        ("We see", "a pond"),
        ("A close-up of", "a pond"),
        ("The scene shows", "a pond"),
    ],
)
def test_a_picture_of_two_gives_each_the_deed_and_neither_the_other(opening, scene):
    frame = last(f"{CAST}Frame 1\nImage: {opening} Pip and Mabel rowing on a pond")
    assert (frame.scene, who(frame)) == (scene, dict.fromkeys(["Pip", "Mabel"], "rowing on a pond"))


def test_someone_of_no_known_kind_is_counted_last():
    plan = read("Cast\nZed:\nPip: a hedgehog\nFrame 1: a pond\nZed\nPip").plan
    assert "two characters, one hedgehog and one other, a pond" in drawn(plan)


@pytest.mark.parametrize(
    "story",
    [
        "## Page 1\n" + each("{n}. **Panel {n}**: {art}\n"),
        "## Personaggi\n- Bo: un gatto\n" + each("## Illustrazione {n} - Il Giorno\n{art}\n"),
        each("## 장면 {n}: 하루\n### 그림 설명\n{art}\n### 텍스트\n> {text}\n"),
        each("**コマ{n}:**\n- アクション：{art}\n- 演出メモ：a zebra\n"),
        each("### Page {n}\n**P-0{n}**\n{art}\n**P-1{n}**\nsoft light\n"),
        each("## CLIP {n}: The Day\n### Visual Description\n{art}\n")
        + "## Summary\n| Scene | Location |\n|-|-|\n| 1 | a zebra |\n| 2 | a zebra |",
    ],
)
def test_frames_are_found_whatever_they_are_called(story):
    plan = read(CAST + story).plan
    assert [list(who(frame)) for frame in plan.frames] == [["Pip"], ["Mabel"], ["Otto"]]
    assert "zebra" not in drawn(plan)


def test_a_songs_style_is_not_the_pictures():
    plan = read(CAST + "## Page 1\nSetting: a pond\n## Song\nTitle: Row\nStyle: soul-pop").plan
    assert (plan.title, plan.style) == ("", "")


def test_a_thought_whose_label_has_its_thinker():
    frame = last(f"{CAST}Panel 1: a pond\n**Pip, inner thought:** Not now.")
    assert said(frame) == [("thought", "Pip", "Not now.")]


def test_json_prints_words_and_none_of_the_settings_beside_them():
    blocks = [{"id": "q1", "text": "Hello", "maxLines": 2}]
    shots = [{"description": art, "background_color": "#ffeedd"} for art in PICTURES[:2]]
    beat = {"narrative": {"text": "It began.", "speaker": "narrator"}, "visualConcepts": shots}
    plan = read(CAST + json.dumps({"beats": [beat, {"art": "a hill", "textBlocks": blocks}]})).plan
    assert [frame.captions for frame in plan.frames] == [("It began.",), (), ("Hello",)]
    assert "ffeedd" not in drawn(plan)


def test_json_with_a_cover_two_titles_and_two_styles():
    story = {
        "info": {"title": "The Oar", "art_style": "ink"},
        "style_prefix": "bold lines",
        "post": {"title": "Read it now"},
        "cover": {"prompt": "Pip on a hill"},
        "pages": [{"page": 1, "text": "Mabel rowed."}],
    }
    plan = read(CAST + json.dumps(story)).plan
    assert (plan.title, plan.style) == ("The Oar", "ink, bold lines")
    assert [(p.kind, *who(p.frames[0])) for p in plan.pages] == [
        ("cover", "Pip"),
        ("picture", "Mabel"),
    ]


def test_frames_that_hold_a_sliver_of_the_text_stop_the_reading():
    story = "".join(f"Quadro {n} / {'O ouriço cava um buraco no jardim. ' * 9}\n" for n in range(9))
    error = refusal(f"## História\n{story}## Lições\n1. be kind\n2. share")
    assert error.line == 12 and "most of the text would be left out" in str(error)


def test_pages_and_panels_that_count_with_words_of_any_language():
    plan = read(CAST + each("### TRANG {n}\nKhung 1: {art}\nKhung 2: sky\n")).plan
    assert [(page.heading, len(page.frames)) for page in plan.pages] == [
        (f"TRANG {n}", 2) for n in (1, 2, 3)
    ]


def test_a_list_that_counts_from_nought():
    assert (
        len(read(CAST + "00 - Start: a pond\n01 - Next: a hill\n02 - End: a den").plan.frames) == 3
    )


def test_a_style_guide_gives_the_style_and_exclusions_are_not_drawn():
    guide = "## Art Style Guide\n- Medium: gouache\n- Soft edges.\n"
    reading = read(f"{guide}{CAST}## Page 1\nVisual: a pond\n**Exclusions:**\n- a zebra\n- cars")
    assert reading.plan.style == "gouache, Soft edges" and "Taken for the style" in told(reading)
    assert (reading.plan.frames[0].scene, reading.plan.frames[0].negative) == (
        "a pond",
        "a zebra, cars",
    )


@pytest.mark.parametrize(
    ("story", "cause"),
    [
        (json.dumps(json.dumps({"frames": ["a pond"]})), "inside a quoted string"),
        (json.dumps({"characters": [{"look": "a cat"}], "frames": ["a"]}), 'needs a "name"'),
    ],
)
def test_json_that_cannot_be_read_gives_the_true_cause(story, cause):
    assert cause in str(refusal(story))
