"""Reads what stands outside the frames: the title, the style, and the lists of subjects."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from ...story.names import name_key
from ...story.text import fold
from ..script.grammar import ABOUT_STORY, SUBJECTS, Statement, is_name, read_front_line
from ..script.labels import Labelled, label_kind
from ..script.typed import TypedLine, tidy
from .entries import (
    NO_LOOK,
    describes,
    is_about_pages,
    is_being,
    is_detail,
    is_look,
    look_in,
    read_entries,
    read_entry,
)
from .imported import TITLE, is_remark, skipped
from .lists import is_described
from .mentions import NAMELESS, NO_NAME
from .profiles import read_profiles
from .strays import without_repeats, without_strays
from .style_guides import with_style_guide
from .titles import section_title
from .vocabulary import labelled

_PLAIN_LOOK = r"[^\W\dA-Z]|\d{1,3}[, -]*[^\W\d]"  # and no date or count
_LOOK = r"(?!.*\.(?:png|jpe?g)).{40,}"  # a long sentence, and about no file
# "Reference image", but not "The Artist" or "Action Man"
_ABOUT_PICTURE = r"(?i)(?=.* ).*\b(?:prompt|description|image|visual|illustration|sketch)s?\b"
_NOTED = "Kept as a note on the whole story, and not drawn."
_FAR = "This style stands below the frames, and is used for all of them."
_NO_ENTRY = 'Left out, since it is not of the form "Name: looks".'


def read_fronts(runs: Sequence[Sequence[TypedLine]], story: str) -> list[Statement]:
    """The run above the frames, then those between and below them. Each thing is said once."""
    said = [s for run in runs for s in read_front(run, story, run is not runs[0])]
    lines = {line.number: line for run in runs for line in run}
    said = without_repeats(without_strays(said, lines, story), lines)
    return with_style_guide(said, [*lines.values()])


def read_front(lines: Sequence[TypedLine], story: str, is_later: bool = False) -> list[Statement]:
    """A line that may or may not be a character is one if the rest of the `story` names it.

    Below the first frame, only a list with a title has subjects, and no line sets the scene.
    """
    profiles, lines = read_profiles(lines, story)
    is_titled = any(section_title(line) == "character" for line in lines)
    is_titled = is_titled or any(said.kind == "character" for said in profiles)
    front = _Front(story, is_later, is_titled, any(1 < line.level < 7 for line in lines))
    for line, after in zip(lines, [*lines[1:], None], strict=False):
        front.has_details = after is not None and after.indent > line.indent
        front.is_described = after is not None and line.is_heading and is_described([line, after])
        front.read(line.with_text(re.sub(r"^\(?\d{1,3}[.)] ", "", line.text)))
    front.close()
    front.said = sorted([*front.said, *profiles], key=lambda said: said.line)
    named = (
        s.text if s.kind == "alias" else s.name
        for s in front.said
        if s.kind in (*SUBJECTS, "alias")
    )
    uses = Counter(map(name_key, named))  # "(Main)" after two names is no alias
    return [s for s in front.said if s.kind != "alias" or uses[name_key(s.text)] == 1]


@dataclass
class _Front:
    story: str
    is_later: bool
    titled: bool  # a line says where the cast is
    has_parts: bool  # under Markdown headings, where many a line has a label
    said: list[Statement] = field(default_factory=list)
    section: str = ""
    level: int = 0  # of the section's title
    first: TypedLine | None = None  # the section's first entry
    entry: int | None = None  # where in `said` the subject being described is
    opener: TypedLine | None = None  # its line, if all that follows is about it
    has_details: bool = False  # the next line is indented under this one
    is_described: bool = False  # this line is a heading, with a look below it
    nested: bool = False  # the opener's details are indented
    title: str = ""  # the last Markdown heading
    awaited: str = ""  # the kind of a label whose value is on the next line

    def read(self, line: TypedLine) -> None:
        found, awaited, self.awaited = labelled(line.text), self.awaited, ""
        self.title = line.text if line.is_heading else self.title
        if self.opener and (self.opener.is_cell > line.is_cell or self._is_beside_opener(line)):
            self.close()
        # A title in bold ends the bullets under another.
        is_bulleted = self.first and self.first.is_item
        is_next = line.level == self.level == 7 and is_bulleted and not line.is_item
        is_next = is_next and name_key(line.text.partition(":")[0]) not in fold(self.story)
        # A text's own title ends the plain list that was typed above it.
        is_plain = self.level in (0, 7) and self.first and not self.first.is_heading
        is_next = is_next or (line.level in (1, 2) and is_plain and not self.is_described)
        ends_list = 0 < line.level <= self.level < 7 or is_next or (found and found.kind == "story")
        if (title := section_title(line)) and (line.level or not self.opener or line.is_cell):
            self.close()
            self.section, self.level, self.first = title, line.level, None
            self.said.append(skipped(line, ""))
        elif is_remark(line) or (ends_list and (line.level or not self.opener)):
            self.close()
            self.section, self.level = "", 0
            self._read_outside(line, found, "")
        elif not self.section or awaited:
            self._read_outside(line, found, awaited)
        elif not self._read_detail(line, found):
            self.first = self.first or line
            self._read_entry(line, found)

    def _is_beside_opener(self, line: TypedLine) -> bool:
        """A list's next item, or the next name in bold."""
        assert self.opener is not None
        bold = line.level == self.opener.level == 7 and not is_detail(line.text.rstrip(":"), "-")
        return line.indent <= self.opener.indent and (self.nested or bold)

    def close(self) -> None:
        """A heading with nothing under it was no name."""
        if self.opener and self.opener.level and self.said[-1].line == self.opener.number:
            if self.entry is not None and not self.said[self.entry].text:
                self.said[self.entry :] = [skipped(self.opener)]
        self.entry = self.opener = None

    def _add(self, line: TypedLine, *found: Statement, opens: bool = False) -> None:
        if found[0].kind in SUBJECTS:
            self.close()
            self.entry, self.nested = len(self.said), self.has_details and not line.is_heading
            self.opener = line if opens or self.nested else None
            found = (replace(found[0], kind=self.section or "character"), *found[1:])
        self.said += [replace(said, line=line.number) for said in found]

    def _add_all(self, line: TypedLine, text: str, opens: bool = False) -> None:
        for entry in read_entries(text):
            self._add(line, *entry or [skipped(line, _NO_ENTRY)], opens=opens)

    def _read_detail(self, line: TypedLine, found: Labelled | None) -> bool:
        """Adds a line to the subject above, if it is about that one."""
        if self.entry is None or line.is_heading or (found and _names_one(found)):
            return False
        entry = self.said[self.entry]
        if found and (self.opener or is_detail(found.label, found.value)):
            look = look_in(found.label, found.value)
        elif (
            found
            or line.level
            or not (self.opener or line.text[0].islower() or not entry.text and len(line.text) > 24)
        ):
            return False
        else:
            look = None if self.said[-1].kind == "field" and not self.said[-1].text else line.text
        if look is None:
            label, text = (found.label, found.whole) if found else ("Notes", line.text)
            self._add(line, Statement("field", text, label, guess=NO_LOOK))
        else:
            whole = ", ".join(filter(None, [entry.text.rstrip("."), tidy(look)]))
            self.said[self.entry] = replace(entry, text=whole)
            self._add(line, Statement("more"))
        return True

    def _read_entry(self, line: TypedLine, found: Labelled | None) -> None:
        strict = None if line.level else read_front_line(line.text, self.section)
        bare = is_name(line.text) and (line.level or name_key(line.text) in fold(self.story))
        if found and _names_one(found):
            named = read_entry(f"{found.value}:", True) or [skipped(line, _NO_ENTRY)]
            self._add(replace(line, level=0), *named, opens=True)
        elif found and found.kind in ("picture", "field") and re.match(_ABOUT_PICTURE, found.label):
            self._add(line, Statement("field", found.whole, found.label, guess=_NOTED))
        elif strict:
            self._add(line, *strict)
        elif found and label_kind(found.label) in (*ABOUT_STORY, "scene", "field"):
            self._read_outside(line, found, "")
        elif re.match(r"[^():]+\([^()]+\)(?:,? and|[,;]) [^():]+\(", line.text):
            self._add_all(line, line.text)
        elif entry := read_entry(line.text + ":" * bool(bare), listed=True):
            self._add(line, *entry, opens=line.level > 0)
        elif self.section == "character" and not line.level and re.fullmatch(_LOOK, line.text):
            self._add(line, Statement("field", tidy(line.text), NAMELESS, guess=NO_NAME))
        else:
            self.said.append(skipped(line, _NO_ENTRY))

    def _is_somebody(self, entry: Statement) -> bool:
        """ "Pip: a hedgehog" with no "Cast" above it, but not "Pages: 48"."""
        name = re.escape(entry.name.removeprefix("The "))
        named = re.search(
            rf"(?<![A-Za-z])(?:{name}|{name.upper()}|[@\[](?i:{name}))(?![a-z])", self.story
        )
        plain = describes(entry) and entry.name.istitle() and re.match(_PLAIN_LOOK, entry.text)
        is_part = is_about_pages(entry.name) and not is_being(entry.text)
        is_label = is_detail(entry.name, entry.text) or is_part
        acts = re.search(rf"(?im)^{name} ?[:(]", self.story)
        is_label = is_label or (self.has_parts and not (is_look(entry.text) or acts))
        is_named = named and (not is_label or re.match("an? ", entry.text))
        return bool(re.search(r"[^\W\d]", entry.text) and (is_named or plain))

    def _is_of_its_part(self, kind: str) -> bool:
        """The title or style under "## Song" is the song's."""
        is_art = re.search(r"(?i)style|\bart|visual|illus|image|design", self.title)
        return bool(self.title) and (kind == "title" or (kind == "style" and not is_art))

    def _read_outside(self, line: TypedLine, found: Labelled | None, awaited: str) -> None:
        kind, value = (found.kind, found.value) if found else (awaited, line.text)
        known = found and (label_kind(found.label) or kind and not re.match("an? ", value))
        entry = (
            []
            if known or awaited or line.level or self.titled or self.is_later
            else read_entry(line.text)
        )
        inline = kind == "character" and value and not (self.is_later or self.titled)
        if found and (_names_one(found) or inline):
            self.section = "character" if _names_one(found) else ""
            self._add_all(replace(line, level=0), value, _names_one(found))
        elif entry and self._is_somebody(entry[0]):
            self._add(line, *read_front_line(line.text, "character") or entry)
        elif self.is_later and found and value and self._is_of_its_part(kind):
            self._add(line, Statement("field", found.whole, found.label, guess=_NOTED))
        elif strict := read_front_line(line.text, ""):
            is_far = self.is_later and strict[0].kind == "style"
            self._add(line, *(replace(said, guess=_FAR * is_far) for said in strict))
        elif kind in ABOUT_STORY and (not found or label_kind(found.label)):
            self.awaited = "" if value else kind
            self._add(line, Statement(kind, tidy(value)) if value else skipped(line, ""))
        elif (
            value
            and not self.is_later
            and re.match(r"(?i)(?:setting|location) ?[:=–—-]", line.text)
        ):
            self._add(line, Statement("scene", tidy(value)))
        elif found and value and not line.level and not is_remark(line):
            self._add(line, Statement("field", found.whole, found.label, guess=_NOTED))
        elif line.level == 1 and not (
            self.said or self.is_later or is_remark(line) or kind == "story"
        ):
            self._add(line, Statement("title", line.text, guess=TITLE))
        else:
            self.said.append(skipped(line, "") if kind == "story" and not value else skipped(line))


def _names_one(found: Labelled) -> bool:
    """ "Name: Pip", with the details on the lines below."""
    named = fold(found.label) in ("name", "character") and not found.is_marked
    return named and is_name(tidy(found.value.partition("(")[0]))
