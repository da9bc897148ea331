"""Tells a script, perhaps with a slip in it, from a document in a shape of its own."""

import re
from collections import Counter
from collections.abc import Sequence

from ...story.names import Names
from ..script.headings import read_heading
from ..script.labels import label_kind
from ..script.reader import Reading
from ..script.typed import TypedLine
from .imported import Imported
from .misfits import run_together
from .vocabulary import kind_of, labelled, spaced

_MOST_ASIDE = 0.2  # of a text's letters; a chat's greeting and a few remarks stay below it
_FEW_LETTERS = 400
_PLACED = r"[^:(]{1,60} \((?:(?:top |bottom )?(?:left|cent[re]+|right)|0?\.\d+)[,)]|box: "


def is_guesswork(found: Imported, reading: Reading) -> bool:
    """Whether the importers set much aside that they do not know, or drew what is no picture."""
    if found.form in ("screenplay", "lines") or is_placed(found.lines):
        return False
    unknown = {
        said.line
        for said in reading.statements
        if said.kind in ("field", "skip") and (said.guess or found.form == "json")
        if not kind_of(said.name) or said.name == "Notes"
    }
    unused = {number for number in unknown if not {"drawn", "printed"} & {*reading.roles[number]}}
    aside = sum(len(line.text) for line in found.lines if line.number in unused)
    if aside > max(_FEW_LETTERS, _MOST_ASIDE * sum(len(line.text) for line in found.lines)):
        return True
    plan, odd = reading.plan, {n for note in run_together(reading, found.lines) for n in note.lines}
    shown = {who.name for frame in plan.frames for who in frame.appearances}
    labels = _foreign_labels(found.lines, plan.names)
    is_listed = any(line.text.rstrip(":") == "Cast" and not line.level for line in found.lines)
    is_astray = not is_listed and (found.prose or any(c.name not in shown for c in plan.cast))
    return (
        len(odd) > max(2, len(plan.frames) / 4)
        or (bool(odd) and len(labels) > 2)
        or (bool(is_astray) and sum(not kind_of(label) for label in labels) > 1)
    )


def looks_foreign(lines: Sequence[TypedLine], cast: Names) -> bool:
    """For a text that no importer can read: whether it has headings and labels of its own."""
    headings = sum(bool(x.level or re.fullmatch(r"\D{0,20}\d+\W*", x.text)) for x in lines)
    labels = _foreign_labels(lines, cast)
    return headings > 2 and len(labels) > 1 and labels.total() > 5 and not is_placed(lines)


def is_placed(lines: Sequence[TypedLine]) -> bool:
    """A text in which the artist has placed people is a script, whatever else it holds."""
    return any(re.match(_PLACED, line.text) for line in lines)


def _foreign_labels(lines: Sequence[TypedLine], names: Names) -> Counter[str]:
    texts = (line.text for line in lines if not read_heading(line.text))
    labels = (found.label for text in texts if (found := labelled(text)) and not found.is_marked)
    return Counter(x for x in labels if not (label_kind(spaced(x)) or names.leading(x)))
