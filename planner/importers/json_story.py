"""Reads a story written as JSON. Its keys are labels, as a table's columns are."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from ...story.errors import StoryError
from ...story.names import Names, name_key
from ...story.text import excerpt, one_line
from ..script.grammar import NOTHING, PRINTED, SUBJECTS, Statement, is_name
from ..script.labels import Labelled
from ..script.subjects import subjects_of
from ..script.typed import TypedLine, shield
from ..wishes import Wish, read_wish
from .front import read_front
from .imported import Imported
from .json_cast import about_story, cast_named_in
from .json_frames import cover_among, frames_among, inner_frames, with_picture
from .json_items import Item, items_of, members, text_of
from .json_text import JsonObject, decode
from .loose import FrameReader
from .mentions import with_implied_cast, with_lone_character
from .presence import shows_cast, with_those_told_of
from .sentences import shown_in
from .vocabulary import guess_about

_PLACING = ("box", "bbox", "place", "position", "size")


def read_json(text: str, start: int, lines: Sequence[TypedLine], has_llm: bool) -> Imported:
    root, span = decode(text, start)
    top = (
        list(items_of(root)) if isinstance(root, JsonObject) else [Item(("frames",), root, span[0])]
    )
    frames, others = frames_among(top)
    if frames is None:
        raise StoryError('the JSON needs a list "frames", with an object for each.', span[0])
    typed = read_front([line for line in lines if line.number not in span], text)
    given = {name_key(said.name) for said in typed if said.kind in SUBJECTS}
    cover = cover_among(others)
    own = about_story([item for item in others if item not in cover])
    front = [*typed, *(s for s in own if s.kind not in SUBJECTS or name_key(s.name) not in given)]
    is_listed = any(said.kind == "character" for said in front)
    listed = [] if is_listed else cast_named_in(frames, others)
    front += listed
    reader = _read_all(frames, cover, front, is_listed)
    if (
        not (is_listed or has_llm)
        and (implied := with_implied_cast(front, reader.said, not listed)) != front
    ):
        front, reader = implied, _read_all(frames, cover, implied, False)
    said = (*front, *with_lone_character(front, reader.said))
    is_shown = bool(listed) or shows_cast(said)
    prose = () if is_shown and (is_listed or listed) else tuple(lines)
    return Imported(with_those_told_of(said, reader.names), "json", prose)


def _read_all(
    frames: Item, cover: Sequence[Item], front: Sequence[Statement], is_listed: bool
) -> FrameReader:
    reader = FrameReader(Names.of(subjects_of(front)), checks_names=is_listed)
    if cover:
        reader.start(Statement("page", "", "Cover", "cover"), TypedLine(cover[0].line, ""))
        _read_frame([replace(item, path=item.path[-1:]) for item in cover], reader)
    _read_frames(frames, reader, [])
    return reader


def _read_frames(
    frames: Item, reader: FrameReader, shared: Sequence[Item], panels: bool = False
) -> None:
    word = frames.frame_word or "Frame"
    for number, frame in enumerate(frames.values, start=1):
        line = TypedLine(getattr(frame, "line", frames.line), "", is_cell=True)
        if not isinstance(frame, JsonObject | str):
            raise StoryError(f"{word} {number} must be a JSON object, in braces.", line.number)
        items = list(items_of(frame)) if isinstance(frame, JsonObject) else []
        heading = f"{word} {[number, *(item.text for item in items if item.is_count)][-1]}"
        inner = inner_frames(items)
        items = [item for item in items if item is not inner and not item.is_count]
        if inner:
            kept = ("scene", *PRINTED)
            noted = (i if i.kind in kept else replace(i, path=(*i.path, "(note)")) for i in items)
            page = Statement("page", "", heading, "panels", line=line.number)
            reader.said += [page] if word == "Page" else []
            _read_frames(inner, reader, [*shared, *noted], word == "Page")
            shared = _lasting(shared)
            continue
        kind = (
            "cover"
            if any(i.text == "cover" and i.kind not in PRINTED for i in items)
            else "picture"
        )
        head = Statement("panel", "", heading) if panels else Statement("page", "", heading, kind)
        reader.start(head, line)
        if isinstance(frame, str):
            reader.read_opening(line.with_text(one_line(frame)))
        if word == "Page" and not any(item.kind in PRINTED for item in items):
            items = [replace(i, path=("text",)) if i.key == "content" else i for i in items]
        _read_frame([*shared, *with_picture(items)], reader)
        shared = _lasting(shared)


def _lasting(shared: Sequence[Item]) -> list[Item]:
    """A scene's place serves all its shots, and its words only the first."""
    return [item for item in shared if item.kind not in PRINTED]


