"""Sorts a text's lines into style, cast and frames, and tells a script from prose."""

import re
from dataclasses import dataclass, field, replace

from .cast import Entry, is_name, read_entry, read_inline
from .labels import Heading, is_slug_line, read_heading, read_label
from .lines import Line, excerpt, plain_marks, split_lines, tidy, unshield
from .names import Names, name_key
from .story import MAX_CAST, MAX_FRAMES, StoryError


@dataclass
class Block:
    """The lines of one frame. `head` holds what follows "Frame 3:"."""

    head: Line
    body: list[Line] = field(default_factory=list)
    setting: str = ""  # from an enclosing heading: a Scene made of Shots


@dataclass
class Outline:
    style: str | None = None
    cast: list[Entry] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    prose: list[Line] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    headed: bool = False
    bracketed: bool = False  # StoryDiffusion's format
    rough: bool = False  # reads as a script, but is better planned by an LLM if there is one

    def skip(self, line: Line, why: str = "is not part of the cast or a frame") -> None:
        self.notes.append(f"Line {line.number}: {excerpt(line.text)} {why}, so it is not used.")


def read_outline(text: str) -> Outline:
    outline = Outline()
    lines = _take_style(split_lines(text), outline)
    if any(is_slug_line(_after_heading(line)) and not read_label(line.text)[0] for line in lines):
        if not any(read_label(line.text)[0] == "cast" for line in lines) or not _starts(lines):
            outline.prose = _take_opening_cast(lines, outline)
            return outline
    if starts := _starts(lines):
        _read_headed(lines, starts, outline)
    else:
        _read_unheaded(lines, outline)
    if len(outline.blocks) > MAX_FRAMES:
        raise StoryError(
            f"a story can have {MAX_FRAMES} frames. Split it into chapters.",
            outline.blocks[MAX_FRAMES].head.number,
        )
    return outline


def _after_heading(line: Line) -> str:
    heading = read_heading(line.text)
    return heading.rest if heading else line.text


def _take_style(lines: list[Line], outline: Outline) -> list[Line]:
    rest, awaited = [], False
    for line in lines:
        kind, value = read_label(line.text)
        if kind != "style" and not (awaited and not kind and _is_loose_text(line)):
            rest.append(line)
            awaited = False
            continue
        style = unshield(tidy(value))
        if outline.style and style and style != outline.style:
            raise StoryError("a story has one Style line. Keep one of them.", line.number)
        outline.style, awaited = outline.style or style, not style
    return rest


def _is_loose_text(line: Line) -> bool:
    return not read_heading(line.text) and not read_entry(line)


def _starts(lines: list[Line]) -> dict[int, Heading]:
    """The frame headings by position. Beside "Frame 1" headings, "1." is only a bullet."""
    found = {i: heading for i, line in enumerate(lines) if (heading := read_heading(line.text))}
    if worded := {i: heading for i, heading in found.items() if heading.word}:
        return worded
    # A numbered cast list ends where the numbers start again.
    order = list(found)
    again = next((n for n, i in enumerate(order) if n and found[i].number == 1), 0)
    if again and all(read_entry(lines[i].with_text(found[i].rest)) for i in order[:again]):
        return {i: found[i] for i in order[again:]}
    if order and read_label(lines[order[0] - 1].text) == ("cast", "") and order[0]:
        if all(read_entry(lines[i].with_text(found[i].rest)) for i in order):
            return {}
    return found if len(order) > 1 or (order and found[order[0]].number == 1) else {}


def _unnumbered(line: Line) -> Line:
    heading = read_heading(line.text)
    return line.with_text(heading.rest) if heading and heading.rest else line


