"""Subjects that have a Markdown heading each, with all that is known of them below it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...story.names import Names, name_key
from ...story.subjects import Subject
from ..script.grammar import Statement, is_name
from ..script.typed import TypedLine, tidy
from .entries import (
    NO_LOOK,
    is_about_pages,
    is_being,
    is_detail,
    is_look,
    look_in,
    part_of_look,
    read_entry,
    read_listed,
)
from .imported import is_remark, skipped
from .titles import section_title
from .vocabulary import kind_of, labelled

_LONGEST = 450  # characters of a look, about what a CLIP encoder reads in two pieces
_TOO_LONG = "The look is long enough without this, so it is kept as a note."
_OTHER_LOOK = 'Read as another look. Write "{name} as {look}" in the frame where it starts.'


def read_profiles(
    lines: Sequence[TypedLine], story: str
) -> tuple[list[Statement], list[TypedLine]]:
    """What the profiles among these lines say, and the other lines."""
    said, rest, lists = list[Statement](), list[TypedLine](), {0: ""}
    done = 0
    for index, line in ((i, line) for i, line in enumerate(lines) if i >= done):
        if not line.is_heading:
            rest.append(line)
            continue
        lists = {level: kind for level, kind in lists.items() if level < line.level}
        kind, block = lists[max(lists)], _below(lines, index)
        is_title = line.level == 1 and line.text.count(" ") > 2  # of the whole document
        lists[line.level] = "" if is_title else section_title(line) or kind
        entry = [] if section_title(line) else _entry(line, bool(kind))
        if entry and (kind or line.level > 1) and _is_profile(entry, block, kind, story):
            said += _profile(entry, kind or "character", line, block, said)
            done = index + 1 + len(block)
        elif kind and not section_title(line) and not is_remark(line):  # a group within the list
            said += map(skipped, [line] if _holds_list(block) else [line, *block])
            done = index + 1 + (0 if _holds_list(block) else len(block))
        else:
            rest.append(line)
    return said, rest


def _below(lines: Sequence[TypedLine], index: int) -> Sequence[TypedLine]:
    after = range(index + 1, len(lines))
    end = next((i for i in after if 0 < lines[i].level <= lines[index].level), len(lines))
    return lines[index + 1 : end]


def _holds_list(block: Sequence[TypedLine]) -> bool:
    first = labelled(block[0].text) if block else None
    return not (first and is_detail(first.label, first.value))


def _entry(line: TypedLine, is_listed: bool = True) -> list[Statement]:
    """ "Pip (the hero)" of "2. Character 1: Pip (the hero)"."""
    counts = r"^\(?\d{1,3}[.)] " + r"|^[^\W\d]+ \d+[:.] (?=[A-Z])" * is_listed
    text = re.sub(counts, "", line.text)
    text = re.sub(r"[^\w)\]:.\"”]+$", "", text)
    entry = read_listed(text)
    is_label = entry and (is_detail(entry[0].name, "-") or is_remark(line))
    return [] if is_label else entry


def _is_named(entry: Sequence[Statement], story: str) -> bool:
    aliases = tuple(said.text for said in entry[1:])
    words = " ".join([entry[0].name, *aliases]).split()
    if not any(form in story for word in words for form in (word, word.title(), word.upper())):
        return False
    found = Names.of([Subject(entry[0].name, "", aliases=aliases)]).find(story)
    return any(not story[mention.start : mention.end].islower() for mention in found)


def _is_profile(
    entry: Sequence[Statement], block: Sequence[TypedLine], kind: str, story: str
) -> bool:
    """Outside a list, the frames must name it and a look must open it. A group holds others."""
    is_named = _is_named(entry, story)
    inner = (_entry(x) if x.is_heading else [] if is_named else read_entry(x.text) for x in block)
    others = (e for e in inner if e and not (kind_of(e[0].name) or is_detail(e[0].name, "-")))
    if any(_is_named(other, story) for other in others if other[0].name != entry[0].name):
        return False
    name = entry[0].name
    opening = " ".join([entry[0].text, *(line.text for line in block[:4] if line.level in (0, 7))])
    if kind:
        labels = (found.label for line in block if (found := labelled(line.text)))
        is_described = any(part_of_look(label, "") is not None for label in labels)
        is_label = kind_of(name) and len(re.split("[ /]", name)) < 3 and not is_named
        is_someone = is_named or is_described or is_look(opening) or not opening.isascii()
        return bool(block or entry[0].text) and not is_label and (is_someone or kind != "character")
    is_often = len(re.findall(rf"\b(?:{re.escape(name)}|{re.escape(name.upper())})\b", story)) > 1
    is_other = kind_of(name) or is_about_pages(name) or any(map(section_title, block))
    return is_often and is_look(opening) and not is_other


def _profile(
    entry: Sequence[Statement],
    kind: str,
    line: TypedLine,
    block: Sequence[TypedLine],
    above: Sequence[Statement],
) -> list[Statement]:
    head, *aliases = (replace(said, line=line.number) for said in entry)
    parts, said = list[str](), list[Statement]()
    for each, look in _looks(block):
        found = labelled(each.text)
        label, text = (found.label, found.whole) if found else ("Notes", each.text)
        is_full = sum(map(len, parts)) > _LONGEST
        if look is None or (look and is_full):
            guess = NO_LOOK if look is None else _TOO_LONG
            said.append(Statement("field", text, label, line=each.number, guess=guess))
        else:
            parts += [tidy(look).rstrip(".")] * bool(look)
            said.append(Statement("more", line=each.number))
    # "### Pip - the hero" says what part Pip plays, and "### Pip - a hedgehog" what Pip is.
    look = ", ".join([head.text] * bool(head.text and (is_being(head.text) or not parts)) + parts)
    first = next(
        (s for s in above if s.kind == kind and name_key(s.name) == name_key(head.name)), None
    )
    called = tidy(re.split(" [-–—] |,", aliases[0].text if aliases else head.text)[0])
    if first and first.text and is_name(called) and all(s.detail != called for s in above):
        guess = _OTHER_LOOK.format(name=first.name, look=called)
        return [Statement("look", look, first.name, called, line=line.number, guess=guess), *said]
    return [replace(head, kind=kind, text=look), *aliases, *said]


def _looks(block: Sequence[TypedLine]) -> Iterator[tuple[TypedLine, str | None]]:
    """Each line with its part of the look: None for a note, and nothing for a title."""
    labels = [_title_or_label(line) for line in block]
    is_labelled = any(label and part_of_look(label, "") is not None for label, _ in labels)
    under: bool | None = None  # whether the last title was of a look
    for index, (line, (label, value)) in enumerate(zip(block, labels, strict=True)):
        look = look_in(label, value) if label else None
        if label and not value:
            under = look is not None and not re.search("(?i)palette|note", label)
            yield line, "" if under else None
        elif under is False and (line.is_item or look is None):
            yield line, None
        elif label and look is None:
            is_part = under and line.is_item and not is_detail(label, value)
            yield line, f"{label.lower()} {value}" if is_part else None
        elif label:
            yield line, look
        else:
            is_opening = not is_labelled or (not index and is_being(value))
            yield line, value if under or is_opening else None


def _title_or_label(line: TypedLine) -> tuple[str, str]:
    if found := labelled(line.text):
        return found.label, found.value
    return (line.text, "") if line.level else ("", line.text)
