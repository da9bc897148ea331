"""Who is in the pictures, where they are not named in them."""

import re
from collections.abc import Iterator, Sequence

from ...story.names import Names
from ...story.plan import MAX_PER_FRAME, ONE_PICTURE
from ...story.text import plain_marks
from ..script.grammar import Statement
from ..script.typed import unshield

_PLACE = 12  # characters: no more than a word for the place
_TOLD = "The picture names nobody, so it shows those whom the page's text names."


def is_frame(said: Statement) -> bool:
    return said.kind == "panel" or (said.kind == "page" and said.detail in ONE_PICTURE)


def shows_cast(said: Sequence[Statement]) -> bool:
    """False where the pictures describe their people, and hardly ever name them."""
    cast = {s.name for s in said if s.kind == "character"}
    shown = [s.name for s in said if s.kind == "appear" and s.guess != _TOLD]
    frames = sum(map(is_frame, said))
    return frames < 3 or 4 * len(shown) > frames or 2 * len(cast & {*shown}) > len(cast)


def with_those_told_of(
    said: Sequence[Statement], names: Names, only_bare: bool = False
) -> tuple[Statement, ...]:
    """Gives each frame with nobody in it those whom its text names.

    With `only_bare`, it is only done for a frame whose scene is not described either.
    """
    return tuple(each for part in _parts(said) for each in _peopled(part, names, only_bare))


def _parts(said: Sequence[Statement]) -> Iterator[Sequence[Statement]]:
    starts = [index for index, each in enumerate(said) if each.kind in ("page", "panel")]
    return (said[a:b] for a, b in zip([0, *starts], [*starts, len(said)], strict=True) if a < b)


def _peopled(part: Sequence[Statement], names: Names, only_bare: bool) -> Sequence[Statement]:
    is_scenery = only_bare and any(s.kind == "scene" and len(s.text) > _PLACE for s in part)
    if is_scenery or not is_frame(part[0]) or any(s.kind == "appear" for s in part):
        return part
    told = plain_marks(" ".join(unshield(s.text) for s in part if s.kind == "narration"))
    named = (m.name for m in names.find(re.sub(r'"[^"]*"', "", told)) if not m.is_thing)
    people = list(dict.fromkeys(named))[:MAX_PER_FRAME]
    return [*part, *(Statement("appear", name=n, line=part[0].line, guess=_TOLD) for n in people)]
