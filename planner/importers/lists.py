"""Where a list of subjects starts and ends, with no frame heading below it to tell."""

import re
from collections.abc import Sequence, Set
from itertools import takewhile

from ...story.names import Names, name_key
from ...story.plan import MAX_CAST
from ...story.text import fold, plain_marks
from ..lexicon import BEINGS
from ..prompts.nouns import short_noun
from ..script.grammar import Statement, is_name
from ..script.typed import WRAPPED, TypedLine
from .entries import describes, has_traits, is_detail, is_look, read_entry, read_listed
from .imported import is_remark, is_text
from .vocabulary import labelled

_NUMBER = r"^\d+[.)] "


def entry_in(line: TypedLine) -> list[Statement]:
    return [] if line.level or is_remark(line) else read_entry(re.sub(_NUMBER, "", line.text))


def _is_short(name: str) -> bool:
    return len(name.split()) <= 2 or name.istitle()


def is_evident(entry: Statement, line: TypedLine, below: Sequence[TypedLine]) -> bool:
    """Whether this is a cast line even with no "Cast" above it. "The Pond (draft 3)" is not."""
    is_someone = ":" in line.text or is_look(entry.text) or any(entry.name in x.text for x in below)
    return line.text[0] in "[［【" or (_is_short(entry.name) and describes(entry) and is_someone)


def opens_story(lines: Sequence[TypedLine]) -> bool:
    """ "Monday: rain again." and the like below it describe no being, and name nobody."""
    run = [entries[0] for entries in takewhile(bool, map(entry_in, lines[:MAX_CAST]))]
    below = " ".join(line.text for line in lines[len(run) :])
    return not any(_is_subject(said, below) for said in takewhile(_is_unquoted, run))


def _is_unquoted(entry: Statement) -> bool:
    """A nickname in front of a look is no speech."""
    return not re.match(r"""['"«「](?![\w ]{1,30}['"»」], an? )""", plain_marks(entry.text))


def _is_subject(entry: Statement, below: str) -> bool:
    if entry.text.isdigit():  # a heading, in a language that the importers do not know
        return False
    if _is_short(entry.name) and not re.search("[.!?]", entry.text):
        return True
    is_being = _opens_as_look(entry.text) or entry.name.lower().split()[-1] in BEINGS
    return (is_being and not entry.text.endswith(("!", "?"))) or _is_named(entry.name, below)


def _opens_as_look(text: str) -> bool:
    """Stricter than `is_look`, to which "this story has a duck in it" is one."""
    return short_noun(text) in BEINGS or has_traits(text)


def _is_named(name: str, story: str) -> bool:
    """ "Look" is not named by "looked", but 皮普 is by 皮普醒了."""
    return re.search(rf"(?<![a-z]){re.escape(name_key(name))}(?![a-z])", fold(story)) is not None


def ends_list(listed: Sequence[TypedLine], lines: Sequence[TypedLine]) -> bool:
    """Below a list, "The Prince replied: ..." is where the story starts. In doubt it goes on."""
    above, line, entry = listed[-1], lines[0], entry_in(lines[0])[0]
    is_first = len(listed) == 1 and ":" not in above.text.rstrip(":")
    if is_first or line.is_item or plain_marks(above.text)[0] in "[@":
        return False
    if not line.after_gap:
        return bool(re.search(rf"{re.escape(entry.name)}(?<=\d):\d", line.text))  # "at 8:00"
    return not _is_unquoted(entry) if above.after_gap and len(listed) > 1 else opens_story(lines)


def name_in(line: TypedLine) -> str:
    """Of whom a line in a list tells, in any of its forms."""
    found = labelled(line.text)
    text = found.value if found and found.label.lower() == "name" else line.text
    entry = read_listed(re.sub(_NUMBER, "", text))
    return entry[0].name if entry else ""


def is_new(entry: Statement, lines: Sequence[TypedLine], index: int, cast: Set[str]) -> bool:
    """Whether a bracket line still belongs to the cast list: frames look just the same."""
    names = Names(cast)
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


def adds_to_list(listed: Sequence[TypedLine], lines: Sequence[TypedLine]) -> bool:
    """For a line that is not "Name: look". `listed` has the list's title and its lines so far."""
    title, above, line = listed[0], listed[-1], lines[0]
    found = labelled(line.text)
    if plain_marks(line.text)[0] in "[@" or is_remark(line) or (found and found.kind == "story"):
        return False
    if line.level:
        is_alike = above is title or listed[1].level == line.level or not line.after_gap
        return is_alike and (line.level == 7 or 1 < title.level < line.level) and _is_name(lines)
    if (found and found.label.lower() == "name") or _has_details(lines):
        return True
    if above is not title and listed[1].level and not re.search(": .", listed[1].text):
        return _is_under_name(above, lines, listed[1].level)
    if line.after_gap and above is not title:
        return False
    if found and is_detail(found.label, found.value):
        return True
    is_nested = above is not title and line.is_item and line.indent > listed[1].indent
    is_wrapped = len(above.text) >= WRAPPED and not is_text(above.text) and line.text[0].islower()
    is_apart = any(each.after_gap for each in lines[1:])  # so the story starts further down
    return is_apart and (is_nested or is_wrapped or _is_bare(listed, lines))


def _is_name(lines: Sequence[TypedLine]) -> bool:
    """Whether a heading in a list is somebody's name, and not the story's title."""
    name, below = name_in(lines[0]), lines[1:]
    if not (name and below):
        return False
    if is_described(lines) or re.search(": .", lines[0].text):
        return True
    return " " not in name and _is_named(name, " ".join(line.text for line in below))


def is_described(lines: Sequence[TypedLine]) -> bool:
    """Whether a look, or details of one, stand below the first line."""
    return len(lines) > 1 and (_has_details(lines) or lines[1].is_item or _is_a_look(lines[1]))


def _is_a_look(line: TypedLine) -> bool:
    """One sentence that says what someone is. "A duck lived here. She rowed." is a story."""
    return not re.search(r"[.!?] ", line.text) and _opens_as_look(line.text)


def _is_under_name(above: TypedLine, lines: Sequence[TypedLine], level: int) -> bool:
    """Under the last name, the story may start with no heading of its own."""
    line = lines[0]
    if line.is_item or not line.after_gap or (above.level and _is_a_look(line)):
        return True
    following = next((at for at, each in enumerate(lines[:8]) if each.level), None)
    if following is None:
        return False
    found = labelled(lines[following].text)
    is_next = lines[following].level == level and _is_name(lines[following:])
    return is_next or bool(found and found.kind == "story")


def _has_details(lines: Sequence[TypedLine]) -> bool:
    """A name alone, with a line such as "Appearance: ..." directly below."""
    found = labelled(lines[1].text) if len(lines) > 1 and not lines[1].after_gap else None
    name = re.sub(_NUMBER, "", lines[0].text).rstrip(":")
    return bool(found and is_detail(found.label, found.value) and is_name(name))


def _is_bare(listed: Sequence[TypedLine], lines: Sequence[TypedLine]) -> bool:
    """ "Pip" or "Pip, a hedgehog": among others of that form, or someone whom the story names."""
    line, entry = lines[0], read_listed(re.sub(_NUMBER, "", lines[0].text))
    if not entry or entry_in(line) or (line.after_gap and not line.is_item):
        return False
    is_alike = not any(map(entry_in, listed[1:]))
    if is_alike and line.is_item:
        return True
    name, look = entry[0].name, entry[0].text
    is_one = name.istitle() and not is_text(line.text) and (not look or short_noun(look) in BEINGS)
    return is_one and (is_alike or any(name in each.text for each in lines[1:]))
