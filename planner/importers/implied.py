"""Finds where the frames start in a text with no headings such as "Page 1"."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import replace

from ..script.grammar import PRINTED
from ..script.headings import FRAME_WORDS, Heading, read_heading
from ..script.typed import TypedLine
from .imported import is_remark, is_text
from .manuscripts import is_art_note
from .markdown import PICTURE
from .outline import frame_starts
from .titles import section_title
from .vocabulary import kind_of, labelled

_ITEM = r"\d{1,3}[.)] (.+)"
# Any word with a number, in any language: "Cut 1", "Beat 1.2", "SHOT: S01".
_COUNTED = r"\[?(([^\W\d_]{1,14}) ?[:#_]? ?[A-Z]{0,2}\d{1,3}(?:[.-]\d+)?)\]?(?=$|[ :.(|–—-])"


def with_numbers(lines: Sequence[TypedLine]) -> list[TypedLine]:
    """ "Shot 1" for "SHOT: S01", where several lines are of that form."""
    form = rf"(?i)({FRAME_WORDS})(?: number| no\.?| id| #)?: ?[a-z]{{0,2}}(\d{{1,4}}[a-z]?)"
    found = [None if line.is_cell else re.fullmatch(form, line.text) for line in lines]
    numbers = {match[2] for match in found if match and not match[0].endswith("s")}
    # Beside as many headings, such a line only refers to something.
    are_headings = len(numbers) > 1 and len(numbers) > len(_worded(lines, frame_starts(lines)))
    return [
        line.with_text(f"{match[1]} {match[2]}") if match and are_headings else _unlisted(line)
        for line, match in zip(lines, found, strict=True)
    ]


def _unlisted(line: TypedLine) -> TypedLine:
    """ "Panel 2: ..." for "2. Panel 2: ..."."""
    item = re.fullmatch(r"(\d{1,3})[.)] (.+)", line.text)
    heading = read_heading(item[2]) if item else None
    is_same = item and heading and heading.word and heading.number == int(item[1])
    return line.with_text(item[2]) if item and is_same else line


def _worded(lines: Sequence[TypedLine], starts: Mapping[int, Heading]) -> list[TypedLine]:
    """The headings with a word, such as "Page 1" or "Cover"."""
    return [lines[index] for index, heading in starts.items() if heading.word]


def _with_unnumbered(lines: Sequence[TypedLine], starts: Set[TypedLine]) -> list[TypedLine]:
    """Among the pages, "## Epilogue" is one too, if it has a picture labelled as theirs are."""
    labels: dict[TypedLine, set[str]] = {}
    deepest = max((start.level for start in starts), default=0)
    for line in _outside_lists(lines):
        is_label = line.level > deepest > 0 and ":" not in line.text  # typed as a lower heading
        found = labelled(line.text + ":" * is_label)
        is_label = bool(found and found.kind and (is_label or line.text[-1] == ":"))
        if line in starts or (line.level and not is_label):
            labels[line] = set()
        elif labels and found and found.kind in ("picture", "narration"):
            labels[next(reversed(labels))].add(found.label.lower())
    usual = {label for line in starts for label in labels.get(line, ())}
    result = []
    for line in lines:
        kinds = {*map(kind_of, labels.get(line, set()) & usual)}
        is_page = "picture" in kinds and line not in starts and not is_remark(line)
        if is_page and (heading := _heading_for(line, starts, "narration" in kinds)):
            result.append(line.with_text(heading))
            line = TypedLine(line.number, f"Heading: {line.text.rstrip(':')}")
        result.append(line)
    return result


def _heading_for(title: TypedLine, starts: Set[TypedLine], has_text: bool) -> str:
    """Nothing, unless the title is a cover's, has a page's text, or is among or ends the pages."""
    if re.match(r"(?i)(?:front |back |book )?cover\b|뒷?표지", title.text):
        return "Cover"
    others = [start.number for start in starts if start.level == title.level < 7]
    is_end = re.search(r"(?i)\b(?:epilogue|end|ending|final|closing|credits)\b", title.text)
    is_among = others and min(others) < title.number and (title.number < max(others) or is_end)
    return "Final page" if (is_among or (others and has_text)) and title.text[-1] != ":" else ""


def with_headings(lines: Sequence[TypedLine], has_llm: bool) -> list[TypedLine]:
    """The lines, with a heading such as "Page 1" for each frame that has none.

    Running prose is divided at its art notes or counted headings only if no LLM is there to do it.
    """
    starts = frame_starts(lines)
    worded = [lines[i] for i, h in starts.items() if h.word not in ("", "cover")]
    if worded:
        # A table or a list below may only sum up the frames.
        titles = _titles([x for x in _outside_lists(lines) if x.number < worded[0].number])
        if len(titles) > 2 and all(_style(titles[0]) or ()):
            return list(_headed(lines, titles, "Frame"))
        return _with_unnumbered(lines, {*_worded(lines, starts)})
    pictures = [line for line in lines if (m := re.fullmatch(PICTURE, line.text)) and " " in m[1]]
    if len(pictures) > 2:
        return _paged(lines, pictures)
    if nested := _nested(lines):
        return nested
    story = list(_outside_lists(lines))
    notes, numbered = [line for line in story if is_art_note(line)], len(starts)
    if len(titles := _titles(story)) > max(1, numbered):
        return list(_headed(lines, titles, "Page" if notes else "Frame"))
    if not has_llm and len(titles := _counted(story)) > max(1, numbered):
        return _with_panels(list(_headed(lines, titles, "Page")))
    if not has_llm and len(notes) > max(2, 2 * numbered):
        return _paged(lines, _starts_by(notes, story))
    return list(lines)


def _paged(lines: Sequence[TypedLine], firsts: Sequence[TypedLine]) -> list[TypedLine]:
    heads = {line: TypedLine(line.number, f"Page {n}") for n, line in enumerate(firsts, start=1)}
    return [each for line in lines for each in (heads.get(line), line) if each]


def _nested(lines: Sequence[TypedLine]) -> list[TypedLine]:
    """A numbered list of scenes, each with a numbered list of shots."""
    items = [line for line in lines if re.fullmatch(_ITEM, line.text)]
    indents = sorted({line.indent for line in items})
    if len(indents) != 2 or 2 * sum(line.indent == indents[1] for line in items) <= len(items):
        return []
    result, scene, shot = [], 0, 0
    for line in lines:
        if item := re.fullmatch(_ITEM, line.text):
            scene, shot = (scene + 1, 0) if line.indent == indents[0] else (scene, shot + 1)
            line = line.with_text(
                f"Shot {shot}: {item[1]}" if shot else f"Scene {scene}: {item[1]}"
            )
        result.append(line)
    return result


def _outside_lists(lines: Sequence[TypedLine]) -> Iterator[TypedLine]:
    """Under "## Characters", a heading with a description is a character and no frame."""
    level = 0
    for line in lines:
        if 0 < line.level <= (level or 6):
            level = line.level if section_title(line) else 0
        if not level:
            yield line


def _titles(lines: Sequence[TypedLine]) -> list[TypedLine]:
    """The lines of one style, most of which have a labelled picture below them."""
    titles, pictured = list[TypedLine](), dict[TypedLine, tuple[int, str]]()
    for line in lines:
        found = labelled(line.text)
        if _style(line) and not (line.level and line.text.endswith(":") and found and found.kind):
            titles.append(line)
        elif titles and (is_art_note(line) or found and found.kind == "picture"):
            pictured[titles[-1]] = _style(titles[-1]) or (0, "")
    if not pictured:
        return []
    style, count = Counter(pictured.values()).most_common(1)[0]
    own = [line.number for line in pictured if pictured[line] == style]
    alike = [x for x in titles if _style(x) == style and own[0] <= x.number <= own[-1]]
    notes = sum(map(is_art_note, lines)) * (not style[1] or any(map(is_remark, alike)))
    # A chapter with many pictures is no frame.
    return alike if 2 * count > max(len(alike), notes) and count > 1 + (not style[1]) else []


def _counted(lines: Sequence[TypedLine]) -> list[TypedLine]:
    """Headings that count with one word are frames even with no label under them."""
    styles = {x: style for x in lines if (style := _style(x)) and all(style) and not is_remark(x)}
    commonest = Counter(styles.values()).most_common(1)
    return [x for x in styles if styles[x] == commonest[0][0] and commonest[0][1] > 2]


def _with_panels(lines: Sequence[TypedLine]) -> list[TypedLine]:
    """Lines that count from 1 again and again, with one word, are each page's panels."""
    counted = {x: m for x in lines if (m := re.match(r"([^\W\d]+) (\d+) ?:", x.text))}
    firsts = Counter(m[1] for m in counted.values() if m[2] == "1" and not kind_of(m[1]))
    words = {word for word, count in firsts.items() if count > 2 and not word.isupper()}
    return [
        x.with_text(f"Panel{x.text[m.end(1) :]}") if (m := counted.get(x)) and m[1] in words else x
        for x in lines
    ]


