"""Comic scripts and shot lists: pages of panels, scenes of shots, and speakers for a cast."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...story.names import Names, name_key
from ..script.grammar import PRINTED, Statement, is_name, read_frame_line
from ..script.headings import page_kind
from ..script.labels import Labelled
from ..script.typed import TypedLine, tidy
from .entries import read_entry
from .imported import is_text
from .loose import FrameReader
from .outline import Section, frame_count
from .people import roll_call
from .slugs import slug_scene
from .speech import could_be_said, is_quoted, is_speech
from .vocabulary import kind_of, labelled

_CUE = r"(?![A-Z]{1,2}-?\d)([^\W\d][\w .'’-]{0,30}?)(?: ?\([^()]*\))*"
_UNSEEN = r"(?i)\((?:off|v\.?o)"
_ABOVE = "Stands above the first panel or shot, so it is kept as a note and not drawn."
_CASTING = "There is no Cast list, so those who speak or are listed in a frame make the cast."
_Cued = tuple[TypedLine, str, str]


@dataclass
class Enclosure:
    """A page of panels, or a scene of shots."""

    word: str
    is_page: bool
    shared: list[Statement] = field(default_factory=list)  # by each frame in it
    once: list[Statement] = field(default_factory=list)  # for its first frame

    def for_frame(self) -> list[Statement]:
        once, self.once = self.once, []
        return [*self.shared, *once]


def open_enclosure(section: Section, reader: FrameReader) -> Enclosure:
    line, heading = section.line, section.heading
    enclosure = Enclosure(
        heading.word,
        heading.word in ("page", "pagina", "seite") or page_kind(heading.aside) == "panels",
    )
    found = [replace(said, line=line.number) for said in _heading_says(section, enclosure.is_page)]
    for each in section.body:
        label = labelled(each.text)
        strict = read_frame_line(each.text, reader.names, each.number) or []
        if strict and strict[0].kind in (*PRINTED, "scene", "field", "heading"):
            said = strict[0]
        elif place := slug_scene(each.text) or (label and label.kind == "scene" and label.value):
            said = Statement("scene", tidy(place))
        else:
            name, text = (
                (label.label, label.whole) if label and label.value else ("Notes", each.text)
            )
            said = Statement("field", text, name, guess=_ABOVE)
        found.append(replace(said, line=each.number))
    enclosure.shared = [s for s in found if s.kind == "scene" or s.name == "Scene heading"]
    rest = [said for said in found if said not in enclosure.shared]
    if enclosure.is_page:
        reader.said += [Statement("page", "", heading.label, "panels", line=line.number), *rest]
    else:
        enclosure.once = rest
    return enclosure


def _heading_says(section: Section, is_page: bool) -> Iterator[Statement]:
    heading = section.heading
    if not is_page:
        yield Statement("field", section.line.text.rstrip(":"), "Scene heading")
    if place := slug_scene(heading.rest):
        yield Statement("scene", place)
    for text in () if place else (heading.aside, heading.rest):
        about_page = re.search(r"(?i)\b(?:panels?|splash|page|grid|tier)\b|\d:\d\d", text)
        if text is heading.rest and text.islower() and not about_page:
            yield Statement("scene", tidy(text))
        elif text and is_page and page_kind(text) != "panels":
            yield Statement("field", text, "Notes", guess=_ABOVE)


def fields_in(sections: Sequence[Section]) -> frozenset[str]:
    """Labels such as "Lesson", in a story whose frames are forms with a label for each part.

    They come once in most frames, and no other words name them.
    """
    frames = frame_count(sections)
    most = max(3, 0.7 * frames)
    below = (labelled(line.text) for section in sections for line in section.body)
    if sum(bool(found and found.kind == "picture") for found in below) < most:
        return frozenset()
    values: dict[str, list[str]] = {}
    for _, label, text in _cued(sections):
        values.setdefault(label, []).append(text)
    lines = [line.text for section in sections for line in section.lines]
    labels = [labelled(text) for text in lines]
    words = " ".join(x.value if x else text for x, text in zip(labels, lines, strict=True)).lower()
    return frozenset(
        label
        for label, texts in values.items()
        if most <= len(texts) <= frames
        and not re.search(rf"\b{re.escape(label.lower())}\b", words)
        and 2 * sum(_is_balloon(label, text) for text in {*texts}) < len(texts)
    )


def _is_balloon(label: str, text: str) -> bool:
    return is_text(text) if label.isupper() else is_speech(text) and not is_quoted(text)


def spoken_in(sections: Sequence[Section], fields: frozenset[str]) -> list[_Cued]:
    return [each for each in _cued(sections) if each[1] not in fields]


def _cued(sections: Sequence[Section]) -> Iterator[_Cued]:
    """Each line that could be speech, with its speaker and words."""
    for section in sections:
        for line, after in zip(section.body, [*section.body[1:], None], strict=False):
            found = labelled(line.text)
            if found and found.kind == "speech" and not found.aside:
                found = labelled(found.value)
            cue = re.fullmatch(_CUE + ":?", line.text)
            if found and found.value and not found.kind and not line.is_cell:
                yield line, re.sub(" (?:says|thinks)$", "", found.label), found.value
            elif (
                cue
                and cue[1].isupper()
                and after
                and not kind_of(cue[1])
                and not labelled(after.text)
            ):
                yield line, cue[1], after.text


def is_talkative(spoken: Sequence[_Cued]) -> bool:
    """Whether "Name: Some words." is speech in this story, to judge by the plain cases."""
    said = [(name, text) for _, name, text in spoken if could_be_said(text)]
    return 4 * sum(is_speech(text) or name.isupper() for name, text in said) >= len(said) > 1


def is_quoting(spoken: Sequence[_Cued]) -> bool:
    quoted = [is_quoted(text) for _, _, text in spoken if is_speech(text)]
    return 4 * sum(quoted) > 3 * len(quoted)


def cast_listed_in(sections: Sequence[Section], things: Names) -> list[Statement]:
    """Those whom "Characters:" lines list."""
    entries = [each for section in sections for each in _listed(section.body)]
    cast = _cast_of([said for said in entries if said.kind == "character"], things)
    aliases = {name_key(said.text): said for said in entries if said.kind == "alias"}
    keys = {name_key(member.name) for member in cast}
    return [*cast, *(s for k, s in aliases.items() if k not in keys and name_key(s.name) in keys)]


def cast_speaking_in(sections: Sequence[Section], things: Names) -> list[Statement]:
    """Those who plainly speak, or may do and, in a long story, come up again."""
    spoken = spoken_in(sections, fields_in(sections))
    if not is_talkative(spoken):
        return []
    seen = [each for each in spoken if not re.search(_UNSEEN, each[0].text)]
    told = "\n".join(line.text for section in sections for line in section.lines).lower()
    quoting, is_short = is_quoting(spoken), len(seen) < 12
    entries = [
        Statement("character", "", name, line=line.number)
        for line, name, text in seen
        if is_speech(text) or (not quoting and (is_short or told.count(name.lower()) > 1))
    ]
    return _cast_of(entries, things)


def _cast_of(entries: Sequence[Statement], things: Names) -> list[Statement]:
    cast: dict[str, Statement] = {}
    for said in entries:
        name = said.name.title() if said.name.isupper() else said.name
        is_words = name.count(" ") < 3 and (name.islower() or not re.search(" [a-z]{3,}$", name))
        if is_name(name) and is_words and not things.get(name):
            known = cast.setdefault(name_key(name), replace(said, name=name, guess=_CASTING))
            cast[name_key(name)] = replace(known, text=known.text or said.text)
    return list(cast.values())


def _listed(body: Sequence[TypedLine]) -> Iterator[Statement]:
    """The names after "Characters:", or the entries in a list below it."""
    listing = False
    for line in body:
        found = labelled(line.text)
        if found and not found.value and re.match(r"(?i)(?:\w+ )?characters?\b", found.label):
            listing = True
        elif found and found.kind == "character":
            listing = False
            names = (
                x.text.partition("(")[0].strip() for x in roll_call(line.with_text(found.value))
            )
            yield from (Statement("character", "", name, line=line.number) for name in names)
        elif listing and line.is_item and (entry := _entry_in(line.text)):
            yield from (replace(said, line=line.number) for said in entry)
        else:
            listing = False


def _entry_in(text: str) -> list[Statement]:
    return read_entry(text, listed=True) or (read_entry(f"{text}:") if text.istitle() else [])


def read_cue(line: TypedLine, reader: FrameReader) -> bool:
    """Reads a scene heading, or the name in capitals above the words of someone not in the cast."""
    if place := slug_scene(line.text):
        reader.add(line, Statement("scene", place))
        return True
    cue = re.fullmatch(_CUE + ":?", line.text)
    if not (reader.talkative and cue and cue[1].isupper()) or reader.names.find(cue[1]):
        return False
    speaking = reader.above and reader.above.aside and not line.after_gap
    if speaking or kind_of(cue[1]) or not is_name(cue[1]) or line.text.endswith("."):
        return False
    reader.add(line, Statement("speech"), guess="Read as a speaker who is not in the cast.")
    reader.above = Labelled("", cue[1].title(), "", "speech")
    return True
