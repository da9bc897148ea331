"""Edits above the first frame: cast lines to fill in, and the choice of a screenplay's scenes."""

import re

from ..planner.importers.fountain import CHOICE, CHOOSING
from ..planner.script.reader import Reading
from ..story.errors import StoryError
from .typed import Typed, margin_of


def unlisted(reading: Reading) -> list[str]:
    """The characters who have no look, and no line of their own to type one on."""
    found = (said for said in reading.statements if said.kind == "character")
    return [said.name for said in found if not said.text and said.guess]


def with_cast_lines(typed: Typed) -> Typed:
    """A Cast list makes a whole cast, so those whom the text only names all get a line."""
    reading = typed.reading
    lines = [f"{name}: " for name in unlisted(reading)]
    listed = [
        said.line for said in reading.statements if said.kind == "character" and not said.guess
    ]
    attempts = [typed.inserting(n, lines, margin_of(typed.line(n))) for n in listed[-1:]]
    whole = [f"{member.name}: {member.description}" for member in reading.plan.cast]
    attempts += [typed.inserting(0, ["Cast", *cast, ""]) for cast in (lines, whole)]
    for attempt in attempts:
        if attempt.reads and _cast_and_pages(attempt.reading) == _cast_and_pages(reading):
            return attempt
    raise StoryError('The lines cannot be added here. Type "Cast" and a line for each at the top.')


def _cast_and_pages(reading: Reading) -> object:
    return {(member.name, member.description) for member in reading.plan.cast}, reading.plan.pages


def scenes_chosen(typed: Typed) -> tuple[int, str]:
    """The line that chooses, or 0; and its choice."""
    found = (re.match(CHOOSING, line) for line in typed.lines)
    return next(((n, match[1].strip()) for n, match in enumerate(found, 1) if match), (0, ""))


def with_scene(typed: Typed, scene: int) -> Typed:
    """`scene` counts from 1, and 0 is all of them."""
    (number, _), lines = scenes_chosen(typed), [f"{CHOICE}: {scene}"] * bool(scene)
    if number:
        return typed.replacing(number, *lines)
    return typed.inserting(0, [*lines, *[""] * bool(scene and typed.line(1).strip())])