def _read_headed(lines: list[Line], starts: dict[int, Heading], outline: Outline) -> None:
    outer, last, outline.headed = _enclosing_word(starts), max(starts), True
    front: list[Line] = []
    target, setting = front, ""
    for index, line in enumerate(lines):
        heading = starts.get(index)
        if heading and heading.word == outer:
            setting = heading.rest
        elif heading:
            outline.blocks.append(Block(line.with_text(heading.rest), [], setting))
            target = outline.blocks[-1].body
        else:
            if index > last and not front and read_label(line.text) == ("cast", ""):
                target = front  # the cast list comes last
            target.append(_unnumbered(line))
    _read_front(front, outline)
    outline.rough = not outline.cast and all(read_label(f.text)[0] != "cast" for f in front)
    for position, (index, heading) in enumerate(starts.items(), start=1):
        if outer is None and heading.number not in (None, position):
            outline.notes.append(
                f"Line {lines[index].number}: number {heading.number} is frame {position} here. "
                "Frames are counted in the order they are written."
            )
            break


def _enclosing_word(starts: dict[int, Heading]) -> str | None:
    """ "page" when every Page heading is followed at once by a Panel heading."""
    first = next(iter(starts.values())).word
    groups = [index for index, heading in starts.items() if heading.word == first]
    enclosing = all(i + 1 in starts and starts[i + 1].word != first for i in groups)
    return first if enclosing else None


def _read_front(lines: list[Line], outline: Outline) -> None:
    """Everything above the first frame: the cast, and perhaps a title or an assistant's hello."""
    titled = any(read_label(line.text)[0] == "cast" for line in lines)
    listing = False
    for line in lines:
        kind, value = read_label(line.text)
        entry = read_entry(line, loose=listing) if listing or not (titled or kind) else None
        if kind in ("cast", "story"):
            listing = kind == "cast"
            if value and listing:
                outline.cast += read_inline(line.with_text(value))
            elif value:
                outline.skip(line)
        elif listing:
            _read_cast_line(line, entry, outline)
        elif entry and entry.description and not (line.heading and line is lines[0]):
            outline.cast.append(entry)
        elif (entry := read_entry(line)) and not kind and _describes(entry):
            outline.cast.append(entry)
        else:
            outline.skip(line)


def _read_cast_line(line: Line, entry: Entry | None, outline: Outline) -> None:
    last = outline.cast[-1] if outline.cast else None
    detail = re.match(
        r"(?i)(?:appearance|looks?|description|species|clothing|clothes|outfit|age): ", line.text
    )
    if re.fullmatch(r"(?i)(name|character): (description|appearance|looks?)\b.{0,40}", line.text):
        return  # a table's header
    if last and (detail or (not entry and not line.heading and _continues(last, line))):
        more = tidy(line.text[detail.end() if detail else 0 :])
        joined = ", ".join(filter(None, [last.description, more]))
        outline.cast[-1] = replace(last, description=joined)
    elif re.match(r"(?i)(personality|role|traits|notes?): ", line.text):
        outline.skip(line, "does not say how a character looks")
    elif entry:
        outline.cast.append(entry)
    elif is_name(line.text) and len(line.text.split()) <= 3 and not line.text.endswith("."):
        outline.cast.append(Entry(line.text, "", line.number))
    else:
        outline.skip(line, 'is not of the form "Name: looks"')


def _continues(entry: Entry, line: Line) -> bool:
    return not entry.description or (line.text[0].islower() and ":" not in line.text)


def _describes(entry: Entry) -> bool:
    """Tells "Pip: a hedgehog" from the dialogue "PIP: Good morning!"."""
    text = entry.description
    opening = bool(re.match(r"(?i)an? ", text)) or (text[:1].isalnum() and not text[0].isupper())
    return opening and not text.endswith(("!", "?"))


def _take_opening_cast(lines: list[Line], outline: Outline) -> list[Line]:
    """Takes the cast list from the top of a text without headings, and returns the rest."""
    listing, before = False, []
    for index, line in enumerate(lines):
        kind, value = read_label(line.text)
        entry = None if kind else read_entry(_unnumbered(line))
        if kind == "cast":
            listing = True
            outline.cast += read_inline(line.with_text(value)) if value else []
        elif (
            entry
            and _is_new(entry, lines, index, outline)
            and (listing or line.text[0] in "[［【@" or _describes(entry))
        ):
            outline.cast.append(entry)
        elif outline.cast or kind == "story" or index >= 5:
            break
        else:
            before.append(line)
    else:
        index = len(lines)
    if not outline.cast:
        before, index = [], 0
    for line in before:
        if not (line.heading or len(line.text.split()) <= 12):
            lines = [*lines, line]
            continue
        outline.skip(line)
    return _without_titles(sorted(lines[index:], key=lambda line: line.number), outline)


