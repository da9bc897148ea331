"""What the model is told, and the worked examples (C and D_exemplar in Eq. 1). Model-written."""

import json

from .asking import Answer, Task

ELSEWHERE = "elsewhere"
SHOTS = ("extreme wide shot", "wide shot", "medium shot", "close-up", "extreme close-up")
POSITIONS = ("left", "centre", "right", "top left", "top centre", "top right")

WRITE = Task(
    "write",
    "You write picture books. Tell the story in exactly the number of pages asked for, with a "
    "beginning, a middle and an end. A page is a sentence or two about one new moment. Keep the "
    "story's language, and all that it says. If characters are known, use no others.",
    [
        (
            "Known:\nnothing yet\n\nStory: a goat outwits a wolf\n\nWrite pages 1 to 2 of 2.",
            {"pages": ["Goat leads Wolf onto a rotten bridge.", "Crack! In tumbles Wolf."]},
        )
    ],
    temperature=0.7,
)

_KNOWN = """Known:
Nora (character): a sleek brown otter with a blue neckerchief
Heron (character): an old grey heron with round spectacles
The mill (place): an old stone mill with a mossy wheel
The key (prop): a long brass key"""
_STORY = (
    "Nora the otter found a brass key in the river.",
    "[draw it glinting]",
    "She carried it to the mill, where an old heron was fishing.",
    '"My lost key!" he cried.',
    "A gust took her blue neckerchief, but he hugged her warm.",
)

CAST = Task(
    "cast",
    "You direct a storyboard. List what an illustrator must keep the same from picture to "
    "picture. Characters are the people, animals and other beings who take part in a scene, each "
    "once and singly; a group that only acts as one is one character. Someone who changes shape, "
    "age, dress or name is still one character, whose later looks are asked for separately. "
    "Someone who is only spoken of, or is passing scenery, is no character. Places and props are "
    "the few that matter in several scenes. Leave out whatever is known already, under any name "
    "or in any shape. A name is the story's "
    'own name or word, in plain words; a teller who takes part is "Narrator". A noun is one '
    "English word for what it is. A look is how it first appears, in English: what it is, then "
    "colours and clothes, with no names. Keep what the story says of looks, and invent the rest.",
    [
        (
            f"Known:\nnothing yet\n\nStory:\n{' '.join(_STORY)}\n\n"
            "List the new characters, places, props.",
            json.loads("""{"characters": [
{"name": "Nora", "noun": "otter", "look": "a sleek brown otter with a blue neckerchief"},
{"name": "Heron", "noun": "heron", "look": "an old grey heron with round spectacles"}],
"places": [{"name": "The mill", "noun": "mill", "look": "an old stone mill with a mossy wheel"}],
"props": [{"name": "The key", "noun": "key", "look": "a long brass key"}]}"""),
        )
    ],
)

PAGES = Task(
    "pages",
    "You direct a storyboard. Divide the numbered sentences into exactly the number of pages "
    "asked for, breaking at the story's beats. For each page give its first sentence's number, "
    "starting at 1 and rising, and its picture: one English sentence on the moment to draw, with "
    "who is there by name, where, and how near we are. Vary that from page to page. If a "
    "character's clothes or form change, give the change on the first page whose picture shows "
    "it: a short label and the whole new look, saying only what is seen. It lasts until the next; "
    'the label "usual" goes back to the first look. Under speech, list each sentence in which a '
    "known character speaks. Under asides, list what is not to be printed for the reader: art "
    "notes, page numbers, scene headings, speakers' cues and remarks to the publisher. Most "
    "stories have none.",
    [
        (
            f"{_KNOWN}\n\nBefore: nothing\n\nStory:\n"
            + "\n".join(f"{n}. {text}" for n, text in enumerate(_STORY, 1))
            + "\n\nPages: 3",
            json.loads("""{"pages": [
{"first": 1, "picture": "Close on Nora lifting the key from the river.", "changes": []},
{"first": 3, "picture": "From afar, Nora brings the key to Heron at the mill.", "changes": []},
{"first": 5, "picture": "Heron hugs Nora outside the mill, seen from near by.",
"changes": [{"who": "Nora", "label": "windswept", "look": "a brown otter with ruffled fur"}]}],
"speech": [{"sentence": 4, "who": "Heron"}], "asides": [2]}"""),
        )
    ],
)

