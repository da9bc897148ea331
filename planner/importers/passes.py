"""A document may go through its pages more than once: the text, then the pictures, then remarks."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ..script.grammar import PRINTED, Statement
from ..script.headings import DIVISION, enclosing
from ..script.typed import TypedLine
from .imported import skipped
from .outline import Section
from .slugs import is_slug
from .vocabulary import kind_of, labelled

_AGAIN = "Goes through the same pages again, so it is left out."
_NEXT_PART = rf"(?i)\b(?:{DIVISION}\b|(?:story|episode|issue|book|volume|scene|sequence) #?\d)"
_PICTURES = r"(?i)\b(?:art notes|images|visuals|prompts)\b|illustration"
_SAMPLE = 24  # sections, which tell what a pass is like
_Pass = list[Section]


def one_pass(sections: Sequence[Section]) -> tuple[list[Section], list[Statement]]:
    """The fullest pass, or one of words joined with one of pictures; and the lines left over."""
    passes = _passes(sections)
    enough = 0.7 * max(map(_distinct_frames, passes))
    used = [max((each for each in passes if _distinct_frames(each) >= enough), key=_worth)]
    used += [other for other in passes if _completes(other, used[0])][:1]
    unused = (section for each in passes if all(each is not u for u in used) for section in each)
    left = [skipped(line, _AGAIN) for section in unused for line in (section.line, *section.body)]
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
    """A new one starts where, below other matter, a heading's number comes again."""
    passes, seen = [list[Section]()], dict[tuple[str, int | None], Section]()
    top = next((each.heading.word for each in sections if each.heading.word != "cover"), "")
    for index, section in enumerate(sections):
        first = seen.setdefault(_key(section), section)
        if section.above and first is not section and section.heading.number is not None:
            run = [section, *takewhile(lambda each: not each.above, sections[index + 1 :])]
            restyled = _style(first) != _style(section)
            if restyled or (
                section.heading.word == top and not _goes_on(passes[-1][:_SAMPLE], run[:_SAMPLE])
            ):
                passes.append([])
        if passes[-1] and _is_other_kind(passes[-1], section):
            passes.append([])
        passes[-1].append(section)
    return passes


def _is_other_kind(before: _Pass, section: Section) -> bool:
    """A table that sums up frames with headings, or the other way round."""
    first = next((each for each in before if each.heading.word != "cover"), section)
    is_titled = any(0 < line.level < 7 for line in section.above)
    return is_titled and first.line.is_cell != section.line.is_cell


def _key(section: Section) -> tuple[str, int | None]:
    return section.heading.word, section.heading.number


def _style(section: Section) -> tuple[int, bool]:
    return section.line.level, section.line.is_cell


def _goes_on(before: _Pass, run: _Pass) -> bool:
    """The numbers may start again in the next chapter, or in any part with the same labels."""
    title = _title(run)
    if _is_about_pictures(run) > _is_about_pictures(before) or _role(run) == "Text":
        return False
    earlier, own = _labels(before), _labels(run)
    is_alike = 2 * len(earlier & own) >= len(earlier | own)
    return is_alike or is_slug(title) or bool(re.search(_NEXT_PART, title))


def _title(run: _Pass) -> str:
    return next((line.text for line in reversed(run[0].above) if line.level), "")


def _is_about_pictures(run: _Pass) -> bool:
    return bool(re.search(_PICTURES, _title(run)))


def _role(run: _Pass) -> str:
    """The label that a title such as "Illustration prompts" gives to the bare lines below it."""
    title = _title(run).lower()
    if _labels(run) or _frame_count(run) < len(run):
        return ""
    if _is_about_pictures(run):
        return "Illustration"
    return "Text" if re.search(r"\b(?:text|narration|manuscript)\b", title) else ""


def _labels(run: _Pass) -> set[str]:
    found = (labelled(line.text) for section in run for line in section.body)
    return {each.label.lower() for each in found if each and each.kind}


def _frame_count(run: _Pass) -> int:
    return enclosing([section.heading for section in run]).count(False)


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
    if (
        not same
        or _frame_count(main) < len(main)
        or bool(_pictured(main)) == bool(_pictured(other))
    ):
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