def _read_frame(items: Sequence[Item], reader: FrameReader) -> None:
    reader.kinds = frozenset(item.kind for item in items)
    for item in sorted(items, key=lambda i: i.kind != "character"):
        line, label = TypedLine(item.line, item.text, is_cell=True), item.key.partition(" (")[0]
        only_scenery = "character" in reader.kinds or not shown_in(item.text, reader.names)
        if item.kind == "character" and not isinstance(item.value, str):
            for name, said, at in members(item, "action"):
                _read_person(name, said, replace(line, number=at), reader)
        elif item.kind in PRINTED:
            _read_printed(item, reader)
        elif item.kind == "scene" and only_scenery:
            reader.add(line, Statement("scene", reader.names.get(item.text) or item.text))
        else:
            reader.read_labelled(line, Labelled(label, "", item.text, item.kind, "(" in item.key))


def _read_printed(item: Item, reader: FrameReader) -> None:
    for each in item.values:
        line = TypedLine(getattr(each, "line", item.line), "")
        if not isinstance(each, JsonObject):
            texts = [*filter(None, map(one_line, text_of(each).splitlines()))]
            is_cued = len(texts) > 1 and all(
                re.match(r"[A-Z][\w. ]{1,20}: [A-Z]", t) for t in texts
            )
            kind = "speech" if is_cued else item.kind
            for text in (text for text in texts if not re.fullmatch(NOTHING, text)):
                exact = shield(text) if kind == "narration" else text
                reader.read_printed(line.with_text(exact), kind)
            continue
        one = any(key in each for key in ("speaker", "character", "text", "line"))
        for name, parts, _ in members(replace(item, value=[each] if one else each), "text"):
            speaker = reader.names.get(name) or (name if is_name(name) else "")
            for part in parts:
                said = Statement("speech" if speaker else item.kind, shield(part.text), speaker)
                noted = Statement("field", shield(part.text), part.key)
                printed = part.kind in PRINTED or part.key == "content"
                reader.add(replace(line, number=part.line), said if printed else noted)


def _read_person(typed: str, items: Sequence[Item], line: TypedLine, reader: FrameReader) -> None:
    if typed and not reader.names.get(typed) and all(item.key not in _PLACING for item in items):
        reader.read_extra(line.with_text(typed))
        reader.add(line, *(Statement("field", shield(i.text), f"{typed}'s {i.key}") for i in items))
        return
    name, words, actions, outfit = reader.names.require(typed[:80] or '""', line.number), [], [], ""
    if reader.names.things.get(name) == "place":
        reader.add(line, Statement("scene", name))
        return
    for item in items:
        said = [Statement("more")]
        if item.key in _PLACING:
            words.append(_position(item))
        elif item.key == "behind":
            words += ["behind"] * (item.value in (True, "true", "yes"))
        elif item.key in ("as", "outfit"):
            outfit = item.text
        elif item.kind in PRINTED:
            said = [Statement(item.kind, shield(item.text), name)]
        elif item.kind == "picture" and not (
            len(item.text) > 80 and re.match("(?i)an? ", item.text)
        ):
            actions.append(item.text)
        else:
            said = [
                Statement("field", shield(item.text), item.key),
                guess_about(Labelled(item.key, "", "", "")),
            ]
        reader.add(replace(line, number=item.line), *said)
    wish, remark = read_wish(", ".join(words), line.number) if words else (Wish(), "")
    action = ", ".join(filter(None, [remark, *actions]))
    action = action if "scene" in reader.kinds else shield(action)  # which then implies no place
    guess = f"{excerpt(remark)} is no position, so it is drawn as an action." if remark else ""
    reader.add(line, Statement("appear", action, name, outfit, wish), guess=guess)


def _position(item: Item) -> str:
    edges = ("left", "top", "right", "bottom")
    parts = (
        [item.value.get(edge) for edge in edges] if isinstance(item.value, dict) else item.values
    )
    if not all(isinstance(p, str) or (isinstance(p, float) and math.isfinite(p)) for p in parts):
        raise StoryError("a box is [left, top, right, bottom], each from 0 to 1.", item.line)
    return ", ".join(one_line(p) if isinstance(p, str) else f"{Decimal(repr(p)):f}" for p in parts)
