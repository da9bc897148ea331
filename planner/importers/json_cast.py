"""What a JSON story says outside its frames, and its cast where it has no list of one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...story.errors import StoryError
from ...story.names import name_key
from ..script.grammar import ABOUT_STORY, SUBJECTS, Statement, is_name
from ..script.typed import shield, unshield
from .entries import NO_LOOK, has_traits, part_of_look, read_entry
from .json_items import HERO, Item, items_of, members
from .json_text import JsonObject
from .mentions import NAMELESS, NO_NAME
from .vocabulary import kind_of

_TYPES = {
    "location": "place",
    "place": "place",
    "setting": "place",
    "object": "prop",
    "prop": "prop",
}
_LOOK = "plain description"  # the key of a look that is given with none
_LISTED = "There is no cast, so those who are listed in a frame make it."


def about_story(items: Sequence[Item]) -> list[Statement]:
    """The first title counts, and all that is said of the style makes one."""
    said = [each for item in items for each in _about(item)]
    titles, styles = ([s for s in said if s.kind == kind] for kind in ("title", "style"))
    whole = shield(", ".join(dict.fromkeys(unshield(style.text) for style in styles)))
    changed = {s: replace(s, text=whole) for s in styles}
    changed |= {s: replace(s, kind="field", name="Notes") for s in titles[1:] if s != titles[0]}
    cast = [s for s in said if s.kind == "character"]
    described = {name_key(member.name) for member in cast if member.text}
    again = (s for s in cast if not s.text and name_key(s.name) in described)
    changed |= {s: Statement("more", line=s.line) for s in again}  # a list of the same names
    return [changed.get(each, each) for each in said]


def cast_named_in(frames: Item, others: Sequence[Item]) -> list[Statement]:
    """Those whom the frames list. A key elsewhere that is such a name has the look."""
    listed: dict[str, Statement] = {}
    for said in _named_in(frames):
        listed.setdefault(name_key(said.name), said)
    looks = {name_key(i.path[-1]): shield(i.text) for i in others if has_traits(i.text)}
    return [replace(said, text=said.text or looks.get(key, "")) for key, said in listed.items()]


def _about(item: Item) -> Iterator[Statement]:
    own = kind_of(item.path[-1])
    is_hero = re.search(HERO, item.key)
    listed = [] if isinstance(item.value, str | float | bool) else [*members(item, _LOOK)]
    # The "settings" of a program are no places.
    if own == "character" and listed or own in SUBJECTS and _are_named(listed):
        has_objects = any(len(items) > 1 for _, items, _ in listed)
        for name, items, line in listed:
            if not name:
                raise StoryError('this character needs a "name".', line)
            if has_objects and isinstance(item.value, dict) and [i.key for i in items] == [_LOOK]:
                yield Statement("field", shield(items[0].text), name, line=line)  # "style_notes"
                continue
            yield from _subject(own, name, items, line)
    elif own in ABOUT_STORY:
        yield Statement(own, shield(item.text), line=item.line)
    elif re.fullmatch("(?:scene|setting|location) description|setting|location", item.key):
        yield Statement("scene", item.text, line=item.line)
    elif is_hero and part_of_look(item.key, item.text):
        yield Statement("field", shield(item.text), NAMELESS, line=item.line, guess=NO_NAME)
    else:
        yield Statement("field", shield(item.text), item.path[-1], line=item.line)


def _are_named(listed: Sequence[tuple[str, list[Item], int]]) -> bool:
    values = (item.value for _, items, _ in listed for item in items if item.key == _LOOK)
    return bool(listed) and all(is_name(n) for n, *_ in listed) and all(map(_is_text, values))


def _is_text(value: object) -> bool:
    return not isinstance(value, float | bool)


def _subject(kind: str, name: str, items: list[Item], line: int) -> Iterator[Statement]:
    looks = {item.key: part_of_look(item.key, item.text) for item in items}
    look = ", ".join(text for key, text in looks.items() if text and key != "species")
    species = looks.get("species") or ""
    look = look if species.lower() in look.lower() else f"{species}, {look}".strip(", ")
    typed = next((item.text.lower() for item in items if item.key == "type"), "")
    entry, *aliases = read_entry(f"{name}:") or [Statement(kind, name=name)]
    name = entry.name
    yield Statement(_TYPES.get(typed, kind), shield(look), name, line=line)
    yield from (replace(alias, line=line) for alias in aliases)
    for item in items:
        if (
            item.key in ("id", "key")
            and is_name(item.text)
            and name_key(item.text) != name_key(name)
        ):
            yield Statement("alias", item.text, name, line=item.line)
        noted = Statement("field", shield(item.text), f"{name}'s {item.key}", guess=NO_LOOK)
        yield replace(noted if looks[item.key] is None else Statement("more"), line=item.line)


def _named_in(frames: Item) -> Iterator[Statement]:
    """Each time that a frame lists someone. A long text there is a look, and no action."""
    items = (i for frame in frames.values if isinstance(frame, JsonObject) for i in items_of(frame))
    for item in items:
        if item.frame_word:
            yield from _named_in(item)
        elif item.kind == "character" and not isinstance(item.value, str):
            for name, said, line in members(item, "look"):
                looks = [i.text for i in said if part_of_look(i.key, "") is not None]
                look = shield(looks[0]) if looks and re.match("(?i)an? ", looks[0]) else ""
                yield from [Statement("character", look, name, line=line, guess=_LISTED)] * is_name(
                    name
                )