def _style(line: TypedLine) -> tuple[int, str] | None:
    """A title's level, and the word that it counts with."""
    counted = re.match(_COUNTED, line.text)
    is_label = is_art_note(line) and not line.is_heading
    if counted and kind_of(counted[2]) not in PRINTED and not is_label:
        return line.level, counted[2].lower().removesuffix("s")
    return (line.level, "") if line.level and not kind_of(line.text.rstrip(":")) else None


def _headed(
    lines: Sequence[TypedLine], titles: Sequence[TypedLine], word: str
) -> Iterator[TypedLine]:
    numbers = {line: number for number, line in enumerate(titles, start=1)}
    for line in lines:
        if line not in numbers:
            yield line
        elif counted := re.match(_COUNTED, line.text):
            rest = re.sub(r"^[ –—-]+\w+\.? \d+:", ":", line.text[counted.end() :])  # its chapter
            yield line.with_text(f"{word} {numbers[line]} {rest.strip()}")
            yield TypedLine(line.number, f"Heading: {counted[1].replace(':', '')}")
        else:
            yield replace(line, text=f"{word} {numbers[line]}: {line.text}")


def _starts_by(notes: Sequence[TypedLine], lines: Sequence[TypedLine]) -> list[TypedLine]:
    """Each note starts a page, unless the story ends with one: then each ends a page."""
    told = [line for line in lines if _is_told(line) and line not in notes]
    before = [line for line in told if line.number < notes[0].number]
    if not before or told[-1].number > notes[-1].number:
        return list(notes)
    starts, first = [], lines.index(before[-1])
    while first and lines[first - 1] in before:
        first -= 1
    for note, following in zip(notes, notes[1:], strict=False):
        between = (line for line in told if note.number < line.number < following.number)
        starts.append(next(between, following))
    return [lines[first], *starts]


def _is_told(line: TypedLine) -> bool:
    found = labelled(line.text)
    return found.kind in PRINTED if found else not line.level and is_text(line.text)
