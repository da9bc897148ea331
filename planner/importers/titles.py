"""The titles that start a list of characters, places or props."""

import re

from ...story.text import plain_marks
from ..script.grammar import SUBJECTS
from ..script.typed import TypedLine
from .vocabulary import labelled

_LISTS = {
    "character": r"\b(?:characters?|cast|personajes|personnages|personagens|personaggi|figuren)\b|"
    "角色|人物|キャラクター|등장인물",
    "place": r"^(?:key |main |major |recurring )?(?:places|locations|environments)\b",
    "prop": r"^(?:key |main )?props\b",
}


def section_title(line: TypedLine) -> str:
    """The kind of subject that "Cast", "## Main Characters" or "Props:" starts a list of."""
    text = re.sub(r"(?i) ?\([^()]*\)|^(?:\w+ )?\d+ ?[.:–—-] ", "", plain_marks(line.text))
    if line.level or (text.count(" ") < 3 and not line.is_item and text.isupper()):
        for kind, words in _LISTS.items():
            if (kind == "character" or line.level != 1) and re.fullmatch(
                rf"(?i)[\w &/]{{0,24}}(?:{words})[\w &/,–—-]{{0,32}}:?", text
            ):
                return "" if re.search(r"\d", text) else kind
    found = labelled(line.text)
    return found.kind if found and found.kind in SUBJECTS and not found.value else ""