def _is_new(entry: Entry, lines: list[Line], index: int, outline: Outline) -> bool:
    """Whether a bracket line still belongs to the cast list: frames look just the same."""
    names = Names(member.name for member in outline.cast)
    if names.get(entry.name) or len(outline.cast) > MAX_CAST:
        return False
    if not plain_marks(lines[index].text).startswith(("[", "@")) or not outline.cast:
        return True
    if re.search(r"#(?![0-9a-fA-F]{6}\b|\d)|\[(?![^\]]*\]'s)", entry.description):
        return False
    later = (name_key(line.text) for line in lines[index + 1 :])
    if re.match(r"(?i)an? ", entry.description) or any(name_key(entry.name) in t for t in later):
        return True
    set_apart = lines[index].after_gap and not all(line.after_gap for line in lines[1:])
    return not (set_apart or names.closest(entry.name, 0.7))


def _without_titles(lines: list[Line], outline: Outline) -> list[Line]:
    kept = []
    for line in lines:
        kind, value = read_label(line.text)
        if kind == "story":
            kept += [line.with_text(value)] if value else []
        elif len(lines) > 1 and (kind == "aside" or (line.heading and not line.text[0] == "[")):
            outline.skip(line, "is a title or a remark")
        else:
            kept.append(line)
    return kept


def _read_unheaded(lines: list[Line], outline: Outline) -> None:
    """A frame to a line, if the lines tag their characters or are one short sentence each."""
    rest = _take_opening_cast(lines, outline)
    names = Names(entry.name for entry in outline.cast)
    tagged = [bool(re.search(r"^\[[^\]]+\]|(?<!\w)@\w", plain_marks(r.text))) for r in rest]
    tagged = [
        t or any(m.tagged for m in names.find(r.text)) for t, r in zip(tagged, rest, strict=True)
    ]
    outline.bracketed = any(tagged) and (bool(outline.cast) or all(tagged))
    outline.rough = not outline.bracketed
    if not outline.bracketed and not _is_shot_list(rest, names):
        outline.prose = rest
        return
    outline.cast = [_without_trigger(entry, outline) for entry in outline.cast]
    for line in rest:
        if outline.blocks and read_label(line.text)[0] in ("caption", "scene"):
            outline.blocks[-1].body.append(line)
        elif is_chatter(line):
            outline.skip(line)
        else:
            outline.blocks.append(Block(line))


def _is_shot_list(lines: list[Line], names: Names) -> bool:
    shots = [line.text.split("#")[0] for line in lines if not read_label(line.text)[0]]
    single = not any(re.search(r"[.!?][\"”]? [A-Z\"“]", shot) or len(shot) > 200 for shot in shots)
    spoken = any(re.match(r"[^:]{1,30}: [\"“A-Z]", a) for a in shots)
    named = sum(bool(names.find(shot)) for shot in shots)
    return len(shots) > 1 and single and not spoken and 2 * named > len(shots)


def _without_trigger(entry: Entry, outline: Outline) -> Entry:
    """StoryDiffusion's "img" stands for a reference photo, and means nothing in a prompt."""
    description = re.sub(r" img\b", "", entry.description)
    if description != entry.description:
        outline.notes.append(
            f'Line {entry.line}: "img" is left out. Give {entry.name} a picture with the '
            "Character Reference node."
        )
    return replace(entry, description=description)


def is_chatter(line: Line) -> bool:
    """A chat assistant's closing words, or the story's."""
    openings = r"let me know|would you like|(?:i )?hope (?:this|you|that)|feel free|want me to"
    return bool(re.match(rf"(?i){openings}|if you(?:['’]d)? (?:like|want)|the end\W*$", line.text))
