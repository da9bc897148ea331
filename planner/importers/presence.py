"""Who is in the pictures, where they are not named in them."""

import re
from collections.abc import Iterator, Sequence

from ...story.names import Names
from ...story.plan import MAX_PER_FRAME
from ...story.text import plain_marks
from ..script.grammar import Statement
from ..script.typed import unshield
from .entries import is_being

_TOLD = "The picture names nobody, so it shows those whom the page's text names."


def shows_cast(said: Sequence[Statement]) -> bool:
    """False where most pictures describe their people, and hardly any names them."""
    cast = {s.name for s in said if s.kind == "character"}
    shown = [s.name for s in said if s.kind == "appear" and s.guess != _TOLD]
    frames = [part for part in _parts(said) if part[0].is_frame]
    is_named = 4 * len(shown) > len(frames) or 2 * len(cast & {*shown}) > len(cast)
    return is_named or len(frames) < 3 or 2 * sum(map(_has_someone, frames)) < len(frames)


def with_those_told_of(said: Sequence[Statement], names: Names) -> tuple[Statement, ...]:
    """Where a picture is not given, or only describes people, it has those whom its text names."""
    is_unnamed, result = not shows_cast(said), list[Statement]()
    for part in _parts(said):
        is_bare = not any(s.kind in ("scene", "camera") and s.text for s in part)
        result += _peopled(part, names) if is_bare or (is_unnamed and _has_someone(part)) else part
    return tuple(result)


def _has_someone(part: Sequence[Statement]) -> bool:
    return any(s.kind == "scene" and is_being(unshield(s.text)) for s in part)


def _parts(said: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
    starts = [index for index, each in enumerate(said) if each.kind in ("page", "panel")]
    return (said[a:b] for a, b in zip([0, *starts], [*starts, len(said)], strict=True) if a < b)


def _peopled(part: Sequence[Statement], names: Names) -> Sequence[Statement]:
    if not part[0].is_frame or any(s.kind == "appear" for s in part):
        return part
    told = plain_marks(" ".join(unshield(s.text) for s in part if s.kind == "narration"))
    named = (m.name for m in names.find(re.sub(r'"[^"]*"', "", told)) if not m.is_thing)
    people = list(dict.fromkeys(named))[:MAX_PER_FRAME]
    return [*part, *(Statement("appear", name=n, line=part[0].line, guess=_TOLD) for n in people)]
