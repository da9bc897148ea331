"""A document may go through its pages more than once: the text, then the pictures, then remarks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ..script.grammar import PRINTED, Statement
from ..script.headings import DIVISION, enclosing
from ..script.typed import TypedLine
from .imported import skipped
from .outline import Section, frame_count
from .slugs import is_slug
from .vocabulary import kind_of, labelled

AGAIN = "Goes through the same pages again, so it is left out."
_NEXT_PART = rf"(?i)\b(?:{DIVISION}\b|(?:story|episode|issue|book|volume|scene|sequence) #?\d)"
_PICTURES = r"(?i)\b(?:art notes|pictures|images|visuals|prompts)\b|illustration"
_SAMPLE = 24  # sections, which tell what a pass is like
_Pass = list[Section]


def one_pass(sections: Sequence[Section]) -> tuple[list[Section], list[Statement]]:
    """The fullest pass, or one of words joined with one of pictures; and the lines left over."""
    passes = _passes(sections)
    enough = 0.7 * max(map(_distinct_frames, passes))
    used = [max((each for each in passes if _distinct_frames(each) >= enough), key=_worth)]
    used += [other for other in passes if _completes(other, used[0])][:1]
    unused = (section for each in passes if all(each is not u for u in used) for section in each)
    left = [skipped(line, AGAIN) for section in unused for line in section.lines]
    if len(used) == 1:
        return _with_roles(used[0]), left
    used.sort(key=lambda each: (-len(each), each[0].line.number))
    main, more = map(_with_roles, used)
    added = {_key(section): section for section in more}
    left += [skipped(section.line, "") for section in more]
    return [
        replace(own, body=[*own.body, *added[_key(own)].body]) if _key(own) in added else own
        for own in main
    ], left


def _worth(run: _Pass) -> tuple[bool, bool, bool]:
    has_words = any(kind_of(label) in PRINTED for label in _labels(run))
    return _pictured(run) > 0, has_words, not run[0].line.is_cell


def _passes(sections: Sequence[Section]) -> list[_Pass]:
    """A new one may start where, below other matter, a heading's number comes again."""
    passes, seen = [list[Section]()], dict[tuple[str, int | None], Section]()
    top = next((each for each in sections if each.heading.word != "cover"), sections[0])
    for index, section in enumerate(sections):
        first, before = seen.setdefault(_key(section), section), passes[-1]
        if section.above and before and section.heading.number is not None:
            run = [section, *takewhile(lambda each: not each.above, sections[index + 1 :])]
            is_again = first is not section
            if _sums_up(before, run) or (is_again and _is_new(before[:_SAMPLE], run, first, top)):
                passes.append([])
        passes[-1].append(section)
    return passes


def _sums_up(before: _Pass, run: _Pass) -> bool:
    """Whether one is a table of the frames that the other has under headings."""
    first = next((each for each in before if each.heading.word != "cover"), run[0])
    counts_on = (run[0].heading.number or 0) > (before[-1].heading.number or len(before))
    is_titled = bool(_title(run)) and not _is_next_part(run)
    return is_titled and first.line.is_cell != run[0].line.is_cell and not counts_on


def _is_new(before: _Pass, run: _Pass, first: Section, top: Section) -> bool:
    """`first` had the number that opens `run`. It may also just start again, in the next part."""
    if _style(first) != _style(run[0]):
        return not (_is_next_part(run) and run[0].line.level)
    if run[0].heading.word != top.heading.word:
        return False
    if _is_about_pictures(run) > _is_about_pictures(before) or _role(run) == "Text":
        return True
    earlier, own = _labels(before), _labels(run[:_SAMPLE])
    is_nested = [frame_count(each) < len(each) for each in (before, run)]
    is_unlike = 2 * len(earlier & own) < len(earlier | own) and min(len(before), len(run)) > 2
    is_other_work = is_nested[0] != is_nested[1] or bool(earlier and own and not earlier & own)
    return is_unlike and is_other_work and not _is_next_part(run)


def _key(section: Section) -> tuple[str, int | None]:
    return section.heading.word, section.heading.number


def _style(section: Section) -> tuple[int, bool]:
    return section.line.level, section.line.is_cell


def _is_next_part(run: _Pass) -> bool:
    return is_slug(_title(run)) or bool(re.search(_NEXT_PART, _title(run)))


def _title(run: _Pass) -> str:
    return next((line.text for line in reversed(run[0].above) if line.level), "")


def _is_about_pictures(run: _Pass) -> bool:
    return bool(re.search(_PICTURES, _title(run)))


def _role(run: _Pass) -> str:
    """The label that a title such as "Illustration prompts" gives to the bare lines below it."""
    title = _title(run).lower()
    if _labels(run) or frame_count(run) < len(run):
        return ""
    if _is_about_pictures(run):
        return "Illustration"
    return "Text" if re.search(r"\b(?:text|words|narration|manuscript)\b", title) else ""


def _labels(run: _Pass) -> set[str]:
    found = (labelled(line.text) for section in run for line in section.body)
    return {each.label.lower() for each in found if each and each.kind}


def _distinct_frames(run: _Pass) -> int:
    outer, found = 0, set[object]()
    for section, holds in zip(run, enclosing([each.heading for each in run]), strict=True):
        outer += holds or bool(section.above)
        found |= set() if holds else {(outer, section.heading.label.lower())}
    return len(found)


def _pictured(run: _Pass) -> int:
    """How many of the sections say, by a label, what to draw."""
    if _role(run) == "Illustration":
        return len(run)
    kinds = ({x.kind for line in each.body if (x := labelled(line.text))} for each in run)
    return sum(bool(found & {"picture", "scene"}) for found in kinds)


def _completes(other: _Pass, main: _Pass) -> bool:
    """Whether one has the words of these pages, and the other their pictures."""
    keys = [*map(_key, other)]
    same = len({*keys}) == len(keys) and {*keys} <= {*map(_key, main)}
    if not same or frame_count(main) < len(main) or bool(_pictured(main)) == bool(_pictured(other)):
        return False
    kinds = {kind_of(label) for label in _labels(other)}
    is_text = bool(kinds & {*PRINTED}) or (not kinds and all(each.body for each in other))
    return bool(_pictured(other) or _role(other)) or (is_text and len(other) >= len(main) - 1)


def _with_roles(run: _Pass) -> _Pass:
    label = _role(run)
    return [_with_role(section, label) for section in run] if label else run


def _with_role(section: Section, label: str) -> Section:
    """What follows the heading is the same kind of line, unless others stand below it."""
    inline = section.heading.rest and not section.body
    lines: list[TypedLine] = [section.line.with_text(section.heading.rest)] if inline else []
    body = [
        replace(x, text=f"{label}: {x.text}", level=0, is_cell=True) for x in lines or section.body
    ]
    if not inline:
        return replace(section, body=body)
    line = section.line.with_text(f"{section.heading.label}:")
    return replace(section, line=line, heading=replace(section.heading, rest=""), body=body)
