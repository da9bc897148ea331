"""Parts a story with no frame headings from what is typed about it: lists, a style and titles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from ...story.text import plain_marks
from ..script.grammar import ABOUT_STORY, Statement
from ..script.labels import label_kind
from ..script.typed import WRAPPED, TypedLine
from .entries import is_look
from .front import read_front
from .imported import TITLE, is_remark, is_text, skipped
from .lists import adds_to_list, ends_list, entry_in, is_evident, is_new, name_in, opens_story
from .markdown import BLANKED
from .titles import section_title
from .vocabulary import labelled

_BELOW = "Read as a setting for the whole story, and not as part of it."


def split_front(
    lines: Sequence[TypedLine], has_llm: bool = False
) -> tuple[list[Statement], list[TypedLine]]:
    """What is said about the story, and the story. A model is given every line that is in doubt."""
    parts = _Parts(lines, has_llm)
    for index in range(len(lines)):
        parts.sort(index)
    within = {line for line in parts.doubtful if line.number < parts.story[-1].number}
    story = sorted([*parts.story, *within], key=lambda line: line.number)
    outside = [line for line in parts.outside if line not in within]
    front = read_front(outside, "\n".join([*parts.names, *(line.text for line in story)]))
    front = [_with_doubt(said, story) for said in front] if has_llm else front
    headings = _titled(parts.headings, front)
    told = _headings_in(story, parts.headings, [*front, *headings]) if has_llm else []
    numbers = {line.number for line in told}
    front += [said for said in headings if said.line not in numbers]
    return front, sorted([*story, *told], key=lambda line: line.number)


@dataclass
class _Parts:
    lines: Sequence[TypedLine]
    has_llm: bool
    story: list[TypedLine] = field(default_factory=list)
    outside: list[TypedLine] = field(default_factory=list)
    headings: list[TypedLine] = field(default_factory=list)
    doubtful: list[TypedLine] = field(default_factory=list)  # story, if it goes on below them
    names: set[str] = field(default_factory=set)
    listed: list[TypedLine] = field(default_factory=list)  # the open list, from its title on
    is_titled: bool = False  # a line has said that a list follows

    @property
    def has_begun(self) -> bool:
        return len(self.story) > 5 or not all(map(is_preface, self.story))

    @property
    def is_opening(self) -> bool:
        return not (self.names or self.is_titled or self.has_begun) and len(self.lines) > 1

    def sort(self, at: int) -> None:
        line, found = self.lines[at], labelled(self.lines[at].text)
        is_label = found and (len(self.lines) > 1 or found.kind == "style")
        kind = label_kind(found.label) if found and is_label else ""
        follows = self.story and self.story[-1] == self.lines[at - 1]
        if line.text == BLANKED:
            self.outside.append(line)
        elif self.has_llm and follows and _is_mid_sentence(self.lines[at - 1 : at + 12]):
            self.story.append(line)
        elif self._starts_list(at) or (kind == "character" and not self.story):
            self.listed, self.is_titled = [], True
            self._list(line)
        elif line.is_cell:
            self.is_titled = True
            self._list(line, needs_title=True)
        elif self._is_setting(line, kind):
            self._set_aside(line, kind)
        elif found and kind == "story":
            is_told = self.has_begun and (found.value[:1].islower() or len(self.story) > 2)
            self.story += [line if is_told else line.with_text(found.value)] * bool(found.value)
            self.outside += [line] * (not found.value)
            self.listed = []
        elif self._is_entry(at):
            if not self.listed:
                self.outside, self.story = [*self.outside, *self.story], []
            self._list(line, needs_title=True)
        elif self.is_titled and self.listed and adds_to_list(self.listed, self.lines[at:]):
            self._list(line)
        elif self._is_heading(line):
            self._head(line)
        else:
            self.story.append(line)
            self.listed = []

    def _starts_list(self, at: int) -> bool:
        """Within a story, "What a character" in bold is no title unless a new name follows."""
        if not section_title(self.lines[at]):
            return False
        if not (self.has_llm and self.has_begun):
            return True
        return any(name_in(line) not in {"", *self.names} for line in self.lines[at + 1 : at + 2])

    def _list(self, line: TypedLine, needs_title: bool = False) -> None:
        self.names |= {name_in(line)} - {""} if self.listed or needs_title else set()
        added = [*[TypedLine(line.number, "Cast")] * (needs_title and not self.listed), line]
        self.listed += added
        self.outside += added

    def _is_setting(self, line: TypedLine, kind: str) -> bool:
        found, above = labelled(line.text), self.outside[-1].text if self.outside else ""
        is_style = above.lower().rstrip(":") == "style" and not entry_in(line)
        is_count = found and kind == "story" and found.value.isdigit()  # "Pages: 32"
        is_noted = _is_noted(line) and self.is_opening and not self._runs_on(line)
        is_noted = is_noted and not (self.has_llm and line.text[0] == "[")  # the model draws it
        return bool(kind in (*ABOUT_STORY, "field") or is_style or is_count or is_noted)

    def _set_aside(self, line: TypedLine, kind: str) -> None:
        is_within = self.has_llm and not self.listed
        if is_within and kind == "field" and (self.has_begun or len(self.story) > 1):
            self.story.append(line)  # "Moral: look first."
        else:
            self.outside.append(line)
            self.doubtful += [line] * (is_within and self.has_begun and kind not in ("", "style"))

    def _is_entry(self, at: int) -> bool:
        line, entry = self.lines[at], entry_in(self.lines[at])
        if not (entry and (self.listed or (self.is_opening and not self._runs_on(line)))):
            return False
        rest = self.lines[at:]
        if not self.is_titled and (_is_noted(line) or not is_evident(entry[0], line, rest[1:])):
            return False
        is_plain = self.is_titled or self.listed or is_look(entry[0].text)
        if self.has_llm and not is_plain and any(map(_may_be_told, self.story)):
            return False  # what stands above a cast is left out
        if self.has_llm and (ends_list(self.listed, rest) if self.listed else opens_story(rest)):
            return False
        return is_new(entry[0], self.lines, at, self.names)

    def _runs_on(self, line: TypedLine) -> bool:
        """In wrapped prose, any line may have a colon near its start."""
        above = self.story[-1].text if self.story else ""
        is_open = len(above) >= WRAPPED and re.search(r"[\w,;]$", above)
        return bool(is_open) and not line.after_gap and line.text[0].islower()

    def _is_heading(self, line: TypedLine) -> bool:
        """To a model, a line in bold may be a shout, unless it is a label above the story."""
        is_label = line.text.endswith(":") and not self.has_begun
        is_shout = self.has_llm and line.level == 7 and not is_label
        return bool(line.level) and line.text[0] != "[" and len(self.lines) > 1 and not is_shout

    def _head(self, line: TypedLine) -> None:
        """Once the story has begun, no heading is its title."""
        self.headings.append(replace(line, level=2) if self.has_begun and line.level == 1 else line)
        self.listed = []


def _is_noted(line: TypedLine) -> bool:
    """With a label that no script has, but whose words tell what it is: "Word count: 300"."""
    found = labelled(line.text)
    is_foreign = found and found.kind and not label_kind(found.label)
    return bool(found and is_foreign and not re.match("an? ", found.value))


def _titled(headings: Sequence[TypedLine], front: Sequence[Statement]) -> list[Statement]:
    """The first main heading above the story is its title."""
    said = [skipped(line) for line in headings]
    has_none = all(each.kind != "title" for each in front)
    if has_none and headings and headings[0].level == 1 and not is_remark(headings[0]):
        said[0] = replace(said[0], kind="title", guess=TITLE)
    return said


def _headings_in(
    story: Sequence[TypedLine], headings: Sequence[TypedLine], front: Sequence[Statement]
) -> list[TypedLine]:
    """Below the title and the lists, a heading is the model's to print or to call a note."""
    if not story:
        return []
    above = (said.line for said in front if said.kind != "skip" and said.line < story[0].number)
    top, taken = max(above, default=0), {said.line for said in front if said.kind == "title"}
    return [x for x in headings if x.number > top and x.number not in taken and x.is_heading]


def _with_doubt(said: Statement, story: Sequence[TypedLine]) -> Statement:
    is_below = said.kind in ABOUT_STORY and story and said.line > story[0].number
    return replace(said, guess=said.guess or _BELOW) if is_below else said


def is_preface(line: TypedLine) -> bool:
    """A title, or an assistant's hello."""
    ends_sentence = re.search(r"(?:[.。।۔]|[.!?][\"”'’])$", line.text)
    return len(line.text.split()) <= 16 and not ends_sentence and line.text[0] != "["


def _may_be_told(line: TypedLine) -> bool:
    return len(line.text) >= WRAPPED or '"' in plain_marks(line.text)


def _is_mid_sentence(lines: Sequence[TypedLine]) -> bool:
    """A wrapped line may start "style: and off he went", but "style: ink" may follow an idea."""
    above, line, *below = lines
    if line.after_gap or not line.text[0].islower() or is_text(above.text):
        return False
    wrapped = [x.text for x in takewhile(lambda x: not (x.after_gap or labelled(x.text)), below)]
    goes_on = wrapped and wrapped[0][0].islower() and re.search("[.!?]", " ".join(wrapped))
    return bool(goes_on or (len(above.text) >= WRAPPED and re.search(r"[.!?] ", line.text)))
