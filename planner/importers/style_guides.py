"""The style of a document that has a section about it, and no Style line."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ..script.grammar import Statement
from ..script.typed import TypedLine, tidy
from .vocabulary import labelled

_TITLE = r"(?i)(?:\w+ ){0,2}(?:style|art direction|stile|estilo)(?: \w+){0,2}(?: ?\(.*\))?:?|.*风格"
_OTHER = r"(?i)writing|language|music|voice|text|letter|narrat"
_LONGEST = 200  # characters, since every prompt starts with them
_TAKEN = "Taken for the style, from the start of this section. A Style line replaces it."


def with_style_guide(said: Sequence[Statement], lines: Sequence[TypedLine]) -> list[Statement]:
    """The first lines under a title such as "## Art style guide" give the style."""
    titles = (n for n, x in enumerate(lines) if 1 < x.level < 7 and re.fullmatch(_TITLE, x.text))
    start = next((n for n in titles if not re.search(_OTHER, lines[n].text)), None)
    if start is None or any(each.kind == "style" for each in said):
        return list(said)
    unused = {each.line for each in said if each.kind in ("skip", "field")}
    parts: dict[int, str] = {}
    for line in takewhile(lambda x: not x.is_heading, lines[start + 1 :]):
        text = tidy(found.value if (found := labelled(line.text)) else line.text).rstrip(".")
        if sum(map(len, parts.values())) + len(text) > _LONGEST * (1 if parts else 2):
            break
        parts |= {line.number: text} if text and line.number in unused else {}
    style = Statement("style", ", ".join(parts.values()), guess=_TAKEN)
    return [replace(style, line=each.line) if each.line in parts else each for each in said]
