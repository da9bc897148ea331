"""Tells running prose from a numbered list of frames, and gives it whole."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

from ...story.errors import Note
from ...story.names import Names
from ...story.text import excerpt
from ..script.grammar import ABOUT_STORY, SUBJECTS, Statement, read_front_line
from ..script.headings import Heading
from ..script.reader import Reading
from ..script.typed import TypedLine
from .foreign import is_placed
from .imported import TITLE, Imported, is_chatter, is_division, is_remark, skipped
from .preamble import is_preface, split_front
from .titles import section_title
from .vocabulary import labelled

_PAGE = 2000  # characters, which is more than a page with a picture holds
_REMARK = 400  # characters, which is more than a greeting and a few words of advice


def as_prose(lines: Sequence[TypedLine], has_llm: bool) -> Imported:
    """A short first line in Title Case, with a blank line below it, is the title."""
    front, rest = split_front(lines, has_llm)
    apart = len(rest) > 1 and rest[1].after_gap and not rest[1].text[0].islower()
    if apart and re.fullmatch(r"[^.!?。:]{1,50}", rest[0].text):
        has_none = all(said.kind != "title" for said in front)
        if is_remark(rest[0]):
            is_first_of_several = is_division(rest[0]) and any(map(is_division, rest[1:]))
            if not is_first_of_several:
                front.append(skipped(rest.pop(0)))
        elif has_none and not re.search(" [a-z]{4}", rest[0].text):
            first = rest.pop(0)
            front.append(Statement("title", first.text, line=first.number, guess=TITLE))
    top = min((said.line for said in front if said.kind in SUBJECTS), default=0)
    hello = [line for line in rest if line.number < top]
    if len(hello) < len(rest) and all(map(is_preface, hello)):
        front, rest = [*front, *map(skipped, hello)], rest[len(hello) :]
    return Imported(tuple(front), "prose", tuple(rest))


def with_settings(reading: Reading) -> Reading:
    """A "Title:" line within a story is the book's only if the model took it for a note."""
    plan, notes = reading.plan, list(reading.notes)
    for _, text in (field for frame in plan.frames for field in frame.fields):
        for said in read_front_line(text, "") or ():
            if said.kind in ABOUT_STORY and not said.name and not getattr(plan, said.kind):
                settings: dict[str, Any] = {said.kind: said.text}
                plan = replace(plan, **settings)
                notes.append(Note(f"{excerpt(text)} is used for the whole story."))
    return replace(reading, plan=plan, notes=tuple(notes))


def is_running(lines: Sequence[TypedLine], starts: Mapping[int, Heading], is_unpaged: bool) -> bool:
    """Whether what looks like frames is a list, footnotes or chapter numbers in a story."""
    if is_placed(lines) or not all(_is_weak(lines[at].text, h) for at, h in starts.items()):
        return False
    if is_unpaged:
        return True
    front, rest = split_front(lines, has_llm=True)
    is_listed = min(starts) and section_title(lines[min(starts) - 1])
    if is_listed and rest and rest[0].number > lines[max(starts)].number:
        return True  # a numbered cast
    runs, framed = _measured(lines, starts, {line.number for line in rest})
    cast = Names(said.name for said in front if said.kind == "character")
    texts = {*framed, *(line.text for line in lines[min(starts) : max(starts) + 1])}
    first, size, around = starts[min(starts)], sum(map(len, framed)), runs[0] + runs[-1]
    if len(framed) == 1 and runs[0] and first.word:
        return True
    is_likely = any(map(cast.find, texts)) or (first.number == 1 and not runs[0])
    if runs[0] > _REMARK and not is_likely:
        return True
    is_inset = around > max(size + sum(runs[1:-1]), _REMARK * is_likely)
    return (is_inset and (runs[0] > 0 or len(starts) == 1)) or max(runs) > max(_PAGE, size)


def _measured(
    lines: Sequence[TypedLine], starts: Mapping[int, Heading], story: Set[int]
) -> tuple[list[int], list[str]]:
    """The length of the plain text above the first number and below each; and the frames' lines."""
    runs, framed = [0], list[str]()
    for at, line in enumerate(lines):
        found = labelled(line.text)
        if at in starts or (framed and found and (found.kind or found.label.istitle())):
            runs += [0] * (at in starts)
            framed.append(line.text)
        elif line.number in story and not is_chatter(line):
            runs[-1] += len(line.text)
    return runs, framed


def _is_weak(text: str, heading: Heading) -> bool:
    """A bare number, or one in a sentence: "Page 3 was missing"."""
    return not heading.word or bool(re.match(rf"{re.escape(heading.label)},? [a-z]", text))
