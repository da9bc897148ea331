"""Reads a text without headings: StoryDiffusion's bracket lines, a list of shots, or prose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...story.names import Names
from ...story.text import plain_marks
from ..script.grammar import PRINTED, Statement, read_frame_line
from ..script.subjects import subjects_of
from ..script.typed import TypedLine
from .imported import Imported, is_chatter, skipped
from .loose import FrameReader
from .preamble import split_front
from .prose import as_prose
from .vocabulary import labelled

_TRIGGER = '"img" is left out. The Character Reference node gives a character a picture.'


def read_unheaded(lines: Sequence[TypedLine], has_llm: bool) -> Imported:
    """A frame to a line, if the lines tag their characters or are one short sentence each."""
    front, rest = split_front([_plainly_tagged(line) for line in lines])
    names = Names.of(subjects_of(front))
    bracketed = _is_bracketed(rest, names, has_llm)
    if not bracketed and (has_llm or not _is_shot_list(rest, names)):
        return as_prose(lines, has_llm)
    reader = FrameReader(names, bracketed)
    for line in rest:
        if reader.seen and _belongs_above(line, names):
            reader.read(line)
        elif is_chatter(line) or line.text.startswith("//"):
            reader.said.append(skipped(line))
        else:
            reader.start(Statement("page", "", f"Frame {len(reader.seen) + 1}", "picture"), line)
            reader.read_opening(_untupled(line, names))
    said = (*map(_without_trigger, front), *reader.said)
    return Imported(said, "lines", () if bracketed else tuple(rest))


def _is_bracketed(lines: Sequence[TypedLine], names: Names, has_llm: bool) -> bool:
    """A tag that is like no name is a slip, but to a model it may be a note in prose."""
    texts = [plain_marks(line.text) for line in lines]
    tags = [m[1] or m[2] for x in texts if (m := re.search(r"^\[([^\]:]+)\].|(?<!\w)@(\w+)", x))]
    if has_llm:
        tags = [tag for tag in tags if tag == "NC" or names.closest(tag, 0.75, whole=True)]
    is_usual = 2 * sum(line.text[0] == "[" for line in lines) > len(texts)
    is_tagged = any(found.tagged for line in lines for found in names.find(line.text))
    return is_tagged or (bool(tags) and (is_usual or any(names)))


def _belongs_above(line: TypedLine, names: Names) -> bool:
    """A labelled line, "Pip says:", or a name with only a box, adds to the frame above."""
    found, strict = labelled(line.text), read_frame_line(line.text, names, line.number)
    if strict and strict[0].kind == "appear":
        only_placed = not strict[0].text and (strict[0].wish.box or strict[0].wish.off)
        return bool(only_placed) or strict[-1].kind in PRINTED
    return bool(found and found.kind and not names.leading(line.text))


def _plainly_tagged(line: TypedLine) -> TypedLine:
    return line.with_text(re.sub(r"\[[\"“']([^\[\]\"]+)[\"”']\]", r"[\1]", line.text))


def _untupled(line: TypedLine, names: Names) -> TypedLine:
    """ "[Pip] and [Mabel] eat" for "(Pip and Mabel)eat"."""
    group = re.match(r"[(\[]([^()\[\]]+ and [^()\[\]]+)[)\]]", plain_marks(line.text))
    if group is None:
        return line
    members = (
        f"[{names.require(typed, line.number)}]" for typed in re.split(",? and |, ", group[1])
    )
    return line.with_text(f"{' and '.join(members)} {line.text[group.end() :].strip()}")


def _is_shot_list(lines: Sequence[TypedLine], names: Names) -> bool:
    labels = (labelled(line.text) for line in lines)
    shots = [
        line.text.split("#")[0]
        for line, found in zip(lines, labels, strict=True)
        if not (found and found.kind)
    ]
    single = not any(re.search(r"[.!?][\"”]? [A-Z\"“]", shot) or len(shot) > 200 for shot in shots)
    spoken = any(re.match(r"[^:]{1,30}: [\"“A-Z]", shot) for shot in shots)
    named = sum(bool(names.find(shot)) for shot in shots)
    return len(shots) > 1 and single and not spoken and 2 * named > len(shots)


def _without_trigger(said: Statement) -> Statement:
    """StoryDiffusion's "img" stands for a reference photo, and means nothing in a prompt."""
    text = re.sub(r" img\b", "", said.text) if said.kind == "character" else said.text
    return said if text == said.text else replace(said, text=text, guess=_TRIGGER)
