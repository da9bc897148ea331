"""The whole-story pass, first question: the characters, places and props, and how they look."""

import re
from collections.abc import Sequence, Set
from dataclasses import replace
from functools import partial

from ...story.boxes import Box
from ...story.errors import StoryError
from ...story.frames import Appearance, Frame, Line
from ...story.names import Names, name_key
from ...story.plan import MAX_CAST, Plan
from ...story.subjects import Subject, SubjectKind
from ..importers.shapes import read_script
from ..lexicon import BEINGS
from ..llm.chat import choice, listing, record, words
from ..prompts.nouns import noun_of, short_noun, with_article
from ..script.grammar import SUBJECTS, is_name
from ..script.writer import write_script
from .asking import Answer, Asker, Fault
from .examples import CAST
from .sentences import Sentence, clipped, joined, parts_of

_LISTS: dict[str, SubjectKind] = {"characters": "character", "places": "place", "props": "prop"}


def roster(subjects: Sequence[Subject], room: int) -> str:
    """Every name, with as much of each look as a question has room for."""
    each = room // 3 // max(1, len(subjects))
    rows = (f"{s.name} ({s.kind}): {clipped(s.description, each)}" for s in subjects)
    return "\n".join(rows) or "nothing yet"


def kinds_in(plan: Plan) -> set[str]:
    return {subject.kind for subject in plan.subjects}


def find_subjects(
    story: Sequence[Sentence], given: Sequence[Subject], asker: Asker, listed: Set[str]
) -> tuple[Subject, ...]:
    """Part by part, with a running cast. A kind that the artist has `listed` gains nobody."""
    kinds = [key for key, kind in _LISTS.items() if kind not in listed]
    known = with_looks(story, given, asker)
    name = words(40) | {"minLength": 1}  # a Chinese name may be one character
    entry = record(name=name, noun=words(24), look=words(200))
    schema = record(**{key: listing(entry, 16 if key == "characters" else 8) for key in kinds})
    for part in parts_of(story, asker.room, len(story)) if kinds else ():
        text = f"Known:\n{roster(known, asker.room)}\n\nStory:\n{joined(part)}"
        text += f"\n\nList the new {', '.join(kinds)}."
        known = asker.ask(CAST, text, schema, "the cast", partial(_added, known, asker))
    return tuple(sorted(known, key=lambda subject: SUBJECTS.index(subject.kind)))


def _added(known: Sequence[Subject], asker: Asker, answer: Answer, fault: Fault) -> list[Subject]:
    found = {name_key(subject.name): subject for subject in known}
    taken = {name_key(name): s for s in known for name in (s.name, *s.aliases)}
    for kind, item in ((_LISTS[key], item) for key, items in answer.items() for item in items):
        name = item["name"]
        other = (found | taken).get(name_key(name))
        if other and other.kind != kind and name not in (other.name, *other.aliases):
            name = f"{name} {kind}"  # to a script, "The rose" and "Rose" are one name
            asker.mended(
                "the cast", f"{item['name']} is called {name}, to differ from {other.name}"
            )
        key = name_key(name)
        if not is_writable(Subject(name, item["look"], kind, item["noun"])):
            fault(f'"{name}" cannot be a name in a script, and is left out unless renamed')
        elif key in taken and taken[key].kind == kind:
            continue
        elif key in taken or key in found:
            asker.mended("the cast", f"{name} was listed twice")
        elif len(found) == MAX_CAST:
            asker.mended("the cast", f"a story holds {MAX_CAST} names, so {name} is left out")
        else:
            if not item["look"]:
                fault(f"{name} has no look")
            found[key] = Subject(name, item["look"], kind, item["noun"])
    return list(found.values())


def is_writable(subject: Subject) -> bool:
    """Whether a script reads back with this in it. "Caption Ahab" would take the captions."""
    worn = subject.looks[-1].name if subject.looks else ""
    shown = [Appearance(subject.name, Box(0, 0, 1, 1), "x", worn)] * (subject.kind != "place")
    frame = Frame("x", tuple(shown), (Line("x"),), "", "x", ("x",), fields=(("Notes", "x"),))
    above = Subject("One above", "x", subject.kind)  # who would take "Voice: deep" for a detail
    plan = Plan.of("", [above, subject], [frame])
    try:
        return is_name(subject.name) and read_script(write_script(plan)).plan == plan
    except StoryError:
        return False


def with_looks(story: Sequence[Sentence], given: Sequence[Subject], asker: Asker) -> list[Subject]:
    """A look for each who has none, from the sentences that name them; and a noun if needed."""
    known = list(given)
    for index, subject in ((i, s) for i, s in enumerate(given) if not s.description):
        look, noun = _ask_look(subject, story, known, asker)
        found = replace(subject, description=look)
        is_needed = noun_of(found) == "character" and not short_noun(look)
        known[index] = replace(found, noun=noun) if is_needed else found
    return known


def with_kind(subject: Subject, story: Sequence[Sentence], asker: Asker) -> Subject:
    """No name reaches a prompt, so what a look describes goes in front if it is not said."""
    known = short_noun(subject.description)
    if known in BEINGS or (known and subject.kind != "character"):
        return subject
    own = Sentence(f"{subject.name}: {subject.description}")
    look, noun = _ask_look(subject, [own, *story], [replace(subject, description="")], asker)
    if not noun or noun == known:
        return subject
    kind = re.match(rf".{{0,60}}?\b{re.escape(noun)}\b", look)  # "a small, grey squirrel"
    description = f"{kind[0] if kind else with_article(noun)}, {subject.description}"
    return replace(subject, description=description, noun=noun)


def _ask_look(
    subject: Subject, story: Sequence[Sentence], known: Sequence[Subject], asker: Asker
) -> tuple[str, str]:
    names = Names.of(known)
    told = [s for s in story if any(m.name == subject.name for m in names.find(s.text))]
    text = f"Known:\n{roster([s for s in known if s.description], asker.room)}\n\nStory:\n"
    text += clipped("\n".join(sentence.text for sentence in told or story), asker.room)
    key = f"{subject.kind}s"
    entry = record(name=choice(subject.name), noun=words(24), look=words(200))
    schema, only = record(**{key: listing(entry, 1, 1)}), f"List only {subject.name}, in {key}."
    return asker.ask(CAST, f"{text}\n\n{only}", schema, f"{subject.name}'s look", _look)


def _look(answer: Answer, fault: Fault) -> tuple[str, str]:
    ((item,),) = answer.values()
    if not item["look"]:
        fault("the look is empty")
    return item["look"], item["noun"]
