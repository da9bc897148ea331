"""What is drawn of a frame in which no label says "picture"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...story.names import Names
from ..script.labels import Labelled, label_kind
from ..script.typed import TypedLine
from .speech import is_speech
from .vocabulary import labelled

_SHORTEST = 24  # bytes


def stand_in_for_picture(
    body: Sequence[TypedLine], names: Names
) -> tuple[TypedLine, Labelled] | None:
    """The longest line with a label that tells nothing, or that is for a video."""
    lines = [(line, labelled(line.text)) for line in body]
    found = [(line, label) for line, label in lines if label and not names.find(label.label)]
    kinds = {label.kind for _, label in found}
    spoken = [x for _, x in lines if x and names.find(x.label) and is_speech(x.value)]
    if len(found) + len(spoken) < len(body) or "picture" in kinds:
        return None
    options = [
        (line, replace(label, kind="picture"))
        for line, label in found
        if may_describe(label.label, label.kind, label.value)
        and not label.is_marked
        and (line.is_cell or not label.value[0].islower())  # no "Todo: ask about this"
        and ("scene" not in kinds or names.find(label.value))
    ]
    return max(options, key=lambda option: len(option[1].value), default=None)


def may_describe(label: str, kind: str, value: str) -> bool:
    tells = re.search("(?i)prompt|descri|summary|beat|plot", label) and not label_kind(label)
    unused = kind == "" or (kind == "field" and bool(tells))
    return unused and len(value.encode()) >= _SHORTEST and not is_speech(value)