NOTES = Task(
    "notes",
    "Each numbered item quotes a different manuscript, with a slash for a line break. Judge only "
    'the words between ⟦ and ⟧. They are a "note" if they are for the makers of the book: an art '
    "note, a page number, a scene heading, a speaker's cue or direction, or a remark to the "
    'publisher. They are "story" if they are to be printed for the reader.',
    [
        (
            "1. Nora dived. ⟦Down she went.⟧ / A key lay in the mud.\n"
            "2. A key lay in the mud. / ⟦pic: make the key glint⟧ / She picked it up.\n"
            "3. She picked it up. / ⟦- 3 -⟧ / Heron was fishing.\n"
            '4. Heron was fishing. / ⟦"My key!"⟧ / Nora smiled.',
            {"1": "story", "2": "note", "3": "note", "4": "story"},
        )
    ],
    temperature=0.0,
)
KNOWN_NOTES = (
    "The kite rose. / ⟦Note to illustrator: please draw this from above.⟧ / Tomas ran after it.",
    "Mia fell asleep. / ⟦Dear editor, cut this page if the book runs long.⟧ / Morning came.",
    "Wolf crossed the bridge. / ⟦Page 12⟧ / On the far side stood Goat.",
    "Olga opened the door. / ⟦(Art note: use dark blues for this spread.)⟧ / It was raining.",
)
KNOWN_STORY = (
    "Grandpa put on his cap. / ⟦Then they walked home along the beach.⟧ / The sun went down.",
    'Sparrow looked up. / ⟦"Please draw the curtains," she said.⟧ / Goat drew them.',
    "The shelf began to wobble. / ⟦CRASH!⟧ / Down came all the jam.",
    "Mia ate one biscuit. ⟦(Well, perhaps it was three.)⟧ Then she went to bed.",
)

LINES = Task(
    "lines",
    "You read an artist's working document for an illustrated story. Mark, in order, each of the "
    "numbered Lines that the book needs. The Outline and what comes Before only say where you are. "
    'Roles: "page" starts a page, a cover or a film\'s shot, and "panel" a panel on a page; name '
    'it as "Page 3", "Cover", "Shot 2.1" or "Panel 2". No two pages share a name, but a page that '
    'comes up again, with more about it, is marked again by its name. "drawn" describes the '
    'picture, or says who is in it. "setting" is the place of all the pictures up to the next '
    'setting. A film has no panels, and one picture is never split. "narration", "speech", '
    '"thought" and "sound" are printed for the reader, with the speaker\'s name if any. '
    '"character", "place" and "prop" give the look of something that recurs, with the short name '
    'that the story uses. "title", "author", "style" and "negative" are for the whole book. Under '
    "words, copy exactly the part of the line that has the role, without its label or directions, "
    "or leave it empty for the whole line. For a look or a style, copy only what an image prompt "
    "needs. A line may have several marks. Leave unmarked whatever is not drawn or printed: "
    "personalities, remarks, timings, music, file names, translations, a summary or list of pages "
    "that are given in full elsewhere, and prose that is not divided into pages or pictures.",
    [
        (
            """Lines:
1. # The Key, draft 2
2. ## Who is who
3. Nora is shy. She is a sleek brown otter with a blue neckerchief.
4. Art - soft watercolour, as agreed
5. ## Opening 1
6. we see: Nora lifting a key from the river
7. NORA (puzzled): Whose is this? / SPLISH
8. music: a flute
9. ## Opening 2: the mill at dusk
10. She carried it home.""",
            {
                "marks": [
                    dict(zip(("line", "role", "name", "words"), mark, strict=True))
                    for mark in json.loads("""[[1, "title", "", "The Key"],
[3, "character", "Nora", "a sleek brown otter with a blue neckerchief"],
[4, "style", "", "soft watercolour"], [5, "page", "Page 1", ""], [6, "drawn", "", ""],
[7, "speech", "Nora", "Whose is this?"], [7, "sound", "", "SPLISH"], [9, "page", "Page 2", ""],
[9, "drawn", "", "the mill at dusk"], [10, "narration", "", ""]]""")
                ]
            },
        )
    ],
)

