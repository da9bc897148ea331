"""Finds the frame headings in a text, and sorts the other lines under them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..script.grammar import PRINTED
from ..script.headings import Heading, enclosing, page_kind, read_heading
from ..script.labels import label_kind
from ..script.typed import TypedLine
from .entries import read_entry
from .imported import is_remark, is_text
from .titles import section_title
from .vocabulary import kind_of, labelled

_ART_LABEL = r"(?i)illustration|image(?: prompt)?|art|visual|description"


@dataclass(frozen=True)
class Section:
    """A heading with the lines under it."""

    line: TypedLine
    heading: Heading
    body: list[TypedLine]
    above: Sequence[TypedLine] = ()  # what stands between it and the frame before

    @property
    def lines(self) -> list[TypedLine]:
        return [self.line, *self.body]


def frame_count(sections: Sequence[Section]) -> int:
    """Pages of panels and scenes of shots are no frames themselves."""
    return enclosing([section.heading for section in sections]).count(False)


def frame_starts(lines: Sequence[TypedLine]) -> dict[int, Heading]:
    """The frame headings by position. Beside "Frame 1" headings, "1." is only a bullet."""
    found = {i: heading for i, line in enumerate(lines) if (heading := read_heading(line.text))}
    words = [heading.word for heading in found.values() if heading.word not in ("", "cover")]
    if words:  # "Image 3" is only a label where each page has one
        pictures = sum(word in ("image", "picture") for word in words)
        minor = ("", "image", "picture") if 2 * pictures <= len(words) else ("",)
        return dict(_distinct({i: h for i, h in found.items() if h.word not in minor}))
    titled = [i for i in found if lines[i].level]
    order, listed = titled if len(titled) > 1 else list(found), any(map(section_title, lines))
    entries = [bool(read_entry(found[i].rest)) for i in order]
    again = next((n for n, i in enumerate(order) if n and found[i].number == 1), 0)
    if again and found[order[0]].number == 0:  # a list may count from 0
        again = 0
    if again and all(entries[:again]):  # a numbered cast ends where the numbers start again
        order = order[again:]
    elif again and _is_tips(lines[order[again] - 1]):
        order = order[:again]
    elif order and order[0] and section_title(lines[order[0] - 1]) and all(entries):
        order = []
    numbers = {found[i].number or -i for i in order}
    counts = 2 * len(numbers) > len(order) and (len(order) > 1 or numbers == {1} or listed)
    return {i: found[i] for i in order} if counts or listed and len(order) < 4 else {}


def _distinct(found: dict[int, Heading]) -> Iterator[tuple[int, Heading]]:
    """ "Page 1 text:" and "Page 1 picture:" are two lines of one page."""
    last, labels = None, set[str]()
    for index, heading in found.items():
        is_part = kind_of(heading.aside) == "picture" and not page_kind(heading.aside)
        label = _label_in(heading).partition(":")[0]
        is_new = label and (label not in labels or kind_of(label) in PRINTED)
        if (heading.word, heading.number) != last or not (is_new or is_part):
            yield index, heading
            labels.clear()
        last = heading.word, heading.number
        labels.add(label)


def _label_in(heading: Heading) -> str:
    """The labelled line that "Panel 1 (Dialogue - Pip): Hi" or "Page 1 text: Hi" holds."""
    label, _, speaker = heading.aside.partition(" - ")
    is_label = kind_of(label) in PRINTED or re.fullmatch(_ART_LABEL, label)
    if is_label and not page_kind(label):
        return f"{label}{f' ({speaker})' * bool(speaker)}: {heading.rest}"
    found = labelled(heading.rest)
    return heading.rest if found and found.kind in (*PRINTED, "picture") else ""


def _is_tips(line: TypedLine) -> bool:
    return re.fullmatch(r"(?i)tips:?", line.text) is not None


def sorted_lines(
    lines: Sequence[TypedLine], starts: dict[int, Heading]
) -> tuple[list[list[TypedLine]], list[Section]]:
    """Each run of lines outside the frames, the first above them all; and the frames' own."""
    outside, sections, last = [list[TypedLine]()], list[Section](), max(starts)
    listed = any(section_title(line) == "character" for line in lines[:last])
    target, outer = outside[0], 0
    for index, line in enumerate(lines):
        if heading := starts.get(index):
            sections.append(Section(line, heading, [], target if target is outside[-1] else ()))
            target, outer = sections[-1].body, line.level % 7 or outer
            label = _label_in(heading)
            if label and (label != heading.rest or label.endswith(":")):
                plain = replace(heading, aside="", rest="")
                sections[-1] = replace(
                    sections[-1], line=line.with_text(plain.label), heading=plain
                )
                target.append(replace(line, text=label, level=0))
            continue
        if target is not outside[-1] and _leaves(line, sections[-1], outer, index > last, listed):
            outside.append(target := [])
        target.append(line if target is outside[-1] else _as_labelled(line))
    return outside, sections


def _leaves(line: TypedLine, section: Section, outer: int, is_last: bool, listed: bool) -> bool:
    """Whether the frame has ended above this line. `outer` is the last heading's Markdown level."""
    if section.line.is_cell:
        return not line.is_cell and not line.text.startswith("<!--")
    bare, cast = not labelled(_as_labelled(line).text), section_title(line) == "character"
    if (
        cast
        and 0 < line.level <= (section.line.level or 2) % 7
        or _ends(line, section, outer, is_last)
    ):
        return True
    above = section.body[-1].text if section.body else ":"
    ruled_off = line.after_rule and bare and not re.fullmatch("Heading: .*|.*:", above)
    return is_last and bool(_is_tips(line) or ruled_off or (cast and not listed))


def _ends(line: TypedLine, section: Section, outer: int, is_last: bool) -> bool:
    """Whether this is the title of another part, and no label or text that is typed as one."""
    found = labelled(line.text)
    if line.level == 7:  # in bold, below the last page's picture
        labels = (labelled(each.text) for each in section.body)
        is_after = (
            is_last and section.line.level == 7 and any(x and x.kind == "picture" for x in labels)
        )
        return bool(is_after and not found and " " in line.text and not is_text(line.text))
    is_title = not found or found.kind in ("", "story") or is_remark(line)
    is_higher = line.level < outer + bool(found and found.kind == "field")
    return 0 < line.level <= (section.line.level or 2) and (is_title or is_higher)


def _as_labelled(line: TypedLine) -> TypedLine:
    """A label may be typed as a heading. Comics number their balloons, and books their pictures."""
    if line.level and ":" not in line.text and kind_of(line.text):
        return replace(line, text=f"{line.text}:", level=0)
    item = read_heading(line.text)
    if item and item.word:
        return line.with_text(_label_in(item) or f"Picture: {item.rest}")
    shouted = re.match(r"([A-Z]{3,}) (?=[A-Z\"“].*[a-z])", line.text)
    if shouted and label_kind(shouted[1]) in ("narration", "picture") and not labelled(line.text):
        return line.with_text(f"{shouted[1]}: {line.text[shouted.end() :]}")  # "TEXT It rained."
    return line.with_text(
        re.sub(r"^\(?\d{1,2}[.)]? (?=[^\W\d][^:]{0,40}(?::|\([^)]*\)$))", "", line.text)
    )
