"""Where a list of subjects starts and ends, with no frame heading below it to tell."""

import re
from collections.abc import Sequence

from ...story.names import Names, name_key
from ...story.plan import MAX_CAST
from ...story.text import plain_marks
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
    run = list[Statement]()
    for line in lines[:MAX_CAST]:
        if not (entry := entry_in(line)):
            break
        run.append(entry[0])
    below = name_key(" ".join(line.text for line in lines[len(run) :]))
    return not any(
        name_key(said.name) in below or short_noun(said.text) in BEINGS or "." not in said.text
        for said in run
    )


def ends_list(listed: Sequence[TypedLine], lines: Sequence[TypedLine]) -> bool:
    """Below a list, "The Prince replied: ..." is where the story starts."""
    above, line, entry = listed[-1], lines[0], entry_in(lines[0])[0]
    is_first = len(listed) == 1 and ":" not in above.text.rstrip(":")
    if is_first or line.is_item or line.is_cell or plain_marks(above.text)[0] in "[@":
        return False
    is_plain = re.match(r"(?i)an? ", entry.text) or short_noun(entry.text) in BEINGS
    is_told = is_text(entry.text) or len(line.text) >= WRAPPED
    if not line.after_gap:
        return is_told and not (_is_short(entry.name) or is_plain or has_traits(entry.text))
    is_spaced = above.after_gap and len(listed) > 2  # as the whole list is
    is_said = re.search(r"^['\"«「]|[!?]$", plain_marks(entry.text))
    if is_said or (not is_spaced and opens_story(lines)):
        return True
    is_alike = is_spaced or describes(entry) or is_look(entry.text) or not is_told
    return not (is_plain or (_is_short(entry.name) and is_alike))


def is_new(entry: Statement, lines: Sequence[TypedLine], index: int, cast: list[Statement]) -> bool:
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


def adds_to_list(listed: Sequence[TypedLine], lines: Sequence[TypedLine]) -> bool:
    """For a line that is not "Name: look". `listed` has the list's title and its lines so far."""
    title, above, line, below = listed[0], listed[-1], lines[0], lines[1:]
    found = labelled(line.text)
    if plain_marks(line.text)[0] in "[@" or is_remark(line) or (found and found.kind == "story"):
        return False
    if line.level:
        is_alike = above is title or listed[1].level == line.level
        is_under = 1 < title.level < line.level and not is_text(line.text)
        is_entry = line.level == 7 and ((found and found.value) or _has_details(lines))
        return bool(is_alike and (is_under or is_entry))
    is_heading = above is not title and above.level and ":" not in above.text.rstrip(":")
    if is_heading or (found and found.label.lower() == "name") or _has_details(lines):
        return True
    if line.after_gap and above is not title:
        return False
    if found and is_detail(found.label, found.value):
        return True
    is_nested = above is not title and line.is_item and line.indent > listed[1].indent
    is_wrapped = len(above.text) >= WRAPPED and not is_text(above.text) and line.text[0].islower()
    is_apart = any(each.after_gap for each in below)  # so the story starts further down
    return is_apart and (is_nested or is_wrapped or _has_no_colon(lines))


def _has_details(lines: Sequence[TypedLine]) -> bool:
    """A name alone, with a line such as "Appearance: ..." directly below."""
    found = labelled(lines[1].text) if len(lines) > 1 and not lines[1].after_gap else None
    name = re.sub(_NUMBER, "", lines[0].text).rstrip(":")
    return bool(found and is_detail(found.label, found.value) and is_name(name))


def _has_no_colon(lines: Sequence[TypedLine]) -> bool:
    """ "Pip" or "Pip, a hedgehog", for someone whom the story names."""
    text = re.sub(_NUMBER, "", lines[0].text)
    entry = next(iter(read_listed(text)), None)
    if not entry or not entry.name.istitle() or lines[0].after_gap:
        return False
    is_one = not is_text(text) and (not entry.text or short_noun(entry.text) in BEINGS)
    return is_one and any(entry.name in line.text for line in lines[1:])