_FRAME = (
    "You are a storyboard artist. Draw one page. Its figures are the known characters who are "
    "bodily there at that moment, named or not, and any known prop large enough to need its own "
    "part of the picture. Whoever is only spoken of, thought of or elsewhere is left out, and a "
    "page may show nobody. An action is a few English words for what that figure is seen doing, "
    f'with its expression. The place is a known place, or "{ELSEWHERE}". The setting adds the '
    "time of day and the weather, or for elsewhere the whole background, in a few English words "
    "with no characters. Together says, by name, what figures do while touching; mostly it is "
    f"empty. The shot is one of: {', '.join(SHOTS)}. An artist's wish outranks all else. "
)
_IN_WORDS = (
    f"Give each figure a position ({', '.join(POSITIONS)}) and a size (small, medium, large)."
)
_IN_NUMBERS = (
    "First work out the composition: where we are, who is really in the picture, what shot suits "
    "the moment, and how big each is beside the others. Then give each figure a box [left, top, "
    "right, bottom] in percent of the picture, from its top left corner. A box is at least 10 wide "
    "and high, and overlaps another only where they touch."
)
# What is known, the page, the composition, place | setting | shot | together, and the figures.
_WORKED = f"""{_KNOWN}
She carried it to the mill, where an old heron was fishing.
A new place, so a wide shot. Nora arrives from the left. Heron is much taller, on the right.
The mill | on a sunny morning | wide shot |
Nora | hurrying along with the key | left | small | 10 58 36 92
Heron | fishing, looking round | right | large | 58 22 88 90

Known:
Snowman (character): a plump snowman with a green top hat
Mia (character): a girl in a red coat
He missed Mia terribly.
A feeling, so a close-up. Mia is only thought of. He gazes into the empty left.
elsewhere | a snowy garden at dusk | close-up |
Snowman | gazing sadly into the distance | right | large | 34 6 96 98

Known:
Tomas (character): a small boy in a striped shirt
Grandpa (character): an old man with a flat cap
The kite flew at last, and the two of them danced for joy.
Both are there. They dance hand in hand, so their boxes overlap, and the boy is smaller.
elsewhere | a windy beach at sunset | medium shot | Tomas dances with Grandpa
Tomas | laughing, one foot in the air | left | small | 20 44 48 95
Grandpa | dancing, beaming | centre | large | 42 12 80 96

Known:
Olga (character): an old witch in a purple cloak
La torre (place): a tall stone tower on a hill
Una noche, una tormenta sacude la torre.
Only the storm acts. Olga is out of sight indoors, so we see the place alone from afar.
La torre | in a thunderstorm at night | extreme wide shot |

Known:
Wolf (character): a lean grey wolf
Sparrow (character): a tiny brown sparrow
"Goat warned me too," he sneered at the little bird.
Wolf speaks to Sparrow; the goat is only spoken of. Wolf is large, and Sparrow flies high.
elsewhere | a wooden bridge over a gorge | medium shot |
Wolf | sneering upwards | right | large | 40 18 96 96
Sparrow | fluttering anxiously | top left | small | 8 10 30 34"""


def frame_task(numeric: bool) -> Task:
    examples = [_worked(block.splitlines(), numeric) for block in _WORKED.split("\n\n")]
    return Task("frame", _FRAME + (_IN_NUMBERS if numeric else _IN_WORDS), examples)


def _worked(lines: list[str], numeric: bool) -> tuple[str, Answer]:
    *known, page, composition = (line for line in lines if "|" not in line)
    (place, setting, shot, together), *rows = (
        [cell.strip() for cell in line.split("|")] for line in lines if "|" in line
    )
    figures = [
        {"name": name, "action": action}
        | ({"box": [*map(int, box.split())]} if numeric else {"position": at, "size": size})
        for name, action, at, size, box in rows
    ]
    answer: Answer = {"composition": composition} if numeric else {}
    answer |= {"place": place, "setting": setting, "shot": shot, "figures": figures}
    asked = "\n".join([*known, "", f"Page: {page}"])
    return asked, answer | {"together": [together] if together else []}
