"""Which list of a JSON story holds its frames, and which of a frame's values is its picture."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ..script.grammar import SUBJECTS
from .json_items import Item, items_of, text_of
from .stand_ins import may_describe
from .vocabulary import kind_of


def frames_among(top: Sequence[Item]) -> tuple[Item | None, list[Item]]:
    """The list of frames, and the other items. Scenes that frames refer to by id are places."""
    lists = [item for item in top if item.frame_word or item.objects and item.kind not in SUBJECTS]
    ids = [
        {i.text for o in item.objects for i in items_of(o) if i.kind == "scene"} for item in lists
    ]
    every = Counter(text for own in ids for text in own)
    places = [
        item
        for item, own in zip(lists, ids, strict=True)
        if any(every[key := text_of(each.get("id"))] > (key in own) for each in item.objects)
    ]
    frames = max(
        (item for item in lists if item not in places),
        key=lambda item: (bool(item.frame_word), bool(item.objects), len(text_of(item.value))),
        default=None,
    )
    rest = [item for item in top if item is not frames]
    return frames, [replace(i, path=("places",)) if i in places else i for i in rest]


def inner_frames(items: Sequence[Item]) -> Item | None:
    """A page's panels, a scene's shots, or a list with a prompt for each."""
    listed = [item for item in items if item.objects and (item.frame_word or _has_pictures(item))]
    prompts = [
        item
        for item in items
        if item.kind == "picture" and "prompt" in item.key and len(item.values) > 1
        if all(isinstance(text, str) and text.count(" ") > 6 for text in item.values)
    ]
    return next(iter([*listed, *prompts]), None)


def _has_pictures(item: Item) -> bool:
    described = ([i for i in items_of(each) if i.kind == "picture"] for each in item.objects)
    return item.kind == "picture" and all(described)


def cover_among(top: Sequence[Item]) -> list[Item]:
    """The items of a "cover" object, if one of them is a picture."""
    own = [item for item in top if len(item.path) > 1 and item.path[-2] in ("cover", "cover page")]
    is_drawn = any(kind_of(item.path[-1]) == "picture" and " " in item.text for item in own)
    return own if is_drawn else []


def with_picture(items: Sequence[Item]) -> list[Item]:
    """With no key that says "picture", the longest text that may describe one is drawn."""
    options = [i for i in items if isinstance(i.value, str) and may_describe(i.key, i.kind, i.text)]
    is_described = any(i.kind == "picture" or i.kind == "scene" and " " in i.text for i in items)
    longest = None if is_described else max(options, key=lambda i: len(i.text), default=None)
    return [replace(item, told="picture") if item is longest else item for item in items]
