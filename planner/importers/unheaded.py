"""Reads a text without headings: StoryDiffusion's bracket lines, a list of shots, or prose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...story.names import Names, name_key
from ...story.plan import MAX_CAST
from ...story.text import plain_marks
from ..script.grammar import ABOUT_STORY, PRINTED, Statement, read_frame_line
from ..script.labels import label_kind
from ..script.subjects import subjects_of
from ..script.typed import WRAPPED, TypedLine
from .entries import describes, is_look, read_entry
from .front import read_front
from .imported import TITLE, UNUSED, Imported, is_chatter, is_remark, skipped
from .loose import FrameReader
from .titles import section_title
from .vocabulary import labelled

_TRIGGER = '"img" is left out. The Character Reference node gives a character a picture.'


def read_unheaded(lines: Sequence[TypedLine]) -> Imported:
    """A frame to a line, if the lines tag their characters or are one short sentence each."""
    front, rest = split_front([_plainly_tagged(line) for line in lines])
    names = Names.of(subjects_of(front))
    marked = (re.search(r"^\[[^\]:]+\].|(?<!\w)@\w", plain_marks(line.text)) for line in rest)
    tagged = any(marked) or any(m.tagged for line in rest for m in names.find(line.text))
    bracketed = tagged and (any(names) or 2 * sum(r.text[0] == "[" for r in rest) > len(rest))
    if not bracketed and not _is_shot_list(rest, names):
        late = (s for s in front if s.guess == TITLE and rest and s.line > rest[0].number)
        heading = next(late, None)  # within the story
        front = [replace(s, kind="skip", guess=UNUSED) if s is heading else s for s in front]
        apart = len(rest) > 1 and rest[1].after_gap and not rest[1].text[0].islower()
        if apart and re.fullmatch(r"[^.!?。:]{1,50}", rest[0].text):
            first = rest.pop(0)
            has_none = all(said.kind != "title" for said in front)
            is_title = has_none and not (is_remark(first) or re.search(" [a-z]{4}", first.text))
            title = Statement("title", first.text, line=first.number, guess=TITLE)
            front.append(title if is_title else skipped(first))
        return Imported(tuple(front), "prose", tuple(rest))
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


def split_front(lines: Sequence[TypedLine]) -> tuple[list[Statement], list[TypedLine]]:
    """Takes the lists, the style and the titles out of a text, and gives the rest."""
    outside, rest, entries = list[TypedLine](), list[TypedLine](), list[Statement]()
    listing, titled = False, False
    for index, line in enumerate(lines):
        found = labelled(line.text)
        kind = (
            label_kind(found.label) if found and (len(lines) > 1 or found.kind == "style") else ""
        )
        entry = read_entry(re.sub(r"^\d+[.)] ", "", line.text))
        noted = found and found.kind and not kind and not re.match("an? ", found.value)
        entry = [] if line.level or is_remark(line) or (noted and not titled) else entry
        opening = not entries and all(map(_is_preface, rest)) and len(rest) < 6 and len(lines) > 1
        opening = opening and not (rest and _runs_on(rest[-1], line))
        if section_title(line) or kind == "character" and not rest:
            listing = titled = True
        elif (
            kind in (*ABOUT_STORY, "field")
            or (kind == "story" and found and found.value.isdigit())  # "Pages: 32"
            or (noted and opening)
            or (outside[-1:] and outside[-1].text.lower().rstrip(":") == "style" and not entry)
        ):
            pass
        elif kind == "story" and found:
            listing, is_told = False, found.value[:1].islower() and not all(map(_is_preface, rest))
            rest += [line if is_told else line.with_text(found.value)] * bool(found.value)
        elif (
            entry
            and (listing or opening)
            and _is_new(entry[0], lines, index, entries)
            and (titled or _is_evident(entry[0], line, lines[index + 1 :]))
            and (titled or listing or not _is_sentence(entry[0], lines[index + 1 :]))
        ):
            if not listing:
                outside += [*rest, TypedLine(line.number, "Cast")]
                rest.clear()
            listing = True
            entries.append(entry[0])
        elif not (line.level and line.text[0] != "[" and len(lines) > 1):
            listing = False
            rest.append(line)
            continue
        outside += [line] * (not rest or rest[-1].number != line.number)
    prefaces = [
        line for line in rest if entries and line.number < entries[0].line and _is_preface(line)
    ]
    prefaces = prefaces if len(prefaces) < len(rest) else []
    return [*read_front(outside, ""), *map(skipped, prefaces)], [
        r for r in rest if r not in prefaces
    ]


def _is_preface(line: TypedLine) -> bool:
    """A title, or an assistant's hello."""
    ends_sentence = re.search(r"(?:[.。]|[.!?][\"”'’])$", line.text)
    return len(line.text.split()) <= 16 and not ends_sentence and line.text[0] != "["


def _runs_on(above: TypedLine, line: TypedLine) -> bool:
    """In wrapped prose, any line may have a colon near its start."""
    is_open = len(above.text) >= WRAPPED and re.search(r"[\w,;]$", above.text)
    return bool(is_open) and not line.after_gap and line.text[0].islower()


def _is_evident(entry: Statement, line: TypedLine, below: Sequence[TypedLine]) -> bool:
    """Whether this is a cast line even with no "Cast" above it. "The Pond (draft 3)" is not."""
    short = len(entry.name.split()) <= 2 or entry.name.istitle()
    is_someone = ":" in line.text or is_look(entry.text) or any(entry.name in x.text for x in below)
    return line.text[0] in "[［【" or (short and describes(entry) and is_someone)


def _is_sentence(entry: Statement, below: Sequence[TypedLine]) -> bool:
    """ "Monday: rain again." opens a story, if no list goes on from it and nobody is so called."""
    stands_alone = not below or below[0].after_gap or not read_entry(below[0].text)
    is_named = any(name_key(entry.name) in name_key(line.text) for line in below)
    return stands_alone and not is_named and bool(re.match(r"(?!an? ).*\.", entry.text, re.I))


def _is_new(
    entry: Statement, lines: Sequence[TypedLine], index: int, cast: list[Statement]
) -> bool:
    """Whether a bracket line still belongs to the cast list: frames look just the same."""
    names = Names(member.name for member in cast)
    if names.get(entry.name) or len(cast) > MAX_CAST:
        return False
    if not plain_marks(lines[index].text).startswith(("[", "@")):
        return True
    if re.search(r"#(?![0-9a-fA-F]{6}\b|\d)|\[(?![^\]]*\]'s)", entry.text):
        return False
    later = (name_key(entry.name) in name_key(line.text) for line in lines[index + 1 :])
    if not cast or re.match(r"(?i)an? ", entry.text) or any(later):
        return True
    set_apart = lines[index].after_gap and not all(line.after_gap for line in lines[1:])
    return not (set_apart or names.closest(entry.name, 0.7))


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
