"""Web pages: the settings above them, and the blocks that fold away in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..script.typed import TypedLine
from .vocabulary import kind_of

BLANKED = "<!--"  # a remark, in the place of a web page's setting
PICTURE = r"!\[([^\]]*)\]\(.*\)"
_AT_TOP = r"\W{0,3}(---\r?\n(?=[a-z#])(?:.*\n){1,200}?)---"
# Below the artist's lists, only a block of keys in lower case that has a title or a layout
_BELOW_LISTS = (
    r"(?:(?:Cast|Places|Props|(?!Frame|Page|Panel|Shot|Scene)\w[^:\n]{0,60}:[^\r\n]*|)\r?\n){1,120}"
    r"(---\r?\n(?=(?:.*\n){0,20}(?:title|layout):)(?:(?:[a-z_-]+:|[ -] ).*\n){1,40})---"
)


def without_settings(lines: Sequence[TypedLine], text: str) -> list[TypedLine]:
    """Of a web page's settings between two lines of dashes, only the title and author count.

    They open the text, or follow the lists that the artist has typed above it.
    """
    block = re.match(_AT_TOP, text) or re.match(_BELOW_LISTS, text)
    if not block or re.search(r"(?im)^(?:frame|page|cast)\W", block[1].replace("page:", "")):
        return list(lines)
    span = range(text.count("\n", 0, block.start(1)) + 1, block[0].count("\n") + 1)

    def kept(line: TypedLine) -> TypedLine:
        found = re.fullmatch(r"(title|author): \"?([^\"]+)\"?", line.text)
        said = f"{found[1]}: {found[2]}" if found and not line.indent else BLANKED
        return replace(line, text=said, level=0)

    return [kept(line) if line.number in span else line for line in lines]


def unfolded(lines: Sequence[TypedLine]) -> Iterator[TypedLine]:
    """The lines under <summary>Image prompt</summary> become notes in brackets with that label."""
    label = ""
    for line in lines:
        if summary := re.fullmatch(r"(?:<details[^<>]*> ?)?<summary>(.*)</summary>", line.text):
            is_art = kind_of(summary[1]) == "picture"
            label = "Illustration" if is_art else "Notes"
            is_cover = is_art and "cover" in summary[1].lower()
            yield replace(line, text="Cover:" if is_cover else "//", level=2 * is_cover)
            continue
        if label and line.after_rule:  # the block's end
            label, line = "", replace(line, after_rule=False)
        yield replace(line, text=f"[{label}: {line.text}]", level=0) if label else line
